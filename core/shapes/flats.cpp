// Shapes that lie flat in XZ and face +Y.

#include "core/geometry/directions.hpp"
#include "core/shapes/shape.hpp"

namespace mote {
namespace {

class Flat : public Shape, public Extent {
public:
    const Extent* extent() const override { return this; }
    Vec3 normal_near(const Vec3& /*point*/) const override { return unit_y; }
};

class Circle : public Flat {
public:
    void declare(Fields& fields) override { fields.add("radius", radius, "m", non_negative, "Of the disc."); }
    std::optional<Form> form() const override {
        if (radius == 0) return std::nullopt;
        return Primitive{Primitive::Kind::cylinder, {radius, 0, radius}};
    }

    std::optional<Vec3> in_volume(const Dice& dice) const override {
        return flat_direction(dice[0]) * (radius * std::sqrt(dice[1]));
    }
    ShapePoint on_surface(const Dice& dice) const override {
        const Vec3 outward = flat_direction(dice[0]);
        return {outward * radius, unit_y, cross(unit_y, outward)};
    }

protected:
    double radius = 1;
};

class Cone : public Circle {
public:
    Cone() { radius = 0; }

    void declare(Fields& fields) override {
        Circle::declare(fields);
        fields.add("angle", angle_, "degrees", {.low = 0, .high = 180},
                   "Particles leave within this of `direction`, evenly in solid angle.");
    }
    std::optional<Form> form() const override { return std::nullopt; }
    double cone_angle() const override { return angle_; }

private:
    double angle_ = 25;
};

class Rectangle : public Flat {
public:
    void declare(Fields& fields) override {
        fields.add("size", size_, "m", positive, "Full edge lengths along X and Z.");
    }
    std::optional<Form> form() const override {
        return Primitive{Primitive::Kind::box, {size_[0] / 2, 0, size_[1] / 2}};
    }

    std::optional<Vec3> in_volume(const Dice& dice) const override {
        return Vec3{(dice[0] - 0.5) * size_[0], 0, (dice[1] - 0.5) * size_[1]};
    }
    ShapePoint on_surface(const Dice& dice) const override {
        const double side = dice[1] < 0.5 ? -0.5 : 0.5;
        if (dice[2] * (size_[0] + size_[1]) < size_[0])
            return {{(dice[0] - 0.5) * size_[0], 0, side * size_[1]}, unit_y, {1, 0, 0}};
        return {{side * size_[0], 0, (dice[0] - 0.5) * size_[1]}, unit_y, {0, 0, 1}};
    }

private:
    std::array<double, 2> size_{1, 1};
};

}  // namespace

Type<Shape> circle_type() {
    return {"circle", "A disc in XZ, whose `surface` is its rim.", make_default<Shape, Circle>};
}

Type<Shape> rectangle_type() {
    return {"rectangle", "In XZ; its `surface` is its rim.", make_default<Shape, Rectangle>};
}

Type<Shape> cone_type() { return {"cone", "A disc in XZ that sprays. Emitters only.", make_default<Shape, Cone>}; }

}  // namespace mote
