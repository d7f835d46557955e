#include "sim/colliders/batched/moving_mesh_solver.hpp"

#include "sim/colliders/batched/triangle_sweep.hpp"
#include "sim/colliders/contact/impact_response.hpp"

namespace mote {
namespace {

/// Crossing an edge takes two rounds more than a plain slide. A particle that needs more than this many is most likely
/// settling into a valley.
constexpr int max_sweep_rounds = 12;

/// Large particles can each be near thousands of triangles, so this bounds the memory of a block's pairs.
constexpr std::size_t max_waiting_pairs = 4096;

}  // namespace

void MovingMeshSolver::solve(std::span<Mover> movers) {
    std::vector<Mover*> unfinished(movers.size());
    std::ranges::transform(movers, unfinished.begin(), [](Mover& mover) { return &mover; });
    for (std::vector<Mover*>* list : {&sliding_, &flying_, &to_sweep_, &planned_, &at_events_})
        list->reserve(movers.size());
    pairs_.reserve(movers.size());
    for (int round = 0; round < max_sweep_rounds && !unfinished.empty(); ++round) {
        for (std::vector<Mover*>* list : {&sliding_, &flying_, &to_sweep_, &planned_, &at_events_}) list->clear();
        for (Mover* mover : unfinished) {
            mover->event_u = no_hit;
            (mover->face != unknown_face ? sliding_ : flying_).push_back(mover);
        }
        if (!sliding_.empty()) plan_slides();
        plan_flights();
        if (!to_sweep_.empty()) find_pairs();
        if (!pairs_.empty()) sweep_pairs();
        move();
        if (!at_events_.empty()) resolve_events();
        std::erase_if(unfinished, [](const Mover* mover) { return mover->status != Status::unfinished; });
    }
    for (Mover* mover : unfinished) mover->status = Status::given_up;
}

void MovingMeshSolver::plan_slides() {
    TriangleSlideBatch batch{};
    const auto fill = [&](const Mover* mover, std::size_t i) {
        const double left = motion_.seconds - mover->path.begin;
        const double part = mover->external_forces.min_friction_step;
        const double seconds = mover->is_short && part < left - time_tolerance ? part : left;
        batch.set(i, mover->path.start, mover->path.first_velocity, mover->external_forces.acceleration,
                  contact_radius(*mover), seconds, DragDecay::over(seconds, mover->external_forces.drag));
        batch.triangles.set(i, motion_, mover->face / feature_count);
        batch.begin[i] = mover->path.begin;
    };
    in_batches(
        sliding_, fill, [&] { batch.solve_all(motion_, mesh_.surface().coulomb_friction()); },
        [&](Mover* mover, std::size_t i) { accept_slide(*mover, batch, i); });
}

void MovingMeshSolver::accept_slide(Mover& mover, const TriangleSlideBatch& batch, std::size_t i) {
    // A deforming face changes its velocity at each frame, and then strikes the particle or drops away from it.
    if (batch.rests[i] == 0) {
        mover.face = unknown_face;
        return flying_.push_back(&mover);
    }
    if (batch.stays[i] == 0) {
        mover.status = Status::given_up;
        return;
    }
    const bool was_short = std::exchange(mover.is_short, batch.keeps_heading[i] == 0);
    if (mover.is_short && !was_short && batch.seconds[i] > mover.external_forces.min_friction_step + time_tolerance)
        return;

    mover.path.end = batch.final_position[i];
    mover.path.last_velocity = batch.final_velocity[i];
    mover.path.seconds = batch.seconds[i];
    mover.acceleration = batch.net_acceleration[i];
    mover.is_trial = false;
    mover.is_grounded = true;
    mover.may_exit = batch.is_attached[i] == 0 && batch.ends_within[i] == 0;
    planned_.push_back(&mover);
    // No other part of a rigid body can reach a particle that is fixed to it.
    if (batch.is_attached[i] == 0 || !motion_.is_rigid) to_sweep_.push_back(&mover);
}

void MovingMeshSolver::plan_flights() {
    for (Mover* mover : flying_) {
        HermitePath& path = mover->path;
        mover->acceleration = mover->external_forces.acceleration;
        mover->may_exit = false;
        path.seconds = motion_.seconds - path.begin;
        const DragDecay decay = DragDecay::over(path.seconds, mover->external_forces.drag);
        const Vec3 end = path.start + decay.displacement(path.first_velocity, mover->acceleration);
        const Vec3 velocity = decay.final_velocity(path.first_velocity, mover->acceleration);
        if (!mover->is_trial) {
            path.end = end;
            path.last_velocity = velocity;
        }
        mover->is_ballistic = path.end == end && path.last_velocity == velocity;
        planned_.push_back(mover);
        to_sweep_.push_back(mover);
    }
}

void MovingMeshSolver::find_pairs() {
    SweptBoxBatch batch{};
    thread_local std::vector<std::uint32_t> found;
    const auto fill = [&](const Mover* mover, std::size_t i) {
        batch.paths.set(i, mover->path, contact_radius(*mover));
    };
    const auto search = [&](Mover* mover, std::size_t i) {
        const bool slides = mover->face != unknown_face;
        const std::uint32_t support = slides ? mover->face / feature_count : unknown_face;
        const TriangleBvh::SweptBox box{batch.from[i], batch.to[i], batch.reach[i],
                                        motion_.fraction_at(mover->path.begin),
                                        motion_.fraction_at(mover->path.time_at(1))};
        if (mover->may_exit) {
            pairs_.push_back({mover, support, true});
        } else if (slides && motion_.tree->touches_only(support, box)) {
            return;
        }
        motion_.tree->find(box, found);
        for (const std::uint32_t triangle : found) {
            if (triangle != support) pairs_.push_back({mover, triangle, false});
        }
        if (pairs_.size() > max_waiting_pairs) sweep_pairs();
    };
    in_batches(
        to_sweep_, fill, [&] { batch.solve_all(motion_); }, search);
}

void MovingMeshSolver::sweep_pairs() {
    TriangleSweepBatch batch{};
    const auto fill = [&](const Pair& pair, std::size_t i) {
        batch.paths.set(i, pair.mover->path, contact_radius(*pair.mover));
        batch.triangles.set(i, motion_, pair.triangle);
        batch.is_support[i] = truth_of(pair.is_support);
    };
    const auto keep_first_event = [&](const Pair& pair, std::size_t i) {
        Mover& mover = *pair.mover;
        const bool is_certain = batch.is_certain[i] != 0;
        if (batch.u[i] > 1 || batch.u[i] > mover.event_u || (batch.u[i] == mover.event_u && is_certain)) return;
        mover.event_u = batch.u[i];
        mover.event_triangle = pair.triangle;
        mover.is_event_certain = is_certain;
    };
    in_batches(
        pairs_, fill, [&] { batch.solve_all(motion_); }, keep_first_event);
    pairs_.clear();
}

SweepSegment MovingMeshSolver::segment_of(const Mover& mover, double u, const Vec3& end) const {
    const HermitePath& path = mover.path;
    const double seconds = u * path.seconds;
    return {{path.start, path.start + path.first_velocity * (seconds / 2), end},
            instant(mover, path.begin),
            seconds / 2,
            seconds};
}

/// A particle with a radius is in doubt wherever it is near an edge. The mesh's own sweep can tell, for a slide that
/// takes the whole step.
bool MovingMeshSolver::is_clear_of_mesh(const Mover& mover) const {
    if (mover.face == unknown_face || mover.may_exit || mover.path.seconds != motion_.seconds) return false;
    const ColliderFace own{&mesh_, mover.face};
    SweepHit hit;
    mesh_.sweep(segment_of(mover, 1, mover.path.end), {&own, 1}, hit);
    return hit.u == no_hit;
}

void MovingMeshSolver::move() {
    for (Mover* mover : planned_) {
        const bool is_whole = !mover->has_events && mover->path.seconds == motion_.seconds;
        const bool is_flight = mover->face == unknown_face;
        if (mover->event_u != no_hit && !mover->is_event_certain) {
            if (!is_clear_of_mesh(*mover)) {
                mover->status = Status::given_up;
                continue;
            }
            mover->event_u = no_hit;
        }
        if (mover->event_u == no_hit && is_whole && !is_flight) {
            mover->path.start = mover->path.end;
            mover->path.first_velocity = mover->path.last_velocity;
            mover->status = Status::slid;
        } else if (mover->external_forces.drag * motion_.seconds > max_drag_decay) {
            // A cubic does not follow such a path closely enough.
            mover->status = Status::given_up;
        } else if (mover->event_u == no_hit && is_whole) {
            mover->status = mover->is_trial ? Status::clear : Status::given_up;
        } else if (!std::exchange(mover->is_trial, false) || mover->is_ballistic) {
            // Otherwise the next round sweeps the flight under the mean forces, as the ContactSolver does.
            advance(*mover, min(mover->event_u, 1.0));
        }
    }
}

/// Moves a particle along its path, and lists it if an event waits there.
void MovingMeshSolver::advance(Mover& mover, double u) {
    HermitePath& path = mover.path;
    const bool has_event = mover.event_u != no_hit;
    const Vec3 end = has_event ? path.at(u) : path.end;
    const bool is_last = path.time_at(u) > motion_.seconds - time_tolerance;
    if (!misses_others(segment_of(mover, u, end)) || (has_event && is_last)) {
        mover.status = Status::given_up;
        return;
    }
    path.start = end;
    path.first_velocity = has_event ? DragDecay::over(u * path.seconds, mover.external_forces.drag)
                                          .final_velocity(path.first_velocity, mover.acceleration)
                                    : path.last_velocity;
    path.begin = path.time_at(u);
    mover.has_events = true;
    if (has_event) at_events_.push_back(&mover);
    if (is_last) mover.status = Status::solved;
}

void MovingMeshSolver::resolve_events() {
    ContactPointBatch batch{};
    const auto fill = [&](const Mover* mover, std::size_t i) {
        batch.triangles.set(i, motion_, mover->event_triangle);
        batch.position.set(i, mover->path.start);
        batch.velocity.set(i, mover->path.first_velocity);
        batch.time[i] = mover->path.begin;
    };
    const auto resolve = [&](Mover* mover, std::size_t i) {
        const ContactPoint contact_point{.normal = batch.normal[i],
                                         .curvature_acceleration = batch.curvature_acceleration[i],
                                         .moves = true,
                                         .velocity = batch.face_velocity[i]};
        const std::uint32_t face = mover->event_triangle * feature_count + (batch.is_behind[i] != 0 ? 1 : 0);
        if (mover->face == unknown_face) return resolve_impact(*mover, {&mesh_, face}, contact_point);
        if (mover->face != face) {
            mover->status = Status::given_up;
            return;
        }
        Vec3& velocity = mover->path.first_velocity;
        velocity -= contact_point.normal * dot(velocity - contact_point.velocity, contact_point.normal);
        mover->face = unknown_face;
    };
    in_batches(
        at_events_, fill, [&] { batch.solve_all(motion_); }, resolve);
}

void MovingMeshSolver::resolve_impact(Mover& mover, const ColliderFace& face, const ContactPoint& contact_point) {
    const ColliderSurface& surface = mesh_.surface();
    HermitePath& path = mover.path;
    const ImpactResponse response(face, contact_point,
                                  {path.start, path.first_velocity, instant(mover, path.begin), mover.acceleration,
                                   mover.particle.was_grounded || mover.is_grounded, false},
                                  mover.external_forces, mover.particle);
    const bool paints = mover.particle.logs.marks != nullptr && surface.canvas;
    if (surface.response != CollisionResponse::bounce || paints || response.approach() == 0) {
        mover.status = Status::given_up;
        return;
    }
    const FrictionConstraint constraint = velocity_constraint(contact_point, surface);
    path.first_velocity =
        response.bounces() ? response.velocity_after_bounce() : response.velocity_after_landing({&constraint, 1});
    if (!response.bounces()) mover.face = face.index;
    record_impact(mover, response, path.begin, path.start, contact_point, path.first_velocity);
}

}  // namespace mote
