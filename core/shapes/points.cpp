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

class PointsShape : public Shape {
public:
    void declare(Fields& fields) override {
        fields.add("positions", positions_, "m", any_number, "The points, relative to the emitter.").required();
        fields.rule([this](const Fields::Given& given) {
            if (positions_.empty()) given.fail("positions", "lists no points");
        });
    }
    std::span<const Vec3> points() const override { return positions_; }
    bool is_point_list() const override { return true; }

private:
    std::vector<Vec3> positions_;
};

}  // namespace

Type<Shape> point_type() { return {"point", "A single point. Emitters only.", make_default<Shape, PointShape>}; }

Type<Shape> points_type() {
    return {
        "points",
        "Listed points. Emitters only: each point emits once at `start`, or they take turns under `rate` or `burst`.",
        make_default<Shape, PointsShape>};
}

}  // namespace mote
