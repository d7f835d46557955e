#include <algorithm>
#include <mutex>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/shapes/shape.hpp"

namespace mote {
namespace {

class MeshShape : public Shape, Solid {
public:
    void declare(Fields& fields) override {
        fields.add("file", file_, "An OBJ, PLY or STL file, relative to the scene file.").required();
        fields.rule([this](const Fields::Given& given) {
            given.load("file", [&] { mesh_ = given.reading.scene.load_mesh(file_.path); });
        });
    }

    const Solid* solid() const override { return this; }
    bool emits_from_surface() const override { return true; }
    bool can_collide() const override { return true; }
    Body body(const Pose& pose) const override { return Shell{std::make_shared<TriangleTree>(*mesh_, pose)}; }

    void require_inside() const override {
        if (measured().open_edges > 0)
            throw Error("{}: is not closed ({} edges border a hole), so it has no inside", file_.path.string(),
                        measured().open_edges);
        if (measured().volume == 0) throw Error("{}: encloses no volume", file_.path.string());
    }

    Bounds bounds() const override { return measured().tree.bounds(); }
    bool contains(const Vec3& point) const override {
        // A slanted ray, so that a lattice of points does not line up with the edges.
        return bounds().overlaps({point, point}) &&
               measured().tree.crosses_oddly({point, normalized(Vec3{0.9, 0.3137, 0.2713})});
    }
    double share_of_way_out(const Vec3& point) const override {
        if (!contains(point)) return 2;
        const auto exit =
            point == Vec3{} ? std::nullopt : measured().tree.intersect({point, normalized(point)}, infinity);
        return exit ? length(point) / (length(point) + exit->distance) : 0;
    }

    /// Of the nearest face that lies along an axis.
    Vec3 normal_near(const Vec3& point) const override {
        TriangleTree::RayHit nearest{infinity, 0};
        for (int i = 0; i < 6; ++i) {
            Ray ray{point, {}};
            ray.direction[i / 2] = i % 2 == 0 ? 1 : -1;
            nearest = measured().tree.intersect(ray, nearest.distance).value_or(nearest);
        }
        return outward(measured().tree.triangles()[nearest.triangle]);
    }

    ShapePoint on_surface(const Dice& dice) const override {
        const std::vector<double>& areas = measured().areas_so_far;
        const auto index =
            static_cast<std::size_t>(std::ranges::lower_bound(areas, dice[2] * areas.back()) - areas.begin());
        const Triangle& triangle = measured().tree.triangles()[index];
        const auto& [a, b, c] = triangle.corners;
        return {mix(a, mix(b, c, dice[1]), std::sqrt(dice[0])), outward(triangle)};
    }

private:
    struct Measured {
        TriangleTree tree;
        std::size_t open_edges;
        std::vector<double> areas_so_far;
        double volume = 0;  // Six times it; negative if the faces are wound inside out.

        explicit Measured(const TriangleMesh& mesh) : tree(mesh, {}), open_edges(mesh.count_open_edges()) {
            double area = 0;
            for (const Triangle& triangle : tree.triangles()) {
                const auto& [a, b, c] = triangle.corners;
                areas_so_far.push_back(area += length(cross(b - a, c - a)));
                volume += dot(a - tree.bounds().centre(), cross(b - a, c - a));
            }
        }
    };

    /// Made on first use, since a collider needs none of it.
    const Measured& measured() const {
        std::call_once(measuring_,
                       [this] { in_isolation([this] { measured_ = std::make_unique<Measured>(*mesh_); }); });
        return *measured_;
    }

    Vec3 outward(const Triangle& triangle) const {
        return measured().open_edges == 0 && measured().volume < 0 ? -triangle.normal : triangle.normal;
    }

    InputFile file_;
    std::shared_ptr<const TriangleMesh> mesh_;
    mutable std::once_flag measuring_;
    mutable std::unique_ptr<const Measured> measured_;
};

}  // namespace

Type<Shape> mesh_type() {
    return {"mesh",
            "Triangles in the file's own coordinates. As a collider it stops particles from both sides; as a volume or "
            "a region it must be closed.",
            make_default<Shape, MeshShape>};
}

}  // namespace mote
