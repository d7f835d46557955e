#include "core/script/machine.hpp"

#include <utility>

#include "core/grids/image.hpp"
#include "core/math/color.hpp"
#include "core/math/random.hpp"
#include "core/math/simplex_noise.hpp"
#include "core/simd/kernel.hpp"

namespace mote {
namespace {

constexpr double max_emitted = 1e6;
/// All scripts share one noise, so that two of them can follow the same front.
constexpr std::uint64_t script_noise_seed = 0x5851F42D4C957F2DU;

template <Op Operation>
MOTE_KERNEL void apply_to_lanes(const double* a, const double* b, const double* c, LaneRange lanes, double* target) {
    MOTE_IVDEP
#pragma GCC unroll 4
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) target[i] = evaluate(Operation, a[i], b[i], c[i]);
}

template <std::size_t... Index>
constexpr auto make_pure_kernels(std::index_sequence<Index...> /*operations*/) {
    return std::array{+[](const double* a, const double* b, const double* c, LaneRange lanes, double* target) {
        apply_to_lanes<static_cast<Op>(Index)>(a, b, c, lanes, target);
    }...};
}
constexpr auto pure_kernels = make_pure_kernels(std::make_index_sequence<static_cast<std::size_t>(Op::constant)>());

/// Returns true if a value is NaN, or so large that a vector of three such might not fit a cache's floats.
MOTE_KERNEL bool any_overflows(const double* values, LaneRange lanes) {
    std::uint64_t faults = 0;
#pragma GCC unroll 4
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) faults |= exceeds_magnitude(values[i], largest_float / 3);
    return faults != 0;
}

MOTE_KERNEL bool is_same_in_all(const double* values, LaneRange lanes) {
    std::uint64_t differences = 0;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i)
        differences |= std::bit_cast<std::uint64_t>(values[i]) ^ std::bit_cast<std::uint64_t>(values[lanes.begin]);
    return differences == 0;
}

/// Interpolates a table of black bodies, evenly spaced in reciprocal temperature from 40,000 K down to 500 K.
Vec3 interpolate_black_body(double kelvin) {
    constexpr std::size_t steps = 512;
    static const auto table = [] {
        std::array<Vec3, steps + 1> colors{};
        for (std::size_t i = 0; i <= steps; ++i)
            colors[i] = black_body(1 / lerp(1.0 / 40000, 1.0 / 500, static_cast<double>(i) / steps)).rgb;
        return colors;
    }();
    if (std::isnan(kelvin)) return Vec3::all(kelvin);
    const double place = (1 / std::clamp(kelvin, 500.0, 40000.0) - 1.0 / 40000) / (1.0 / 500 - 1.0 / 40000) * steps;
    const std::size_t below = min(static_cast<std::size_t>(place), steps - 1);
    return lerp(table[below], table[below + 1], place - static_cast<double>(below));
}

/// The top row is v = 1, and UVs outside 0 to 1 wrap round.
Vec3 look_up_texture(const Bitmap& texture, const Vec3& uv) {
    if (!std::isfinite(uv.x + uv.y)) return Vec3::all(uv.x + uv.y);
    const auto wrapped = [](double value) { return static_cast<float>(value == 1 ? 1 : value - std::floor(value)); };
    const Float4 texel = texture.bilinear(wrapped(uv.x), 1 - wrapped(uv.y));
    return rgb_of(texel).as<double>() / (texture.has_straight_alpha || !(texel[3] > 1e-4F) ? 1.0 : texel[3]);
}

/// Runs a Program an instruction at a time, each over all the lanes.
class ScriptMachine {
public:
    ScriptMachine(const Script& script, ScriptHost& host, LaneRange lanes, const Lanes<double>* active,
                  const std::array<Lanes<double>*, 3>& results)
        : script_(script), program_(*script.program), host_(host), lanes_(lanes), active_(active), results_(results) {
        thread_local std::vector<Lanes<double>> registers;
        thread_local std::vector<const Lanes<double>*> slots;
        if (registers.size() < program_.registers) registers.resize(program_.registers);
        slots.resize(program_.constants.size() + program_.registers);
        for (std::size_t i = 0; i < program_.constants.size(); ++i) slots[i] = &program_.constants[i];
        registers_ = registers.data();
        slots_ = slots.data();
    }

    void run() {
        if (lanes_.empty()) return;
        if (script_.placement.moves() || !script_.references.empty()) host_.read({"", Source::time}, lanes_, times_);
        for (const Instruction& instruction : program_.instructions) {
            slots_[instruction.target] = &target(instruction);
            instruction.op < Op::constant ? apply(instruction) : call(instruction);
        }
    }

private:
    using Source = ScriptVariable::Source;

    /// An operand that is not used stands for the first.
    const Lanes<double>& operand(const Instruction& instruction, std::size_t which) const {
        return *slots_[instruction.operands[instruction.operands[which] == Instruction::none ? 0 : which]];
    }
    Lanes<double>& target(const Instruction& instruction) const { return registers_[instruction.target - constants_]; }
    Vec3 vector_at(const Instruction& instruction, std::size_t lane) const {
        return {operand(instruction, 0)[lane], operand(instruction, 1)[lane], operand(instruction, 2)[lane]};
    }
    void copy(const Lanes<double>& from, Lanes<double>& to) const {
        std::copy_n(from.data() + lanes_.begin, lanes_.size(), to.data() + lanes_.begin);
    }
    void gather(const Instruction& instruction, Vec3Lanes& vectors) const {
        for (int axis = 0; axis < 3; ++axis) copy(operand(instruction, axis), vectors.axis(axis));
    }
    void clear(Lanes<double>& values) const { std::fill_n(values.data() + lanes_.begin, lanes_.size(), 0.0); }

    void apply(const Instruction& instruction) {
        const double* const first = operand(instruction, 0).data();
        // A costly function of the time or of the step is worked out once.
        const bool is_costly =
            instruction.op >= Op::sine && instruction.op <= Op::logarithm && instruction.op != Op::arctangent;
        if (is_costly && first[lanes_.begin] == first[lanes_.end - 1] && is_same_in_all(first, lanes_)) {
            std::fill_n(target(instruction).data() + lanes_.begin, lanes_.size(),
                        evaluate(instruction.op, first[lanes_.begin], 0, 0));
            return;
        }
        pure_kernels[static_cast<std::size_t>(instruction.op)](
            first, operand(instruction, 1).data(), operand(instruction, 2).data(), lanes_, target(instruction).data());
    }

    void read(const ScriptVariable& variable) {
        const bool is_placed = script_.placement.transforms() || script_.placement.delay != 0;
        views_ = is_placed ? LaneParts{} : host_.view(variable);
        if (views_[0] != nullptr) return;
        host_.read(variable, lanes_, parts_);
        convert(variable.source, false);
    }

    void take_part(const Instruction& instruction) {
        if (views_[0] == nullptr) return copy(parts_.axis(static_cast<int>(instruction.index)), target(instruction));
        slots_[instruction.target] = views_[instruction.index];
    }

    template <class Visit>
    void for_each_masked(const Instruction& instruction, Visit visit) const {
        const Lanes<double>& mask = operand(instruction, 3);
        for (std::size_t i = lanes_.begin; i < lanes_.end; ++i) {
            if (mask[i] != 0 && (active_ == nullptr || (*active_)[i] != 0)) visit(i);
        }
    }

    template <class Compute>
    void compute_masked(const Instruction& instruction, Compute compute) {
        clear(target(instruction));
        for_each_masked(instruction, [&](std::size_t i) { target(instruction)[i] = compute(i); });
    }

    template <class Compute>
    void compute_parts(const Instruction& instruction, Compute compute) {
        for (int axis = 0; axis < 3; ++axis) clear(parts_.axis(axis));
        for_each_masked(instruction, [&](std::size_t i) { parts_.set(i, compute(i)); });
    }

    /// Converts `parts_` between the shot's coordinates and units and those of the script's effect.
    void convert(Source source, bool to_shot) {
        const Placement& placement = script_.placement;
        if (source == Source::time) {
            for (std::size_t i = lanes_.begin; i < lanes_.end; ++i) parts_.x[i] -= placement.delay;
        }
        if (!placement.transforms()) return;
        const double unit = source == Source::mass ? placement.scale * square(placement.scale) : placement.scale;
        Pose pose = placement.rigid_at(0);
        for (std::size_t i = lanes_.begin; i < lanes_.end; ++i) {
            if (source == Source::radius || source == Source::mass)
                parts_.x[i] = to_shot ? parts_.x[i] * unit : parts_.x[i] / unit;
            if (source != Source::position && source != Source::velocity && source != Source::normal) continue;
            if (placement.moves() && (i == lanes_.begin || times_.x[i] != times_.x[i - 1]))
                pose = placement.rigid_at(times_.x[i]);
            const Vec3 origin = source == Source::position ? pose.position : Vec3{};
            const double scale = source == Source::normal ? 1 : unit;
            parts_.set(
                i, to_shot ? origin + pose.rotate(parts_[i] * scale) : pose.inverse_rotate(parts_[i] - origin) / scale);
        }
    }

    void add_noise(const Instruction& instruction) {
        Vec3Lanes position;
        gather(instruction, position);
        for (int axis = 0; axis < 3; ++axis) clear(parts_.axis(axis));
        const bool is_curl = instruction.op == Op::curl;
        add_simplex_noise(is_curl ? NoiseKind::curl : NoiseKind::plain, position, lanes_,
                          {{}, 1, is_curl ? 1 : 0.6, std::nullopt, script_noise_seed}, parts_);
    }

    double random(std::size_t lane, double number) const {
        if (!(std::abs(number) < 0x1p62)) return std::numeric_limits<double>::quiet_NaN();
        const auto whole = static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(number)));
        return RandomStream(whole).uniform(host_.key(lane), RandomPurpose::script)[0];
    }

    double distance(const Instruction& instruction, std::size_t lane) const {
        const Vec3 point = vector_at(instruction, lane);
        if (!std::isfinite(point.x + point.y + point.z)) return std::numeric_limits<double>::quiet_NaN();
        const Placement& placement = script_.placement;
        const double time = times_.x[lane];
        return host_.distance(script_.references[instruction.index].index,
                              placement.transforms() ? placement.at(time).to_world(point) : point, time) /
               placement.scale;
    }

    void write(const Instruction& instruction) {
        const ScriptVariable& variable = program_.variables[instruction.index];
        LaneParts values{&operand(instruction, 0), &operand(instruction, 1), &operand(instruction, 2)};
        if (script_.placement.transforms()) {
            gather(instruction, parts_);
            convert(variable.source, true);
            values = {&parts_.x, &parts_.y, &parts_.z};
        }
        const bool is_unconditional = instruction.operands[3] < constants_ && operand(instruction, 3)[0] != 0;
        Lanes<double> assigned;
        if (!is_unconditional)
            apply_to_lanes<Op::multiply>(operand(instruction, 3).data(), active_->data(), active_->data(), lanes_,
                                         assigned.data());
        const Lanes<double>& mask = is_unconditional ? *active_ : assigned;
        const bool overflows =
            std::ranges::any_of(std::span(values).first(variable.width),
                                [&](const Lanes<double>* part) { return any_overflows(part->data(), lanes_); });
        for (std::size_t i = lanes_.begin; (overflows || variable.source == Source::mass) && i < lanes_.end; ++i) {
            const double size = std::abs((*values[0])[i]) + std::abs((*values[1])[i]) + std::abs((*values[2])[i]);
            const bool is_bad = !(size <= largest_float) || (variable.source == Source::mass && (*values[0])[i] <= 0);
            if (mask[i] != 0 && is_bad)
                throw Error("{} gives {} {} '{}' that is not {}", script_.subject, host_.describe(i),
                            variable.name.find_first_of("aeiou") == 0 ? "an" : "a", variable.name,
                            variable.source == Source::mass ? "a finite number above 0" : "finite");
        }
        host_.write(variable, lanes_, values, mask);
    }

    void emit(const Instruction& instruction, std::size_t lane) {
        const double count = std::floor(operand(instruction, 0)[lane]);
        if (!(count <= max_emitted))
            throw Error("{} makes {} emit {} particles at once, and the limit is {:.0f}", script_.subject,
                        host_.describe(lane), count, max_emitted);
        if (count > 0)
            host_.emit(lane, script_.references[instruction.index].index, static_cast<int>(count), instruction.index);
    }

    void call(const Instruction& own) {
        const auto first = [&](std::size_t lane) { return operand(own, 0)[lane]; };
        if (own.op != Op::part) views_ = {};
        switch (own.op) {
            case Op::read: return read(program_.variables[own.index]);
            case Op::noise:
            case Op::curl: return add_noise(own);
            case Op::kelvin: return compute_parts(own, [&](std::size_t i) { return interpolate_black_body(first(i)); });
            case Op::texture:
                return compute_parts(own, [&](std::size_t i) {
                    return look_up_texture(*script_.references[own.index].texture, vector_at(own, i));
                });
            case Op::part: return take_part(own);
            case Op::random: return compute_masked(own, [&](std::size_t i) { return random(i, first(i)); });
            case Op::distance: return compute_masked(own, [&](std::size_t i) { return distance(own, i); });
            case Op::neighbours:
                return compute_masked(
                    own, [&](std::size_t i) { return host_.neighbours(i, first(i) * script_.placement.scale); });
            case Op::write: return write(own);
            case Op::result: return copy(operand(own, 0), *results_[own.index]);
            case Op::emit: return for_each_masked(own, [&](std::size_t i) { emit(own, i); });
            default: return for_each_masked(own, [&](std::size_t i) { host_.kill(i); });
        }
    }

    Vec3Lanes parts_;  // What the last instruction that leaves three numbers has left.
    Vec3Lanes times_;  // Each lane's time in the shot is in `x`, if it is needed.
    const Script& script_;
    const Program& program_;
    std::size_t constants_ = program_.constants.size();
    ScriptHost& host_;
    LaneRange lanes_;
    const Lanes<double>* active_;
    std::array<Lanes<double>*, 3> results_;
    Lanes<double>* registers_;
    const Lanes<double>** slots_;  // Where each constant and each register lies now.
    LaneParts views_{};            // If set, these stand in for `parts_`.
};

}  // namespace

void run_script(const Script& script, ScriptHost& host, LaneRange lanes, const Lanes<double>& active) {
    ScriptMachine(script, host, lanes, &active, {}).run();
}

void evaluate_script(const Script& script, ScriptHost& host, LaneRange lanes, Lanes<double>& results) {
    ScriptMachine(script, host, lanes, nullptr, {&results}).run();
}

void evaluate_script(const Script& script, ScriptHost& host, LaneRange lanes, Vec3Lanes& results) {
    ScriptMachine(script, host, lanes, nullptr, {&results.x, &results.y, &results.z}).run();
}

void require_finite(const Script& script, const ScriptHost& host, std::size_t lane, double value) {
    if (!std::isfinite(value)) throw Error("{} is not finite for {}", script.subject, host.describe(lane));
}

}  // namespace mote
