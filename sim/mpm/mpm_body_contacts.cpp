// Collisions and events for single MPM particles.

#include <algorithm>
#include <map>

#include "core/runtime/parallel_algorithms.hpp"
#include "sim/colliders/depenetration.hpp"
#include "sim/colliders/near_contacts.hpp"
#include "sim/mpm/mpm_body.hpp"
#include "sim/particles/stepping/sinks.hpp"

namespace mote {
namespace {

/// The grid stops material short of a surface, so a particle within this many cells counts as touching it.
constexpr double contact_cells = 0.75;
/// A sticky surface holds the particles that come within this many cells: one layer.
constexpr double stick_cells = 0.5;

/// Water comes no nearer to a wall than this many cells. Particles flattened on it would take no room, and the level
/// would sink.
constexpr double liquid_margin_cells = 0.2;

/// Returns the velocity with which a particle ends a step at least `margin` from a collider, or no nearer than it is.
Vec3 keep_margin(const ColliderDistance& collider, const Vec3& from, Vec3 velocity, double seconds, double margin,
                 double reach) {
    thread_local std::vector<ColliderDistance::SurfaceDistance> faces;
    collider.find_faces(from, margin + reach, faces);
    for (const ColliderDistance::SurfaceDistance& face : faces) {
        const double excess = dot(face.velocity - velocity, face.normal) - max(face.distance - margin, 0.0) / seconds;
        if (excess > 0 && !face.is_extended) velocity += face.normal * excess;
    }
    return velocity;
}

/// The fast path for static planes, since whole layers of particles lie on floors and walls. Returns false in a wedge,
/// where the projections do not converge.
bool project_out_of_planes(ColliderSpan colliders, MpmBody::MoveResult& move_result) {
    for (int round = 0; round < 3; ++round) {
        bool has_moved = false;
        for (const Collider* collider : colliders) {
            const HalfSpace* const plane = collider->as_plane();
            if (plane == nullptr) continue;
            const double skin = skin_at(move_result.position, plane->normal);
            const double height = plane->signed_distance(move_result.position);
            if (height >= 0.9 * skin) continue;
            move_result.position += plane->normal * (skin - height);
            move_result.velocity -= plane->normal * min(dot(move_result.velocity, plane->normal), 0.0);
            has_moved = true;
        }
        if (!has_moved) return true;
    }
    return false;
}

}  // namespace

// The grid holds material back only to within a cell. This function keeps every particle on its own side of a surface.
MpmBody::MoveResult MpmBody::move_with_collisions(std::uint32_t slot, const Vec3& from, Vec3 velocity, double begin,
                                                  double seconds, double collider_travel) const {
    const auto stick_distance = [&](const ColliderDistance& grid_collider) {
        return grid_collider.surface().response == CollisionResponse::stick ? stick_cells * cell_size_ : 0;
    };
    for (const std::uint16_t index : boundary_.sets()[collider_set_]) {
        const ColliderDistance& grid_collider = boundary_.distance_queries()[index];
        if (const auto near = stick_distance(grid_collider) > 0
                                  ? grid_collider.near(from, stick_distance(grid_collider))
                                  : std::nullopt)
            velocity = near->velocity;
    }
    const ParticleBlock& block = block_of(slot);
    const ParticleSeed particle_seed = block.particle_seed(slot % block_size);
    const double radius =
        physics_.reads_radius
            ? emitter().radius({particle_seed, begin - block.birth[slot % block_size], length(velocity)})
            : 0;
    const double reach = length(velocity) * seconds + collider_travel + radius + 2 * max_skin_at(from);
    MoveResult move_result{from + velocity * seconds, velocity, infinity, {}};
    bool is_clear = true;
    const ColliderDistance* sunk_in = nullptr;
    bool meets_only_planes = radius == 0;
    for (const std::uint16_t index : boundary_.sets()[collider_set_]) {
        const ColliderDistance& grid_collider = boundary_.distance_queries()[index];
        const double distance = grid_collider.clearance(from, 2 * cell_size_);
        if (distance < skin_at(from, {}) / 2 && !grid_collider.is_static_planes()) sunk_in = &grid_collider;
        const double clearance = distance - reach;
        const bool keeps_margin = matter().is_liquid() &&
                                  grid_collider.surface().response == CollisionResponse::bounce &&
                                  collider_travel < infinity;
        const double margin = keeps_margin ? liquid_margin_cells * cell_size_ : stick_distance(grid_collider);
        move_result.clearance = min(move_result.clearance, max(clearance - margin, 0.0));
        if (keeps_margin && clearance < margin) {
            move_result.velocity = velocity = keep_margin(grid_collider, from, velocity, seconds, margin, reach);
            move_result.position = from + velocity * seconds;
        }
        if (clearance > 0) continue;
        is_clear = false;
        meets_only_planes = meets_only_planes && grid_collider.is_static_planes() &&
                            grid_collider.surface().response != CollisionResponse::kill;
    }
    if (is_clear || (meets_only_planes && project_out_of_planes(physics_.colliders, move_result))) return move_result;

    // The grid keeps positions as floats, and over many steps their rounding would take a resting particle through the
    // skin.
    const auto sunk = sunk_in != nullptr && collider_travel < infinity ? sunk_in->near(from, cell_size_) : std::nullopt;
    const Vec3 start = sunk && sunk->distance > 0 ? from + sunk->normal * (skin_at(from, {}) / 2) : from;
    std::vector<Impact> impacts;
    const ContactSolver::Outcome outcome =
        ContactSolver(physics_.colliders, {}, 0, {emitter(), particle_seed, 0, false, false, {.impacts = &impacts}})
            .advance(start, velocity, SweepInstant::leaving(begin, radius), seconds);
    move_result.position = outcome.position;
    move_result.velocity = outcome.velocity;
    if (outcome.final_response == CollisionResponse::kill)
        move_result.death =
            impacts.empty() ? Impact{outcome.time, outcome.position, {}, outcome.velocity, 0, 0} : impacts.back();
    return move_result;
}

// Each particle put on the nearest surface by itself would leave the body flat, and with no stress to spring back from.
void MpmBody::lift_out_of_solids(std::span<const std::pair<std::size_t, LaneRange>> due) const {
    std::map<double, std::vector<std::uint32_t>> slots_by_birth;
    for (const auto& [index, lanes] : due) {
        for (std::size_t lane = lanes.begin; lane < lanes.end && index >= pool_.existing_blocks(); ++lane)
            slots_by_birth[blocks_[index]->birth[lane]].push_back(
                static_cast<std::uint32_t>(index * block_size + lane));
    }
    for (const auto& entry : slots_by_birth) {
        const std::vector<std::uint32_t>& slots = entry.second;
        const Buffer<Vec3> positions = parallel_map(
            slots.size(), [&](std::size_t i) { return block_of(slots[i]).motion.position[slots[i] % block_size]; });
        const Vec3 lift = whole_body_lift(physics_.colliders, positions, emitter().settings().birth_radii().low,
                                          SweepInstant::leaving(entry.first));
        if (lift == Vec3{}) continue;
        for (const std::uint32_t slot : slots) block_of(slot).motion.position.add(slot % block_size, lift);
    }
}

void MpmBody::record_events(std::size_t index) {
    ParticleBlock& block = *blocks_[index];
    const LaneRange lanes{0, next_lanes_[index]};
    const MotionState& from = motion_before_[index];
    Lanes<double> begins;
    Lanes<double> lengths;
    for (std::size_t i = 0; i < lanes.end; ++i) {
        begins[i] = max(begin_, block.birth[i]);
        // A particle that a collider killed stays where it died.
        lengths[i] = max((block.support_state[i] == asleep ? block.death[i] : end_) - begins[i], 0.0);
    }
    static constexpr ForceAccumulator no_forces{};
    const Substep step{lanes, begin_, end_, &begins, lengths};
    const TrialStep trial_step{step, {&no_forces, &no_forces}, from, block.motion};
    EventRecorder events(emitter(), block, spawn_events_[index]);

    if (physics_.needs.kills) {
        kill_in_sinks(physics_, BlockForces(physics_, emitter(), block), trial_step, block, [&](std::size_t lane) {
            return std::vector<PathSegment>{
                {BezierArc::straight(from.position[lane], block.motion.position[lane]), 0, lengths[lane]}};
        });
    }
    const NearContacts contacts{boundary_.distance_queries(), boundary_.sets()[collider_set_], physics_, emitter()};
    for (std::size_t lane = 0; NearContacts::are_needed(physics_, emitter()) && lane < lanes.end; ++lane) {
        std::uint8_t& state = block.support_state[lane];
        if (state == airborne || state == grounded)
            state = contacts.record(block, lane, trial_step, contact_cells * cell_size_, state == grounded, events)
                        ? grounded
                        : airborne;
    }
    if (!EventRecorder::has_step_events(emitter())) return;
    events.record_step(step, [&](std::size_t lane, double time) {
        const double share = lengths[lane] > 0 ? min((time - begins[lane]) / lengths[lane], 1.0) : 1;
        return ParentState{lerp(from.position[lane], block.motion.position[lane], share),
                           lerp(from.velocity[lane], block.motion.velocity[lane], share),
                           {}};
    });
}

}  // namespace mote
