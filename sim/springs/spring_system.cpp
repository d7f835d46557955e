#include "sim/springs/spring_system.hpp"

#include <algorithm>
#include <atomic>

#include "core/runtime/parallel.hpp"
#include "sim/particles/release.hpp"
#include "sim/particles/stepping/adaptive_step.hpp"

namespace mote {

SpringSystem::SpringSystem(ParticlePool& pool, const SolverContext& context)
    : network_(pool.emitter()),
      pool_(pool),
      settings_(*pool.emitter().settings().springs),
      mass_points_(network_.size()) {
    const Emitter& emitter = pool.emitter();
    const Pose pose = emitter.settings().transform.at(emitter.schedule().start());
    for (const Vec3& place : network_.birth_positions) pin_positions_.push_back(pose.to_local(place));
    if (emitter.settings().is_cloth()) torn_triangles_.resize(network_.size());

    const World& world = context.world;
    const double seconds = max(
        max(world.clock.time_of(world.clock.frames.last), world.clock.simulation_end()) - emitter.schedule().start(),
        time_tolerance);
    const IntegratorType asked = world.emitters[emitter.index()].integrator;
    const auto [integrator, max_step] = network_.stable_step_for(asked, seconds);
    max_step_ = max_step;
    if (integrator != asked)
        context.warnings.push_back(
            {world.emitters[emitter.index()].where,
             fmt::format("the springs of emitter '{}' are too stiff for 'euler', so they get 'semi_implicit_euler'",
                         emitter.name())});
    // A contact is solved for velocities at the ends of steps, and semi-implicit Euler keeps them half a step earlier,
    // so each contact would gain energy. Velocity Verlet is the same method with its velocities at the ends.
    const bool needs_verlet = integrator == IntegratorType::semi_implicit_euler && !pool.physics().colliders.empty();
    pool.physics().use_integrator(needs_verlet ? IntegratorType::velocity_verlet : integrator);
    pool.physics().is_coupled = true;
    if (emitter.settings().is_cloth() && settings_.facing > 0) facing_.emplace(emitter, pool.physics());
}

void SpringSystem::begin_frame(const FrameSteps& steps) {
    const std::span<const std::unique_ptr<ParticleBlock>> blocks = pool_.open_frame(steps);
    spawn_events_.assign(blocks.size(), {});
    birth_while_held_ = birth_while_held(steps);
    spring_blocks_.resize(blocks.size());
    free_steppers_.resize(blocks.size());
    parallel_for(blocks.size(), [&](std::size_t i) {
        ParticleBlock& block = *blocks[i];
        if (std::ranges::min(std::span(block.key).first(block.count)) < network_.size()) {
            spring_blocks_[i] = std::make_unique<SpringBlock>(pool_, block, spawn_events_[i]);
            if (facing_)
                spring_blocks_[i]->air_forces = std::make_unique<BlockForces>(facing_->air(), pool_.emitter(), block);
            if (block.hold)
                spring_blocks_[i]->release_times = find_releases(pool_.emitter(), pool_.physics(), steps, block);
        } else {
            if (block.hold) queue_releases(pool_.emitter(), pool_.physics(), steps, block);
            free_steppers_[i] =
                std::make_unique<BlockStepper>(pool_.physics(), pool_.emitter(), block, spawn_events_[i]);
        }
        (spring_blocks_[i] ? spring_blocks_[i]->stepper : *free_steppers_[i]).begin(i >= pool_.existing_blocks());
        if (spring_blocks_[i] && block.hold) place_held(*spring_blocks_[i], steps.boundaries.front());
    });
    std::erase(spring_blocks_, nullptr);
    std::erase(free_steppers_, nullptr);
    for (MassPoint& mass_point : mass_points_) mass_point.is_present = false;
}

void SpringSystem::step_free(double begin, double end, double length) {
    parallel_for(free_steppers_.size(), [&](std::size_t i) { free_steppers_[i]->step(begin, end, length); });
}

double SpringSystem::max_step(double begin, double end) const {
    return std::min({max_step_, max_step_for_drag(begin, end), max_step_for_forces(begin, end)});
}

ParticlePool::SpawnEventChunks SpringSystem::end_frame(const FrameSteps& steps) {
    std::uint64_t particle_steps = 0;
    for (const auto& spring_block : std::exchange(spring_blocks_, {})) particle_steps += spring_block->stepper.finish();
    for (const auto& stepper : std::exchange(free_steppers_, {})) particle_steps += stepper->finish();
    if (has_new_tears_.exchange(false)) mark_torn_triangles();
    pool_.close_frame(steps, particle_steps);
    return std::exchange(spawn_events_, {});
}

bool SpringSystem::copy_to(ClothSet& cloth, std::size_t first, double time) {
    std::atomic<bool> has_changed = has_new_tears_.exchange(false);
    if (has_changed) mark_torn_triangles();
    if (settings_.tear) std::ranges::copy(torn_triangles_, &cloth.torn[first]);
    member_lanes_.resize(network_.size());
    parallel_chunks(spring_blocks_.size(), 16, [&](std::size_t begin, std::size_t end) {
        for (const auto& spring_block : std::span(spring_blocks_).subspan(begin, end - begin)) {
            const ParticleBlock& block = spring_block->block;
            const MotionState& motion = spring_block->stepper.motion();
            for (std::size_t lane = 0; lane < spring_block->stepper.born(); ++lane) {
                const std::uint64_t member = block.key[lane];
                if (member >= network_.size()) continue;
                member_lanes_[member] = {spring_block.get(), lane};
                cloth.end[first + member] = motion.position[lane];
                cloth.velocity[first + member] = motion.velocity[lane];
                cloth.inverse_mass[first + member] =
                    block.support_state[lane] == asleep ? 0 : 1 / network_.masses[member];
                const std::uint8_t is_present = is_dead(block.death[lane], time) ? 0 : 1;
                if (std::exchange(cloth.is_present[first + member], is_present) != is_present) has_changed = true;
            }
        }
    });
    return has_changed;
}

void SpringSystem::set_member(std::size_t member, const Vec3& position, const Vec3& velocity) {
    const auto [spring_block, lane] = member_lanes_[member];
    spring_block->stepper.motion().position.set(lane, position);
    spring_block->stepper.motion().velocity.set(lane, velocity);
    std::uint8_t& support_state = spring_block->block.support_state[lane];
    if (support_state >= first_sliding_state) support_state = grounded;  // It may have been lifted off its plane.
}

void SpringSystem::fill_columns(const ParticleBlock& block, LaneRange lanes, const Lanes<std::size_t>& rows,
                                Frame& frame) const {
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        if (block.key[i] >= torn_triangles_.size()) continue;
        if (!frame.cloth_vertex.empty()) frame.cloth_vertex[rows[i]] = static_cast<std::int32_t>(block.key[i]);
        if (!frame.cloth_torn.empty()) frame.cloth_torn[rows[i]] = torn_triangles_[block.key[i]];
    }
}

void SpringSystem::serialize(Archive& archive, std::uint64_t& divisions) {
    archive.section(fmt::format("springs/{}", pool_.emitter().name()), 1, [&](std::uint32_t /*stored_version*/) {
        archive(divisions);
        for (SpringNetwork::Link& link : network_.links) archive(link.share);
    });
    if (archive.is_loading() && settings_.tear) mark_torn_triangles();
}

double SpringSystem::max_step_for_drag(double begin, double end) const {
    if (pool_.physics().quadratic_drag(begin, end) == 0) return infinity;
    std::vector<double> rates(spring_blocks_.size());
    parallel_for(spring_blocks_.size(), [&](std::size_t i) {
        BlockStepper& stepper = spring_blocks_[i]->stepper;
        ForceAccumulator accumulator;
        stepper.evaluate_external_forces(stepper.motion(), begin, end, end - begin, 0, accumulator);
        for (std::size_t lane = 0; lane < stepper.born(); ++lane) rates[i] = max(accumulator.drag[lane], rates[i]);
    });
    const double longest = drag_rate_validity(std::ranges::max(rates));
    if (longest * max_steps_per_second > 2) return longest;
    throw Error(
        "emitter '{}' has become too fast for its quadratic drag; weaken the forces on it, or raise 'time.substeps'",
        pool_.emitter().name());
}

double SpringSystem::max_step_for_forces(double begin, double end) const {
    const EmitterPhysics& physics = pool_.physics();
    const Lanes<double> no_lanes{};
    if (physics.is_explicit_euler ||
        !may_need_subdivision(physics, physics.integrator, {{}, begin, end, nullptr, no_lanes}))
        return infinity;
    std::vector<double> steps(spring_blocks_.size());
    parallel_for(spring_blocks_.size(),
                 [&](std::size_t i) { steps[i] = spring_blocks_[i]->stepper.max_step(begin, end); });
    const double longest = std::ranges::min(steps);
    if (longest * max_steps_per_second < 1 && longest < end - begin) throw forces_too_stiff(pool_.emitter());
    if (longest < end - begin) return longest;
    return infinity;
}

void SpringSystem::take_step(double begin, double end, double length) {
    const Transform& transform = pool_.emitter().settings().transform;
    const StepInterval interval{begin, end, length, transform.at(begin), transform.at(end)};
    const auto for_each_spring_block = [&](auto work) {
        parallel_for(spring_blocks_.size(), [&](std::size_t i) { work(*spring_blocks_[i]); });
    };
    const int stages = pool_.physics().integrator.stages;
    for_each_spring_block([&](SpringBlock& spring_block) {
        spring_block.staged_forces.begin_step(spring_block.stepper.motion());
        publish_stage(spring_block, interval);
    });
    for (int stage = 1; stage < stages; ++stage) {
        for_each_spring_block([&](SpringBlock& spring_block) {
            accumulate_forces(spring_block, interval, stage == 1);
            spring_block.staged_forces.begin_run();
            spring_block.stepper.dry_run(begin, end, length, spring_block.staged_forces);
        });
        for_each_spring_block([&](SpringBlock& spring_block) { publish_stage(spring_block, interval); });
    }
    for_each_spring_block([&](SpringBlock& spring_block) {
        accumulate_forces(spring_block, interval, stages == 1);
        spring_block.staged_forces.begin_run();
        spring_block.stepper.step(begin, end, length, &spring_block.staged_forces);
        if (spring_block.block.hold) place_held(spring_block, end);
        place_pins(spring_block, interval);
    });
}

/// Copies this block's members, at the stage whose forces are needed next, to `mass_points_` for all blocks to read.
void SpringSystem::publish_stage(SpringBlock& spring_block, const StepInterval& interval) {
    const MotionState& from = spring_block.stepper.motion();
    const MotionState& wanted = spring_block.staged_forces.wanted;
    const double fraction = spring_block.staged_forces.wanted_fraction;
    for (std::size_t lane = 0; lane < spring_block.stepper.born(); ++lane) {
        const std::uint64_t member = spring_block.block.key[lane];
        if (member >= network_.size()) continue;
        MassPoint& mass_point = mass_points_[member];
        mass_point = {wanted.position[lane], wanted.velocity[lane],
                      !is_dead(spring_block.block.death[lane], interval.begin)};
        if (network_.is_pinned[member] != 0 && interval.length > 0) {
            const Vec3 way = interval.last.to_world(pin_positions_[member]) - from.position[lane];
            mass_point.position = from.position[lane] + fraction * way;
            mass_point.velocity = pin_velocity(member, interval);
        } else if (spring_block.block.support_state[lane] != airborne) {
            // A collider holds the particle, so it will not go where the forces alone would take it.
            mass_point.position = from.position[lane] + fraction * interval.length * from.velocity[lane];
            mass_point.velocity = from.velocity[lane];
        }
    }
}

void SpringSystem::accumulate_forces(SpringBlock& spring_block, const StepInterval& interval, bool may_tear) {
    ForceAccumulator& accumulator = spring_block.staged_forces.add_stage();
    spring_block.stepper.evaluate_external_forces(spring_block.staged_forces.wanted, interval.begin, interval.end,
                                                  interval.length, spring_block.staged_forces.wanted_fraction,
                                                  accumulator);
    for (std::size_t lane = 0; lane < spring_block.stepper.born(); ++lane) {
        const std::uint64_t member = spring_block.block.key[lane];
        if (member < network_.size() && mass_points_[member].is_present)
            accumulator.acceleration.add(lane,
                                         spring_force(member, may_tear && settings_.tear) / network_.masses[member]);
    }
    if (facing_) apply_facing(spring_block, interval, accumulator);
}

void SpringSystem::apply_facing(SpringBlock& spring_block, const StepInterval& interval,
                                ForceAccumulator& accumulator) {
    const MotionState& motion = spring_block.staged_forces.wanted;
    Lanes<double> lengths;
    lengths.fill(interval.length);
    const Substep step{{0, spring_block.stepper.born()}, interval.begin, interval.end, nullptr, lengths};
    ForceAccumulator storage;
    const ForceAccumulator& air =
        spring_block.air_forces->evaluate(motion, step, spring_block.staged_forces.wanted_fraction, storage);
    for (std::size_t lane = 0; lane < step.lanes.end; ++lane) {
        const std::uint64_t member = spring_block.block.key[lane];
        const auto position_of = [&](std::size_t other) {
            const auto is_torn = [&](const SpringNetwork::Link& link) {
                return link.other == other && link.share == 0;
            };
            const bool is_joined = mass_points_[other].is_present &&
                                   !(settings_.tear && std::ranges::any_of(network_.links_of(member), is_torn));
            return is_joined ? std::optional(mass_points_[other].position) : std::nullopt;
        };
        if (member < network_.size() && mass_points_[member].is_present)
            accumulator.acceleration.add(
                lane, facing_->correction(member, air.total(lane, motion.velocity[lane]), position_of));
    }
}

// Both ends compute a spring from the same numbers, so their forces cancel exactly and they agree on a tear.
Vec3 SpringSystem::spring_force(std::size_t member, bool may_tear) {
    const MassPoint& own = mass_points_[member];
    const double longest = may_tear ? 1 + *settings_.tear : infinity;
    Vec3 force{};
    for (SpringNetwork::Link& link : network_.links_of(member)) {
        const MassPoint& other = mass_points_[link.other];
        const Vec3 span = other.position - own.position;
        const double distance = length(span);
        if (!other.is_present || distance == 0) continue;
        if (link.rest_length > 0 && distance > longest * link.rest_length && std::exchange(link.share, 0) != 0)
            has_new_tears_ = true;
        const double inverse = 1 / distance;
        const double tension = settings_.stiffness * (distance - link.rest_length) +
                               settings_.damping * dot(other.velocity - own.velocity, span) * inverse;
        force += span * (link.share * tension * inverse);
    }
    return force;
}

Vec3 SpringSystem::pin_velocity(std::size_t member, const StepInterval& interval) const {
    const Transform& transform = pool_.emitter().settings().transform;
    const Vec3& place = pin_positions_[member];
    // A jump in the transform must not count as velocity.
    if (interval.length == 0 || transform.jumps())
        return transform.velocity_of(place, interval.end, Transform::Side::after);
    return (interval.last.to_world(place) - interval.first.to_world(place)) / interval.length;
}

void SpringSystem::place_pins(SpringBlock& spring_block, const StepInterval& interval) const {
    const Transform& transform = pool_.emitter().settings().transform;
    MotionState& motion = spring_block.stepper.motion();
    for (std::size_t lane = 0; lane < spring_block.stepper.born(); ++lane) {
        const std::uint64_t member = spring_block.block.key[lane];
        if (member >= network_.size() || network_.is_pinned[member] == 0) continue;
        const Vec3& place = pin_positions_[member];
        motion.position.set(lane,
                            transform.varies() ? interval.last.to_world(place) : network_.birth_positions[member]);
        motion.velocity.set(lane, pin_velocity(member, interval));
        if (spring_block.block.support_state[lane] != retired)
            spring_block.block.support_state[lane] = asleep;  // No collider moves a pinned particle.
    }
}

/// A held particle acts as a pin does, until the end of the step in which it is released.
void SpringSystem::place_held(SpringBlock& spring_block, double time) const {
    ParticleBlock& block = spring_block.block;
    MotionState& motion = spring_block.stepper.motion();
    HeldMotion held(pool_.emitter(), block);
    for (std::size_t lane = 0; lane < spring_block.stepper.born(); ++lane) {
        if (!block.is_held(lane) || block.support_state[lane] == retired) continue;
        if (spring_block.release_times[lane] <= time) {
            held.release(lane, time, motion);
            spring_block.stepper.events().record_birth(lane, {motion.position[lane], motion.velocity[lane], {}});
            continue;
        }
        const Emitter::InitialState state = held.at(lane, time);
        motion.position.set(lane, state.position);
        motion.velocity.set(lane, state.velocity);
        block.birth[lane] = birth_while_held_;
        block.support_state[lane] = asleep;
    }
}

void SpringSystem::mark_torn_triangles() {
    std::vector<std::int32_t>& torn = torn_triangles_;
    if (torn.empty()) return;
    const ClothTopology& topology = *pool_.emitter().settings().topology();
    const auto is_torn = [&](std::uint32_t a, std::uint32_t b) {
        return std::ranges::any_of(network_.links_of(a),
                                   [&](const SpringNetwork::Link& link) { return link.other == b && link.share == 0; });
    };
    parallel_chunks(topology.mesh.triangles.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const auto& [a, b, c] = topology.mesh.triangles[i];
            if (is_torn(a, b) || is_torn(b, c) || is_torn(c, a))
                std::atomic_ref(torn[a]) |= static_cast<std::int32_t>(1U << topology.tear_bits[i]);
        }
    });
}

}  // namespace mote
