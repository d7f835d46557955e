#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/geometry/collision_body.hpp"
#include "core/geometry/pose.hpp"
#include "core/math/uniform_range.hpp"
#include "core/params/registry.hpp"
#include "core/particles/frame.hpp"
#include "core/shapes/cloth_topology.hpp"
#include "core/simd/lanes.hpp"

namespace mote {

/// A point sampled on or in a shape, in the shape's own coordinates.
struct ShapeSample {
    Vec3 position;
    Vec3 normal;      ///< The normal of the surface there, or of the nearest one; +Y where there is none.
    Vec3 tangent{};   ///< Set only on the rim of a flat shape.
    Vec3 velocity{};  ///< The velocity that the shape's deformation gives the point.

    std::array<float, 2> uv{};  ///< Set only on the surface of a mesh that has UVs.

    std::optional<std::uint32_t> face{};  ///< Set only on the surface of a mesh.

    /// Returns how much `scale` stretches the surface or rim here, as a fraction of the most that it can.
    double stretch(const Vec3& scale) const {
        if (tangent != Vec3{}) return length(tangent * scale) / max(scale.x, scale.z);
        return length(normal / scale) * min_component(scale);
    }
};

/// A random sample for each lane of a block, the point in a volume that it maps to, and whether that was accepted.
struct VolumeSampleBatch {
    std::size_t count = 0;
    std::array<Lanes<double>, 3> random_sample;
    Vec3Lanes position;
    LaneFlags is_accepted;

    RandomSample sample_at(std::size_t lane) const {
        return {random_sample[0][lane], random_sample[1][lane], random_sample[2][lane], 0};
    }
};

/// A place that is tied to a face of a deforming shape. Its coordinates are along two edges, and along the normal.
struct FaceAttachment {
    std::uint32_t face = 0;
    Vec3 coordinates{};
};

/// Where an attached place is at one moment, how it moves, and how its face is turned.
struct AttachedPoint {
    Pose frame;
    Vec3 velocity{};
};

/// Samples the points at which particles are born in and on a shape, in the shape's own coordinates.
class ShapeSampler {
public:
    virtual ~ShapeSampler() = default;

    virtual Bounds bounds() const = 0;

    /// These map the first three random numbers uniformly onto the volume or the surface; for a flat shape, onto its
    /// area or its rim. No result means that the sample was rejected, and the caller must draw another.
    virtual std::optional<Vec3> sample_volume(const RandomSample& random_sample) const = 0;
    virtual ShapeSample sample_surface(const RandomSample& random_sample) const = 0;
    /// Runs `sample_volume` for a batch. A shape may override it to be faster.
    virtual void sample_volume_batch(VolumeSampleBatch& batch) const {
        for (std::size_t i = 0; i < batch.count; ++i) {
            const std::optional<Vec3> position = sample_volume(batch.sample_at(i));
            batch.position.set(i, position.value_or(Vec3{}));
            batch.is_accepted[i] = position ? 1 : 0;
        }
    }
    /// The outward normal of the surface nearest to a point.
    virtual Vec3 normal_near(const Vec3& point) const = 0;
    /// Returns the velocity that deformation gives a point inside.
    virtual Vec3 velocity_near(const Vec3& /*point*/) const { return {}; }

    /// Ties a point to `face`, or else to a face near it. A shape that never deforms keeps it as it is.
    virtual FaceAttachment attach(const Vec3& point, std::optional<std::uint32_t> /*face*/) const { return {0, point}; }
    virtual AttachedPoint follow(const FaceAttachment& attachment) const { return {{attachment.coordinates}}; }
};

/// The part of a shape in which points are sampled.
enum class EmitFrom { volume, surface };

constexpr auto choice_names(EmitFrom /*tag*/) { return std::to_array<std::string_view>({"volume", "surface"}); }

/// Samples a shape's surface or volume evenly, by rejection, as it is under `scale`. `random(attempt)` gives the
/// numbers. A point of the volume has only its position. A shape so thin that every attempt misses is sampled on its
/// surface.
template <class Random>
ShapeSample sample_evenly(const ShapeSampler& sampler, bool is_on_surface, const Vec3& scale, Random random) {
    constexpr std::uint32_t max_attempts = 4096;
    for (std::uint32_t attempt = 0; attempt < max_attempts; ++attempt) {
        const RandomSample random_sample = random(attempt);
        if (is_on_surface) {
            // A non-uniform scale stretches some of the surface more than the rest. Accepting samples in proportion to
            // that stretch makes the result uniform by area.
            const ShapeSample point = sampler.sample_surface(random_sample);
            if (random_sample[3] <= point.stretch(scale)) return point;
        } else if (const std::optional<Vec3> position = sampler.sample_volume(random_sample)) {
            return {*position, {}};
        }
    }
    return sampler.sample_surface(random(0));
}

/// A shape that encloses a volume.
class SolidShape : public ShapeSampler {
public:
    /// Returns 0 at the centre, 1 on the surface and more outside, linearly along each ray from the centre.
    virtual double normalized_radius(const Vec3& point) const = 0;
    /// A point on the surface is not inside, however it was rounded.
    virtual bool contains(const Vec3& point) const { return normalized_radius(point) < 1 - 1e-12; }

    /// Whether `normalized_radius` is below 1. It suits points that are asked about again and again.
    virtual bool encloses(const Vec3& point) const { return normalized_radius(point) < 1; }

    /// Samples the volume by rejection from its bounds.
    std::optional<Vec3> sample_volume(const RandomSample& random_sample) const override {
        const Vec3 point = sample_uniform(UniformRange<Vec3>{bounds().low, bounds().high}, random_sample);
        return contains(point) ? std::optional(point) : std::nullopt;
    }
};

/// A shape in a scene, as emitters, colliders and force regions share it. It offers only the uses that suit it.
class Shape {
public:
    virtual ~Shape() = default;
    virtual void declare(Fields& fields) = 0;

    /// Returns null for a shape of points.
    virtual const ShapeSampler* sampler() const { return solid(); }
    /// Returns null unless the shape has an inside.
    virtual const SolidShape* solid() const { return nullptr; }
    /// Throws Error if its solid turns out to have no inside.
    virtual void require_inside() const {}
    virtual bool deforms() const { return false; }
    /// Returns the solid at a time, or null for points. Call it only if the shape deforms; `solid` is then that of the
    /// first frame.
    virtual std::shared_ptr<const SolidShape> solid_at(double /*time*/) const { return nullptr; }
    /// True if a file shows nothing of it at that time, so that it emits nothing.
    virtual bool is_absent_at(double /*time*/) const { return false; }
    virtual bool emits_from_surface() const { return false; }
    /// The half angle, in degrees, within which its particles leave.
    virtual double cone_angle() const { return 0; }

    /// Returns the listed points at which particles are born, if the shape has any.
    virtual std::span<const Vec3> points() const { return {}; }
    /// Returns one of those points as it is at a time. `key` counts round and round them.
    virtual ShapeSample point_at(std::uint64_t key, double /*time*/) const {
        return {points()[key % points().size()], unit_y};
    }
    /// True if an emitter without a rate emits once from each of the shape's points.
    virtual bool is_point_list() const { return false; }
    /// Returns the cache that the points come from, or null. Its columns other than position may be empty.
    virtual const Frame* cache() const { return nullptr; }

    /// Returns null unless the shape's points have edges between them.
    virtual std::shared_ptr<const ClothTopology> topology() const { return nullptr; }
    /// Returns a mesh's vertices as a shape of points with a cloth topology, or null for any other shape.
    virtual std::shared_ptr<const Shape> vertices() const { return nullptr; }

    /// Returns the collision geometry, or nothing if the shape cannot collide.
    virtual std::optional<Geometry> geometry() const { return std::nullopt; }
};

/// A shape at one moment.
class ShapeAtTime {
public:
    ShapeAtTime(const Shape& shape, double time)
        : shape_(shape), deformed_(shape.deforms() ? shape.solid_at(time) : nullptr) {}

    const ShapeSampler* sampler() const { return deformed_ ? deformed_.get() : shape_.sampler(); }
    const SolidShape* solid() const { return deformed_ ? deformed_.get() : shape_.solid(); }

private:
    const Shape& shape_;
    std::shared_ptr<const SolidShape> deformed_;
};

using ShapePtr = std::shared_ptr<const Shape>;
MOTE_CODEC(ShapePtr, "shape",
           static void load(ShapePtr& shape, const Node& node, const ParseContext& context,
                            const AssetResolverPtr& assets););

TypeEntry<Shape> point_type();
TypeEntry<Shape> sphere_type();
TypeEntry<Shape> box_type();
TypeEntry<Shape> cylinder_type();
TypeEntry<Shape> capsule_type();
TypeEntry<Shape> circle_type();
TypeEntry<Shape> rectangle_type();
TypeEntry<Shape> cone_type();
TypeEntry<Shape> mesh_type();
TypeEntry<Shape> vdb_type();
TypeEntry<Shape> points_type();
TypeEntry<Shape> line_type();
TypeEntry<Shape> grid_type();

std::vector<TypeEntry<Shape>> shape_types();

ShapePtr make_connected_points(ClothTopology topology);

}  // namespace mote
