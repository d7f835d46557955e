#include "core/script/program_builder.hpp"

#include <bit>

namespace mote {

ProgramBuilder::Scalar ProgramBuilder::append(const Instruction& instruction) {
    instructions_.push_back(instruction);
    return static_cast<Scalar>(instructions_.size() - 1);
}

std::array<ProgramBuilder::Scalar, 3> ProgramBuilder::append_with_parts(const Instruction& instruction) {
    const Scalar whole = append(instruction);
    const auto part = [&](std::uint32_t axis) { return append({Op::part, {whole, none, none, none}, axis}); };
    return {part(0), part(1), part(2)};
}

ProgramBuilder::Scalar ProgramBuilder::constant(double value) {
    const auto [entry, is_new] =
        known_.try_emplace({static_cast<std::uint64_t>(Op::constant), std::bit_cast<std::uint64_t>(value)});
    if (!is_new) return entry->second;
    constants_.push_back(value);
    return entry->second = append({.op = Op::constant, .index = static_cast<std::uint32_t>(constants_.size() - 1)});
}

std::optional<double> ProgramBuilder::constant_of(Scalar scalar) const {
    if (scalar == none) return 0;
    return instructions_[scalar].op == Op::constant ? std::optional(constants_[instructions_[scalar].index])
                                                    : std::nullopt;
}

// This takes the same products as `power_by_squaring`, and leaves out those that the exponent does not need.
ProgramBuilder::Scalar ProgramBuilder::whole_power(Scalar base, double exponent) {
    Scalar result = constant(1);
    for (auto bits = static_cast<unsigned>(std::abs(exponent)); bits != 0;
         bits >>= 1U, base = pure(Op::multiply, base, base)) {
        if ((bits & 1U) != 0) result = pure(Op::multiply, result, base);
    }
    return exponent < 0 ? pure(Op::divide, constant(1), result) : result;
}

/// Returns x if the scalar is `x == 0`.
ProgramBuilder::Scalar ProgramBuilder::negated_condition(Scalar scalar) const {
    const Instruction& own = instructions_[scalar];
    return own.op == Op::equal && constant_of(own.operands[1]) == 0.0 ? own.operands[0] : none;
}

/// Folds the masks and selections that `if` and `else` leave.
std::optional<ProgramBuilder::Scalar> ProgramBuilder::fold_branches(Op op, Scalar a, Scalar b, Scalar c) {
    const auto is_truth_value = [&](Scalar own) {
        return instructions_[own].op >= Op::less && instructions_[own].op <= Op::either;
    };
    if (op == Op::both && constant_of(a) == 1.0 && is_truth_value(b)) return b;
    if (op == Op::either && (negated_condition(a) == b || negated_condition(b) == a)) return constant(1);
    if (op != Op::select) return std::nullopt;
    if (negated_condition(a) != none) return pure(op, negated_condition(a), c, b);
    const auto selects_alike = [&](Scalar own) {
        return instructions_[own].op == op && instructions_[own].operands[0] == a;
    };
    if (selects_alike(b)) return pure(op, a, instructions_[b].operands[1], c);
    if (selects_alike(c)) return pure(op, a, b, instructions_[c].operands[2]);
    return std::nullopt;
}

ProgramBuilder::Scalar ProgramBuilder::pure(Op op, Scalar a, Scalar b, Scalar c) {
    const std::optional<double> first = constant_of(a);
    const std::optional<double> second = constant_of(b);
    const std::optional<double> third = constant_of(c);
    if (first && second && third) return constant(evaluate(op, *first, *second, *third));
    if (op == Op::select && (first || b == c)) return first == 0.0 ? c : b;
    if (const std::optional<Scalar> folded = fold_branches(op, a, b, c)) return *folded;
    if (op == Op::multiply && (first == 1.0 || second == 1.0)) return first == 1.0 ? b : a;
    if (op == Op::multiply && (first == 0.0 || second == 0.0)) return constant(0);
    if ((op == Op::add || op == Op::subtract) && second == 0.0) return a;
    if (op == Op::add && first == 0.0) return b;
    // The two roundings stay, but one pass over the lanes takes both.
    if (op == Op::add && instructions_[a].op == Op::multiply) std::swap(a, b);
    if (op == Op::add && instructions_[b].op == Op::multiply)
        return pure(Op::multiply_add, instructions_[b].operands[0], instructions_[b].operands[1], a);
    if (op == Op::power && second && *second == std::floor(*second) && std::abs(*second) <= max_whole_exponent)
        return whole_power(a, *second);

    const auto [entry, is_new] = known_.try_emplace({static_cast<std::uint64_t>(op), a, b, c});
    if (is_new) entry->second = append({op, {a, b, c, none}});
    return entry->second;
}

/// Returns the last instruction that needs each one, or 0 if none does. An effect needs itself.
std::vector<std::size_t> ProgramBuilder::find_last_uses() const {
    std::vector<std::size_t> last_uses(instructions_.size());
    for (std::size_t i = instructions_.size(); i-- > 0;) {
        if (instructions_[i].op >= Op::write) last_uses[i] = i;
        for (const Scalar operand : instructions_[i].operands) {
            if (last_uses[i] > 0 && operand != none) last_uses[operand] = max(last_uses[operand], i);
        }
    }
    return last_uses;
}

Program ProgramBuilder::finish(const std::vector<ScriptVariable>& variables) const {
    const std::vector<std::size_t> last_uses = find_last_uses();
    Program program;
    std::vector<std::uint32_t> slots(instructions_.size(), none);
    for (std::size_t i = 0; i < instructions_.size(); ++i) {
        if (instructions_[i].op != Op::constant || last_uses[i] == 0) continue;
        slots[i] = static_cast<std::uint32_t>(program.constants.size());
        program.constants.emplace_back().fill(constants_[instructions_[i].index]);
    }

    std::map<std::uint32_t, std::uint32_t> used_variables;
    const auto use_variable = [&](Instruction& instruction) {
        const auto [entry, is_new] = used_variables.try_emplace(instruction.index, program.variables.size());
        if (is_new) program.variables.push_back(variables[instruction.index]);
        instruction.index = entry->second;
        program.variables[instruction.index].is_writable = instruction.op == Op::write;
    };
    std::vector<std::uint32_t> free_slots;
    for (std::size_t i = 0; i < instructions_.size(); ++i) {
        if (instructions_[i].op == Op::constant || last_uses[i] == 0) continue;
        Instruction& instruction = program.instructions.emplace_back(instructions_[i]);
        if (instruction.op == Op::read || instruction.op == Op::write) use_variable(instruction);
        if (instruction.op == Op::neighbours)
            program.neighbour_radius = max(program.neighbour_radius, constant_of(instruction.operands[0]).value_or(0));

        // The target is taken before the operands are freed, so that no loop writes what it reads.
        if (free_slots.empty())
            free_slots.push_back(static_cast<std::uint32_t>(program.constants.size() + program.registers++));
        slots[i] = instruction.target = free_slots.back();
        if (last_uses[i] > i) free_slots.pop_back();
        for (std::uint32_t& operand : instruction.operands) {
            if (operand == none) continue;
            const bool is_spent = last_uses[operand] == i && slots[operand] >= program.constants.size();
            operand = slots[operand];
            if (is_spent && std::ranges::count(free_slots, operand) == 0) free_slots.push_back(operand);
        }
    }
    return program;
}

}  // namespace mote
