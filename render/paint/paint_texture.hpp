#pragma once

#include <map>
#include <span>

#include "core/grids/image.hpp"
#include "core/particles/paint_segment.hpp"
#include "core/runtime/archive.hpp"
#include "render/paint/brush.hpp"
#include "render/paint/texel_grid.hpp"

namespace mote {

/// The texture that particles paint on a mesh.
class PaintTexture {
public:
    /// The brush's radius is measured on the mesh under `scale`.
    PaintTexture(const TriangleMesh& mesh, const Vec3& scale, int width, int height, const Brush& brush)
        : scale_(scale),
          brush_(brush),
          texel_grid_(mesh, scale, width, height, brush.radius),
          bitmap_(Bitmap::blank(width, height)) {}

    /// Paints one frame's segments, which must be sorted by particle and then by time.
    void add(std::span<const PaintSegment> marks, double time);

    /// The painted texture has premultiplied alpha.
    const Bitmap& bitmap() const { return bitmap_; }

    void serialize(Archive& archive);

private:
    struct TexelCoverage {
        std::uint32_t texel;
        float alpha;
    };
    /// The coverage, sorted by texel, that one particle has painted since it was last off the surface for long.
    struct Stroke {
        double last_touch = -infinity;
        std::vector<TexelCoverage> coverages;
    };
    /// One colour to composite over the texture, with its alpha at each texel.
    struct Dab {
        Vec3f color;
        std::vector<TexelCoverage> coverages;
    };

    void rasterize_segment(const PaintSegment& mark, std::vector<TexelCoverage>& coverages) const;
    std::vector<Dab> extend_stroke(Stroke& stroke, std::span<const PaintSegment> marks) const;

    Vec3 scale_;
    Brush brush_;
    TexelGrid texel_grid_;
    Bitmap bitmap_;
    std::map<PaintSegment::StrokeKey, Stroke> strokes_;
};

}  // namespace mote
