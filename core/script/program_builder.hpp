#pragma once

#include <map>
#include <optional>

#include "core/script/program.hpp"

namespace mote {

/// Builds a Program in static single assignment form. It folds constants and shares equal subexpressions as it goes,
/// and at the end drops what no effect needs and assigns registers.
class ProgramBuilder {
public:
    /// A number that the program computes: the index of its instruction.
    using Scalar = std::uint32_t;
    static constexpr Scalar none = Instruction::none;

    std::size_t size() const { return instructions_.size(); }
    Scalar constant(double value);
    std::optional<double> constant_of(Scalar scalar) const;
    Scalar pure(Op op, Scalar a, Scalar b = none, Scalar c = none);
    /// Returns the same number in a register of its own. A `part` may only view what an effect is about to overwrite.
    Scalar detached(Scalar scalar) {
        return scalar != none && instructions_[scalar].op == Op::part ? pure(Op::copy, scalar) : scalar;
    }
    Scalar append(const Instruction& instruction);
    /// Appends an instruction that leaves three numbers, and returns them.
    std::array<Scalar, 3> append_with_parts(const Instruction& instruction);

    /// `variables` are those that the instructions' indices count.
    Program finish(const std::vector<ScriptVariable>& variables) const;

private:
    Scalar negated_condition(Scalar scalar) const;
    std::optional<Scalar> fold_branches(Op op, Scalar a, Scalar b, Scalar c);
    Scalar whole_power(Scalar base, double exponent);
    std::vector<std::size_t> find_last_uses() const;

    std::vector<Instruction> instructions_;
    std::vector<double> constants_;
    std::map<std::array<std::uint64_t, 4>, Scalar> known_;
};

}  // namespace mote
