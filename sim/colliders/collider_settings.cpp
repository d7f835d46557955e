#include "sim/colliders/collider_settings.hpp"

namespace mote {

void ColliderSurface::declare(Fields& fields) {
    fields.add("restitution", restitution, units::none, zero_to_one,
               "The share of the normal speed that a bounce keeps.");
    fields.add("friction", friction, units::none, non_negative, "See `friction_model`. At most 1 with `scale`.");
    fields.add(
        "friction_model", friction_model,
        "`coulomb`: sliding speed falls by friction × the change in normal velocity, at impacts and while sliding. "
        "`scale`: each impact keeps 1 − friction of the sliding speed.");
    fields.add("roughness", roughness, units::none, zero_to_one,
               "Scatters a bounce, from a mirror to a diffuse one. It keeps its speed.");
    fields.add("adhesion", adhesion, units::none, {.low = 0, .high = 10},
               "How a `liquid` wets it: at 0 drops bead up, at 0.5 they meet it squarely, and from 1 they spread. By "
               "default the liquid's own.");
    fields.add("response", response,
               "What becomes of a particle that touches it. One born inside a solid that kills dies at once.");
    fields.add("contact", contact, "Whether a particle touches with its centre, or as a ball of its radius.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (tangential_retention() < 0) parsed.fail("friction", "must be from 0 to 1 with 'friction_model: scale'");
    });
}

void PlaneSettings::declare(Fields& fields) {
    fields.add("point", point, units::metres, any_number, "Any point on the plane.");
    fields.add("normal", normal, "Points to the free side; the plane is solid behind.");
    surface.declare(fields);
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (!normal.varies() || normal.jumps()) return;
        const auto is_reversal = [&](double a, double b) { return dot(normal.at(a).unit, normal.at(b).unit) < -0.999; };
        const std::span<const double> times = normal.track()->times();
        if (std::ranges::adjacent_find(times, is_reversal) != times.end())
            parsed.fail("normal", "turns right round between two keys; add a key that says which way");
    });
}

void ColliderSettings::declare(Fields& fields) {
    fields.add("shape", shape, "Any shape but points and a cone.").required();
    transform.declare(fields);
    fields.add("inside", inside, "Keeps particles in a solid, instead of out.");
    surface.declare(fields);
    fields.on_load([this](const Fields::LoadContext& loading) {
        const std::optional<Geometry> geometry = shape->geometry();
        if (!geometry) loading.fail("shape", "cannot collide; use a solid, a mesh, or a flat shape with an area");
        if (inside && !is_solid(*geometry))
            loading.fail("inside", "does not apply to a mesh or a flat shape, which stops particles from both sides");
    });
}

}  // namespace mote
