#pragma once

#include <map>

#include "io/gltf/gltf_accessors.hpp"
#include "io/scenes/affine.hpp"
#include "io/scenes/sample_times.hpp"

namespace mote {

/// Composes translation × rotation × scale. Any of the three may be empty.
Affine gltf_transform(std::span<const double> translation, std::span<const double> rotation,
                      std::span<const double> scale);

/// The poses of a glTF's nodes over time. All its animations play at once, except any that would drive what an earlier
/// one does, as a character's second action would.
class GltfNodes {
public:
    /// The model must outlive this.
    explicit GltfNodes(const tinygltf::Model& model);

    /// Returns −1 for a root.
    int parent(int node) const { return parents_[node]; }
    Affine world_transform(int node, double seconds) const;
    /// Returns the weights of the morph targets of a node's mesh.
    std::vector<double> weights(int node, double seconds) const;
    /// Returns when a node's weights change, or it or its ancestors move.
    TimeRange motion(int node) const;

private:
    /// The keys of one property of one node.
    struct Channel {
        std::vector<double> times, values;
        std::size_t width;
        std::string interpolation;

        SampleTimes sample_times() const {
            return {times.size(), [this](std::size_t i) { return times[i]; }};
        }
        std::vector<double> at(double seconds, bool is_rotation) const;
    };

    void add_animation(const tinygltf::Animation& animation);
    std::vector<double> value_of(int node, const char* property, const std::vector<double>& otherwise,
                                 double seconds) const;

    const tinygltf::Model& model_;
    std::vector<int> parents_;
    std::map<std::pair<int, std::string>, Channel> channels_;
};

}  // namespace mote
