#include "sim/emitters/emitter_settings.hpp"

#include <fmt/core.h>

#include "core/runtime/memory.hpp"
#include "sim/emitters/fill_lattice.hpp"
#include "sim/emitters/stored_attributes.hpp"

namespace mote {
namespace {

void check_timing(const EmitterSettings& emitter, const Fields::ParsedMap& parsed) {
    if (emitter.fill && (emitter.timing.rate || emitter.timing.burst))
        parsed.fail("fill", "cannot be combined with 'rate' or 'burst'; use a second emitter");
    if (emitter.timing.prewarm && emitter.lifetime && emitter.longest_lifetime() > 86400)
        parsed.fail("prewarm", "cannot go back more than a day; shorten the 'lifetime'");
}

void check_fill(const EmitterSettings& emitter, const FillSettings& fill, const Fields::ParsedMap& parsed) {
    if (emitter.emit_from == EmitFrom::surface) parsed.fail("emit_from", "cannot be 'surface' with 'fill'");
    const Vec3 scale = emitter.transform.at(emitter.timing.start_time()).scale;
    const double candidates = FillLattice::candidates(*emitter.shape->solid(), scale, fill.spacing);
    // A solid takes up about half of its bounds.
    if (candidates / 2 * bytes_per_particle > memory_limit() || candidates > 2e9) {
        parsed.fail("fill", fmt::format("spans {:.3g} points, too many for {}; raise its 'spacing'", candidates,
                                        describe_memory_limit()));
    }
}

void check_shape(const EmitterSettings& emitter, const Fields::LoadContext& loading) {
    const SolidShape* const solid = emitter.shape->solid();
    if (emitter.emit_from && emitter.shape->sampler() == nullptr) loading.fail("emit_from", "does not apply to points");
    if (emitter.fill && solid == nullptr)
        loading.fail("fill", "needs a shape with a volume, such as a sphere or a box");
    if (solid != nullptr && !emitter.is_from_surface()) loading.open("shape", [&] { emitter.shape->require_inside(); });
    if (emitter.fill) check_fill(emitter, *emitter.fill, loading);
}

void check_coupling(const EmitterSettings& emitter, const Fields::ParsedMap& parsed) {
    if (emitter.springs && emitter.timing.prewarm)
        parsed.fail("prewarm", "would let the springs' particles die before the first frame; use an earlier 'start'");
    if (emitter.springs && emitter.timing.rate && !emitter.timing.burst)
        parsed.fail("rate", "leaves 'springs' nothing to join, since they hold what is emitted at 'start'; remove it");
    if (emitter.is_coupled() && emitter.multiply > 1)
        parsed.fail("multiply",
                    "does not apply to springs, matter or liquids, whose particles act on one another; make them "
                    "closer instead");
    if (emitter.whitewater && !emitter.is_water()) parsed.fail("whitewater", "needs a 'liquid', or 'matter: water'");
    if (emitter.matter && emitter.liquid)
        parsed.fail("liquid", "cannot be combined with 'matter'; use a second emitter");
    if (!emitter.is_continuum()) return;
    const std::string_view kind = emitter.matter ? "matter" : "liquid";
    if (emitter.orientation.tumble)
        parsed.fail("tumble", fmt::format("does not apply to {}; 'orientation' does", kind));
    if (emitter.springs)
        parsed.fail("springs", fmt::format("cannot be combined with '{}'; use a second emitter", kind));
    if (parsed.has("mass"))
        parsed.fail("mass", fmt::format("does not apply to {}, whose 'density' and 'radius' give it", kind));
    if (emitter.space == Space::local)
        parsed.fail("space", fmt::format("cannot be 'local' for {}; carry it in a collider", kind));
    if (emitter.ageing.final_velocity)
        parsed.fail("final_velocity", fmt::format("does not apply to {}; use a force", kind));
}

}  // namespace

EmitDirection Codec<EmitDirection>::read(const Node& node, const ParseContext& context) {
    if (node.is_scalar()) return {.heading = Codec<DirectionMode>::read(node, context)};
    return {std::nullopt, Codec<Animated<Direction>>::read(node, context)};
}
std::string Codec<EmitDirection>::show(const EmitDirection& value) {
    return Codec<Animated<Direction>>::show(value.vector);
}

void FillSettings::declare(Fields& fields) {
    fields.add("spacing", spacing, units::metres, positive, "The distance between neighbours, whatever the `scale`.")
        .required();
    fields.add("jitter", jitter, units::none, non_negative,
               "Moves each point by up to this share of the spacing, per axis.");
}

double EmitterSettings::memory_weight() const {
    return (liquid ? 2.3 : (matter ? 1.8 : 1)) + (release ? 0.4 : 0) +
           static_cast<double>(StoredAttributes(*this).columns() * sizeof(double)) / bytes_per_particle;
}

double EmitterSettings::longest_lifetime() const {
    if (!lifetime) return infinity;
    double longest = lifetime->at(0).high.seconds;
    if (const KeyframeTrack* const track = lifetime->track()) {
        for (const double time : track->times()) longest = max(longest, lifetime->at(time).high.seconds);
    }
    return longest;
}

UniformRange<double> EmitterSettings::birth_radii() const {
    const Frame* const cache = shape->cache();
    if (!radius && cache != nullptr && !cache->radius.empty()) {
        const auto [least, most] = std::ranges::minmax(cache->radius);
        return {least * cache_scale, most * cache_scale};
    }
    if (!radius) return UniformRange<double>::exactly(default_radius());
    UniformRange<double> all = radius->at(0);
    if (const KeyframeTrack* const track = radius->track()) {
        for (const double time : track->times())
            all = {min(all.low, radius->at(time).low), max(all.high, radius->at(time).high)};
    }
    return all;
}

std::shared_ptr<const ClothTopology> EmitterSettings::topology() const {
    const bool emits_each = timing.burst ? timing.burst->count == std::ssize(shape->points()) : !timing.rate;
    return springs && emits_each ? shape->topology() : nullptr;
}

void EmitterSettings::declare(Fields& fields) {
    fields.add("shape", shape, "Where particles are born.");
    transform.declare(fields);

    timing.declare(fields);
    fields.add("fill", fill, "At `start`: the points ((i + ½) · spacing, …) inside the shape.");

    fields.add("emit_from", emit_from,
               "Evenly through the shape, or evenly over its surface. By default `volume`, but `surface` for a mesh.");
    fields.add("velocity", velocity, units::metres_per_second, any_number,
               "At birth; by default zero. Turns with the emitter.");
    fields.add("speed", speed, units::metres_per_second, any_number, "Added to `velocity`, along `direction`.");
    fields.add("direction", direction,
               "A vector that turns with the emitter; away from its centre; the normal of the shape, or of the surface "
               "that a parent hit; or anywhere.");
    fields.add("spread", spread, units::degrees, {.low = 0, .high = 180},
               "The half angle of a cone around `direction`, filled evenly. Adds to a `cone`'s angle.");

    fields.add("inherit_velocity", inherit_velocity, units::none, any_number,
               "Adds this share of the velocity of the emitter's own point, or of a child's parent.");
    fields.add("space", space,
               "`local` particles ride along with the emitter's transform. Forces and obstacles still act on them.");

    fields.add("lifetime", lifetime, units::seconds, non_negative,
               "A particle is dead once its age reaches this. By default, never.");
    fields.add("radius", radius, units::metres, non_negative, "By default 0.01, or half the spacing of a `fill`.");
    fields.add("mass", mass, units::kilograms, positive,
               "Matters to springs, `push`, `tether` and drag's `coefficient`.");
    fields.add("color", color, units::none, non_negative, "By default white. May exceed 1.");
    fields.add("opacity", opacity, units::none, zero_to_one,
               "Of points, billboards and paint; its share in a `volume` look.");
    fields.add("restitution", restitution, units::none, zero_to_one, "Multiplies each obstacle's.");
    fields.add("attributes", attributes, units::none, any_number,
               "Numbers or vectors of your own, drawn at birth, which every point cache then holds.");
    fields.add("at_birth", at_birth, "A [script](scripts.md) that runs on each newborn, after the settings above.");
    fields.add("each_step", each_step, "A [script](scripts.md) that runs on each particle after each substep's move.");
    fields.add("release", release,
               "A [condition](scripts.md#release). Until it first holds, a particle keeps its place on the emitter and "
               "does not age.");
    fields.add("multiply", multiply, units::none, {.low = 1, .high = 10000},
               "Makes each birth [this many particles](directing.md#more-of-the-same), which share its opacity. The "
               "originals move as before.");
    orientation.declare(fields);
    ageing.declare(fields);
    events.declare(fields);
    fields.add("springs", springs, "Join the particles that it emits at `start`. A mesh then emits its vertices.");
    fields.add("matter", matter, "Makes it a continuum: `water`, or a map with a `type` from below.");

    fields.add("liquid", liquid, "Makes it an SPH [liquid](liquids.md). `{}` is water.");
    fields.add("whitewater", whitewater,
               "Starts [spray, foam and bubbles](liquids.md#whitewater) where a liquid or water traps air.");

    fields.rule([this](const Fields::ParsedMap& parsed) { check_coupling(*this, parsed); });
    fields.rule([this](const Fields::ParsedMap& parsed) {
        for (const Script::Reference& reference : each_step.references) {
            if (reference.is_emitter)
                events.scripted.push_back({reference.index, each_step.diagnose(reference.offset, "").where});
        }
        if (parsed.has("position")) child_offset = parsed.read_again<PlacedVector>("position", units::metres);
        gives_inherit_velocity = parsed.has("inherit_velocity");
        effect_scale = parsed.placement().scale;
        cache_scale = parsed.placement("shape").scale;
        if (whitewater) events.scripted.push_back(whitewater->emit);
        if (!is_continuum()) return;
        density = matter ? matter->density : liquid->density;
        restitution = UniformRange<double>::exactly(0);  // A continuum rebounds by its own pressure.
    });
    fields.on_load([this](const Fields::LoadContext& /*loading*/) {
        if (!springs || fill || timing.burst || timing.rate) return;
        if (ShapePtr vertices = shape->vertices()) shape = std::move(vertices);
    });
    fields.on_load([this](const Fields::LoadContext& /*loading*/) {
        // The stored velocities are only the first frame's, so points that follow their file hand on their motion.
        if (!shape->deforms() || shape->cache() == nullptr || velocity) return;
        if (!gives_inherit_velocity) {
            if (!timing.rate && !timing.burst && !timing.start) return;
            inherit_velocity = UniformRange<double>::exactly(1);
        }
        velocity = UniformRange<Vec3>::exactly({});
    });
    fields.rule([this](const Fields::ParsedMap& parsed) { check_timing(*this, parsed); });
    fields.on_load([this](const Fields::LoadContext& loading) { check_shape(*this, loading); });
}

Schema Codec<EmitDirection>::schema(const Range& range) {
    return schema::any_of({Codec<DirectionMode>::schema(range), Codec<Animated<Direction>>::schema(range)});
}

}  // namespace mote
