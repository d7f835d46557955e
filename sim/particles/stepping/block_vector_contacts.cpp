// The part of BlockCollisions that sorts a block's lanes, and hands those that it can to the SIMD paths.

#include <cstring>

#include "sim/colliders/batched/moving_mesh_solver.hpp"
#include "sim/colliders/batched/plane_slide.hpp"
#include "sim/colliders/batched/still_mesh_solver.hpp"
#include "sim/particles/stepping/block_collisions.hpp"

namespace mote {

MeshSolver::Step BlockCollisions::mesh_step(const Substep& step) const {
    return {step.begin, step.length[step.lanes.begin], physics_.colliders, !radius_varies_};
}

MeshParticle BlockCollisions::mesh_particle(std::size_t lane, const TrialStep& trial_step, std::uint32_t face) {
    const StepForces& forces = trial_step.step_forces;
    return {lane,
            colliding_particle(lane, logs()),
            {forces.mean_acceleration(lane), forces.mean_drag(lane), trial_step.step.length[lane] / 4},
            physics_.reads_radius ? radius_[lane] : 0,
            face};
}

void BlockCollisions::keep_impacts(const MeshSolver& solver, const LaneFlags& given_up) {
    for (const auto& own : solver.impacts()) {
        if (given_up[own.first] == 0) impacts_.push_back(own);
    }
}

/// Takes the `chosen` lanes through the step, if the collider is a mesh that allows it. Each is in flight or slides on
/// that mesh. Clears the choice of those that are not given up.
[[gnu::noinline]] bool BlockCollisions::solve_on_moving_mesh(const Collider& collider, const TrialStep& trial_step,
                                                             LaneFlags& chosen) {
    const Substep& step = trial_step.step;
    const double seconds = step.length[step.lanes.begin];
    MeshMotion motion{};
    if (step.begins != nullptr || radius_varies_ || physics_.has_kinematic_motion ||
        !collider.is_smooth_over(step.begin, seconds) ||
        !collider.follow_mesh(SweepInstant::leaving(step.begin), seconds, motion))
        return false;

    thread_local std::vector<MovingMeshSolver::Mover> movers;
    movers.clear();
    for_each_flagged(chosen, step.lanes, [&](std::size_t lane) {
        const bool slides = std::exchange(block_.support_state[lane], airborne) != airborne;
        const Vec3 position = trial_step.from.position[lane];
        const SweepInstant now = SweepInstant::leaving(step.begin, physics_.reads_radius ? radius_[lane] : 0);
        std::uint32_t& face = support_faces_[lane];
        if (is_dead_or_blown_up(lane, trial_step) || (slides && !(find_supporting_face(collider, position, now, face) &&
                                                                  is_triangle_side(face % feature_count))))
            return;
        movers.emplace_back(mesh_particle(lane, trial_step, slides ? face : unknown_face),
                            HermitePath{position, trial_step.from.velocity[lane], trial_step.to.position[lane],
                                        trial_step.to.velocity[lane], 0, seconds});
    });
    MovingMeshSolver solver(collider, mesh_step(step), motion);
    solver.solve(movers);

    for (const MovingMeshSolver::Mover& mover : movers) {
        if (mover.status == MeshSolver::Status::given_up) continue;
        chosen[mover.lane] = 0;
        if (mover.status == MeshSolver::Status::clear) continue;
        commit(mover.lane, trial_step, solver.outcome(mover));
        solved_[mover.lane] = mover.status == MeshSolver::Status::solved ? 1 : 0;
    }
    keep_impacts(solver, chosen);
    return true;
}

/// Takes the `chosen` lanes, which this mesh has supported, through the step. Clears the choice of those that are not
/// given up. Flights are left out: so few of a block's hit the mesh in one step that batches would gain nothing.
[[gnu::noinline]] void BlockCollisions::solve_on_still_mesh(const MeshCollider& mesh, const TrialStep& trial_step,
                                                            LaneFlags& chosen) {
    const Substep& step = trial_step.step;
    if (step.begins != nullptr || step.length[step.lanes.begin] <= time_tolerance) return;

    thread_local std::vector<StillMeshSolver::Mover> movers;
    movers.clear();
    for_each_flagged(chosen, step.lanes, [&](std::size_t lane) {
        if (is_dead_or_blown_up(lane, trial_step)) return;
        movers.emplace_back(mesh_particle(lane, trial_step, support_faces_[lane]), trial_step.from.position[lane],
                            trial_step.from.velocity[lane], trial_step.to.position[lane]);
    });
    StillMeshSolver solver(mesh, mesh_step(step), !may_sleep_);
    solver.solve(movers);

    for (const StillMeshSolver::Mover& mover : movers) {
        const std::size_t lane = mover.lane;
        chosen[lane] = mover.status == MeshSolver::Status::given_up ? 1 : 0;
        if (mover.status == MeshSolver::Status::slid) {
            trial_step.to.position.set(lane, mover.position);
            trial_step.to.velocity.set(lane, mover.velocity);
            support_faces_[lane] = mover.sole_face();
        } else if (mover.status == MeshSolver::Status::solved) {
            commit(lane, trial_step, solver.outcome(mover));
            solved_[lane] = 1;
        } else if (mover.status == MeshSolver::Status::clear) {
            lifted_[lane] = 1;
        }
    }
    keep_impacts(solver, chosen);
}

/// Solves the flights that a moving collider has just flagged, and takes back the flags of those that miss it.
void BlockCollisions::solve_flights(const Collider& collider, const TrialStep& trial_step, const LaneFlags& before) {
    LaneFlags chosen;
    std::uint8_t any = 0;
    for (std::size_t i = 0; i < block_size; ++i) {
        chosen[i] =
            static_cast<std::uint8_t>(moved_[i] & ~before[i] & static_cast<int>(support_state_before_[i] == airborne));
        any |= chosen[i];
    }
    LaneFlags given_up = chosen;
    if (any == 0 || !solve_on_moving_mesh(collider, trial_step, given_up)) return;
    for (std::size_t i = 0; i < block_size; ++i) moved_[i] = chosen[i] != 0 ? given_up[i] | solved_[i] : moved_[i];
}

/// Steps the lanes whose support state is `mark`, as far as a SIMD path can, and clears the state of the others.
void BlockCollisions::slide(std::uint8_t mark, const TrialStep& trial_step) {
    const auto& [step, step_forces, from, to] = trial_step;
    const Collider& support = *physics_.colliders[mark - first_sliding_state];
    LaneFlags& support_state = block_.support_state;
    if (const HalfSpace* const plane = support.as_plane())
        return slide_on_plane({plane->normal, support.surface().coulomb_friction(), mark, !may_sleep_}, step, from,
                              step_forces, to, support_state);

    LaneFlags chosen;
    for (std::size_t i = 0; i < block_size; ++i) chosen[i] = static_cast<std::uint8_t>(support_state[i] == mark);
    if (const MeshCollider* const mesh = support.as_still_mesh()) {
        solve_on_still_mesh(*mesh, trial_step, chosen);
        for_each_flagged(chosen, step.lanes, [&](std::size_t lane) { support_state[lane] = airborne; });
    } else if (!solve_on_moving_mesh(support, trial_step, chosen)) {
        slide_on_moving_faces({support, mark, support_faces_, radius_}, step, from, step_forces, to, support_state);
        for (std::size_t i = step.lanes.begin; i < step.lanes.end; ++i)
            kinematic_contacts_[i] |= static_cast<std::uint8_t>(support_state[i] == mark);
    }
}

/// Steps the lanes that a SIMD path can, and flags in `moved_` those that sleep or may need the contact solver.
void BlockCollisions::flag_lanes(const TrialStep& trial_step) {
    const auto& [step, step_forces, from, to] = trial_step;
    LaneFlags& support_state = block_.support_state;
    const BlockPaths paths{step.lanes, from, to.position, step.begin, (step.end - step.begin) / 2, radius_};
    solved_ = moved_ = {};
    std::uint8_t highest = 0;
    for (std::size_t i = 0; i < block_size; ++i) highest = max(highest, support_state[i]);
    // Most blocks are all in flight.
    if (highest == airborne && !physics_.has_moving_colliders) {
        for (const Collider* collider : physics_.colliders) collider->flag_candidates(paths, moved_);
        return;
    }

    lifted_ = {};
    const LaneFlags state_before = support_state;
    // The grounded and crushed states last one step. The loop has no branch, so that it vectorises.
    for (std::uint8_t& own : std::span(support_state).subspan(step.lanes.begin, step.lanes.size()))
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
        moved_[i] = static_cast<std::uint8_t>(static_cast<int>(support_state[i] == asleep) | needs_solver | solved_[i]);
    }

    int mark = first_sliding_state;
    for (const Collider* collider : physics_.colliders) {
        const int own = mark++;
        if (own > highest && !collider->moves()) {
            collider->flag_candidates(paths, moved_);
            continue;
        }
        // A collider neither tests nor flags the lanes that slide on it.
        const LaneFlags before = moved_;
        for (std::size_t i = 0; i < block_size; ++i) moved_[i] |= static_cast<std::uint8_t>(support_state[i] == own);
        collider->flag_candidates(paths, moved_);
        for (std::size_t i = 0; i < block_size; ++i) moved_[i] = support_state[i] == own ? before[i] : moved_[i];
        if (collider->moves()) solve_flights(*collider, trial_step, before);
    }
    for (std::size_t i = 0; i < block_size; ++i) {
        moved_[i] &= static_cast<std::uint8_t>(1 - solved_[i]);
        support_state[i] = lifted_[i] != 0 ? airborne : support_state[i];
    }
}

}  // namespace mote
