#include <cmath>

#include "core/animation/animated.hpp"
#include "core/math/color.hpp"
#include "core/math/drag_decay.hpp"
#include "core/runtime/text.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

TEST(PortableMath, FloorHasTheBitsOfTheCLibrary) {
    for (const double size :
         {0.0, 1e-310, 0.49999999999999994, 0.5, 1.0, 1.5, 2.5, 0x1p52 - 0.5, 0x1p52 + 1, infinity}) {
        for (const double x : {size, -size})
            EXPECT_EQ(std::bit_cast<std::uint64_t>(portable::floor(x)), std::bit_cast<std::uint64_t>(std::floor(x)))
                << x;
    }
}

TEST(PortableMath, AgreesWithTheCLibrary) {
    for (int i = -2000; i <= 2000; ++i) {
        const double x = i * 0.01731;
        EXPECT_NEAR(portable::exp(x) / std::exp(x), 1, 1e-15);
        EXPECT_NEAR(portable::atan2(std::sin(x), 3 * std::cos(x)), std::atan2(std::sin(x), 3 * std::cos(x)), 1e-14);
        EXPECT_NEAR(portable::log(std::exp(x)), x, 1e-14);
        EXPECT_NEAR(portable::sin_cos_turns(x / 8).sin, std::sin(pi * x / 4), 1e-14);
        EXPECT_NEAR(portable::sin_cos_turns(x / 8).cos, std::cos(pi * x / 4), 1e-14);
    }
    EXPECT_EQ(portable::sin_cos_degrees(-90).sin, -1);
    EXPECT_EQ(portable::sin_cos_degrees(270).cos, 0);
    EXPECT_EQ(portable::pow(0, 2), 0);
}

TEST(DragDecay, MatchesTheClosedFormAtAnyRate) {
    for (const double k : {1e-3, 0.34, 0.36, 5.0, 1e6}) {
        const DragDecay decay = DragDecay::over(1, k);
        EXPECT_NEAR(decay.phi0, std::exp(-k), 1e-15);
        EXPECT_NEAR(decay.phi1, -std::expm1(-k) / k, 1e-15);
        EXPECT_NEAR(decay.phi2, (k + std::expm1(-k)) / (k * k), 1e-12);
    }
    EXPECT_EQ(DragDecay::over(2, 0).phi2, 2);
    EXPECT_EQ(DragDecay::over(0, 3).phi2_per_h, 0);
}

TEST(Animated, EasesHaveTheirDocumentedShapes) {
    const auto at_quarter = [](Ease ease) { return Animated<double>({{1, 0.0}, {5, 1.0}}, {ease, 2}).at(2); };
    EXPECT_DOUBLE_EQ(at_quarter(Ease::linear), 0.25);
    EXPECT_DOUBLE_EQ(at_quarter(Ease::step), 0);
    EXPECT_DOUBLE_EQ(at_quarter(Ease::smooth), 0.15625);
    EXPECT_DOUBLE_EQ(at_quarter(Ease::spline), 0.25);
    EXPECT_NEAR(at_quarter(Ease::ease_in), 0.0625, 1e-15);
    EXPECT_NEAR(at_quarter(Ease::ease_out), 0.4375, 1e-15);
    EXPECT_NEAR(at_quarter(Ease::exponential), std::expm1(0.5) / std::expm1(2), 1e-15);
    EXPECT_NEAR(at_quarter(Ease::inverse_exponential), std::expm1(-0.5) / std::expm1(-2), 1e-15);
}

TEST(Animated, EveryEaseMeetsItsKeysStaysBetweenThemAndIntegrates) {
    for (std::size_t ease = 0; ease < choice_names(Ease{}).size(); ++ease) {
        const Animated<double> value({{0, 1.0}, {1, 8.0}, {1.5, 9.0}, {4, 0.0}}, {static_cast<Ease>(ease), 2.5});
        EXPECT_EQ(value.at(-1), 1);
        EXPECT_EQ(value.at(1), 8);
        EXPECT_EQ(value.at(7), 0);
        double sum = 0;
        for (int i = 0; i < 40000; ++i) {
            const double sample = value.at(-0.5 + (i + 0.5) * 1e-4);
            ASSERT_TRUE(sample >= 0 && sample <= 9) << ease;
            sum += sample * 1e-4;
        }
        EXPECT_NEAR(value.track()->integral(3.5) - value.track()->integral(-0.5), sum, 1e-6) << ease;
    }
}

TEST(PortableMath, ExceedsCountsSizesAndNaN) {
    for (const double value : {0.0, -0.0, 2.0, -2.0}) EXPECT_EQ(exceeds_magnitude(value, 2), 0U) << value;
    for (const double value : {2.000001, -3.0, infinity, std::nan(""), -std::nan("")})
        EXPECT_EQ(exceeds_magnitude(value, 2), 1U);
    EXPECT_EQ(exceeds_magnitude(5e-324, 0), 1U);
}

TEST(Color, BlackBodiesLieOnThePlanckianLocus) {
    // CIE illuminant A, 2856 K, is x = 0.4476, y = 0.4074; the fitted observer is good to about 1%.
    EXPECT_TRUE(is_near(black_body(2856).rgb, {1.845, 0.826, 0.233}, 0.025));
    for (const double kelvin : {500.0, 1800.0, 6500.0, 1e5}) {
        EXPECT_NEAR(luminance(black_body(kelvin).rgb), 1, 1e-12);
        EXPECT_GE(min_component(black_body(kelvin).rgb), 0);
    }
}

TEST(Text, NumbersAreDecimalAndFinite) {
    EXPECT_EQ(parse_number("1_000_000"), 1e6);
    EXPECT_EQ(parse_number("010"), 10);
    EXPECT_EQ(parse_number("+.5e1"), 5);
    for (const char* bad : {"", "_1", "1_", "2,5", "nan", "inf", "1e999", "0x10", "+-1", "3 m"})
        EXPECT_FALSE(parse_number(bad)) << bad;
}

}  // namespace
}  // namespace mote::test
