#include "io/gltf/gltf_nodes.hpp"

#include <algorithm>

#include "io/scenes/scene_file.hpp"

namespace mote {
namespace {

Quaternion gltf_quaternion(std::span<const double> numbers) {
    return Quaternion{vector_in(numbers), numbers[3]}.unit();
}

}  // namespace

Affine gltf_transform(std::span<const double> translation, std::span<const double> rotation,
                      std::span<const double> scale) {
    return Affine::of_parts(translation.size() == 3 ? vector_in(translation) : Vec3{},
                            rotation.size() == 4 ? gltf_quaternion(rotation) : Quaternion{},
                            scale.size() == 3 ? vector_in(scale) : Vec3::all(1));
}

GltfNodes::GltfNodes(const tinygltf::Model& model) : model_(model), parents_(model.nodes.size(), -1) {
    for (std::size_t parent = 0; parent < model.nodes.size(); ++parent) {
        for (const int child : model.nodes[parent].children) {
            gltf_item(model.nodes, child, "node");
            if (parents_[child] >= 0) throw Error("node {} has two parents, or is its own ancestor", child);
            parents_[child] = static_cast<int>(parent);
        }
    }
    for (std::size_t index = 0; index < parents_.size(); ++index) {
        int depth = 0;
        for (int node = parents_[index]; node >= 0; node = parents_[node]) {
            if (++depth > SceneFile::max_depth) throw Error("node {} is its own ancestor, or nested too deeply", index);
        }
    }
    for (const tinygltf::Animation& animation : model.animations) add_animation(animation);
}

void GltfNodes::add_animation(const tinygltf::Animation& animation) {
    const auto is_driven = [&](const tinygltf::AnimationChannel& channel) {
        return channels_.contains({channel.target_node, channel.target_path});
    };
    if (std::ranges::any_of(animation.channels, is_driven)) return;
    for (const tinygltf::AnimationChannel& stored : animation.channels) {
        const std::string& path = stored.target_path;
        if (stored.target_node < 0 ||
            (path != "translation" && path != "rotation" && path != "scale" && path != "weights"))
            continue;
        const tinygltf::AnimationSampler& sampler = gltf_item(animation.samplers, stored.sampler, "sampler");
        const std::size_t element = path == "weights" ? 1 : (path == "rotation" ? 4 : 3);
        Channel channel{read_accessor(model_, sampler.input, 1), read_accessor(model_, sampler.output, element),
                        element, sampler.interpolation};
        const std::size_t rows = channel.times.size() * (channel.interpolation == "CUBICSPLINE" ? 3 : 1);
        if (rows == 0) continue;
        if (path == "weights") channel.width = channel.values.size() / rows;
        if (channel.values.size() != rows * channel.width)
            throw Error("accessor {} does not have a value for each key", sampler.output);
        if (!std::ranges::all_of(channel.times, [](double time) { return std::abs(time) < 1e9; }) ||
            !std::ranges::is_sorted(channel.times))
            throw Error("accessor {} has times that are out of order or out of range", sampler.input);
        channels_[{stored.target_node, path}] = std::move(channel);
    }
}

// A spline's key holds its slope on the way in, its value, and its slope on the way out.
std::vector<double> GltfNodes::Channel::at(double seconds, bool is_rotation) const {
    const auto [before, after, u] = sample_times().around(seconds);
    const bool is_spline = interpolation == "CUBICSPLINE";
    const auto row = [&](std::size_t key, std::size_t part = 1) {
        return std::span(values).subspan((is_spline ? 3 * key + part : key) * width, width);
    };
    std::vector<double> value(row(before).begin(), row(before).end());
    if (u == 0 || interpolation == "STEP") return value;
    if (is_rotation && !is_spline) {
        const Quaternion turn = slerp(gltf_quaternion(row(before)), gltf_quaternion(row(after)), u);
        return {turn.vector.x, turn.vector.y, turn.vector.z, turn.scalar};
    }
    const double span = times[after] - times[before];
    for (std::size_t i = 0; i < width; ++i) {
        value[i] = lerp(value[i], row(after)[i], is_spline ? smoothstep(u) : u);
        if (is_spline) value[i] += span * u * (1 - u) * ((1 - u) * row(before, 2)[i] - u * row(after, 0)[i]);
    }
    return value;
}

std::vector<double> GltfNodes::value_of(int node, const char* property, const std::vector<double>& otherwise,
                                        double seconds) const {
    const auto channel = channels_.find({node, property});
    return channel != channels_.end() ? channel->second.at(seconds, channel->first.second == "rotation") : otherwise;
}

Affine GltfNodes::world_transform(int node, double seconds) const {
    Affine all;
    for (; node >= 0; node = parents_[node]) {
        const tinygltf::Node& own = model_.nodes[node];
        all = (own.matrix.size() == 16 ? Affine::of_matrix(own.matrix)
                                       : gltf_transform(value_of(node, "translation", own.translation, seconds),
                                                        value_of(node, "rotation", own.rotation, seconds),
                                                        value_of(node, "scale", own.scale, seconds))) *
              all;
    }
    return all;
}

std::vector<double> GltfNodes::weights(int node, double seconds) const {
    const tinygltf::Node& own = model_.nodes[node];
    return value_of(node, "weights", own.weights.empty() ? model_.meshes[own.mesh].weights : own.weights, seconds);
}

TimeRange GltfNodes::motion(int node) const {
    TimeRange all;
    for (int at = node; at >= 0; at = parents_[at]) {
        for (auto entry = channels_.lower_bound({at, ""}); entry != channels_.end() && entry->first.first == at;
             ++entry) {
            if (at == node || entry->first.second != "weights") all.add(entry->second.sample_times().motion());
        }
    }
    return all;
}

}  // namespace mote
