// Shapes that lie flat in XZ and face +Y.

#include "core/geometry/direction_sampling.hpp"
#include "core/shapes/shape.hpp"

namespace mote {
namespace {

class PlanarShape : public Shape, public ShapeSampler {
public:
    const ShapeSampler* sampler() const override { return this; }
    Vec3 normal_near(const Vec3& /*point*/) const override { return unit_y; }
};

class CircleShape : public PlanarShape {
public:
    void declare(Fields& fields) override {
        fields.add("radius", radius, units::shape_metres, non_negative, "Of the disc.");
    }
    std::optional<Geometry> geometry() const override {
        if (radius == 0) return std::nullopt;
        return Primitive{Primitive::Kind::cylinder, {radius, 0, radius}};
    }

    Bounds bounds() const override { return Bounds::around({}, {radius, 0, radius}); }
    std::optional<Vec3> sample_volume(const RandomSample& random_sample) const override {
        return sample_unit_circle(random_sample[0]) * (radius * std::sqrt(random_sample[1]));
    }
    ShapeSample sample_surface(const RandomSample& random_sample) const override {
        const Vec3 outward = sample_unit_circle(random_sample[0]);
        return {outward * radius, unit_y, cross(unit_y, outward)};
    }

protected:
    double radius = 1;
};

class ConeShape : public CircleShape {
public:
    ConeShape() { radius = 0; }

    void declare(Fields& fields) override {
        CircleShape::declare(fields);
        fields.add("angle", angle_, units::degrees, {.low = 0, .high = 180},
                   "Particles leave within this of `direction`, evenly in solid angle.");
    }
    std::optional<Geometry> geometry() const override { return std::nullopt; }
    double cone_angle() const override { return angle_; }

private:
    double angle_ = 25;
};

class RectangleShape : public PlanarShape {
public:
    void declare(Fields& fields) override {
        fields.add("size", size_, units::shape_metres, positive, "Full edge lengths along X and Z.");
    }
    std::optional<Geometry> geometry() const override { return Primitive{Primitive::Kind::box, bounds().high}; }

    Bounds bounds() const override { return Bounds::around({}, {size_[0] / 2, 0, size_[1] / 2}); }
    std::optional<Vec3> sample_volume(const RandomSample& random_sample) const override {
        return Vec3{(random_sample[0] - 0.5) * size_[0], 0, (random_sample[1] - 0.5) * size_[1]};
    }
    ShapeSample sample_surface(const RandomSample& random_sample) const override {
        const double side = random_sample[1] < 0.5 ? -0.5 : 0.5;
        if (random_sample[2] * (size_[0] + size_[1]) < size_[0])
            return {{(random_sample[0] - 0.5) * size_[0], 0, side * size_[1]}, unit_y, {1, 0, 0}};
        return {{side * size_[0], 0, (random_sample[0] - 0.5) * size_[1]}, unit_y, {0, 0, 1}};
    }

private:
    std::array<double, 2> size_{1, 1};
};

}  // namespace

TypeEntry<Shape> circle_type() {
    return {"circle", "A disc in XZ, whose `surface` is its rim.", make_default<Shape, CircleShape>};
}

TypeEntry<Shape> rectangle_type() {
    return {"rectangle", "In XZ; its `surface` is its rim.", make_default<Shape, RectangleShape>};
}

TypeEntry<Shape> cone_type() {
    return {"cone", "A disc in XZ that sprays. Emitters only.", make_default<Shape, ConeShape>};
}

}  // namespace mote
