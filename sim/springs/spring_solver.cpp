#include "sim/springs/spring_solver.hpp"

namespace mote {

SpringSolver::SpringSolver(std::span<ParticlePool* const> pools, const SolverContext& context) {
    ClothSet cloth;
    for (ParticlePool* const pool : pools) {
        systems_.push_back(std::make_unique<SpringSystem>(*pool, context));
        if (pool->emitter().settings().is_cloth()) cloth.add(*pool, systems_.back()->network().birth_positions);
    }
    if (!cloth.parts.empty() && !collisions_.emplace(std::move(cloth), context.colliders).is_needed())
        collisions_.reset();
}

bool SpringSolver::owns(std::size_t emitter) const {
    return std::ranges::any_of(systems_,
                               [&](const auto& system) { return system->pool().emitter().index() == emitter; });
}

SpringSystem& SpringSolver::system_of(std::size_t emitter) const {
    return **std::ranges::find(systems_, emitter, [](const auto& system) { return system->pool().emitter().index(); });
}

void SpringSolver::begin_frame(const FrameSteps& steps) {
    for (const auto& system : systems_) system->begin_frame(steps);
    if (!collisions_) return;
    std::ranges::fill(collisions_->cloth().is_present, 0);
    read_cloth(steps.boundaries.front(), true);
}

void SpringSolver::read_cloth(double time, bool must_restart) {
    ClothSet& cloth = collisions_->cloth();
    for (std::size_t i = 0; i < systems_.size(); ++i)
        must_restart = systems_[i]->copy_to(cloth, cloth.parts[i].first_vertex, time) || must_restart;
    if (must_restart) collisions_->restart();
}

void SpringSolver::substep(const FrameSteps& steps, std::size_t index) {
    double begin = steps.boundaries[index];
    const double end = steps.boundaries[index + 1];
    double length = steps.length;
    for (const auto& system : systems_) system->step_free(begin, end, length);
    while (true) {
        SpringSystem& next = **std::ranges::min_element(systems_, {}, &SpringSystem::next_birth);
        if (next.next_birth() > end) return advance(begin, end, length);
        const double birth = max(begin, next.next_birth());
        advance(begin, birth, birth - begin);
        if (next.pool().emitter().schedule().start() > steps.boundaries[index]) length = end - birth;
        begin = birth;
        // The members are born in a step of no length, so that all begin together.
        next.take_step(birth, birth, 0);
        if (collisions_) read_cloth(birth, true);
    }
}

void SpringSolver::advance(double begin, double end, double length) {
    if (!(length > 0) || std::ranges::none_of(systems_, &SpringSystem::is_active)) return;
    double longest = collisions_ ? collisions_->max_step() : infinity;
    for (const auto& system : systems_)
        longest = system->is_active() ? min(longest, system->max_step(begin, end)) : longest;
    const auto count = static_cast<std::uint64_t>(max(1.0, std::ceil(length / longest)));
    divisions_ = max(divisions_, count);
    const double part = length / static_cast<double>(count);
    for (std::uint64_t i = 0; i < count; ++i) {
        const double from = begin + static_cast<double>(i) * part;
        const double to = i + 1 == count ? end : begin + static_cast<double>(i + 1) * part;
        for (const auto& system : systems_) {
            if (system->is_active()) system->take_step(from, to, part);
        }
        if (!collisions_) continue;
        ClothSet& cloth = collisions_->cloth();
        cloth.start.swap(cloth.end);
        read_cloth(to, false);
        for (const std::uint32_t vertex : collisions_->resolve(from, to)) {
            const ClothSet::Part& own = cloth.part_of(vertex);
            systems_[static_cast<std::size_t>(&own - cloth.parts.data())]->set_member(
                vertex - own.first_vertex, cloth.end[vertex], cloth.velocity[vertex]);
        }
    }
}

Solver::SpawnEvents SpringSolver::end_frame(const FrameSteps& steps) {
    SpawnEvents spawn_events;
    for (const auto& system : systems_) spawn_events.push_back(system->end_frame(steps));
    return spawn_events;
}

void SpringSolver::fill_columns(const ParticleBlock& block, LaneRange lanes, const Lanes<std::size_t>& rows,
                                Frame& frame, std::size_t emitter) const {
    system_of(emitter).fill_columns(block, lanes, rows, frame);
}

void SpringSolver::serialize(Archive& archive) {
    for (const auto& system : systems_) system->serialize(archive, divisions_);
}

}  // namespace mote
