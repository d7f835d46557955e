#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "core/math/portable_math.hpp"
#include "core/simd/lanes.hpp"

namespace mote {

/// A name that a script may read, and perhaps write.
struct ScriptVariable {
    enum class Source {
        position,
        velocity,
        radius,
        color,
        opacity,
        mass,
        angle,
        age,
        life,
        time,
        step,
        id,
        normal,
        uv,
        custom
    };

    std::string name;
    Source source = Source::custom;
    int width = 1;  ///< This is 3 for a vector.
    bool is_writable = false;
    bool is_of_parent = false;
};

/// The operations of the bytecode. Up to `select`, each is a pure function of up to three numbers.
enum class Op : std::uint8_t {
    add,
    subtract,
    multiply,
    multiply_add,
    divide,
    remainder,
    power,
    negate,
    less,
    less_equal,
    equal,
    not_equal,
    both,
    either,
    minimum,
    maximum,
    absolute,
    floor,
    sign,
    root,
    sine,
    cosine,
    arctangent,
    exponential,
    logarithm,
    copy,
    select,
    constant,
    // These leave up to three numbers, which the `part` instructions just after them take.
    read,
    noise,
    curl,
    kelvin,
    texture,
    part,
    random,
    distance,
    neighbours,
    // These are the effects of a script.
    write,
    result,
    emit,
    kill
};

/// Whole exponents up to this size are applied by multiplication.
inline constexpr double max_whole_exponent = 1024;

/// Returns a power by squaring. The number of steps is fixed, so that a loop over this vectorises.
inline double power_by_squaring(double base, double exponent) {
    constexpr int bits = std::bit_width(static_cast<unsigned>(max_whole_exponent));
    double result = 1;
    double rest = std::abs(exponent);
#pragma GCC unroll 16
    for (int bit = 0; bit < bits; ++bit) {
        const double half = portable::floor(rest / 2);
        result *= rest != 2 * half ? base : 1;
        rest = half;
        base *= rest > 0 ? base : 1;
    }
    return exponent < 0 ? 1 / result : result;
}

inline double power_by_logarithm(double base, double exponent) {
    const double size = std::abs(base) == 1 ? 1 : portable::pow(std::abs(base), exponent);
    const double parity = exponent - 2 * portable::floor(exponent / 2);
    const double if_whole = parity == 1 ? -size : size;
    const double if_negative =
        exponent == portable::floor(exponent) ? if_whole : std::numeric_limits<double>::quiet_NaN();
    const double if_number = base < 0 ? if_negative : size;
    const double if_not_zero = std::isunordered(base, exponent) ? std::numeric_limits<double>::quiet_NaN() : if_number;
    const double if_zero = exponent > 0 ? 0 : infinity;
    return base == 0 ? if_zero : if_not_zero;
}

inline double script_power(double base, double exponent) {
    const double whole = portable::floor(min(std::abs(exponent), max_whole_exponent));
    const double squared = power_by_squaring(base, std::copysign(whole, exponent));
    const double general = power_by_logarithm(base, exponent);
    return std::abs(exponent) == whole ? squared : general;
}

/// Returns the logarithm of a number that is not positive and finite, and 0 for any other.
inline double logarithm_beyond_range(double a) {
    const double if_positive = a < infinity ? 0 : infinity;
    const double otherwise = a == 0 ? -infinity : std::numeric_limits<double>::quiet_NaN();
    return a > 0 ? if_positive : otherwise;
}

/// Evaluates a pure operation. The compiler folds constants with it, and the machine's loops inline it.
[[gnu::always_inline]] inline double evaluate(Op op, double a, double b, double c) {
    switch (op) {
        case Op::add: return a + b;
        case Op::subtract: return a - b;
        case Op::multiply: return a * b;
        case Op::multiply_add: return a * b + c;
        case Op::divide: return a / b;
        case Op::remainder: return a - b * portable::floor(a / b);
        case Op::power: return script_power(a, b);
        case Op::negate: return -a;
        case Op::less: return truth_of(a < b);
        case Op::less_equal: return truth_of(a <= b);
        case Op::equal: return truth_of(a == b);
        case Op::not_equal: return truth_of(a != b);
        case Op::both: return truth_of(a != 0) * truth_of(b != 0);
        case Op::either: return max(truth_of(a != 0), truth_of(b != 0));
        case Op::minimum: return std::isnan(b) ? a : min(a, b);
        case Op::maximum: return std::isnan(b) ? a : max(a, b);
        case Op::absolute: return std::abs(a);
        case Op::floor: return portable::floor(a);
        case Op::sign: return std::abs(a) > 0 ? std::copysign(1.0, a) : std::abs(a);
        case Op::root: return std::sqrt(a);
        case Op::sine: return portable::sin_half_turns(a * std::numbers::inv_pi);
        case Op::cosine: return portable::sin_half_turns(a * std::numbers::inv_pi + 0.5);
        case Op::copy: return a;
        case Op::arctangent: return portable::atan2(a, b);
        case Op::exponential: return portable::exp(a) + (std::isnan(a) ? a : 0);
        case Op::logarithm: return portable::log(a) + logarithm_beyond_range(a);
        default: return a != 0 ? b : c;
    }
}

struct Instruction {
    static constexpr std::uint32_t none = ~0U;

    Op op;
    /// While a program is built these are the indices of earlier instructions, and afterward of its constants and then
    /// its registers. The last is the mask of the lanes that an effect or a costly call applies to.
    std::array<std::uint32_t, 4> operands{none, none, none, none};
    std::uint32_t index = 0;  ///< Which variable, component, texture, collider or emitter.
    std::uint32_t target = none;
};

/// A compiled script: straight-line code over a block's lanes, with masks in place of branches. So it always ends.
struct Program {
    std::vector<ScriptVariable> variables;  ///< Those that it reads or writes. Only the latter are writable.
    std::vector<Instruction> instructions;
    std::vector<Lanes<double>> constants;
    std::size_t registers = 0;
    /// The greatest constant radius that it counts neighbours within; 0 if none is constant.
    double neighbour_radius = 0;

    bool has(Op op) const { return std::ranges::find(instructions, op, &Instruction::op) != instructions.end(); }
    bool reads(ScriptVariable::Source source) const {
        return std::ranges::any_of(
            variables, [&](const ScriptVariable& own) { return own.source == source && !own.is_of_parent; });
    }
    bool writes(ScriptVariable::Source source) const {
        return std::ranges::any_of(variables,
                                   [&](const ScriptVariable& own) { return own.source == source && own.is_writable; });
    }
};

}  // namespace mote
