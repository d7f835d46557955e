#include "sim/springs/spring_solver.hpp"

#include <algorithm>
#include <atomic>

#include "core/parallel.hpp"
#include "sim/step_control.hpp"

namespace mote {

SpringSolver::SpringSolver(SpringNet net, double longest_step, Population& population)
    : net_(std::move(net)),
      longest_step_(longest_step),
      population_(population),
      settings_(*population.emitter().settings().springs),
      nodes_(net_.size()) {
    const Emitter& emitter = population.emitter();
    const Pose pose = emitter.settings().transform.at(emitter.schedule().start());
    for (const Vec3& place : net_.places) pin_places_.push_back(pose.to_local(place));
    if (emitter.settings().is_cloth()) population.torn_triangles().resize(net_.size());
}

Population::Litters SpringSolver::advance(const FrameSteps& steps) {
    const std::span<const std::unique_ptr<Block>> blocks = population_.open_frame(steps);
    Population::Litters litters(blocks.size());
    Teams teams(blocks.size());
    std::atomic<std::uint64_t> particle_steps = 0;
    parallel_for(blocks.size(), [&](std::size_t i) {
        Block& block = *blocks[i];
        const bool is_new = i >= population_.old_blocks();
        if (std::ranges::min(std::span(block.key).first(block.count)) >= net_.size()) {
            particle_steps +=
                BlockStepper(population_.physics(), population_.emitter(), block, litters[i]).run(steps, is_new);
            return;
        }
        teams[i] = std::make_unique<Team>(population_, block, litters[i]);
        teams[i]->stepper.begin(is_new);
    });
    std::erase(teams, nullptr);
    for (Node& node : nodes_) node.is_present = false;

    const double start = population_.emitter().schedule().start();
    for (std::size_t step = 0; step < steps.count() && !teams.empty(); ++step) {
        double begin = steps.boundaries[step];
        const double end = steps.boundaries[step + 1];
        double length = steps.length;
        if (teams[0]->stepper.born() == 0) {
            // The members are born in a step of no length, so that all begin together.
            if (teams[0]->block.birth[0] > end) continue;
            begin = greater(begin, teams[0]->block.birth[0]);
            length = start > steps.boundaries[step] ? end - begin : length;
            take_step(teams, begin, begin, 0);
        }
        const double longest = std::min(
            {longest_step_, longest_step_for_drag(teams, begin, end), longest_step_for_forces(teams, begin, end)});
        const auto count = static_cast<std::uint64_t>(length > 0 ? greater(1.0, std::ceil(length / longest)) : 0);
        divisions_ = greater(divisions_, count);
        const double part = length / static_cast<double>(count);
        for (std::uint64_t i = 0; i < count; ++i)
            take_step(teams, begin + static_cast<double>(i) * part,
                      i + 1 == count ? end : begin + static_cast<double>(i + 1) * part, part);
    }
    for (const auto& team : teams) particle_steps += team->stepper.finish();
    if (settings_.tear) note_torn_triangles();
    population_.close_frame(steps, particle_steps);
    return litters;
}

double SpringSolver::longest_step_for_drag(const Teams& teams, double begin, double end) const {
    if (population_.physics().quadratic_drag(begin, end) == 0) return infinity;
    std::vector<double> rates(teams.size());
    parallel_for(teams.size(), [&](std::size_t i) {
        BlockStepper& stepper = teams[i]->stepper;
        Pull pull;
        stepper.find_outer_pull(stepper.motion(), begin, end, end - begin, 0, pull);
        for (std::size_t lane = 0; lane < stepper.born(); ++lane) rates[i] = greater(pull.drag[lane], rates[i]);
    });
    const double longest = life_of_drag_rate(std::ranges::max(rates));
    if (longest * most_steps_a_second > 2) return longest;
    throw Error(
        "emitter '{}' has become too fast for its quadratic drag; weaken the forces on it, or raise 'time.substeps'",
        population_.emitter().name());
}

double SpringSolver::longest_step_for_forces(const Teams& teams, double begin, double end) const {
    const Physics& physics = population_.physics();
    const Lanes<double> no_lanes{};
    if (physics.is_textbook_euler ||
        !may_need_division(physics, physics.integrator, {{}, begin, end, nullptr, no_lanes}))
        return infinity;
    std::vector<double> steps(teams.size());
    parallel_for(teams.size(), [&](std::size_t i) { steps[i] = teams[i]->stepper.longest_step(begin, end); });
    const double longest = std::ranges::min(steps);
    if (longest * most_steps_a_second < 1 && longest < end - begin) throw forces_too_stiff(population_.emitter());
    if (longest < end - begin) return longest;
    return infinity;
}

void SpringSolver::take_step(const Teams& teams, double begin, double end, double length) {
    const Transform& transform = population_.emitter().settings().transform;
    const Stretch stretch{begin, end, length, transform.at(begin), transform.at(end)};
    const auto for_each_team = [&](auto work) { parallel_for(teams.size(), [&](std::size_t i) { work(*teams[i]); }); };
    const int stages = population_.physics().integrator.stages;
    for_each_team([&](Team& team) {
        team.pulls.begin_step(team.stepper.motion());
        publish(team, stretch);
    });
    for (int stage = 1; stage < stages; ++stage) {
        for_each_team([&](Team& team) {
            find_pull(team, stretch, stage == 1);
            team.pulls.begin_run();
            team.stepper.rehearse(begin, end, length, team.pulls);
        });
        for_each_team([&](Team& team) { publish(team, stretch); });
    }
    for_each_team([&](Team& team) {
        find_pull(team, stretch, stages == 1);
        team.pulls.begin_run();
        team.stepper.step(begin, end, length, &team.pulls);
        place_pins(team, stretch);
    });
}

/// Shows the other blocks where this one's members are at the stage that is wanted.
void SpringSolver::publish(Team& team, const Stretch& stretch) {
    const Motion& from = team.stepper.motion();
    const Motion& wanted = team.pulls.wanted;
    const double fraction = team.pulls.wanted_fraction;
    for (std::size_t lane = 0; lane < team.stepper.born(); ++lane) {
        const std::uint64_t member = team.block.key[lane];
        if (member >= net_.size()) continue;
        Node& node = nodes_[member];
        node = {wanted.position[lane], wanted.velocity[lane], !is_dead(team.block.death[lane], stretch.begin)};
        if (net_.is_pinned[member] != 0 && stretch.length > 0) {
            const Vec3 way = stretch.last.to_world(pin_places_[member]) - from.position[lane];
            node.position = from.position[lane] + fraction * way;
            node.velocity = pin_velocity(member, stretch);
        } else if (team.block.footing[lane] != unsupported) {
            // An obstacle holds it, so it will not go where the forces alone would take it.
            node.position = from.position[lane] + fraction * stretch.length * from.velocity[lane];
            node.velocity = from.velocity[lane];
        }
    }
}

void SpringSolver::find_pull(Team& team, const Stretch& stretch, bool may_tear) {
    Pull& pull = team.pulls.add_stage();
    team.stepper.find_outer_pull(team.pulls.wanted, stretch.begin, stretch.end, stretch.length,
                                 team.pulls.wanted_fraction, pull);
    for (std::size_t lane = 0; lane < team.stepper.born(); ++lane) {
        const std::uint64_t member = team.block.key[lane];
        if (member < net_.size() && nodes_[member].is_present)
            pull.acceleration.add(lane, spring_force(member, may_tear && settings_.tear) / net_.masses[member]);
    }
}

// Both ends work a spring out from the same numbers, so their forces cancel exactly, and they agree on a tear.
Vec3 SpringSolver::spring_force(std::size_t member, bool may_tear) {
    const Node& own = nodes_[member];
    const double longest = may_tear ? 1 + *settings_.tear : infinity;
    Vec3 force{};
    for (SpringNet::Link& link : net_.links_of(member)) {
        const Node& other = nodes_[link.other];
        const Vec3 span = other.position - own.position;
        const double distance = length(span);
        if (!other.is_present || distance == 0) continue;
        if (link.rest_length > 0 && distance > longest * link.rest_length) link.share = 0;
        const double inverse = 1 / distance;
        const double tension = settings_.stiffness * (distance - link.rest_length) +
                               settings_.damping * dot(other.velocity - own.velocity, span) * inverse;
        force += span * (link.share * tension * inverse);
    }
    return force;
}

Vec3 SpringSolver::pin_velocity(std::size_t member, const Stretch& stretch) const {
    const Transform& transform = population_.emitter().settings().transform;
    const Vec3& place = pin_places_[member];
    // A leap is no speed.
    if (stretch.length == 0 || transform.jumps())
        return transform.velocity_of(place, stretch.end, Transform::Side::after);
    return (stretch.last.to_world(place) - stretch.first.to_world(place)) / stretch.length;
}

void SpringSolver::place_pins(Team& team, const Stretch& stretch) const {
    const Transform& transform = population_.emitter().settings().transform;
    Motion& motion = team.stepper.motion();
    for (std::size_t lane = 0; lane < team.stepper.born(); ++lane) {
        const std::uint64_t member = team.block.key[lane];
        if (member >= net_.size() || net_.is_pinned[member] == 0) continue;
        const Vec3& place = pin_places_[member];
        motion.position.set(lane, transform.varies() ? stretch.last.to_world(place) : net_.places[member]);
        motion.velocity.set(lane, pin_velocity(member, stretch));
        if (team.block.footing[lane] != gone) team.block.footing[lane] = asleep;  // No obstacle moves it.
    }
}

void SpringSolver::note_torn_triangles() {
    std::vector<std::int32_t>& torn = population_.torn_triangles();
    if (torn.empty()) return;
    const Weave& weave = *population_.emitter().settings().weave();
    const auto is_torn = [&](std::uint32_t a, std::uint32_t b) {
        return std::ranges::any_of(net_.links_of(a),
                                   [&](const SpringNet::Link& link) { return link.other == b && link.share == 0; });
    };
    parallel_chunks(weave.mesh.triangles.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const auto& [a, b, c] = weave.mesh.triangles[i];
            if (is_torn(a, b) || is_torn(b, c) || is_torn(c, a))
                std::atomic_ref(torn[a]) |= static_cast<std::int32_t>(1U << weave.tear_bits[i]);
        }
    });
}

}  // namespace mote
