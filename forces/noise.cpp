#include <cmath>

#include "forces/force.hpp"
#include "forces/simplex_noise.hpp"

namespace mote {
namespace {

template <NoiseKind Kind>
class Noise : public Force {
public:
    void declare(Fields& fields) override {
        fields.add("strength", strength_, "m/s²", any_number, "The RMS magnitude of the acceleration.").required();
        fields.add("frequency", frequency_, "1/m", positive, "Swirls a metre.");
        fields.add("octaves", octaves_, "", {.low = 1, .high = 12},
                   "Layers of detail, each twice as fine and half as strong as the last.");
        fields.add("offset", offset_, "m", any_number,
                   "Added to a particle's position before the field is read; animate it to scroll.");
        fields.add("evolution", evolution_, "1/s", non_negative, "How many times a second the pattern is renewed.");
    }

    ForceNeeds needs() const override {
        return animation_needs(strength_, frequency_, offset_) | ForceNeeds{.position = true, .time = evolves()};
    }

    void add_to(const ForceInput& input, ForceAccumulator& accumulator) const override {
        const double t = input.time;
        // The octaves are independent, so their squared amplitudes, 1 + ¼ + …, add up.
        const double total_power = (1 - std::ldexp(1.0, -2 * octaves_)) / 0.75;
        NoiseOctave octave{offset_.at(t), frequency_.at(t), strength_.at(t) / std::sqrt(total_power), std::nullopt,
                           input.seed};
        for (int i = 0; i < octaves_; ++i) {
            if (evolves()) octave.phase = phase_at(t) + 0.382 * i;  // Staggered, so that octaves do not turn together.
            add_simplex_noise(Kind, input.motion.position, input.lanes, octave, accumulator.acceleration);
            octave.frequency *= 2;
            octave.amplitude /= 2;
            octave.seed += 0x9E3779B97F4A7C15U;
        }
    }

    // Each octave is as steep as the first. The force is bounded and has no orbit to keep, so a step may take a radian.
    double max_stiffness(double time) const override {
        return square(max_phase_step) * 2 * pi * std::abs(strength_.at(time)) * frequency_.at(time) *
               std::sqrt(octaves_);
    }

private:
    bool evolves() const { return evolution_.varies() || evolution_.at(0) > 0; }

    double phase_at(double time) const {
        const KeyframeTrack* const track = evolution_.track();
        return track != nullptr ? track->integral(time) - track->integral(0) : evolution_.at(0) * time;
    }

    Animated<double> strength_;
    Animated<double> frequency_ = 1.0;
    int octaves_ = 1;
    Animated<Vec3> offset_;
    Animated<double> evolution_;
};

}  // namespace

TypeEntry<Force> noise_type() {
    return {"noise", "A smooth random field, which gathers particles in clumps and sheets.",
            make_default<Force, Noise<NoiseKind::plain>>};
}

TypeEntry<Force> curl_noise_type() {
    return {"curl_noise",
            "Turbulence without divergence. The pattern depends on the scene's seed and the force's name.",
            make_default<Force, Noise<NoiseKind::curl>>};
}

}  // namespace mote
