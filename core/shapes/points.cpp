#include <mutex>

#include "core/params/object_choice.hpp"
#include "core/shapes/shape.hpp"

namespace mote {
namespace {

class PointShape : public Shape {
public:
    void declare(Fields& /*fields*/) override {}
    std::span<const Vec3> points() const override { return {&origin_, 1}; }

private:
    Vec3 origin_{};
};

class PointList : public Shape {
public:
    std::span<const Vec3> points() const override { return positions; }
    bool is_point_list() const override { return true; }

protected:
    std::vector<Vec3> positions;
};

/// A list of points with a cloth topology, which is made on first use since only springs need it.
class ConnectedPointList : public PointList {
public:
    std::shared_ptr<const ClothTopology> topology() const override {
        std::call_once(topology_once_, [this] { topology_ = std::make_shared<const ClothTopology>(make_topology()); });
        return topology_;
    }

private:
    virtual ClothTopology make_topology() const = 0;

    mutable std::once_flag topology_once_;
    mutable std::shared_ptr<const ClothTopology> topology_;
};

class MeshVertices : public Shape {
public:
    explicit MeshVertices(ClothTopology topology)
        : topology_(std::make_shared<const ClothTopology>(std::move(topology))) {}

    void declare(Fields& /*fields*/) override {}
    std::span<const Vec3> points() const override { return topology_->mesh.vertices; }
    bool is_point_list() const override { return true; }
    std::shared_ptr<const ClothTopology> topology() const override { return topology_; }

private:
    std::shared_ptr<const ClothTopology> topology_;
};

class PointsShape : public PointList {
public:
    void declare(Fields& fields) override {
        fields.add("positions", positions, units::shape_metres, any_number, "The points, relative to the emitter.");
        fields.add("file", file_,
                   "Instead, any point cache. Its velocity, radius and colour are kept unless the emitter sets them.");
        choice_.declare(fields);
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (parsed.has("positions") == parsed.has("file")) parsed.fail("needs either 'positions' or 'file'");
            for (const char* key : {"object", "time_offset"}) {
                if (parsed.has(key) && !parsed.has("file")) parsed.fail(key, "only applies to a 'file'");
            }
            if (!parsed.has("file") && positions.empty()) parsed.fail("positions", "holds no points");
        });
        fields.on_load([this](const Fields::LoadContext& loading) {
            if (!loading.has("file")) return;
            loading.open("file", [&] {
                cache_ = loading.assets->points(file_, choice_);
                paths_ = loading.assets->point_paths(file_, choice_);
            });
            for (const Vec3f& position : cache_->position) positions.push_back(position.as<double>());
            if (positions.empty())
                loading.fail("file",
                             loading.assets->is_scene_file(file_)
                                 ? "holds no points at the scene's first frame; 'time_offset' reads another moment"
                                 : "holds no points");
        });
    }
    const Frame* cache() const override { return cache_.get(); }
    bool deforms() const override { return paths_ != nullptr; }

    ShapeSample point_at(std::uint64_t key, double time) const override {
        if (!paths_) return Shape::point_at(key, time);
        const MeshSequence::FramePair pair = paths_->frames_at(time + time_tolerance);
        const Vec3 from = (*pair.from)[key % positions.size()].as<double>();
        const Vec3 move = (*pair.to)[key % positions.size()].as<double>() - from;
        return {from + move * pair.fraction_at(time), unit_y, {}, move * pair.rate};
    }

private:
    InputFile file_;
    ObjectChoice choice_;
    std::shared_ptr<const MeshSequence> paths_;
    std::shared_ptr<const Frame> cache_;
};

/// Spreads `count` indices evenly from 0 to 1; a single one gets ½.
double fraction_along(int index, int count) { return count > 1 ? static_cast<double>(index) / (count - 1) : 0.5; }

class LineShape : public ConnectedPointList {
public:
    void declare(Fields& fields) override {
        fields.add("from", from_, units::shape_metres, any_number, "The first point.").required();
        fields.add("to", to_, units::shape_metres, any_number, "The last point.").required();
        fields.add("count", count_, units::none, {.low = 1, .high = 1e8}, "How many, evenly spaced.").required();
        fields.rule([this](const Fields::ParsedMap& /*parsed*/) {
            for (int i = 0; i < count_; ++i) positions.push_back(lerp(from_, to_, fraction_along(i, count_)));
        });
    }

private:
    ClothTopology make_topology() const override { return ClothTopology::of_line(positions); }

    Vec3 from_{}, to_{};
    int count_ = 0;
};

class GridShape : public ConnectedPointList {
public:
    void declare(Fields& fields) override {
        fields.add("size", size_, units::shape_metres, non_negative, "From edge to edge, along X and Z.");
        fields.add("count", count_, units::none, {.low = 1, .high = 1e4}, "Points along X and Z. X runs fastest.")
            .required();
        fields.rule([this](const Fields::ParsedMap& /*parsed*/) {
            for (int z = 0; z < count_[1]; ++z) {
                for (int x = 0; x < count_[0]; ++x)
                    positions.push_back({(fraction_along(x, count_[0]) - 0.5) * size_[0], 0,
                                         (fraction_along(z, count_[1]) - 0.5) * size_[1]});
            }
        });
    }

private:
    ClothTopology make_topology() const override {
        return ClothTopology::of_grid(positions, static_cast<std::uint32_t>(count_[0]));
    }

    std::array<double, 2> size_{1, 1};
    std::array<int, 2> count_{};
};

}  // namespace

ShapePtr make_connected_points(ClothTopology topology) { return std::make_shared<MeshVertices>(std::move(topology)); }

TypeEntry<Shape> point_type() { return {"point", "A single point. Emitters only.", make_default<Shape, PointShape>}; }

TypeEntry<Shape> points_type() {
    return {"points",
            "Listed points. Emitters only: each point emits once at `start`, or they take turns under `rate`, `burst` "
            "or events.",
            make_default<Shape, PointsShape>};
}

TypeEntry<Shape> line_type() {
    return {"line", "Points along a line, which emit as listed ones do.", make_default<Shape, LineShape>};
}

TypeEntry<Shape> grid_type() {
    return {"grid", "Points over a rectangle in XZ, which emit as listed ones do.", make_default<Shape, GridShape>};
}

}  // namespace mote
