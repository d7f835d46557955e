#pragma once

#include "sim/population.hpp"
#include "sim/springs/spring_net.hpp"
#include "sim/springs/staged_pulls.hpp"

namespace mote {

/// Steps an emitter whose particles are joined by springs. Its blocks advance together, in steps
/// short enough to be stable, through the same integrators, obstacles and events as any others.
class SpringSolver {
public:
    SpringSolver(SpringNet net, double longest_step, Population& population);

    Population::Litters advance(const FrameSteps& steps);

    /// Into how many steps it has divided a substep.
    std::uint64_t divisions() const { return divisions_; }

    void keep(Archive& archive);

private:
    /// A block with members in it, for one frame.
    struct Team {
        Team(const Population& population, Block& own, std::vector<Litter>& litters)
            : block(own), stepper(population.physics(), population.emitter(), own, litters) {}

        Block& block;
        BlockStepper stepper;
        StagedPulls pulls;
    };
    using Teams = std::vector<std::unique_ptr<Team>>;

    /// A member at one stage of a step.
    struct Node {
        Vec3 position, velocity;
        bool is_present = false;
    };

    struct Stretch {
        double begin, end, length;
        Pose first, last;  ///< The emitter's.
    };

    double longest_step_for_drag(const Teams& teams, double begin, double end) const;
    double longest_step_for_forces(const Teams& teams, double begin, double end) const;
    Vec3 pin_velocity(std::size_t member, const Stretch& stretch) const;
    void take_step(const Teams& teams, double begin, double end, double length);
    void publish(Team& team, const Stretch& stretch);
    void find_pull(Team& team, const Stretch& stretch, bool may_tear);
    Vec3 spring_force(std::size_t member, bool may_tear);
    void place_pins(Team& team, const Stretch& stretch) const;
    void note_torn_triangles();

    SpringNet net_;
    double longest_step_;
    Population& population_;
    const SpringSettings& settings_;
    std::vector<Vec3> pin_places_;  // In the emitter's own coordinates.
    std::vector<Node> nodes_;
    std::uint64_t divisions_ = 1;
};

}  // namespace mote
