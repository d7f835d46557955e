#include "core/geometry/mesh/triangle_mesh.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace mote {
namespace {

/// Triangulates a polygon by ear clipping (Meisters 1975, "Polygons have ears"), projected along its mean normal.
class EarClipper {
public:
    EarClipper(const std::vector<Vec3>& vertices, std::span<const std::uint32_t> corners)
        : vertices_(vertices), corners_(corners), ring_(corners.size()) {
        std::iota(ring_.begin(), ring_.end(), 0);
        for (std::size_t i = 2; i < ring_.size(); ++i)
            normal_ += cross(corner(i - 1) - corner(0), corner(i) - corner(0));
    }

    bool is_done() const { return ring_.size() < 3; }

    /// Cuts off one ear and returns its indices into `corners`. A face that crosses itself may have no ear; then any
    /// corner is cut.
    std::array<std::uint32_t, 3> clip() {
        std::size_t first = 0;
        while (ring_.size() > 3 && first < ring_.size() && !is_ear(first)) ++first;
        const std::array triangle{index(first), index(first + 1), index(first + 2)};
        ring_.erase(ring_.begin() + static_cast<std::ptrdiff_t>((first + 1) % ring_.size()));
        return triangle;
    }

private:
    std::uint32_t index(std::size_t i) const { return ring_[i % ring_.size()]; }
    const Vec3& corner(std::size_t i) const { return vertices_[corners_[index(i)]]; }
    double orientation(const Vec3& from, const Vec3& to, const Vec3& point) const {
        return dot(cross(to - from, point - from), normal_);
    }

    bool is_ear(std::size_t first) const {
        const Vec3& a = corner(first);
        const Vec3& b = corner(first + 1);
        const Vec3& c = corner(first + 2);
        if (orientation(a, b, c) <= 0) return false;
        return std::ranges::none_of(ring_, [&](std::uint32_t other) {
            // A face that reaches a hole along a slit visits some corners twice.
            const Vec3& p = vertices_[corners_[other]];
            if (p == a || p == b || p == c) return false;
            return orientation(a, b, p) >= 0 && orientation(b, c, p) >= 0 && orientation(c, a, p) >= 0;
        });
    }

    const std::vector<Vec3>& vertices_;
    std::span<const std::uint32_t> corners_;
    std::vector<std::uint32_t> ring_;
    Vec3 normal_{};
};

}  // namespace

void TriangleMesh::add_polygon(std::span<const std::uint32_t> corners, std::span<const Uv> corner_uvs) {
    for (const std::uint32_t corner : corners)
        faces_hash = (faces_hash ^ corner ^ corners.size() << 32U) * 0x100000001B3U;
    for (EarClipper clipper(vertices, corners); !clipper.is_done();) {
        const auto [a, b, c] = clipper.clip();
        triangles.push_back({corners[a], corners[b], corners[c]});
        if (!uvs.empty() || !corner_uvs.empty()) uvs.resize(triangles.size());
        if (!corner_uvs.empty()) uvs.back() = {corner_uvs[a], corner_uvs[b], corner_uvs[c]};
    }
}

bool TriangleMesh::has_area() const {
    return std::ranges::any_of(triangles, [&](const auto& triangle) {
        const auto& [a, b, c] = triangle;
        return cross(vertices[b] - vertices[a], vertices[c] - vertices[a]) != Vec3{};
    });
}

TriangleMesh TriangleMesh::cube() {
    TriangleMesh mesh;
    for (const double x : {-1.0, 1.0}) {
        for (const double y : {-1.0, 1.0}) {
            for (const double z : {-1.0, 1.0}) mesh.vertices.push_back({x, y, z});
        }
    }
    using Face = std::array<std::uint32_t, 4>;
    for (const Face& face :
         {Face{0, 1, 3, 2}, Face{4, 6, 7, 5}, Face{0, 4, 5, 1}, Face{2, 3, 7, 6}, Face{0, 2, 6, 4}, Face{1, 5, 7, 3}}) {
        mesh.add_polygon(face);
    }
    return mesh;
}

}  // namespace mote
