#include "sim/colliders/near_contacts.hpp"

namespace mote {
namespace {

/// A particle that nears a surface slower than this, in m/s, is settling and has no impact.
constexpr double min_impact_speed = 0.05;

}  // namespace

bool NearContacts::touches_another(std::uint16_t index, const Vec3& position, double reach) const {
    return std::ranges::any_of(indices, [&](std::uint16_t other) {
        return other != index && colliders[other].surface().response != CollisionResponse::kill &&
               colliders[other].near(position, reach);
    });
}

bool NearContacts::record(ParticleBlock& block, std::size_t lane, const TrialStep& trial_step, double contact,
                          bool was_touching, EventRecorder& events) const {
    const Vec3 start = trial_step.from.position[lane];
    const Vec3 end = trial_step.to.position[lane];
    const double begin = trial_step.step.begin_of(lane);
    const double seconds = trial_step.step.length[lane];
    bool is_touching = false;
    bool has_struck = false;
    for (const std::uint16_t index : indices) {
        const ColliderDistance& collider = colliders[index];
        const auto near = collider.surface().response != CollisionResponse::kill
                              ? collider.near(end, (was_touching ? 2 : 1) * contact)
                              : std::nullopt;
        if (!near) continue;
        is_touching = true;
        const double speed = dot(near->normal, near->velocity - trial_step.from.velocity[lane]);
        const Vec3 carried_start = start + near->velocity * seconds;
        const auto arrives_along_another = [&] {
            return near->distance <= contact && !collider.near(carried_start, contact) &&
                   touches_another(index, start, 2 * contact);
        };
        if (!has_struck && speed > min_impact_speed && (!was_touching || arrives_along_another())) {
            has_struck = true;
            const double fall = dot(near->normal, near->velocity * seconds - (end - start));
            const double share = fall > 0 ? max(0.0, 1 - (contact - near->distance) / fall) : 1;
            events.record_impact(
                lane, min(begin + share * seconds, trial_step.step.end),
                {0, lerp(start, end, share), near->normal, trial_step.to.velocity[lane], speed, block.impacts[lane]++});
        }
        if (!collider.surface().canvas || near->distance > contact || begin > block.death[lane]) continue;
        const Vec3 trail = collider.near(carried_start, contact).value_or(*near).on_canvas;
        const ParticleState particle{block.particle_seed(lane), begin - block.birth[lane],
                                     length(trial_step.to.velocity[lane])};
        const PaintSegment mark{
            {*collider.surface().canvas, static_cast<std::uint32_t>(emitter.index()), block.key[lane]},
            begin,
            trial_step.step.end,
            trail,
            near->on_canvas,
            emitter.color(particle).as<float>(),
            static_cast<float>(emitter.shown_opacity(particle))};
        physics.marks->add({&mark, 1});
    }
    return is_touching;
}

}  // namespace mote
