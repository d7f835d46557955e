#include "sim/mpm/substance.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "sim/coupling.hpp"
#include "sim/mpm/transfers.hpp"
#include "sim/step_control.hpp"

namespace mote {

Substance::Substance(std::uint32_t index, Population& population, const Boundary& boundary, double cell_size)
    : index_(index),
      population_(population),
      physics_(population.physics()),
      boundary_(boundary),
      wall_set_(boundary.set_of(population.emitter().index())),
      cell_size_(cell_size) {}

void Substance::for_each_bin(const Grid& grid, const std::function<void(Bin&)>& work) const {
    parallel_for(grid.bins().size(), [&](std::size_t i) {
        if (grid.bins()[i]->substance == index_) work(*grid.bins()[i]);
    });
}

// The blocks have closed their gaps since the last frame, so the grains must learn their new seats.
void Substance::begin_frame(const FrameSteps& steps, Grid& grid) {
    blocks_ = population_.open_frame(steps);
    litters_.assign(blocks_.size(), {});
    Buffer<std::uint32_t> new_seat(std::exchange(seats_, blocks_.size() * block_size));
    parallel_for(blocks_.size(), [&](std::size_t index) {
        Block& block = *blocks_[index];
        if (!block.seat) block.seat = unseated_lanes();
        for (std::size_t lane = 0; lane < block.count; ++lane) {
            std::uint32_t& seat = (*block.seat)[lane];
            if (seat != unseated) seat = new_seat[seat] = static_cast<std::uint32_t>(index * block_size + lane);
        }
    });
    for_each_bin(grid, [&](Bin& bin) {
        for (std::size_t i = 0; i < bin.count; ++i) {
            std::uint32_t& seat = bin.packets[i / packet_size]->seat[i % packet_size];
            seat = new_seat[seat];
        }
    });
    next_block_ = next_lane_ = 0;
}

bool Substance::has_steady_forces() const { return physics_.needs.is_constant() && !physics_.needs.carries; }

bool Substance::watches_particles() const {
    const Events& events = emitter().settings().events;
    return physics_.needs.kills || physics_.marks != nullptr || !events.on_collision.empty() ||
           EventWatcher::watches_steps(emitter());
}

bool Substance::needs_report() const { return !has_steady_forces() || watches_particles(); }

double Substance::longest_reading(double begin, double end) const {
    if (blocks_.empty() || !(physics_.most_stiffness(begin, end) * square(end - begin) > square(longest_phase_step)))
        return infinity;
    std::vector<double> steps(blocks_.size());
    parallel_for(blocks_.size(), [&](std::size_t i) {
        const Block& block = *blocks_[i];
        Lanes<double> length;
        length.fill(end - begin);
        steps[i] = BlockForces(physics_, emitter(), block)
                       .longest_step(block.motion, {{0, block.count}, begin, end, nullptr, length}, true);
    });
    const double longest = std::ranges::min(steps);
    if (longest >= end - begin) return infinity;
    if (longest * most_steps_a_second < 1) throw forces_too_stiff(emitter());
    return longest;
}

void Substance::begin_substep(double begin, double end, double step_length, Grid& grid) {
    step_length_ = step_length;
    begin_ = begin;
    end_ = end;
    forces_expire_ = infinity;
    if (watches_particles()) {
        motion_before_.resize(blocks_.size());
        parallel_for(blocks_.size(), [&](std::size_t i) { motion_before_[i] = blocks_[i]->motion; });
    }
    if (!has_steady_forces()) reload(grid);
    admit_until(begin, grid);
}

// They are read at the mean of the places where the steps begin, so that a force which depends on place
// neither gains nor loses energy.
void Substance::find_loading(Block& block, LaneRange lanes, double begin, Loading& loading) const {
    Lanes<double> length;
    length.fill(end_ - begin);
    const Step step{lanes, begin, end_, nullptr, length};
    Motion halfway = block.motion;
    if (physics_.needs.carries && !block.flow) block.flow = std::make_unique<Vec3Lanes>();
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        halfway.position.add(i, halfway.velocity[i] * (greater(length[i] - step_length_, 0.0) / 2));
        if (block.flow) halfway.velocity.add(i, -(*block.flow)[i]);
    }
    BlockForces forces(physics_, emitter(), block);
    loading.pull = forces.evaluate(halfway, step, 0.5, loading.pull);
    forces.find_flow(block.motion, step, loading.kick);
    for (std::size_t i = lanes.begin; i < lanes.end && block.flow; ++i) {
        const Vec3 flow = loading.kick[i];
        loading.kick.add(i, -(*block.flow)[i]);
        loading.pull.acceleration.add(i, loading.pull.drag[i] * flow);  // Drag does not brake the flow.
        block.flow->set(i, flow);
    }
}

void Substance::note_drag(double rate, double time) {
    if (physics_.quadratic_drag(begin_, end_) > 0)
        forces_expire_ = lesser(forces_expire_, time + life_of_drag_rate(rate));
}

/// The grid already holds the old forces, so it gets the difference.
void Substance::reload(Grid& grid) {
    struct Change {
        Vec3f acceleration, kick;
        float drag;
    };
    Buffer<Change> changes(blocks_.size() * block_size);
    std::vector<double> drags(blocks_.size());
    parallel_for(blocks_.size(), [&](std::size_t index) {
        Block& block = *blocks_[index];
        const auto seated = static_cast<std::size_t>(std::ranges::find(*block.seat, unseated) - block.seat->begin());
        const LaneRange lanes{0, lesser(seated, block.count)};
        if (lanes.empty()) return;
        Loading loading;
        find_loading(block, lanes, begin_, loading);
        for (std::size_t i = 0; i < lanes.end; ++i)
            changes[index * block_size + i] = {loading.pull.acceleration[i].as<float>(), loading.kick[i].as<float>(),
                                               static_cast<float>(loading.pull.drag[i])};
        drags[index] = std::ranges::max(std::span(loading.pull.drag).first(lanes.end));
    });
    if (!drags.empty()) note_drag(std::ranges::max(drags), begin_);
    const auto density = static_cast<float>(matter().density);
    for_each_bin(grid, [&](Bin& bin) {
        float hardest_kick = 0;
        for (std::size_t i = 0; i < bin.count; ++i) {
            Packet& packet = *bin.packets[i / packet_size];
            const std::size_t lane = i % packet_size;
            const auto& [acceleration, kick, drag] = changes[packet.seat[lane]];
            const float mass = density * packet.volume[lane];
            deposit(packet.place[lane],
                    NodeLoad::of(kick * mass, 0, (acceleration - packet.acceleration[lane]) * mass,
                                 (drag - packet.drag[lane]) * mass),
                    bin);
            packet.acceleration.set(lane, acceleration);
            packet.drag[lane] = drag;
            hardest_kick = greater(hardest_kick, length(kick));
        }
        bin.top_speed += hardest_kick;
    });
}

double Substance::next_birth() const {
    if (next_block_ == blocks_.size()) return infinity;
    return blocks_[next_block_]->birth[next_lane_];
}

// Old blocks may end with children that flew freely through the last frame, and join now.
void Substance::admit_until(double time, Grid& grid) {
    std::vector<std::pair<std::size_t, LaneRange>> due;
    for (; next_block_ < blocks_.size(); ++next_block_, next_lane_ = 0) {
        const Block& block = *blocks_[next_block_];
        while (next_lane_ < block.count && (*block.seat)[next_lane_] != unseated) ++next_lane_;
        LaneRange lanes{next_lane_, next_lane_};
        while (lanes.end < block.count && block.birth[lanes.end] <= time) ++lanes.end;
        if (!lanes.empty()) due.emplace_back(next_block_, lanes);
        next_lane_ = lanes.end;
        if (next_lane_ < block.count) break;
    }
    constexpr std::size_t blocks_at_once = 512;  // Bounds the memory of the convoys.
    for (std::size_t first = 0; first < due.size(); first += blocks_at_once) {
        std::vector<Convoy> convoys(lesser(blocks_at_once, due.size() - first), Convoy{index_});
        std::vector<float> drags(convoys.size());
        parallel_for(convoys.size(), [&](std::size_t i) {
            drags[i] = admit(due[first + i].first, due[first + i].second, time, convoys[i]);
        });
        note_drag(std::ranges::max(drags), time);
        grid.receive(convoys);
    }
}

float Substance::admit(std::size_t index, LaneRange lanes, double time, Convoy& convoy) {
    Block& block = *blocks_[index];
    const bool is_newborn = index >= population_.old_blocks();
    EventWatcher events(emitter(), block, litters_[index]);
    BlockCollisions collisions(physics_, emitter(), block, events);
    Loading loading;
    find_loading(block, lanes, time, loading);
    float most_drag = 0;
    for (std::size_t lane = lanes.begin; lane < lanes.end; ++lane) {
        const auto seat = static_cast<std::uint32_t>(index * block_size + lane);
        (*block.seat)[lane] = seat;
        block.footing[lane] = unsupported;
        block.motion.velocity.add(lane, loading.kick[lane]);
        if (is_newborn) {
            if (!physics_.obstacles.empty()) collisions.admit(lane, loading.pull.acceleration[lane], block.motion);
            events.born(lane, {block.motion.position[lane], block.motion.velocity[lane], {}});
            if (is_dead(block.death[lane], block.birth[lane])) continue;
        }
        // It flies from its own time of birth to the grid's next step.
        const double flight = is_newborn ? time - block.birth[lane] : 0;
        const Vec3 gain =
            loading.pull.total(lane, block.motion.velocity[lane]) * (flight / (1 + loading.pull.drag[lane] * flight));
        Passing moved{block.motion.position[lane], block.motion.velocity[lane] + gain / 2, 0, {}};
        if (flight > 0) moved = pass(seat, moved.position, moved.velocity, block.birth[lane], flight, infinity);
        if (moved.death) {
            kill(seat, block.birth[lane] + moved.death->time, *moved.death);
            continue;
        }
        report(seat, moved.position, moved.velocity + gain / 2);
        Grain grain{};
        grain.volume = static_cast<float>(emitter().mass(block.origin(lane)) /
                                          (matter().density * square(cell_size_) * cell_size_));
        grain.acceleration = loading.pull.acceleration[lane].as<float>();
        grain.drag = static_cast<float>(loading.pull.drag[lane]);
        most_drag = greater(most_drag, grain.drag);
        grain.history = matter().first_history(moved.position, emitter().seed());
        grain.seat = seat;
        launch(grain, moved.position, block.motion.velocity[lane], convoy);
    }
    return most_drag;
}

void Substance::launch(const Grain& grain, const Vec3& position, const Vec3& velocity, Convoy& convoy) const {
    try {
        convoy.add(position / cell_size_, {grain, velocity});
    } catch (const Error& error) {
        throw Error("a particle of emitter '{}' {}", emitter().name(), error.what());
    }
}

void Substance::report(std::uint32_t seat, const Vec3& position, const Vec3& velocity) const {
    Motion& motion = block_of(seat).motion;
    motion.position.set(seat % block_size, position);
    motion.velocity.set(seat % block_size, velocity);
}

void Substance::kill(std::uint32_t seat, double time, const Impact& impact) {
    Block& block = block_of(seat);
    const std::size_t lane = seat % block_size;
    report(seat, impact.position, impact.velocity);
    if (time > block.death[lane]) return;
    block.kill(lane, lesser(time, end_));
    block.footing[lane] = asleep;
    EventWatcher(emitter(), block, litters_[seat / block_size]).struck(lane, block.death[lane], impact);
}

void Substance::end_substep(double end, Grid& grid) {
    end_ = end;
    if (watches_particles()) parallel_for(blocks_.size(), [&](std::size_t index) { watch(index); });
    if (std::ranges::none_of(blocks_, [&](const auto& block) { return is_dead(block->first_death, end_); })) return;
    for_each_bin(grid, [&](Bin& bin) {
        for (std::size_t i = bin.count; i-- > 0;) {
            const std::uint32_t seat = bin.packets[i / packet_size]->seat[i % packet_size];
            if (is_dead(block_of(seat).death[seat % block_size], end_)) bin.remove(i);
        }
    });
}

Population::Litters Substance::end_frame(const FrameSteps& steps, std::uint64_t particle_steps) {
    motion_before_ = {};
    population_.close_frame(steps, particle_steps);
    return std::move(litters_);
}

}  // namespace mote
