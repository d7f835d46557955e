#pragma once

#include <cmath>
#include <type_traits>

namespace mote {

/// A vector of three plain scalars. Unlike an Eigen vector it is split into registers inside a vectorised loop, and
/// costs nothing to include. Matrices and linear solves are Eigen's job.
template <class T>
struct Vector3 {
    T x, y, z;

    constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr const T& operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

    template <class U>
    constexpr Vector3<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }
    static constexpr Vector3 all(T value) { return {value, value, value}; }

    friend constexpr Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Vector3 operator*(const Vector3& a, const Vector3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
    friend constexpr Vector3 operator/(const Vector3& a, const Vector3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
    friend constexpr Vector3 operator-(const Vector3& a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr Vector3 operator*(const Vector3& a, T s) { return {a.x * s, a.y * s, a.z * s}; }
    friend constexpr Vector3 operator*(T s, const Vector3& a) { return a * s; }
    friend constexpr Vector3 operator/(const Vector3& a, T s) { return {a.x / s, a.y / s, a.z / s}; }
    constexpr Vector3& operator+=(const Vector3& other) { return *this = *this + other; }
    constexpr Vector3& operator-=(const Vector3& other) { return *this = *this - other; }
    constexpr Vector3& operator*=(T s) { return *this = *this * s; }
    friend constexpr bool operator==(const Vector3& a, const Vector3& b) {
        return a.x == b.x && a.y == b.y && a.z == b.z;
    }
};

using Vec3 = Vector3<double>;
using Vec3f = Vector3<float>;
using Vec3i = Vector3<int>;

inline constexpr Vec3 unit_y{0, 1, 0};

/// Scalar min and max work by value, because references to temporaries keep loops from vectorising. They return b on a
/// tie or a NaN, where std::min and std::max return a, so they must not be swapped for those.
template <class T>
constexpr T min(T a, T b) {
    return a < b ? a : b;
}
template <class T>
constexpr T max(T a, T b) {
    return a > b ? a : b;
}
template <class T>
constexpr T square(T a) {
    return a * a;
}

template <class T>
constexpr T dot(const Vector3<T>& a, const Vector3<T>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class T>
constexpr Vector3<T> cross(const Vector3<T>& a, const Vector3<T>& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T>
constexpr T length_squared(const Vector3<T>& a) {
    return dot(a, a);
}
template <class T>
T length(const Vector3<T>& a) {
    return std::sqrt(dot(a, a));
}
/// The zero vector stays zero.
template <class T>
Vector3<T> normalized(const Vector3<T>& a) {
    const T size = length(a);
    return a * (size > 0 ? 1 / size : 0);
}
template <class T>
constexpr Vector3<T> min(const Vector3<T>& a, const Vector3<T>& b) {
    return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class T>
constexpr Vector3<T> max(const Vector3<T>& a, const Vector3<T>& b) {
    return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
template <class T>
constexpr Vector3<T> abs(const Vector3<T>& a) {
    if constexpr (std::is_floating_point_v<T>) {
        return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
    } else {
        return max(a, -a);
    }
}
template <class T>
constexpr T min_component(const Vector3<T>& a) {
    return min(a.x, min(a.y, a.z));
}
template <class T>
constexpr T max_component(const Vector3<T>& a) {
    return max(a.x, max(a.y, a.z));
}
template <class T>
constexpr int largest_axis(const Vector3<T>& a) {
    return a.x >= a.y && a.x >= a.z ? 0 : (a.y >= a.z ? 1 : 2);
}
template <class T>
bool is_finite(const Vector3<T>& a) {
    return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}
template <class V, class S>
constexpr V lerp(const V& a, const V& b, S fraction) {
    return a + (b - a) * fraction;
}

/// Rises from 0 to 1 as `share` does, with no slope at either end.
template <class T>
constexpr T smoothstep(T share) {
    return share * share * (3 - 2 * share);
}

/// Calls `visit(cell)` for each cell from `low` to `high`, both included.
template <class Visit>
void for_each_cell(const Vec3i& low, const Vec3i& high, Visit visit) {
    for (int x = low.x; x <= high.x; ++x) {
        for (int y = low.y; y <= high.y; ++y) {
            for (int z = low.z; z <= high.z; ++z) visit(Vec3i{x, y, z});
        }
    }
}

}  // namespace mote
