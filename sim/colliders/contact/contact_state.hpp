#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "sim/colliders/collider.hpp"
#include "sim/colliders/contact/constraints.hpp"

namespace mote {

/// A few values, one for each of some contacts.
template <class T>
struct StaticVector {
    // The union leaves them unset. Clearing them would take a tenth of the time of a bounce.
    union {
        std::array<T, max_contacts> items;
    };
    std::size_t count = 0;

    StaticVector() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

    void add(const T& item) { items[count++] = item; }
    std::span<T> all() { return {items.data(), count}; }
    std::span<const T> all() const { return {items.data(), count}; }
};

struct Contact {
    ColliderFace face;
    ContactPoint contact_point;
    Vec3 where;      ///< Where it last touched.
    double support;  ///< The acceleration with which the face carries the particle; 0 if it does not.

    const ColliderSurface& surface() const { return face.collider->surface(); }
    ContactPoint contact_point_at(const Vec3& position, const Vec3& velocity, const SweepInstant& now) const {
        return face.collider->contact_point(face.index, position, velocity, now);
    }
    /// Whether a particle neither nears nor leaves it.
    bool is_resting_at(const Vec3& velocity) const {
        return std::abs(dot(velocity - contact_point.velocity, contact_point.normal)) <=
               1e-9 * length(velocity) + 1e-12;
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
