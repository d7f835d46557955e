// The part of BlockCollisions that sorts a block's lanes, and hands those that it can to the SIMD paths.

#include <cstring>

#include "sim/colliders/contact/moving_mesh_solver.hpp"
#include "sim/colliders/contact/plane_slide.hpp"
#include "sim/particles/stepping/block_collisions.hpp"

namespace mote {

/// Takes the `chosen` lanes through the step, if the collider is a mesh that allows it. Each is in flight or slides on
/// that mesh. Clears the choice of those that are not given up.
[[gnu::noinline]] bool BlockCollisions::solve_on_moving_mesh(const Collider& collider, const TrialStep& trial_step,
                                                             LaneFlags& chosen) {
    using Status = MovingMeshSolver::Status;
    const Substep& step = trial_step.step;
    const double seconds = step.length[step.lanes.begin];
    MeshMotion motion{};
    if (step.begins != nullptr || radius_varies_ || physics_.has_kinematic_motion ||
        !collider.is_smooth_over(step.begin, seconds) ||
        !collider.follow_mesh(SweepInstant::leaving(step.begin), seconds, motion))
        return false;

    thread_local std::vector<MovingMeshSolver::Mover> movers;
    movers.clear();
    const ContactLogs wanted_logs = logs();
    for_each_flagged(chosen, step.lanes, [&](std::size_t lane) {
        const bool slides = std::exchange(block_.support_state[lane], airborne) != airborne;
        const Vec3 position = trial_step.from.position[lane];
        const double radius = physics_.reads_radius ? radius_[lane] : 0;
        const double drag = trial_step.step_forces.mean_drag(lane);
        std::uint32_t& face = support_faces_[lane];
        if (is_dead_or_blown_up(lane, trial_step) ||
            (slides && !(find_supporting_face(collider, position, SweepInstant::leaving(step.begin, radius), face) &&
                         is_triangle_side(face % feature_count))))
            return;
        movers.emplace_back(lane, colliding_particle(lane, wanted_logs),
                            ExternalForces{trial_step.step_forces.mean_acceleration(lane), drag, seconds / 4}, radius,
                            HermitePath{position, trial_step.from.velocity[lane], trial_step.to.position[lane],
                                        trial_step.to.velocity[lane], 0, seconds},
                            slides ? face : unknown_face);
    });
    MovingMeshSolver solver(collider, motion, physics_.colliders, step.begin);
    solver.solve(movers);

    for (const MovingMeshSolver::Mover& mover : movers) {
        if (mover.status == Status::given_up) continue;
        chosen[mover.lane] = 0;
        if (mover.status == Status::clear) continue;
        commit(mover.lane, trial_step, solver.outcome(mover));
        solved_[mover.lane] = mover.status == Status::solved ? 1 : 0;
    }
    for (const auto& own : solver.impacts()) {
        if (solved_[own.first] != 0) impacts_.push_back(own);
    }
    return true;
}

/// Solves the flights that a moving collider has just flagged, and takes back the flags of those that miss it.
void BlockCollisions::solve_flights(const Collider& collider, const TrialStep& trial_step, const LaneFlags& before,
                                    LaneFlags& flags) {
    LaneFlags chosen;
    std::uint8_t any = 0;
    for (std::size_t i = 0; i < block_size; ++i) {
        chosen[i] =
            static_cast<std::uint8_t>(flags[i] & ~before[i] & static_cast<int>(support_state_before_[i] == airborne));
        any |= chosen[i];
    }
    LaneFlags given_up = chosen;
    if (any == 0 || !solve_on_moving_mesh(collider, trial_step, given_up)) return;
    for (std::size_t i = 0; i < block_size; ++i) flags[i] = chosen[i] != 0 ? given_up[i] | solved_[i] : flags[i];
}

/// Steps the lanes whose support state is `mark`, if they go on sliding over one flat face.
void BlockCollisions::slide(std::uint8_t mark, const TrialStep& trial_step) {
    const auto& [step, step_forces, from, to] = trial_step;
    const Collider& support = *physics_.colliders[mark - first_sliding_state];
    if (support.moves()) {
        LaneFlags is_marked;
        for (std::size_t i = 0; i < block_size; ++i)
            is_marked[i] = static_cast<std::uint8_t>(block_.support_state[i] == mark);
        if (solve_on_moving_mesh(support, trial_step, is_marked)) return;
        slide_on_moving_faces({support, mark, support_faces_, radius_}, step, from, step_forces, to,
                              block_.support_state);
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i)
            kinematic_contacts_[i] |= static_cast<std::uint8_t>(block_.support_state[i] == mark);
        return;
    }
    PlaneSlideGroup slide_group{{}, nullptr, support.surface().coulomb_friction(), mark, !may_sleep_};
    Vec3Lanes normals;
    if (const HalfSpace* const plane = support.as_plane()) {
        slide_group.normal = plane->normal;
    } else {
        slide_group.own_normals = &normals;
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i) {
            normals.set(i, {});
            if (block_.support_state[i] != mark) continue;
            const Vec3 velocity = from.velocity[i];
            const double seconds = step.length[i];
            // The support and the friction take the particle no farther than this from its free path.
            const double margin =
                length(step_forces.mean_acceleration(i)) * (1 + slide_group.friction) * square(seconds) / 2;
            const std::optional<Vec3> normal = support.sole_face_normal(
                {from.position[i], from.position[i] + velocity * (seconds / 2), to.position[i]}, margin,
                support_faces_[i]);
            if (normal && is_tangential(velocity, *normal, length(velocity))) normals.set(i, *normal);
        }
    }
    slide_on_plane(slide_group, step, from, step_forces, to, block_.support_state);
}

/// Steps the lanes that a SIMD path can, and flags those that sleep or may need the contact solver.
LaneFlags BlockCollisions::flag_lanes(const TrialStep& trial_step) {
    const auto& [step, step_forces, from, to] = trial_step;
    const LaneFlags& support_state = block_.support_state;
    const BlockPaths paths{step.lanes, from, to.position, step.begin, (step.end - step.begin) / 2, radius_};
    solved_ = {};
    LaneFlags flags{};
    std::uint8_t highest = 0;
    for (std::size_t i = 0; i < block_size; ++i) highest = max(highest, support_state[i]);
    // Most blocks are all in flight.
    if (highest == airborne && !physics_.has_moving_colliders) {
        for (const Collider* collider : physics_.colliders) collider->flag_candidates(paths, flags);
        return flags;
    }

    const LaneFlags state_before = support_state;
    // The grounded and crushed states last one step. The loop has no branch, so that it vectorises.
    for (std::uint8_t& own : std::span(block_.support_state).subspan(step.lanes.begin, step.lanes.size()))
        own = own == grounded || own == crushed ? airborne : own;
    for (int mark = first_sliding_state; mark <= highest; ++mark) {
        if (std::memchr(&support_state[step.lanes.begin], mark, step.lanes.size()) != nullptr)
            slide(static_cast<std::uint8_t>(mark), trial_step);
    }
    // A lane that was supported and has not slid on is still beside its collider, so that need not be searched.
    // With `&&`, the loop would not vectorise.
    for (std::size_t i = 0; i < block_size; ++i) {
        const int needs_solver =
            static_cast<int>(state_before[i] >= grounded) & static_cast<int>(support_state[i] < first_sliding_state);
        flags[i] = static_cast<std::uint8_t>(static_cast<int>(support_state[i] == asleep) | needs_solver | solved_[i]);
    }

    int mark = first_sliding_state;
    for (const Collider* collider : physics_.colliders) {
        if (mark > highest && !collider->moves()) {
            ++mark;
            collider->flag_candidates(paths, flags);
            continue;
        }
        // A collider neither tests nor flags the lanes that slide on it.
        const LaneFlags before = flags;
        const int own = mark++;
        for (std::size_t i = 0; i < block_size; ++i) flags[i] |= static_cast<std::uint8_t>(support_state[i] == own);
        collider->flag_candidates(paths, flags);
        for (std::size_t i = 0; i < block_size; ++i) flags[i] = support_state[i] == own ? before[i] : flags[i];
        if (collider->moves()) solve_flights(*collider, trial_step, before, flags);
    }
    for (std::size_t i = 0; i < block_size; ++i) flags[i] &= static_cast<std::uint8_t>(1 - solved_[i]);
    return flags;
}

}  // namespace mote
