#pragma once

#include "io/gltf/gltf_accessors.hpp"
#include "io/meshes/polygons.hpp"
#include "io/scenes/skinning.hpp"

namespace mote {

/// One of a glTF's meshes, decoded, with its primitives one after another.
class GltfMesh {
public:
    GltfMesh(const tinygltf::Model& model, const tinygltf::Mesh& mesh);

    const Polygons& faces() const { return faces_; }
    std::size_t vertex_count() const { return vertex_count_; }
    /// Returns the vertices under the morph weights, and then under the joints if there are any, or else the transform.
    std::vector<Vec3> vertices(std::span<const double> weights, std::span<const Affine> joints,
                               const Affine& transform) const;

private:
    /// The vertices of one primitive.
    struct Part {
        std::vector<Vec3> positions;
        std::vector<std::vector<Vec3>> targets{};  ///< The shifts of each morph target, which may be empty.
        SkinWeights skin{};
    };

    std::vector<Part> parts_;
    Polygons faces_;
    std::size_t vertex_count_ = 0;
};

}  // namespace mote
