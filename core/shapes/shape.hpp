#pragma once

#include <memory>
#include <span>

#include "core/geometry/body.hpp"
#include "core/params/registry.hpp"
#include "core/uniform.hpp"

namespace mote {

struct ShapePoint {
    Vec3 position;
    Vec3 normal;  ///< Of the surface there, or of the nearest one; +Y where there is none.
};

/// A shape that fills space, in its own coordinates.
class Solid {
public:
    virtual ~Solid() = default;

    virtual Bounds bounds() const = 0;
    /// A point on the surface is not inside, however it was rounded.
    bool contains(const Vec3& point) const { return share_of_way_out(point) < 1 - 1e-12; }
    /// 0 at the centre, 1 on the surface and more outside, in proportion along each ray from the centre.
    virtual double share_of_way_out(const Vec3& point) const = 0;
    /// The outward normal of the surface nearest to a point.
    virtual Vec3 normal_near(const Vec3& point) const = 0;
    /// Map the first three dice evenly onto the volume, or the surface.
    virtual Vec3 in_volume(const Dice& dice) const = 0;
    virtual ShapePoint on_surface(const Dice& dice) const = 0;
};

/// The one vocabulary of emitters, colliders and regions. A shape offers only the uses that suit it.
class Shape {
public:
    virtual ~Shape() = default;
    virtual void declare(Fields& fields) = 0;

    /// Null unless particles can be born in it and on it.
    virtual const Solid* solid() const { return nullptr; }
    /// Empty unless particles are born at listed places.
    virtual std::span<const Vec3> points() const { return {}; }
    /// Whether, left without a rate, it emits each of its points once.
    virtual bool is_point_list() const { return false; }

    virtual bool can_collide() const { return false; }
    /// Only for shapes that can collide.
    virtual Body body(const Pose& pose) const;
};

using ShapePtr = std::shared_ptr<const Shape>;
MOTE_SPELLING(ShapePtr, "shape");

Type<Shape> point_type();
Type<Shape> sphere_type();
Type<Shape> box_type();
Type<Shape> points_type();
Type<Shape> mesh_type();

std::vector<Type<Shape>> shape_types();

}  // namespace mote
