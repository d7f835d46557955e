#pragma once

#include "render/lights/light.hpp"

namespace mote {

/// The `direction` or the `look_at` of a light that has a position.
class LightAim {
public:
    /// `position` must outlive the parsing.
    void declare(Fields& fields, const PlacedPoint& position) {
        fields.add("direction", direction_, "The way that it shines.");
        fields.add("look_at", look_at_, units::metres, any_number, "A point to shine at, instead of `direction`.");
        fields.rule([this, &position](const Fields::ParsedMap& parsed) {
            if (look_at_ && parsed.has("direction")) parsed.fail("look_at", "cannot be combined with 'direction'");
            if (look_at_ && !look_at_->varies() && !position.varies() && look_at_->at(0) == position.at(0))
                parsed.fail("look_at", "is the same point as 'position', so the light faces no way");
        });
    }

    Vec3 direction_from(const Vec3& position, double time) const {
        return normalized(look_at_ ? look_at_->at(time) - position : direction_.at(time));
    }

private:
    PlacedDirection direction_{Vec3{0, -1, 0}};
    std::optional<PlacedPoint> look_at_;
};

}  // namespace mote
