#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "sim/colliders/collider.hpp"
#include "sim/colliders/contact/constraints.hpp"

namespace mote {

/// A vector with inline storage for up to `max_contacts` items.
template <class T>
struct StaticVector {
    // The union leaves the items uninitialised. Clearing them would take a tenth of the time of a bounce.
    union {
        std::array<T, max_contacts> items;
    };
    std::size_t count = 0;

    StaticVector() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

    void add(const T& item) { items[count++] = item; }
    std::span<T> all() { return {items.data(), count}; }
    std::span<const T> all() const { return {items.data(), count}; }
};

/// True if a velocity relative to a face is along it, but for the rounding of a particle's `speed`.
inline bool is_tangential(const Vec3& relative, const Vec3& normal, double speed) {
    return std::abs(dot(relative, normal)) <= 1e-9 * speed + 1e-12;
}

/// True for a speed that an acceleration of this size can undo within a small part of the skin. A particle in a valley
/// is left with such speeds, and following them would take an event for each microsecond.
inline bool is_negligible_speed(double speed, double acceleration) {
    return square(speed) < acceleration * min_skin / 8;
}

/// A face that a particle is touching.
struct Contact {
    ColliderFace face;
    ContactPoint contact_point;
    Vec3 where;      ///< The particle's position when it last touched the face.
    double support;  ///< The normal acceleration with which the face supports the particle, or 0.

    const ColliderSurface& surface() const { return face.collider->surface(); }
    ContactPoint contact_point_at(const Vec3& position, const Vec3& velocity, const SweepInstant& now) const {
        return face.collider->contact_point(face.index, position, velocity, now);
    }
    /// True if a particle with this velocity neither nears nor leaves the face.
    bool is_resting_at(const Vec3& velocity) const {
        return is_tangential(velocity - contact_point.velocity, contact_point.normal, length(velocity));
    }
};

/// A particle during a step, with the faces that it touches.
struct ContactState {
    Vec3 position, velocity;
    SweepInstant now;
    StaticVector<Contact> contacts{};

    bool touches_one_collider() const {
        const auto is_first = [&](const Contact& contact) {
            return contact.face.collider == contacts.items[0].face.collider;
        };
        return std::ranges::all_of(contacts.all(), is_first);
    }
    bool touches_moving_collider() const {
        return std::ranges::any_of(contacts.all(), [](const Contact& contact) { return contact.contact_point.moves; });
    }
};

}  // namespace mote
