// The script language on its own: against a plain interpreter, and its mistakes.

#include <random>

#include "core/script/machine.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

using Variables = std::map<std::string, Vec3>;

/// Lanes with two numbers, `a` and `b`, and two vectors, `p` and `q`. A number stands in all three parts.
struct PlainHost : ScriptHost {
    std::vector<Variables> lanes;

    void read(const ScriptVariable& variable, LaneRange range, Vec3Lanes& values) const override {
        for (std::size_t i = range.begin; i < range.end; ++i) values.set(i, lanes[i].at(variable.name));
    }
    void write(const ScriptVariable& variable, LaneRange range, const LaneParts& values,
               const Lanes<double>& mask) override {
        for (std::size_t i = range.begin; i < range.end; ++i) {
            if (mask[i] != 0) lanes[i][variable.name] = {(*values[0])[i], (*values[1])[i], (*values[2])[i]};
        }
    }
    std::uint64_t key(std::size_t lane) const override { return lane; }
    std::string describe(std::size_t lane) const override { return fmt::format("lane {}", lane); }
    double distance(std::size_t /*collider*/, const Vec3& /*point*/, double /*time*/) const override { return 0; }

    void run(const std::string& text) {
        ScriptScope scope{ScriptScope::Form::statements};
        for (const char* name : {"a", "b", "p", "q"}) scope.add_attribute(name, *name < 'p' ? 1 : 3);
        Script script{text, "the script", {std::make_shared<SourceFile>(SourceFile{"test", {}, false})}, {}, {}, {}};
        script.compile(scope);
        Lanes<double> all;
        all.fill(1);
        run_script(script, *this, {0, lanes.size()}, all);
    }
};

Variables after(const std::string& script) {
    PlainHost host;
    host.lanes = {{{"a", Vec3::all(2)}, {"b", Vec3::all(-3)}, {"p", {1, 2, 2}}, {"q", {}}}};
    host.run(script);
    return host.lanes[0];
}

/// Makes random programs, each as a text and as closures that interpret it for one particle.
class ProgramMaker {
public:
    explicit ProgramMaker(unsigned seed) : random_(seed) {}

    struct Code {
        std::string text;
        std::function<Vec3(Variables&)> run;
    };

    Code block(int depth) {
        const std::array known = names_;
        std::vector<Code> statements(1 + pick(4));
        std::string text;
        for (Code& statement_code : statements)
            text += (statement_code = statement(depth)).text + (pick(2) == 0 ? "\n" : "; ");
        names_ = known;
        return {text, [=](Variables& variables) {
                    for (const Code& code : statements) code.run(variables);
                    return Vec3{};
                }};
    }

private:
    std::size_t pick(std::size_t count) { return random_() % count; }
    std::string name_of(bool is_vector) {
        return names_.at(is_vector ? 1 : 0)[pick(names_.at(is_vector ? 1 : 0).size())];
    }

    Code statement(int depth) {
        const bool is_vector = pick(2) == 0;
        const std::size_t kind = pick(depth > 0 ? 5 : 4);
        if (kind == 4) {
            const Code condition = value(false, 2);
            const Code first = block(depth - 1);
            const Code second = block(depth - 1);
            return {fmt::format("if ({}) {{{}}} else {{{}}}", condition.text, first.text, second.text),
                    [=](Variables& v) { return condition.run(v).x != 0 ? first.run(v) : second.run(v); }};
        }
        const Code right = value(is_vector && kind != 3, 3);
        const std::string name = kind == 0
                                     ? names_.at(is_vector ? 1 : 0).emplace_back(fmt::format("local{}", ++locals_))
                                     : name_of(is_vector || kind == 3);
        if (kind == 3)
            return {fmt::format("{}.g = {}", name, right.text),
                    [=](Variables& v) { return Vec3::all(v[name].y = right.run(v).x); }};
        if (kind == 2)
            return {fmt::format("{} -= {}", name, right.text),
                    [=](Variables& v) { return v[name] = v[name] - right.run(v); }};
        return {fmt::format("{}{} = {}", kind == 0 ? "let " : "", name, right.text),
                [=](Variables& v) { return v[name] = right.run(v); }};
    }

    Code leaf(bool is_vector) {
        const std::string name = name_of(is_vector);
        const double number = static_cast<double>(pick(5)) / 2;
        if (!is_vector && pick(3) == 0)
            return {fmt::format("{}", number), [=](Variables& /*v*/) { return Vec3::all(number); }};
        return {name, [=](Variables& v) { return v[name]; }};
    }

    Code value(bool is_vector, int depth) {
        if (depth == 0) return leaf(is_vector);
        Code l = value(is_vector, depth - 1);
        const Code r = value(is_vector && pick(2) == 0, depth - 1);
        const Code n = value(false, depth - 1);
        const Code w = value(true, depth - 1);
        const auto text = [&](const char* pattern) {
            return fmt::format(fmt::runtime(pattern), l.text, r.text, n.text, w.text);
        };
        const auto truth = [](bool holds) { return Vec3::all(holds ? 1 : 0); };
        switch (pick(9) + (is_vector ? 0 : pick(2) * 3)) {
            case 0: return {text("({0} + {1} * {2})"), [=](Variables& v) { return l.run(v) + r.run(v) * n.run(v); }};
            case 1: return {text("({0} - {1} - {2})"), [=](Variables& v) { return l.run(v) - r.run(v) - n.run(v); }};
            case 2:
                return {text("({0} / (1 + {1}^2))"),
                        [=](Variables& v) { return l.run(v) / (Vec3::all(1) + r.run(v) * r.run(v)); }};
            case 3: return {text("min(abs({0}), -{1})"), [=](Variables& v) { return min(abs(l.run(v)), -r.run(v)); }};
            case 4:
                return {text("({2} ? {0} : {1})"), [=](Variables& v) { return n.run(v).x != 0 ? l.run(v) : r.run(v); }};
            case 5:
                return {text("clamp({0}, -1, 2)"),
                        [=](Variables& v) { return min(max(l.run(v), Vec3::all(-1)), Vec3::all(2)); }};
            case 6:
                if (is_vector)
                    return {text("cross({0}, {3})"), [=](Variables& v) { return cross(l.run(v), w.run(v)); }};
                return {text("({3}).z"), [=](Variables& v) { return Vec3::all(w.run(v).z); }};
            case 7:
                if (is_vector)
                    return {text("[{2}, 1, ({0}).x]"), [=](Variables& v) { return Vec3{n.run(v).x, 1, l.run(v).x}; }};
                return {text("length({3})"), [=](Variables& v) { return Vec3::all(length(w.run(v))); }};
            case 9:
                return {text("({0} < {1} || !{2})"),
                        [=](Variables& v) { return truth(l.run(v).x < r.run(v).x || n.run(v).x == 0); }};
            case 10:
                return {text("({0} >= {1} && {2})"),
                        [=](Variables& v) { return truth(l.run(v).x >= r.run(v).x && n.run(v).x != 0); }};
            default: return l;
        }
    }

    std::mt19937 random_;
    std::array<std::vector<std::string>, 2> names_{{{"a", "b"}, {"p", "q"}}};
    int locals_ = 0;
};

TEST(ScriptLanguage, CompiledProgramsDoWhatAPlainInterpreterDoes) {
    int compared = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        const ProgramMaker::Code program = ProgramMaker(seed).block(2);
        PlainHost host;
        for (int i = 0; i < 19; ++i)
            host.lanes.push_back({{"a", Vec3::all(i % 3 - 1)},
                                  {"b", Vec3::all(std::sin(i))},
                                  {"p", {0.5, std::cos(i), 0}},
                                  {"q", {i / 9.0, -1, 2}}});
        std::vector<Variables> expected = host.lanes;
        for (Variables& lane : expected) program.run(lane);
        const std::string error = error_of([&] { host.run(program.text); });
        if (error.ends_with("not finite")) continue;
        ASSERT_EQ(error, "") << program.text;
        for (std::size_t i = 0; i < expected.size(); ++i) {
            for (const auto& [name, value] : host.lanes[i])
                ASSERT_EQ(value, expected[i][name]) << name << " of\n" << program.text;
        }
        ++compared;
    }
    EXPECT_GT(compared, 270);
}

TEST(ScriptLanguage, OperatorsAndFunctionsHaveTheirValues) {
    for (const auto& [text, value] : std::map<std::string, double>{{"-a^2", -4},
                                                                   {"a^-1 * 3", 1.5},
                                                                   {"a^3^2", 512},
                                                                   {"b % a", 1},
                                                                   {"a < b == 0", 1},
                                                                   {"1 ? 0 ? 5 : 6 : 7", 6},
                                                                   {"pow(9, 1 / a)", 3},
                                                                   {"mix(a, b, 0.2)", 1},
                                                                   {"smoothstep(0, 8, a)", 0.15625},
                                                                   {"dot(p, normalize(p))", 3},
                                                                   {"length(normalize(q))", 0},
                                                                   {"tan(atan(b))", -3},
                                                                   {"sin(a * 50)", std::sin(100)},
                                                                   {"cos(b)", std::cos(3)},
                                                                   {"sign(b) * floor(b / a)", 2},
                                                                   {".5e1 # a comment", 5},
                                                                   {"1 +\n2", 3}})
        EXPECT_NEAR(after("a = " + text)["a"].x, value, 1e-12) << text;
    EXPECT_TRUE(is_near(after("q = kelvin(950 * a)")["q"], black_body(1900).rgb, 0.01));
    EXPECT_EQ(after("q = a")["q"], Vec3::all(2));
    EXPECT_EQ(after("if (a < 0) { a = 1 }\nelse if (b < 0) { a = 5 } else { a = 7 }")["a"].x, 5);
    EXPECT_EQ(after("if (b > 0) { a = sqrt(b) }")["a"].x, 2);
}

TEST(ScriptLanguage, NoiseIsAboutOneAndRandomIsEven) {
    PlainHost host;
    for (int i = 0; i < 224; ++i) host.lanes.push_back({{"a", {}}, {"b", {}}, {"p", {1.7 * i, 0.3 * i, 0}}, {"q", {}}});
    host.run("a = noise(p); q = [random(1), random(1.5), random(2)]");
    const auto over_lanes = [&](auto value_of) {
        return mean(224, [&](std::size_t i) { return value_of(host.lanes[i]); });
    };
    EXPECT_NEAR(std::sqrt(over_lanes([](Variables& v) { return square(v["a"].x); })), 0.35, 0.07);
    EXPECT_NEAR(over_lanes([](Variables& v) { return v["q"].x; }), 0.5, 0.06);
    EXPECT_EQ(over_lanes([](Variables& v) { return v["q"].x == v["q"].y && v["q"].x != v["q"].z; }), 1);
}

TEST(ScriptLanguage, MistakesAreNamed) {
    for (const auto& [text, message] :
         FileMap{{"a = lenght(p)", "column 5: 'lenght' is unknown; did you mean 'length'?"},
                 {"a = p", "column 5: 'a' must be a number, not a vector"},
                 {"a = a.x", "a number has no 'x'"},
                 {"q = [1, 2]", "three numbers"},
                 {"a = dot(p, 1)", "argument 2 of 'dot' must be a vector"},
                 {"if (p) {}", "a condition must be a number"},
                 {"if (a) { let c = 1 }\na = c", "'c' is unknown"},
                 {"let a = 1", "already a name"},
                 {"while (a) {}", "no loops"},
                 {"kill()", "only in 'each_step'"},
                 {"a = 1 b = 2", "unexpected 'b'"},
                 {"a = \"x", "not closed"},
                 {"a = 1 / q.x", "gives lane 0 an 'a' that is not finite"},
                 {"a = " + std::string(999, '('), "nested more than 200 deep"},
                 {std::string(70000, ' '), "longer than 65536 bytes"}})
        EXPECT_TRUE(contains(error_of([&, &script = text] { after(script); }), message));
}

TEST(ScriptFunctions, TreatSignsInfinitiesAndNansAsCDoes) {
    for (const auto& [formula, value] : std::map<std::string, double>{{"(b + 2) ^ 2001", -1},
                                                                      {"(b + 2) ^ 2002", 1},
                                                                      {"b ^ (a + 3)", -243},
                                                                      {"a ^ (b * 341) * a ^ 1023", 1},
                                                                      {"pow(a - 1, 1 / (a - 2))", 1},
                                                                      {"max(-5, log(a - 2))", -5},
                                                                      {"max(7, sqrt(b))", 7},
                                                                      {"min(7, sqrt(b))", 7},
                                                                      {"min(1000, log(1 / (a - 2)))", 1000}})
        EXPECT_EQ(after("a = " + formula).at("a").x, value) << formula;
    for (const std::string formula : {"exp(sqrt(b))", "sign(sqrt(b))", "sqrt(b) ^ 2000"})
        EXPECT_TRUE(contains(error_of([&] { after("a = " + formula); }), "not finite")) << formula;
}

}  // namespace
}  // namespace mote::test
