#pragma once

#include <vector>

#include "core/grids/image.hpp"

namespace mote {

/// A premultiplied texture with a pyramid of ever smaller levels (Williams 1983, "Pyramidal parametrics").
class MipMap {
public:
    explicit MipMap(Bitmap bitmap);

    int width() const { return levels_.front().width; }
    int height() const { return levels_.front().height; }
    Float4 mean() const { return levels_.back().pixels.front(); }

    /// Two adjacent levels and the weight of the coarser, for trilinear filtering.
    struct LevelPair {
        const Bitmap* finer;
        const Bitmap* coarser;
        float fraction;

        Float4 at(float u, float v) const {
            return fraction > 0 ? lerp(finer->bilinear(u, v), coarser->bilinear(u, v), fraction)
                                : finer->bilinear(u, v);
        }
    };

    /// Chooses the levels for lookups that are `texels` apart.
    LevelPair levels_for(double texels) const;

private:
    std::vector<Bitmap> levels_;
};

/// Returns a white disc that fades smoothly to its rim.
Bitmap soft_texture();
/// Returns a lumpy, shaded puff of smoke. Each `variant` gives a different one.
Bitmap smoke_texture(int variant);

}  // namespace mote
