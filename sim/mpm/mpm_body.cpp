#include "sim/mpm/mpm_body.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "sim/mpm/mpm_columns.hpp"
#include "sim/mpm/transfers.hpp"
#include "sim/particles/solver_limits.hpp"
#include "sim/particles/stepping/adaptive_step.hpp"

namespace mote {

namespace {

Vec3 take_pending_kick(const Emitter& emitter, ParticleBlock& block, std::size_t lane) {
    Vec3 kick{};
    const std::optional<std::size_t> column =
        block.stored.empty() ? std::nullopt : emitter.stored().column_of(StoredAttributes::pending_kick);
    for (int axis = 0; column && axis < 3; ++axis) kick[axis] = std::exchange(block.stored[*column + axis][lane], 0);
    return kick;
}

}  // namespace

MpmBody::MpmBody(std::uint32_t index, ParticlePool& pool, const GridBoundary& boundary, double cell_size)
    : index_(index),
      pool_(pool),
      physics_(pool.physics()),
      boundary_(boundary),
      collider_set_(boundary.set_of(pool.emitter().index())),
      cell_size_(cell_size) {}

void MpmBody::for_each_bin(const MpmGrid& grid, const std::function<void(ParticleBin&)>& work) const {
    parallel_for(grid.bins().size(), [&](std::size_t i) {
        if (grid.bins()[i]->mpm_body == index_) work(*grid.bins()[i]);
    });
}

// The blocks have been compacted since the last frame, so each material point's slot must be remapped.
void MpmBody::begin_frame(const FrameSteps& steps, MpmGrid& grid) {
    blocks_ = pool_.open_frame(steps);
    spawn_events_.assign(blocks_.size(), {});
    std::vector<std::uint32_t> new_slot(std::exchange(slot_count_, blocks_.size() * block_size), no_slot);
    parallel_for(blocks_.size(), [&](std::size_t index) {
        ParticleBlock& block = *blocks_[index];
        for (std::size_t lane = 0; lane < block.count; ++lane) {
            std::uint32_t& slot = MpmColumns::of(block).slot[lane];
            if (slot != no_slot) slot = new_slot[slot] = static_cast<std::uint32_t>(index * block_size + lane);
        }
    });
    for_each_bin(grid, [&](ParticleBin& bin) {
        for (std::size_t i = bin.count; i-- > 0;) {
            std::uint32_t& slot = bin.packets[i / packet_size]->slot[i % packet_size];
            slot = new_slot[slot];
            if (slot == no_slot) bin.remove(i);  // A script has killed its particle.
        }
    });
    next_lanes_.assign(blocks_.size(), 0);
}

bool MpmBody::has_steady_forces() const {
    return physics_.needs.is_constant() && !physics_.needs.advects &&
           !emitter().stored().column_of(StoredAttributes::pending_kick);
}

bool MpmBody::has_particle_events() const {
    const EventSettings& events = emitter().settings().events;
    return physics_.needs.kills || physics_.marks != nullptr || !events.on_collision.empty() ||
           EventRecorder::has_step_events(emitter());
}

bool MpmBody::needs_write_back() const { return !has_steady_forces() || has_particle_events(); }

double MpmBody::force_update_interval(double begin, double end) const {
    if (blocks_.empty() || !(physics_.max_stiffness(begin, end) * square(end - begin) > square(max_phase_step)))
        return infinity;
    std::vector<double> steps(blocks_.size());
    parallel_for(blocks_.size(), [&](std::size_t i) {
        ParticleBlock& block = *blocks_[i];
        Lanes<double> length;
        length.fill(end - begin);
        steps[i] = BlockForces(physics_, emitter(), block)
                       .max_step(block.motion, {{0, block.count}, begin, end, nullptr, length}, true);
    });
    const double longest = std::ranges::min(steps);
    if (longest >= end - begin) return infinity;
    if (longest * max_steps_per_second < 1) throw forces_too_stiff(emitter());
    return longest;
}

void MpmBody::begin_substep(double begin, double end, double step_length, MpmGrid& grid) {
    step_length_ = step_length;
    begin_ = begin;
    end_ = end;
    force_expiry_ = infinity;
    if (has_particle_events()) {
        motion_before_.resize(blocks_.size());
        parallel_for(blocks_.size(), [&](std::size_t i) { motion_before_[i] = blocks_[i]->motion; });
    }
    if (!has_steady_forces()) refresh_loads(grid);
    insert_born_until(begin, grid);
}

// Forces are evaluated at the mean of the positions where the steps begin, so that a force which depends on position
// neither gains nor loses energy.
void MpmBody::evaluate_loads(ParticleBlock& block, LaneRange lanes, double begin, ExternalLoads& loads) const {
    Lanes<double> length;
    length.fill(end_ - begin);
    const Substep step{lanes, begin, end_, nullptr, length};
    MotionState halfway = block.motion;
    std::unique_ptr<Vec3Lanes>& carried = MpmColumns::of(block).flow;
    if (physics_.needs.advects && !carried) carried = std::make_unique<Vec3Lanes>();
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        halfway.position.add(i, halfway.velocity[i] * (max(length[i] - step_length_, 0.0) / 2));
        if (carried) halfway.velocity.add(i, -(*carried)[i]);
    }
    BlockForces forces(physics_, emitter(), block);
    loads.accumulator = forces.evaluate(halfway, step, 0.5, loads.accumulator);
    forces.find_flow(block.motion, step, loads.kick);
    for (std::size_t i = lanes.begin; i < lanes.end && carried; ++i) {
        const Vec3 flow = loads.kick[i];
        loads.kick.add(i, -(*carried)[i]);
        loads.accumulator.acceleration.add(i, loads.accumulator.drag[i] * flow);  // Drag does not brake the flow.
        carried->set(i, flow);
    }
}

void MpmBody::limit_force_expiry(double rate, double time) {
    if (physics_.quadratic_drag(begin_, end_) > 0) force_expiry_ = min(force_expiry_, time + drag_rate_validity(rate));
}

/// Evaluates the forces again. The grid already holds the old ones, so only the difference is scattered.
void MpmBody::refresh_loads(MpmGrid& grid) {
    struct LoadChange {
        Vec3f acceleration, kick;
        float drag;
    };
    Buffer<LoadChange> changes(blocks_.size() * block_size);
    std::vector<double> drags(blocks_.size());
    parallel_for(blocks_.size(), [&](std::size_t index) {
        ParticleBlock& block = *blocks_[index];
        const auto with_slots = static_cast<std::size_t>(std::ranges::find(MpmColumns::of(block).slot, no_slot) -
                                                         MpmColumns::of(block).slot.begin());
        const LaneRange lanes{0, min(with_slots, block.count)};
        if (lanes.empty()) return;
        ExternalLoads loads;
        evaluate_loads(block, lanes, begin_, loads);
        for (std::size_t i = 0; i < lanes.end; ++i) loads.kick.add(i, take_pending_kick(emitter(), block, i));
        for (std::size_t i = 0; i < lanes.end; ++i)
            changes[index * block_size + i] = {loads.accumulator.acceleration[i].as<float>(), loads.kick[i].as<float>(),
                                               static_cast<float>(loads.accumulator.drag[i])};
        drags[index] = std::ranges::max(std::span(loads.accumulator.drag).first(lanes.end));
    });
    if (!drags.empty()) limit_force_expiry(std::ranges::max(drags), begin_);
    const auto density = static_cast<float>(matter().density);
    for_each_bin(grid, [&](ParticleBin& bin) {
        float hardest_kick = 0;
        for (std::size_t i = 0; i < bin.count; ++i) {
            PointPacket& packet = *bin.packets[i / packet_size];
            const std::size_t lane = i % packet_size;
            const auto& [acceleration, kick, drag] = changes[packet.slot[lane]];
            const float mass = density * packet.volume[lane];
            scatter_point(packet.place[lane],
                          NodeSums::of(kick * mass, 0, (acceleration - packet.acceleration[lane]) * mass,
                                       (drag - packet.drag[lane]) * mass),
                          bin);
            packet.acceleration.set(lane, acceleration);
            packet.drag[lane] = drag;
            hardest_kick = max(hardest_kick, length(kick));
        }
        bin.max_speed += hardest_kick;
    });
}

double MpmBody::next_birth() const {
    double next = infinity;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
        if (next_lanes_[i] < blocks_[i]->count) next = min(next, blocks_[i]->birth[next_lanes_[i]]);
    }
    return next;
}

// Existing blocks may end with child particles that flew freely through the last frame and join the grid now.
void MpmBody::insert_born_until(double time, MpmGrid& grid) {
    std::vector<std::pair<std::size_t, LaneRange>> due;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
        ParticleBlock& block = *blocks_[index];
        std::size_t& next = next_lanes_[index];
        while (next < block.count && block.birth[next] <= time) {
            const Lanes<std::uint32_t>& slots = MpmColumns::of(block).slot;
            while (next < block.count && slots[next] != no_slot) ++next;
            const std::size_t first = next;
            while (next < block.count && slots[next] == no_slot && block.birth[next] <= time) ++next;
            if (next > first) due.emplace_back(index, LaneRange{first, next});
        }
    }
    if (matter().keeps_shape() && !physics_.colliders.empty()) lift_out_of_solids(due);
    constexpr std::size_t blocks_at_once = 512;  // Bounds the memory of the migration buffers.
    for (std::size_t first = 0; first < due.size(); first += blocks_at_once) {
        std::vector<MigrationBuffer> migrations(min(blocks_at_once, due.size() - first), MigrationBuffer{index_});
        std::vector<float> drags(migrations.size());
        parallel_for(migrations.size(), [&](std::size_t i) {
            drags[i] = place_newborn(due[first + i].first, due[first + i].second, time, migrations[i]);
        });
        limit_force_expiry(std::ranges::max(drags), time);
        grid.receive(migrations);
    }
}

float MpmBody::place_newborn(std::size_t index, LaneRange lanes, double time, MigrationBuffer& migration) {
    ParticleBlock& block = *blocks_[index];

    EventRecorder events(emitter(), block, spawn_events_[index]);
    BlockCollisions collisions(physics_, emitter(), block, events);
    ExternalLoads loads;
    evaluate_loads(block, lanes, time, loads);
    float most_drag = 0;
    for (std::size_t lane = lanes.begin; lane < lanes.end; ++lane) {
        const bool is_newborn = index >= pool_.existing_blocks() || lane + block.waiting >= block.count;
        const auto slot = static_cast<std::uint32_t>(index * block_size + lane);
        MpmColumns::of(block).slot[lane] = slot;
        block.support_state[lane] = airborne;
        take_pending_kick(emitter(), block, lane);  // Its velocity holds that already.
        block.motion.velocity.add(lane, loads.kick[lane]);
        if (is_newborn) {
            if (!physics_.colliders.empty())
                collisions.place_newborn(lane, loads.accumulator.acceleration[lane], block.motion);
            events.record_birth(lane, {block.motion.position[lane], block.motion.velocity[lane], {}});
            if (is_dead(block.death[lane], block.birth[lane])) continue;
        }
        // The particle flies from its own time of birth to the grid's next step.
        const double flight = is_newborn ? time - block.birth[lane] : 0;
        const Vec3 gain = loads.accumulator.total(lane, block.motion.velocity[lane]) *
                          (flight / (1 + loads.accumulator.drag[lane] * flight));
        MoveResult moved{block.motion.position[lane], block.motion.velocity[lane] + gain / 2, 0, {}};
        if (flight > 0)
            moved = move_with_collisions(slot, moved.position, moved.velocity, block.birth[lane], flight, infinity);
        if (moved.death) {
            kill(slot, block.birth[lane] + moved.death->time, *moved.death);
            continue;
        }
        write_back(slot, moved.position, moved.velocity + gain / 2);
        MaterialPoint material_point{};
        material_point.volume = static_cast<float>(emitter().mass(block.particle_seed(lane)) /
                                                   (matter().density * square(cell_size_) * cell_size_));
        material_point.acceleration = loads.accumulator.acceleration[lane].as<float>();
        material_point.drag = static_cast<float>(loads.accumulator.drag[lane]);
        most_drag = max(most_drag, material_point.drag);
        material_point.material_state = matter().initial_material_state(moved.position, emitter().seed());
        material_point.slot = slot;
        send_to_grid(material_point, moved.position, block.motion.velocity[lane], migration);
    }
    return most_drag;
}

void MpmBody::send_to_grid(const MaterialPoint& material_point, const Vec3& position, const Vec3& velocity,
                           MigrationBuffer& migration) const {
    try {
        migration.add(position / cell_size_, {material_point, velocity});
    } catch (const Error& error) {
        throw Error("a particle of emitter '{}' {}", emitter().name(), error.what());
    }
}

void MpmBody::write_back(std::uint32_t slot, const Vec3& position, const Vec3& velocity) const {
    MotionState& motion = block_of(slot).motion;
    motion.position.set(slot % block_size, position);
    motion.velocity.set(slot % block_size, velocity);
}

void MpmBody::kill(std::uint32_t slot, double time, Impact impact) {
    ParticleBlock& block = block_of(slot);
    const std::size_t lane = slot % block_size;
    write_back(slot, impact.position, impact.velocity);
    if (time > block.death[lane]) return;
    block.kill(lane, min(time, end_));
    block.support_state[lane] = asleep;
    impact.number = block.impacts[lane]++;
    EventRecorder(emitter(), block, spawn_events_[slot / block_size]).record_impact(lane, block.death[lane], impact);
}

void MpmBody::end_substep(double end, MpmGrid& grid) {
    end_ = end;
    if (has_particle_events()) parallel_for(blocks_.size(), [&](std::size_t index) { record_events(index); });
    if (std::ranges::none_of(blocks_, [&](const auto& block) { return is_dead(block->first_death, end_); })) return;
    for_each_bin(grid, [&](ParticleBin& bin) {
        for (std::size_t i = bin.count; i-- > 0;) {
            const std::uint32_t slot = bin.packets[i / packet_size]->slot[i % packet_size];
            if (is_dead(block_of(slot).death[slot % block_size], end_)) bin.remove(i);
        }
    });
}

ParticlePool::SpawnEventChunks MpmBody::end_frame(const FrameSteps& steps, std::uint64_t particle_steps) {
    motion_before_ = {};
    pool_.close_frame(steps, particle_steps);
    return std::move(spawn_events_);
}

}  // namespace mote
