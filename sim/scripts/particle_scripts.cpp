#include "sim/scripts/particle_scripts.hpp"

#include "core/simd/kernel.hpp"
#include "sim/colliders/collider.hpp"
#include "sim/colliders/depenetration.hpp"
#include "sim/scripts/block_attributes.hpp"

namespace mote {
namespace {

MOTE_KERNEL void blend_lanes(const Lanes<double>& values, const Lanes<double>& mask, LaneRange lanes,
                             Lanes<double>& target) {
    MOTE_IVDEP
#pragma GCC unroll 4
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double kept = target[i];
        const double written = values[i];
        target[i] = mask[i] != 0 ? written : kept;
    }
}

/// A block as a script that may change it sees it, with each lane at a time of its own.
class ScriptedBlock : public BlockAttributes {
public:
    ScriptedBlock(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block, MotionState& motion)
        : BlockAttributes(emitter, block, physics.world), block_(block), motion_(motion) {}

    void read(const ScriptVariable& variable, LaneRange lanes, Vec3Lanes& values) const override {
        if (const LaneParts parts = view(variable); parts[0] != nullptr) {
            for (int axis = 0; axis < variable.width; ++axis)
                std::copy_n(parts[axis]->data() + lanes.begin, lanes.size(), values.axis(axis).data() + lanes.begin);
        } else if (variable.source == Source::age) {
            const Lanes<double>& now = times();
            for (std::size_t i = lanes.begin; i < lanes.end; ++i) values.x[i] = now[i] - block_.birth[i];
        } else {
            BlockAttributes::read(variable, lanes, values);
        }
    }

    LaneParts view(const ScriptVariable& variable) const override {
        if (variable.is_of_parent) return {};
        if (const Vec3Lanes* const vectors = motion_of(variable)) return {&vectors->x, &vectors->y, &vectors->z};
        if (variable.source == Source::time || variable.source == Source::step)
            return {variable.source == Source::time ? &times() : &step_lengths};
        const std::optional<std::size_t> column = emitter().stored().column_of(variable.name);
        if (!column) return {};
        const Lanes<double>* const first = &block_.stored[*column];
        return variable.width == 1 ? LaneParts{first} : LaneParts{first, first + 1, first + 2};
    }

    void write(const ScriptVariable& variable, LaneRange lanes, const LaneParts& values,
               const Lanes<double>& mask) override {
        Vec3Lanes* const vectors = motion_of(variable);
        const std::size_t column = vectors != nullptr ? 0 : emitter().stored().column_of(variable.name).value_or(0);
        for (int axis = 0; axis < variable.width; ++axis)
            blend_lanes(*values[axis], mask, lanes,
                        vectors != nullptr ? vectors->axis(axis) : block_.stored[column + axis]);
    }

    Lanes<double> step_lengths;

protected:
    using Source = ScriptVariable::Source;

    virtual const Lanes<double>& times() const = 0;
    ParticleBlock& block() const { return block_; }
    ParentState state_of(std::size_t lane) const { return {motion_.position[lane], motion_.velocity[lane], {}}; }

private:
    Vec3Lanes* motion_of(const ScriptVariable& variable) const {
        if (variable.source == Source::position) return &motion_.position;
        return variable.source == Source::velocity ? &motion_.velocity : nullptr;
    }

    ParticleBlock& block_;
    MotionState& motion_;
};

class NewbornBlock : public ScriptedBlock {
public:
    NewbornBlock(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block,
                 const Lanes<const SpawnEvent*>& parents)
        : ScriptedBlock(emitter, physics, block, block.motion), parents_(parents) {}

    void read(const ScriptVariable& variable, LaneRange lanes, Vec3Lanes& values) const override {
        if (!variable.is_of_parent) ScriptedBlock::read(variable, lanes, values);
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
            const SpawnEvent* const event = parents_[i];
            if (variable.is_of_parent) {
                const auto index =
                    static_cast<std::size_t>(&variable - emitter().settings().at_birth.variables().data());
                values.set(i, event != nullptr && event->handed_down ? (*event->handed_down)[index] : Vec3{});
            } else if (variable.source == Source::normal && event != nullptr && event->parent.normal != Vec3{}) {
                values.set(i, event->parent.normal);
            }
        }
    }

private:
    const Lanes<double>& times() const override { return block().birth; }

    const Lanes<const SpawnEvent*>& parents_;
};

class SteppedBlock : public ScriptedBlock {
public:
    SteppedBlock(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block, EventRecorder& events,
                 const ScriptedStep& step)
        : ScriptedBlock(emitter, physics, block, step.motion), events_(events), step_(step), physics_(physics) {}

    void write(const ScriptVariable& variable, LaneRange lanes, const LaneParts& values,
               const Lanes<double>& mask) override {
        const bool is_position = variable.source == Source::position;
        const std::optional<std::size_t> kick =
            emitter().settings().matter ? emitter().stored().column_of(StoredAttributes::pending_kick) : std::nullopt;
        if ((!is_position && variable.source != Source::velocity) || (physics_.colliders.empty() && !kick))
            return ScriptedBlock::write(variable, lanes, values, mask);

        Vec3Lanes& target = is_position ? step_.motion.position : step_.motion.velocity;
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
            const Vec3 value{(*values[0])[i], (*values[1])[i], (*values[2])[i]};
            const bool is_stuck =
                block().support_state[i] == asleep || block().anchor_of(i).collider != StickAnchor::none;
            if (mask[i] == 0 || is_stuck || value == target[i]) continue;
            block().support_state[i] = airborne;
            for (int axis = 0; kick && axis < 3; ++axis)
                block().stored[*kick + axis][i] += value[axis] - target[i][axis];
            target.set(i, is_position ? outside_obstacles(i, value) : value);
        }
    }

    double neighbours(std::size_t lane, double radius) const override {
        // The grid holds no copies.
        const Vec3 place = step_.motion.position[lane];
        return emitter().settings().original ? step_.neighbours->count_within(place, radius)
                                             : step_.neighbours->count_others(place, radius);
    }

    void emit(std::size_t lane, std::size_t target, int count, std::size_t call) override {
        events_.record_emit(lane, call, target, count, step_.end, state_of(lane));
    }

    void kill(std::size_t lane) override {
        if (is_dead(block().death[lane], step_.end)) return;
        block().kill(lane, step_.end);
        events_.record_death(lane, step_.end, state_of(lane));
    }

private:
    const Lanes<double>& times() const override {
        times_.fill(step_.end);
        return times_;
    }

    Vec3 outside_obstacles(std::size_t lane, const Vec3& position) const {
        const Vec3 velocity = step_.motion.velocity[lane];
        const double radius =
            physics_.reads_radius
                ? emitter().radius({block().particle_seed(lane), step_.end - block().birth[lane], length(velocity)})
                : 0;
        PenetratingParticle particle{position, velocity, {}, SweepInstant::leaving(step_.end, radius, 0), {}, true};
        return depenetrate_all(physics_.colliders, particle) ? particle.position : step_.motion.position[lane];
    }

    mutable Lanes<double> times_;  // Filled only for a script that asks.
    EventRecorder& events_;
    const ScriptedStep& step_;
    const EmitterPhysics& physics_;
};

MOTE_KERNEL void find_step_lengths(const ParticleBlock& block, const ScriptedStep& step, Lanes<double>& lengths,
                                   Lanes<double>& active) {
    const double begin = step.begin;
    const double end = step.end;
    const LaneRange lanes = step.lanes;
    // Most steps need not read the births and the deaths from memory.
    if (!step.has_births && !is_dead(block.first_death, end) && end - begin > time_tolerance) {
        lengths.fill(end - begin);
        active.fill(1);
        return;
    }
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double length = end - max(begin, block.birth[i]);
        lengths[i] = length;
        active[i] = truth_of(length > time_tolerance) * truth_of(!is_dead(block.death[i], end));
    }
}

}  // namespace

void run_birth_script(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block,
                      const Lanes<const SpawnEvent*>& parents) {
    const LaneRange lanes{0, block.count};
    NewbornBlock host(emitter, physics, block, parents);
    block.stored.resize(emitter.stored().columns());
    for (const auto& [variable, column] : emitter.stored().entries()) {
        Vec3Lanes values{};
        host.read_initial(variable, lanes, values);
        for (int axis = 0; axis < variable.width; ++axis) block.stored[column + axis] = values.axis(axis);
    }
    if (!emitter.settings().at_birth) return;

    host.step_lengths.fill(0);
    Lanes<double> all;
    all.fill(1);
    run_script(emitter.settings().at_birth, host, lanes, all);

    // Where a density gives the mass, that must follow the radius that the script has set.
    const std::optional<std::size_t> mass = emitter.stored().column_of(ScriptVariable::Source::mass);
    for (std::size_t i = 0; mass && emitter.settings().density && i < block.count; ++i)
        block.stored[*mass][i] = emitter.mass_by_density(block.particle_seed(i));
}

void run_step_script(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block, EventRecorder& events,
                     const ScriptedStep& step) {
    if (step.lanes.empty() || step.end == step.begin) return;
    SteppedBlock host(emitter, physics, block, events, step);
    Lanes<double> active;

    find_step_lengths(block, step, host.step_lengths, active);
    run_script(emitter.settings().each_step, host, step.lanes, active);
}

}  // namespace mote
