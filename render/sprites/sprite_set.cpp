#include "render/sprites/sprite_set.hpp"

#include "render/sprites/billboard_settings.hpp"

namespace mote {

void SpriteStyle::declare(Fields& fields) {
    fields.add("blend", blend, "How it joins what lies behind. Only `over` and `premultiplied` add alpha.");
    fields.add("intensity", intensity, units::none, non_negative, "Multiplies the particles' colours.");
    fields.add("lit", lit, "Each particle scatters the lights, instead of glowing, and casts a shadow.");
    fields.add("anisotropy", anisotropy, units::none, {.low = -0.99, .high = 0.99},
               "Above 0, lit particles scatter mostly onward, and glow against the light.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (parsed.has("anisotropy") && !lit) parsed.fail("anisotropy", "does nothing without 'lit: true'");
    });
}

double SpriteSet::billboard_coverage(const Frame& frame, std::size_t particle) const {
    return billboards->mean_alpha(frame, particle) * 4 / pi;
}

}  // namespace mote
