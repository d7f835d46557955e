#pragma once

#include <vector>

#include "core/grids/image.hpp"

namespace mote {

/// A premultiplied picture with ever smaller copies (Williams 1983, "Pyramidal parametrics").
class MipMap {
public:
    explicit MipMap(Bitmap bitmap);

    int width() const { return levels_.front().width; }
    int height() const { return levels_.front().height; }
    Float4 mean() const { return levels_.back().pixels.front(); }

    /// Two neighbouring copies, and how to mix them.
    struct LevelPair {
        const Bitmap* finer;
        const Bitmap* coarser;
        float fraction;

        Float4 at(float u, float v) const {
            return fraction > 0 ? lerp(finer->bilinear(u, v), coarser->bilinear(u, v), fraction)
                                : finer->bilinear(u, v);
        }
    };

    /// For lookups that are this many texels apart.
    LevelPair levels_for(double texels) const;

private:
    std::vector<Bitmap> levels_;
};

/// White, and fading smoothly to its rim.
Bitmap soft_texture();
/// A lumpy, shaded puff; each `variant` is another.
Bitmap smoke_texture(int variant);

}  // namespace mote
