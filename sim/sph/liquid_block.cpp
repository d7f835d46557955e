#include "sim/sph/liquid_block.hpp"

#include "core/math/drag_decay.hpp"
#include "sim/particles/solver_limits.hpp"
#include "sim/particles/stepping/adaptive_step.hpp"

namespace mote {
namespace {

// The distances below are in spacings.

/// A wall reaches a particle from this far.
constexpr double wall_reach = 1.5;
/// A curved face serves as a plane while its particle moves this far.
constexpr double face_slack = 0.15;
/// The distance to a mesh is measured up to this far.
constexpr double far_reach = 4;
/// A particle this near to a surface touches it, for events and paint.
constexpr double touching_reach = 1;
/// The scene's forces may move a particle by this much in a step, apart from its velocity.
constexpr double max_fall = 0.05;
constexpr std::size_t max_faces = 6;

/// The solver has applied the forces already.
class NoForces : public ForceEvaluator {
public:
    ForceNeeds needs() const override { return {}; }
    const ForceAccumulator& evaluate(const MotionState& /*motion*/, const Substep& /*step*/, double /*fraction*/,
                                     ForceAccumulator& /*storage*/) override {
        return zero;
    }

    static constexpr ForceAccumulator zero{};
};

}  // namespace

void LiquidBlock::Extremes::add(const Extremes& other) {
    count += other.count;
    smallest = min(smallest, other.smallest);
    largest = max(largest, other.largest);
    crossings = max(crossings, other.crossings);
    next_birth = min(next_birth, other.next_birth);
    bounds.add(other.bounds);
}

LiquidBlock::LiquidBlock(LiquidBody& body, std::size_t index)
    : body_(body),
      block_(*body.pool.blocks()[index]),
      spawn_events_(body.spawn_events[index]),
      born_(index < body.pool.existing_blocks() ? block_.count - block_.waiting : 0) {
    SphColumns::of(block_);
    for (std::size_t lane = 0; lane < block_.count; ++lane) {
        spacings_[lane] = static_cast<float>(2 * body.pool.emitter().birth_radius(block_.particle_seed(lane)));
        if (!(spacings_[lane] > 0))
            throw Error("{}: a particle of emitter '{}' has no radius, from which a liquid takes its volume",
                        body.where.text(), body.pool.emitter().name());
    }
    if (NearContacts::are_needed(body.pool.physics(), body.pool.emitter()))
        arrival_velocities_ = std::make_unique<Vec3Lanes>();
}

LiquidBlock::Extremes LiquidBlock::find_extremes(double time) const {
    // A pressure makes particles ring against one another, which limits the step as a speed does.
    const double speed_squared_per_pascal = 3 / body_.settings().density;
    const Lanes<float>& pressures = SphColumns::of(block_).pressure;
    Extremes found;
    for (std::size_t lane = 0; lane < born_; ++lane) {
        if (!takes_part(lane, time)) continue;
        ++found.count;
        found.smallest = min<double>(found.smallest, spacings_[lane]);
        found.largest = max<double>(found.largest, spacings_[lane]);
        found.crossings = std::max({found.crossings, length_squared(block_.motion.velocity[lane]),
                                    pressures[lane] * speed_squared_per_pascal});
        found.bounds.add(block_.motion.position[lane]);
    }
    found.crossings = std::sqrt(found.crossings) / found.smallest;
    if (born_ < block_.count) found.next_birth = block_.birth[born_];
    return found;
}

double LiquidBlock::begin_substep(double begin, double end) {
    slack_.fill(0);
    substep_end_ = end;
    if (end == begin) return infinity;
    const EmitterPhysics& physics = body_.pool.physics();
    Lanes<double> lengths;
    lengths.fill(end - begin);
    const Substep step{{0, block_.count}, begin, end, nullptr, lengths};
    BlockForces forces(physics, body_.pool.emitter(), block_);
    ForceAccumulator storage;
    const ForceAccumulator& sums = forces.evaluate(block_.motion, step, 0.5, storage);
    double steepest = 0;
    double drag = 0;
    for (std::size_t lane = 0; lane < block_.count; ++lane) {
        if (!takes_part(lane, begin)) continue;
        steepest = max(
            steepest, length_squared(sums.total(lane, block_.motion.velocity[lane])) / square<double>(spacings_[lane]));
        drag = max(drag, sums.drag[lane]);
    }
    double longest = std::sqrt(max_fall / std::sqrt(steepest));
    if (physics.quadratic_drag(begin, end) > 0) longest = min(longest, drag_rate_validity(drag));
    if (physics.max_stiffness(begin, end) > 0) longest = min(longest, forces.max_step(block_.motion, step, true));
    if (longest * max_steps_per_second < 1 && longest < end - begin) throw forces_too_stiff(body_.pool.emitter());
    return longest;
}

void LiquidBlock::begin_step(double begin, double end, std::span<const ColliderDistance> obstacles, double travel) {
    if (born_ == 0) return;
    Lanes<double> lengths;
    lengths.fill(end - begin);
    BlockForces forces(body_.pool.physics(), body_.pool.emitter(), block_);
    ForceAccumulator storage;
    const ForceAccumulator& sums =
        forces.evaluate(block_.motion, {{0, born_}, begin, end, nullptr, lengths}, 0.5, storage);
    if (arrival_velocities_) *arrival_velocities_ = block_.motion.velocity;
    const DragDecay first = DragDecay::over(end - begin, sums.drag[0]);
    for (std::size_t lane = 0; lane < born_; ++lane) {
        std::uint8_t& state = block_.support_state[lane];
        if (state == asleep || state == retired) continue;
        state = airborne;
        const DragDecay decay = sums.drag[lane] == sums.drag[0] ? first : DragDecay::over(end - begin, sums.drag[lane]);
        block_.motion.velocity.set(lane, decay.final_velocity(block_.motion.velocity[lane], sums.acceleration[lane]));
    }
    if (body_.obstacles.empty()) return;

    thread_local std::vector<Face> found;
    found.clear();
    auto first_face = first_face_;
    for (std::size_t lane = 0; lane < born_; ++lane) {
        slack_[lane] -= static_cast<float>(travel);
        if (slack_[lane] > 0) {
            std::ranges::copy(faces(lane), std::back_inserter(found));
        } else if (takes_part(lane, begin)) {
            const Vec3 velocity = block_.motion.velocity[lane];
            const double kept_for =
                min(face_slack * spacings_[lane] / (length(velocity) + 1e-30), substep_end_ - begin);
            find_faces(lane, velocity * (max(kept_for - (end - begin), 0.0) / 2), obstacles, found);
        }
        first_face[lane + 1] = static_cast<std::uint16_t>(found.size());
    }
    first_face_ = first_face;
    faces_.assign(found.begin(), found.end());
}

void LiquidBlock::find_faces(std::size_t lane, const Vec3& lead, std::span<const ColliderDistance> obstacles,
                             std::vector<Face>& found) {
    const Vec3 position = block_.motion.position[lane];
    const double spacing = spacings_[lane];
    const std::size_t first = found.size();
    double slack = 1e30;
    for (const std::uint16_t index : body_.obstacles) {
        const ColliderDistance& obstacle = obstacles[index];
        const double clearance = obstacle.clearance(position, far_reach * spacing) - wall_reach * spacing;
        const bool keeps_faces = !obstacle.moves() && (obstacle.is_sheet() || obstacle.is_static_planes());
        slack = min(slack, max(clearance, keeps_faces ? face_slack * spacing : 0));
        if (clearance > face_slack * spacing) continue;
        thread_local std::vector<ColliderDistance::SurfaceDistance> near;
        // A face that lagged behind its particle would drive it round a bowl, so it is found half-way along.
        const Vec3 probe = keeps_faces && clearance > (face_slack - wall_reach) * spacing ? position + lead : position;
        obstacle.find_faces(probe, (wall_reach + face_slack) * spacing, near);
        for (const ColliderDistance::SurfaceDistance& face : near) {
            if (face.is_extended) continue;
            const Face own{probe - face.normal * face.distance, face.normal.as<float>(), face.velocity.as<float>(),
                           index};
            // Of two faces that look the same way, such as a glass's bottom and the table under it, the nearer hides
            // the other.
            const auto same =
                std::find_if(found.begin() + static_cast<std::ptrdiff_t>(first), found.end(),
                             [&](const Face& other) { return dot(other.normal, own.normal) > same_face_cosine; });
            if (same == found.end() && found.size() - first < max_faces) {
                found.push_back(own);
            } else if (same != found.end() && own.distance_to(position) < same->distance_to(position)) {
                *same = own;
            }
        }
    }
    slack_[lane] = static_cast<float>(slack);
}

void LiquidBlock::shift(std::size_t lane, const Vec3& displacement, double time) {
    if (block_.support_state[lane] == asleep) return;
    const Vec3 from = block_.motion.position[lane];
    const double way = length(displacement);
    const auto is_near = [&](const Face& face) { return face.distance_to(from) < 1.5 * way; };
    if (std::ranges::any_of(faces(lane), is_near) &&
        first_hit(body_.pool.physics().colliders,
                  SweepSegment::jump(from, from + displacement, SweepInstant::leaving(time)))
                .face.collider != nullptr)
        return;
    block_.motion.position.set(lane, from + displacement);
    slack_[lane] -= static_cast<float>(way);
}

void LiquidBlock::end_step(double begin, double end, std::span<const ColliderDistance> obstacles) {
    if (born_ == 0 && block_.birth[0] > end) return;
    const EmitterPhysics& physics = body_.pool.physics();
    MotionState before = block_.motion;
    const std::size_t moved = born_;
    BlockStepper stepper(physics, body_.pool.emitter(), block_, spawn_events_);
    NoForces no_forces;
    stepper.resume(born_);
    stepper.step(begin, end, end - begin, &no_forces);
    born_ = stepper.born();
    stepper.finish();
    for (std::size_t lane = 0; lane < moved; ++lane)
        slack_[lane] -= static_cast<float>(length(block_.motion.position[lane] - before.position[lane]));
    if (!arrival_velocities_) return;

    before.velocity = *arrival_velocities_;
    Lanes<double> lengths;
    lengths.fill(end - begin);
    const Substep step{{0, moved}, begin, end, nullptr, lengths};
    const NearContacts contacts{obstacles, body_.obstacles, physics, body_.pool.emitter()};
    LaneFlags& is_touching = SphColumns::of(block_).is_touching;
    for (std::size_t lane = 0; lane < moved; ++lane) {
        if (!takes_part(lane, begin) || (faces(lane).empty() && is_touching[lane] == 0 && slack_[lane] > 0)) continue;
        is_touching[lane] =
            contacts.record(block_, lane, {step, {&NoForces::zero, &NoForces::zero}, before, block_.motion},
                            touching_reach * spacings_[lane], is_touching[lane] != 0, stepper.events())
                ? 1
                : 0;
    }
}

}  // namespace mote
