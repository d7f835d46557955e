#pragma once

#include <vector>

#include "core/geometry/bounds.hpp"
#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// A uniform grid over the 3D positions of a mesh's texels. Painting by 3D distance crosses UV seams without special
/// handling.
class TexelGrid {
public:
    /// A texel and its position on the mesh.
    struct Texel {
        Vec3f position;
        float size;           ///< The texel's width on the mesh, in metres.
        std::uint32_t index;  ///< The texel's index in the bitmap.
    };

    /// `reach` is the typical radius of a query, and sets the cell size.
    TexelGrid(const TriangleMesh& mesh, const Vec3& scale, int width, int height, double reach);

    double largest_texel() const { return largest_texel_; }

    /// Visits every texel in a box, and some near it.
    template <class Visit>
    void for_each_in(const Bounds& box, Visit visit) const {
        if (!box.overlaps(bounds_)) return;
        const Vec3i low = cell_of(box.low);
        const Vec3i high = cell_of(box.high);
        for_each_cell(low, {high.x, high.y, low.z}, [&](const Vec3i& cell) {
            for (std::uint32_t i = starts_[cell_index(cell)]; i < starts_[cell_index({cell.x, cell.y, high.z}) + 1];
                 ++i)
                visit(texels_[i]);
        });
    }

private:
    Vec3i cell_of(const Vec3& point) const {
        return min(max((point - bounds_.low) / cell_, Vec3{}), size_.as<double>() - Vec3::all(1)).as<int>();
    }
    std::size_t cell_index(const Vec3i& cell) const {
        return (static_cast<std::size_t>(cell.x) * size_.y + cell.y) * size_.z + cell.z;
    }
    void sort_into_cells(double reach);

    std::vector<Texel> texels_;
    std::vector<std::uint32_t> starts_;
    Bounds bounds_;
    Vec3i size_{};
    double cell_ = 1;
    double largest_texel_ = 0;
};

}  // namespace mote
