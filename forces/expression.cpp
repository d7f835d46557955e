#include "forces/expression.hpp"

#include <muParser.h>

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Stands in for ^, which muparser would hand to the C library.
constexpr char power_sign = '@';

double power(double base, double exponent) {
    if (exponent != std::floor(exponent) || std::abs(exponent) > 1024) {
        if (base == 0) return exponent > 0 ? 0 : infinity;
        return base > 0 ? portable::pow(base, exponent) : not_a_number;
    }
    double result = 1;
    for (auto bits = static_cast<unsigned>(std::abs(exponent)); bits != 0; bits >>= 1U, base *= base)
        result *= (bits & 1U) != 0 ? base : 1;
    return exponent < 0 ? 1 / result : result;
}

portable::SinCos sin_cos(double radians) { return portable::sin_cos_turns(radians / (2 * pi)); }

/// Defines the formula language's functions, using only those that give the same bits on every processor.
void define_functions(mu::Parser& parser) {
    parser.ClearFun();
    parser.ClearConst();
    parser.DefineConst("pi", pi);
    parser.DefineConst("e", std::numbers::e);
    parser.DefineFun(
        "sin", +[](double x) { return sin_cos(x).sin; });
    parser.DefineFun(
        "cos", +[](double x) { return sin_cos(x).cos; });
    parser.DefineFun(
        "tan", +[](double x) { return sin_cos(x).sin / sin_cos(x).cos; });
    parser.DefineFun(
        "atan", +[](double x) { return portable::atan2(x, 1); });
    parser.DefineFun(
        "atan2", +[](double y, double x) { return portable::atan2(y, x); });
    parser.DefineFun(
        "exp", +[](double x) { return portable::exp(x); });
    parser.DefineFun(
        "log", +[](double x) { return x > 0 ? portable::log(x) : not_a_number; });
    parser.DefineFun(
        "tanh", +[](double x) { return 1 - 2 / (portable::exp(2 * x) + 1); });
    parser.DefineFun(
        "sqrt", +[](double x) { return std::sqrt(x); });
    parser.DefineFun(
        "abs", +[](double x) { return std::abs(x); });
    parser.DefineFun(
        "floor", +[](double x) { return std::floor(x); });
    parser.DefineFun(
        "sign", +[](double x) { return x == 0 ? 0 : std::copysign(1.0, x); });
    parser.DefineFun(
        "min", +[](double a, double b) { return min(a, b); });
    parser.DefineFun(
        "max", +[](double a, double b) { return max(a, b); });
    parser.DefineFun(
        "clamp", +[](double x, double low, double high) { return min(max(x, low), high); });
    parser.DefineFun("pow", power);
    const std::string sign(1, power_sign);
    parser.DefineOprtChars(sign.c_str());
    parser.DefineOprt(sign, power, mu::prPOW, mu::oaRIGHT, true);
}

/// muparser reads `0,5` as a list that ends in 5, and `x = 1` as an assignment.
void refuse_lists_and_assignments(const std::string& text) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
        if (text[i] == ',' && depth == 0)
            throw Error("at column {}: unexpected comma; write decimals with a point", i + 1);
        const bool compares =
            text[i + 1] == '=' || (i > 0 && std::string_view("<>=!").find(text[i - 1]) != std::string_view::npos);
        if (text[i] == '=' && !compares) throw Error("at column {}: unexpected '='; compare with ==", i + 1);
        if (text[i] == power_sign) throw Error("at column {}: unexpected '{}'", i + 1, power_sign);
    }
}

std::string explain(const mu::ParserError& error, const mu::Parser& parser, const std::string& text) {
    const std::size_t at = std::min(static_cast<std::size_t>(std::max(error.GetPos(), 0)), text.size());
    std::string cause =
        error.GetMsg().substr(0, std::min(error.GetMsg().find(" at position"), error.GetMsg().find(" at expression")));
    std::ranges::replace(cause, power_sign, '^');
    if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN) {
        std::vector<std::string_view> names;
        const auto add_names = [&](const auto& table) {
            for (const auto& entry : table) names.emplace_back(entry.first);
        };
        add_names(parser.GetVar());
        add_names(parser.GetConst());
        add_names(parser.GetFunDef());
        const std::string word(trimmed(error.GetToken()));
        cause = fmt::format("'{}' is unknown{}", word, suggestion(word, names));
    }
    return fmt::format("at column {}: {}", at + 1, cause);
}

}  // namespace

struct Expression::Compiled {
    mu::Parser parser;
    Variables variables{};
    UsedVariables used_variables{};
};

Expression::Expression(const std::string& text) : compiled_(std::make_unique<Compiled>()) {
    refuse_lists_and_assignments(text);
    auto& [parser, variables, used_variables] = *compiled_;
    try {
        define_functions(parser);
        for (int axis = 0; axis < 3; ++axis) {
            const std::string name(1, "xyz"[axis]);
            parser.DefineVar(name, &variables.position[axis]);
            parser.DefineVar("v" + name, &variables.velocity[axis]);
        }
        parser.DefineVar("t", &variables.time);
        parser.DefineVar("age", &variables.age);
        std::string rewritten = text;
        std::ranges::replace(rewritten, '^', power_sign);
        parser.SetExpr(rewritten);
        parser.Eval();  // muparser parses the text only when it is first evaluated.

        const mu::varmap_type used = parser.GetUsedVar();
        used_variables = {used.contains("x") || used.contains("y") || used.contains("z"),
                          used.contains("vx") || used.contains("vy") || used.contains("vz"), used.contains("t"),
                          used.contains("age")};
    } catch (const mu::ParserError& error) {
        throw Error(explain(error, parser, text));
    }
}

Expression::~Expression() = default;

Expression::UsedVariables Expression::used_variables() const { return compiled_->used_variables; }

double Expression::operator()(const Variables& variables) {
    compiled_->variables = variables;
    return compiled_->parser.Eval();
}

}  // namespace mote
