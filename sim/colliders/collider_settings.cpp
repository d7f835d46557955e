#include "sim/colliders/collider_settings.hpp"

namespace mote {

void Surface::declare(Fields& fields) {
    fields.add("restitution", restitution, "", zero_to_one, "The share of the normal speed that a bounce keeps.");
    fields.add("friction", friction, "", non_negative, "See `friction_model`. At most 1 with `scale`.");
    fields.add(
        "friction_model", friction_model,
        "`coulomb`: sliding speed falls by friction × the change in normal velocity, at impacts and while sliding. "
        "`scale`: each impact keeps 1 − friction of the sliding speed.");
    fields.add("roughness", roughness, "", zero_to_one,
               "Scatters a bounce, from a mirror to a diffuse one. It keeps its speed.");
    fields.add("response", response,
               "What becomes of a particle that touches it. One born inside a solid that kills dies at once.");
    fields.rule([this](const Fields::Given& given) {
        if (share_kept_sliding() < 0) given.fail("friction", "must be from 0 to 1 with 'friction_model: scale'");
    });
}

void PlaneSettings::declare(Fields& fields) {
    fields.add("point", point, "m", any_number, "Any point on the plane.");
    fields.add("normal", normal, "Points to the free side; the plane is solid behind.");
    surface.declare(fields);
}

void ColliderSettings::declare(Fields& fields) {
    fields.add("shape", shape, "A sphere, a box or a mesh.").required();
    transform.declare(fields);
    fields.add("inside", inside, "Keeps particles in a sphere or a box, instead of out.");
    surface.declare(fields);
    fields.rule([this](const Fields::Given& given) {
        if (!shape->can_collide()) given.fail("shape", "cannot collide; use a sphere, a box or a mesh");
        if (inside && !shape->can_contain())
            given.fail("inside", "does not apply to a mesh, which stops particles from both sides");
    });
}

}  // namespace mote
