#pragma once

#include "sim/particles/stepping/block_forces.hpp"

namespace mote {

/// Makes `wind` and `drag` act on cloth by the way that it faces.
class ClothFacing {
public:
    ClothFacing(const Emitter& emitter, const EmitterPhysics& physics);

    /// Returns the scene's physics with only the forces of air.
    const EmitterPhysics& air() const { return air_; }

    /// Returns what to add to a vertex's acceleration, to take out the share of the air's that runs along the cloth.
    template <class PositionOf>
    Vec3 correction(std::size_t vertex, const Vec3& from_air, PositionOf position_of) const {
        Vec3 area{};
        for (const auto& [next, previous] : rings_[vertex]) {
            const std::optional<Vec3> a = position_of(next);
            const std::optional<Vec3> b = position_of(previous);
            if (a && b) area += cross(*a - *position_of(vertex), *b - *position_of(vertex));
        }
        const Vec3 normal = normalized(area);
        return area == Vec3{} ? area : (normal * dot(normal, from_air) - from_air) * share_;
    }

private:
    double share_;
    EmitterPhysics air_;
    std::vector<std::vector<ClothTopology::Edge>> rings_;  // The other two corners of each triangle round each vertex.
};

}  // namespace mote
