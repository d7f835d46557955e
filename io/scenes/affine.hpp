#pragma once

#include <span>
#include <vector>

#include "core/math/quaternion.hpp"

namespace mote {

/// A transform of a scene file, which unlike a Pose may shear and mirror: the images of the three axes and of the
/// origin.
struct Affine {
    Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{};

    /// Takes a 4 × 4 matrix with its translation in places 12 to 14, as Alembic, USD and glTF all store it.
    static Affine of_matrix(std::span<const double> m) {
        return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    }
    /// Scales, then turns, then moves.
    static Affine of_parts(const Vec3& translation, const Quaternion& rotation = {}, const Vec3& scale = Vec3::all(1)) {
        return {rotation.rotate({scale.x, 0, 0}), rotation.rotate({0, scale.y, 0}), rotation.rotate({0, 0, scale.z}),
                translation};
    }
    static Affine about_axis(int axis, double degrees);

    Vec3 of_vector(const Vec3& vector) const { return x * vector.x + y * vector.y + z * vector.z; }
    Vec3 of_point(const Vec3& point) const { return of_vector(point) + origin; }
    /// The result is not of unit length.
    Vec3 of_normal(const Vec3& normal) const {
        return (cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z) *
               (determinant() < 0 ? -1.0 : 1.0);
    }
    double determinant() const { return dot(cross(x, y), z); }
    /// Returns the identity if there is no inverse.
    Affine inverse() const;
    /// Returns the rotation that is left once scale, shear and mirroring are taken out.
    Quaternion rotation() const;

    /// Returns the transform that is `b` and then `a`.
    friend Affine operator*(const Affine& a, const Affine& b) {
        return {a.of_vector(b.x), a.of_vector(b.y), a.of_vector(b.z), a.of_point(b.origin)};
    }
    friend bool operator==(const Affine&, const Affine&) = default;
};

/// Turns along the shortest arc, and changes the rest linearly.
Affine interpolate_transforms(const Affine& from, const Affine& to, double fraction);

/// Returns the vector that starts at `numbers[3 * index]`.
inline Vec3 vector_in(std::span<const double> numbers, std::size_t index = 0) {
    return {numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]};
}
inline std::vector<Vec3> vectors_in(std::span<const double> numbers) {
    std::vector<Vec3> vectors(numbers.size() / 3);
    for (std::size_t i = 0; i < vectors.size(); ++i) vectors[i] = vector_in(numbers, i);
    return vectors;
}

}  // namespace mote
