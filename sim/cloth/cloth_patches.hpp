#pragma once

#include "sim/cloth/cloth_set.hpp"

namespace mote {

/// A vertex and a triangle, or two edges, that share no vertex.
struct ElementPair {
    std::array<std::uint32_t, 4> vertices;
    bool is_edges;

    /// Returns the weights of the vertices that give the shortest way from the second element to the first.
    std::array<double, 4> closest_weights(const std::vector<Vec3>& positions) const;
};

/// The broad phase of self-collision. The cloth is divided into small connected patches. Two patches that adjoin, and
/// whose normals lie in a narrow cone, cannot fold onto one another, so their elements are not compared (Volino and
/// Magnenat-Thalmann 1994, "Efficient self-collision detection on smoothly discretized surface animations").
class ClothPatches {
public:
    explicit ClothPatches(const ClothSet& cloth);

    /// Returns the pairs whose boxes, at the step's start, are within the cloth's thickness and `margin` of one
    /// another.
    std::vector<ElementPair> find_pairs(const ClothSet& cloth, double margin) const;

private:
    struct Patch {
        std::vector<std::uint32_t> faces;
        std::vector<std::uint32_t> adjoining;  ///< The sorted patches that share a vertex with it, itself included.
    };

    std::vector<Patch> patches_;
};

}  // namespace mote
