#include "sim/colliders/batched/still_mesh_solver.hpp"

#include "sim/colliders/contact/impact_response.hpp"

namespace mote {
namespace {

/// A particle is likely to be turned a little by its next face. Unless it is to cross many, its search is widened by
/// this share of the way that it has left, so that one search serves the step.
constexpr double search_slack = 0.15;

/// A particle whose search finds more triangles than this is given up, since every round would test them all.
constexpr std::size_t max_neighbours = 48;

/// With the most neighbours, this many rounds list some 40 kB of triangles for one particle.
constexpr int max_still_rounds = 200;
static_assert(max_still_rounds < max_bouncing_events);

/// Notes that a particle touches a face where it is. It is given up if that is the third face there.
void touch(StillMeshSolver::Mover& mover, std::uint32_t face) {
    if (face != mover.touched_face) {
        if (mover.touched_before != unknown_face && mover.touched_before != face)
            mover.status = MeshSolver::Status::given_up;
        mover.touched_before = std::exchange(mover.touched_face, face);
    }
    mover.touched_at = mover.position;
}

/// Ends a step that was one slide, with no event.
void finish_slide(StillMeshSolver::Mover& mover, const Vec3& position, const Vec3& velocity) {
    mover.position = position;
    mover.velocity = velocity;
    mover.status = MeshSolver::Status::slid;
}

}  // namespace

StillMeshSolver::Workspace& StillMeshSolver::thread_workspace() {
    thread_local Workspace workspace;
    return workspace;
}

void StillMeshSolver::solve(std::span<Mover> movers) {
    work_.triangles.clear();
    work_.unfinished.clear();
    for (Mover& mover : movers) {
        if (mover.face == unknown_face) find_faces(mover);
        if (mover.status == Status::unfinished) work_.unfinished.push_back(&mover);
    }
    for (int round = 0; round < max_still_rounds && !work_.unfinished.empty(); ++round) {
        plan();
        sweep_pairs();
        for (Mover* mover : work_.unfinished) {
            if (mover->status == Status::unfinished) move(*mover);
        }
        std::erase_if(work_.unfinished, [](const Mover* mover) { return mover->status != Status::unfinished; });
    }
    for (Mover* mover : work_.unfinished) mover->status = Status::given_up;
}

/// Lists the triangles near an arc, and near the straight line on which the particle would end the step.
void StillMeshSolver::search(Mover& mover, const BezierArc& arc) {
    const double left = step().seconds - mover.elapsed;
    const Vec3 along = mover.velocity * left;
    Neighbourhood near{arc.start, along, {}, 1 / max(length_squared(along), 1e-300), work_.triangles.size(), 0};
    near.reach = max(near.reach_to(arc.control), near.reach_to(arc.end));
    if (length_squared(along) < mover.face_size_squared) near.reach += Vec3::all(search_slack * length(along));
    if (!mover.has_events) near.reach = max(near.reach, near.reach_to(mover.trial_end));
    const std::span<const std::uint32_t> found = mesh_.triangles_near(near.from, near.from + near.along, near.reach);
    if (found.size() > max_neighbours) {
        mover.status = Status::given_up;
    } else {
        for (const std::uint32_t triangle : found) work_.triangles.push_back(triangle);
    }
    near.end = work_.triangles.size();
    mover.neighbourhood = near;
}

/// Finds the face that a particle moves along, and a second one if the two form a valley.
void StillMeshSolver::find_faces(Mover& mover) {
    search(mover, BezierArc::straight(mover.position, mover.position));
    const Vec3& position = mover.position;
    const double speed = length(mover.velocity);
    const auto find_face = [&](auto suits) {
        for (const std::uint32_t index : triangles_in(*mover.neighbourhood)) {
            const Triangle triangle = mesh_.triangle_at(index);
            const double height = triangle.signed_distance(position);
            if (moves_along(triangle.normal, std::abs(height), position, mover.velocity, speed) != 0 && suits(triangle))
                return MeshCollider::face_under(index, height);
        }
        return unknown_face;
    };
    mover.face = find_face([&](const Triangle& triangle) { return triangle.covers(position, 0); });
    if (mover.face == unknown_face || triangles_in(*mover.neighbourhood).size() == 1) return;
    // The shallower the valley, the farther beside one face a difference between the two gaps puts the particle.
    const Vec3 normal = mesh_.normal_of(mover.face);
    mover.second_face = find_face([&](const Triangle& triangle) {
        return dot(blend(triangle.corners, Vec3::all(1.0 / 3)) - position, normal) > 0 &&
               triangle.covers(position, 2 * max_skin_at(position) / length(cross(triangle.normal, normal)));
    });
}

/// The two faces of a valley act as one face, along the sum of their pushes.
void StillMeshSolver::set_support(Mover& mover, std::size_t i) {
    ArcPlanBatch& batch = work_.plans;
    batch.friction[i] = mesh_.surface().coulomb_friction();
    batch.is_known[i] = truth_of(mover.has_events);
    if (mover.second_face != unknown_face) {
        const Vec3& external = mover.external_forces.acceleration;
        const std::array faces{ContactConstraint{mesh_.normal_of(mover.face), 0},
                               ContactConstraint{mesh_.normal_of(mover.second_face), 0}};
        const ConstraintSolution carried = solve_constraints(external, faces);
        if (carried.multiplier[0] > 0 && carried.multiplier[1] > 0) {
            const Vec3 push = faces[0].normal * carried.multiplier[0] + faces[1].normal * carried.multiplier[1];
            batch.triangles.normal.set(i, normalized(push));
            batch.friction[i] *= (carried.multiplier[0] + carried.multiplier[1]) / length(push);
            batch.side[i] = batch.is_known[i] = 1;
            return;
        }
        if (carried.multiplier[1] > 0) mover.face = mover.second_face;
        mover.second_face = unknown_face;
        batch.is_known[i] = 1;
    }
    batch.side[i] = mover.face % 2 == 0 ? 1 : -1;
    // Even times 0, a normal that another particle has left in the batch could change the sign of a result of 0.
    if (mover.face == unknown_face) return batch.triangles.normal.set(i, {});
    const Triangle triangle = mesh_.triangle_at(mover.face / 2);
    batch.triangles.set(i, triangle);
    mover.face_size_squared = length_squared(triangle.corners[1] - triangle.corners[0]);
}

void StillMeshSolver::plan() {
    ArcPlanBatch& batch = work_.plans;
    const auto fill = [&](Mover* mover, std::size_t i) {
        batch.position.set(i, mover->position);
        batch.velocity.set(i, mover->velocity);
        batch.acceleration.set(i, mover->external_forces.acceleration);
        batch.drag[i] = mover->external_forces.drag;
        batch.time_left[i] = step().seconds - mover->elapsed;
        set_support(*mover, i);
    };
    const ArcPlanBatch::Rules rules{work_.unfinished.front()->external_forces.min_friction_step, mesh_.reach(),
                                    may_rest_};
    in_batches(
        work_.unfinished, fill, [&] { batch.solve_all(rules); },
        [&](Mover* mover, std::size_t i) { accept_plan(*mover, i); });
}

void StillMeshSolver::accept_plan(Mover& mover, std::size_t i) {
    const ArcPlanBatch& batch = work_.plans;
    if (mover.is_bridging) return find_pairs(mover);
    if (batch.is_valid[i] == 0) {
        mover.status = Status::given_up;
        return;
    }
    const BezierArc arc{mover.position, batch.control[i], batch.end[i]};
    const bool is_clear = batch.slides[i] != 0 && mover.second_face == unknown_face &&
                          mesh_.is_alone_near(mover.face / 2, arc, batch.bifrustum_share[i]);
    if (is_clear && !mover.has_events && batch.seconds[i] == step().seconds)
        return finish_slide(mover, batch.end[i], batch.last_velocity[i]);
    if (batch.slides[i] == 0) mover.face = mover.second_face = unknown_face;
    mover.is_grounded = mover.is_grounded || mover.face != unknown_face;
    mover.velocity = batch.first_velocity[i];
    mover.acceleration = batch.net_acceleration[i];
    mover.arc = arc;
    mover.last_velocity = batch.last_velocity[i];
    mover.seconds = batch.seconds[i];
    mover.exit_u = mover.hit_u = no_hit;
    if (is_clear) return;
    for (const std::uint32_t face : {mover.face, mover.second_face}) {
        if (face != unknown_face) work_.supports.push_back({&mover, face / 2});
    }
    find_pairs(mover);
}

void StillMeshSolver::find_pairs(Mover& mover) {
    const auto holds_arc = [&](const Neighbourhood& near) {
        const Vec3 needed =
            max(near.reach_to(mover.arc.start), max(near.reach_to(mover.arc.control), near.reach_to(mover.arc.end)));
        return min_component(near.reach - needed) >= 0;
    };
    if (!mover.neighbourhood || !holds_arc(*mover.neighbourhood)) search(mover, mover.arc);
    for (const std::uint32_t triangle : triangles_in(*mover.neighbourhood)) {
        if (triangle != mover.face / 2 && triangle != mover.second_face / 2) work_.pairs.push_back({&mover, triangle});
    }
}

void StillMeshSolver::sweep_pairs() {
    TriangleArcBatch& batch = work_.sweeps;
    const auto fill = [&](const Pair& pair, std::size_t i) {
        batch.set(i, pair.mover->arc, mesh_.triangle_at(pair.triangle));
    };
    in_batches(
        work_.supports, fill, [&] { batch.find_exits(); },
        [&](const Pair& pair, std::size_t i) { pair.mover->exit_u = min(pair.mover->exit_u, batch.u[i]); });
    const auto keep_first_hit = [&](const Pair& pair, std::size_t i) {
        if (!(batch.u[i] < pair.mover->hit_u)) return;
        pair.mover->hit_u = batch.u[i];
        pair.mover->hit_face = MeshCollider::face_under(pair.triangle, batch.side[i]);
    };
    in_batches(
        work_.pairs, fill, [&] { batch.find_hits(); }, keep_first_hit);
    work_.supports.clear();
    work_.pairs.clear();
}

/// The integrator's result stands for a flight that has touched nothing, once the gap between their ends is swept too.
void StillMeshSolver::finish_flight(Mover& mover) {
    if (mover.arc.end == mover.trial_end) {
        mover.status = Status::clear;
    } else {
        mover.arc = BezierArc::straight(mover.arc.end, mover.trial_end);
        mover.is_bridging = true;
    }
}

void StillMeshSolver::move(Mover& mover) {
    const double event_u = min(mover.hit_u, mover.exit_u);
    if (event_u == no_hit && !mover.has_events && mover.seconds == step().seconds) {
        if (mover.face == unknown_face) return finish_flight(mover);
        return finish_slide(mover, mover.arc.end, mover.last_velocity);
    }
    const double u = min(event_u, 1.0);
    const double drag = mover.external_forces.drag;
    const BallisticPath path(mover.position, mover.velocity, mover.acceleration, drag, mover.seconds);
    const double seconds = path.time_at(u);
    const bool leaves_valley = mover.second_face != unknown_face && event_u != no_hit;
    if (mover.is_bridging || leaves_valley || drag * step().seconds > max_drag_decay ||
        !misses_others({mover.arc.up_to(u), instant(mover, mover.elapsed), u * path.control_time(), seconds})) {
        mover.status = Status::given_up;
        return;
    }
    const bool is_last = seconds >= step().seconds - mover.elapsed;
    mover.position = mover.arc.at(u);
    mover.velocity = path.velocity_at(u);
    mover.elapsed += seconds;
    mover.has_events = true;
    if (mover.touched_face != unknown_face && !is_in_place(mover.touched_at, mover.position)) {
        mover.touched_face = mover.touched_before = unknown_face;
        mover.impacts_in_place = 0;
    }
    if (mover.face != unknown_face) touch(mover, mover.face);
    if (mover.exit_u == u) mover.touched_face = std::exchange(mover.touched_before, unknown_face);
    if (event_u != no_hit) mover.face = unknown_face;
    if (mover.hit_u == u) resolve_impact(mover);
    if (mover.status == Status::unfinished && (is_last || mover.elapsed >= step().seconds))
        mover.status = Status::solved;
}

void StillMeshSolver::resolve_impact(Mover& mover) {
    const ColliderSurface& surface = mesh_.surface();
    const ContactPoint contact_point{mesh_.normal_of(mover.hit_face)};
    const ImpactResponse response({&mesh_, mover.hit_face}, contact_point,
                                  {mover.position, mover.velocity, instant(mover, mover.elapsed), mover.acceleration,
                                   mover.particle.was_grounded || mover.is_grounded, false},
                                  mover.external_forces, mover.particle);
    touch(mover, mover.hit_face);
    if (++mover.impacts_in_place > wedged_impact_count) mover.status = Status::given_up;
    if (response.bounces()) {
        mover.velocity = response.velocity_after_bounce();
    } else {
        StaticVector<FrictionConstraint> faces;
        faces.add(velocity_constraint(contact_point, surface));
        if (mover.touched_before != unknown_face)
            faces.add(velocity_constraint({mesh_.normal_of(mover.touched_before)}, surface));
        mover.velocity = response.velocity_after_static_landing(faces.all());
        const auto is_along = [&](std::size_t i) {
            return i < faces.count &&
                   is_tangential(mover.velocity, faces.items[i].constraint.normal, length(mover.velocity));
        };
        if (is_along(1)) mover.face = mover.touched_before;
        if (is_along(0)) mover.second_face = std::exchange(mover.face, mover.hit_face);
    }
    record_impact(mover, response, mover.elapsed, mover.position, contact_point, mover.velocity);
}

ContactSolver::Outcome StillMeshSolver::outcome(const Mover& mover) const {
    ContactSolver::Outcome result = outcome_at(mover, mover.position, mover.velocity);
    if (mover.is_grounded) result.supporting_face = {&mesh_, mover.sole_face()};
    return result;
}

}  // namespace mote
