#pragma once

#include "core/params/codec.hpp"

namespace mote {

/// The scene's `render` settings: the quality controls, and what lies under the picture.
struct RenderSettings {
    int samples = 16;
    Color background = Color::grey(0);
    int bounces = 0;
    bool denoise = false;
    int shadow_resolution = 256;
    InputFile plate;
    std::uint32_t seed = 0;  ///< This follows from the scene's `seed`.

    void declare(Fields& fields);

    bool has_plate() const { return assets_ != nullptr; }
    /// Returns the plate of a frame, which must exist. Throws Error if it cannot be read.
    std::shared_ptr<const Bitmap> plate_at(int frame) const;
    /// Reads the plates of these frames, and returns the warnings of the first that has any.
    std::vector<std::string> check_plates(std::span<const int> frames) const;

private:
    AssetResolverPtr assets_;
    std::shared_ptr<const Bitmap> still_plate_;
};

}  // namespace mote
