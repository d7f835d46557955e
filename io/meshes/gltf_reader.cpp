// Reads glTF 2.0, as text or binary: every mesh of the default scene in its default pose, which is that of its nodes'
// transforms, its skin and its morph weights.

#include <Eigen/Geometry>

#include "core/math/portable_math.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/gltf_accessors.hpp"
#include "io/meshes/mesh_file.hpp"

namespace mote {
namespace {

using Affine = Eigen::Affine3d;

constexpr const char* instancing_extension = "EXT_mesh_gpu_instancing";
constexpr const char* visibility_extension = "KHR_node_visibility";
constexpr int max_node_depth = 1000;

/// Refuses required extensions that could change the triangles, unless this reader implements them.
void check_required_extensions(const tinygltf::Model& model) {
    constexpr auto harmless = std::to_array<std::string_view>(
        {"KHR_mesh_quantization", instancing_extension, visibility_extension, "KHR_materials_", "EXT_materials_",
         "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_", "EXT_lights_", "KHR_technique", "KHR_xmp",
         "KHR_animation_pointer"});
    for (const std::string& extension : model.extensionsRequired) {
        if (std::ranges::any_of(harmless, [&](std::string_view start) { return extension.starts_with(start); }))
            continue;
        throw Error("needs the extension {}, which mote does not read; export it without {}", printable(extension),
                    extension.ends_with("_compression") ? "mesh compression" : "that");
    }
}

/// Composes translation × rotation × scale. Any of the three may be empty.
Affine affine_of(std::span<const double> translation, std::span<const double> rotation, std::span<const double> scale) {
    Affine transform = Affine::Identity();
    if (translation.size() == 3) transform.translate(Eigen::Vector3d(translation.data()));
    if (rotation.size() == 4) transform.rotate(Eigen::Quaterniond(rotation.data()).normalized());
    if (scale.size() == 3) transform.scale(Eigen::Vector3d(scale.data()));
    return transform;
}

Affine local_transform(const tinygltf::Node& node) {
    if (node.matrix.size() == 16) return Affine(Eigen::Matrix4d::Map(node.matrix.data()));
    return affine_of(node.translation, node.rotation, node.scale);
}

/// Returns a member of one of `owner`'s extensions, or null if the extension or the member is absent.
template <class Owner>
const tinygltf::Value* extension_member(const Owner& owner, const char* extension, const char* member) {
    const auto found = owner.extensions.find(extension);
    return found != owner.extensions.end() && found->second.Has(member) ? &found->second.Get(member) : nullptr;
}

class GltfReader {
public:
    explicit GltfReader(const tinygltf::Model& model)
        : model_(model), parents_(model.nodes.size(), -1), is_ancestor_(model.nodes.size()) {
        for (std::size_t parent = 0; parent < model.nodes.size(); ++parent) {
            for (const int child : model.nodes[parent].children) {
                gltf_item(model.nodes, child, "node");
                if (parents_[child] >= 0) throw Error("node {} has two parents, or is its own ancestor", child);
                parents_[child] = static_cast<int>(parent);
            }
        }
    }

    TriangleMesh read() {
        check_required_extensions(model_);
        if (!model_.scenes.empty()) {
            for (const int node : gltf_item(model_.scenes, max(model_.defaultScene, 0), "scene").nodes)
                add_node(node, Affine::Identity(), 0);
        } else if (std::ranges::any_of(model_.nodes, [](const tinygltf::Node& node) { return node.mesh >= 0; })) {
            for (std::size_t node = 0; node < parents_.size(); ++node) {
                if (parents_[node] < 0) add_node(static_cast<int>(node), Affine::Identity(), 0);
            }
        } else {
            for (const tinygltf::Mesh& mesh : model_.meshes) add_mesh(mesh, mesh.weights, {}, {Affine::Identity()});
        }
        return std::move(mesh_);
    }

private:
    void add_node(int index, const Affine& above, int depth) {
        const tinygltf::Node& node = gltf_item(model_.nodes, index, "node");
        if (is_ancestor_[index] || depth > max_node_depth)
            throw Error("node {} is its own ancestor, or nested too deeply", index);
        const tinygltf::Value* const visible = extension_member(node, visibility_extension, "visible");
        if (visible != nullptr && visible->IsBool() && !visible->Get<bool>()) return;

        const Affine transform = above * local_transform(node);
        if (node.mesh >= 0) {
            const tinygltf::Mesh& mesh = gltf_item(model_.meshes, node.mesh, "mesh");
            add_mesh(mesh, node.weights.empty() ? mesh.weights : node.weights, joints_of(node),
                     instances_of(node, transform));
        }
        is_ancestor_[index] = true;
        for (const int child : node.children) add_node(child, transform, depth + 1);
        is_ancestor_[index] = false;
    }

    Affine world_transform(int index) const {
        Affine transform = Affine::Identity();
        for (int node = index, depth = 0; node >= 0 || depth == 0; node = parents_[node], ++depth) {
            if (depth > max_node_depth) throw Error("node {} is its own ancestor, or nested too deeply", index);
            transform = local_transform(gltf_item(model_.nodes, node, "node")) * transform;
        }
        return transform;
    }

    /// For each joint of the node's skin, the transform from the mesh's own coordinates to the world.
    std::vector<Affine> joints_of(const tinygltf::Node& node) const {
        std::vector<Affine> joints;
        if (node.skin < 0) return joints;
        const tinygltf::Skin& skin = gltf_item(model_.skins, node.skin, "skin");
        for (const int joint : skin.joints) joints.push_back(world_transform(joint));
        if (skin.inverseBindMatrices < 0) return joints;
        const std::vector<double> inverses = read_accessor(model_, skin.inverseBindMatrices, 16);
        if (inverses.size() < 16 * joints.size()) throw Error("skin {} has fewer matrices than joints", node.skin);
        for (std::size_t i = 0; i < joints.size(); ++i)
            joints[i] = joints[i] * Affine(Eigen::Matrix4d::Map(&inverses[16 * i]));
        return joints;
    }

    std::vector<Affine> instances_of(const tinygltf::Node& node, const Affine& transform) const {
        const tinygltf::Value* const attributes = extension_member(node, instancing_extension, "attributes");
        if (attributes == nullptr) return {transform};
        constexpr std::array names{"TRANSLATION", "ROTATION", "SCALE"};
        constexpr std::array<std::size_t, 3> widths{3, 4, 3};
        std::array<std::vector<double>, 3> columns;
        std::size_t count = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            if (!attributes->Has(names[i])) continue;
            columns[i] = read_accessor(model_, attributes->Get(names[i]).GetNumberAsInt(), widths[i]);
            if (count > 0 && columns[i].size() != count * widths[i])
                throw Error("the attributes of {} differ in length", instancing_extension);
            count = columns[i].size() / widths[i];
        }
        if (count == 0) return {transform};  // Instances with only custom attributes all coincide.
        std::vector<Affine> instances;
        for (std::size_t row = 0; row < count; ++row) {
            const auto cell = [&](std::size_t i) {
                return columns[i].empty() ? std::span<double>()
                                          : std::span(columns[i]).subspan(row * widths[i], widths[i]);
            };
            instances.push_back(transform * affine_of(cell(0), cell(1), cell(2)));
        }
        return instances;
    }

    /// A skinned mesh follows only its joints, and not the transform of its own node.
    void add_mesh(const tinygltf::Mesh& mesh, std::span<const double> weights, const std::vector<Affine>& joints,
                  const std::vector<Affine>& instances) {
        for (const tinygltf::Primitive& part : mesh.primitives) {
            if (part.mode < TINYGLTF_MODE_TRIANGLES || !part.attributes.contains("POSITION")) continue;
            std::vector<double> positions = morphed_positions(part, weights);
            const bool is_skinned = !joints.empty() && part.attributes.contains("JOINTS_0");
            if (is_skinned) apply_skin(part, joints, positions);
            const std::vector<double> indices =
                part.indices >= 0 ? read_accessor(model_, part.indices, 1) : std::vector<double>();
            const std::vector<Uv> uvs = uvs_of(part);
            check_memory_budget(static_cast<double>(instances.size()) *
                                static_cast<double>(positions.size() + indices.size()));

            for (const Affine& transform : is_skinned ? std::vector{Affine::Identity()} : instances) {
                throw_if_interrupted();
                const auto first = static_cast<std::uint32_t>(mesh_.vertices.size());
                for (std::size_t i = 0; i < positions.size(); i += 3) {
                    const Eigen::Vector3d vertex = transform * Eigen::Vector3d(&positions[i]);
                    if (!(vertex.cwiseAbs().sum() <= largest_float))
                        throw Error("mesh {} has a vertex that is not finite", in_quotes(mesh.name));
                    mesh_.vertices.push_back({vertex.x(), vertex.y(), vertex.z()});
                }
                add_faces(part, indices, uvs, first, (is_skinned ? joints[0] : transform).linear().determinant() < 0);
            }
        }
    }

    /// Throws if the mesh outgrows memory, since a small file can instance one mesh millions of times.
    void check_memory_budget(double numbers) {
        numbers_ += numbers;
        if (16 * numbers_ > memory_limit() || numbers_ > 4e9)
            throw Error("has so many copies of its meshes that they need more than {}", describe_memory_limit());
    }

    std::vector<double> per_vertex(int accessor, std::size_t width, std::size_t vertices) const {
        std::vector<double> values = read_accessor(model_, accessor, width);
        if (values.size() != width * vertices) throw Error("accessor {} does not have an element a vertex", accessor);
        return values;
    }

    std::vector<double> morphed_positions(const tinygltf::Primitive& part, std::span<const double> weights) const {
        std::vector<double> positions = read_accessor(model_, part.attributes.at("POSITION"), 3);
        for (std::size_t target = 0; target < min(part.targets.size(), weights.size()); ++target) {
            if (weights[target] == 0 || !part.targets[target].contains("POSITION")) continue;
            const std::vector<double> shifts = per_vertex(part.targets[target].at("POSITION"), 3, positions.size() / 3);
            for (std::size_t i = 0; i < positions.size(); ++i) positions[i] += weights[target] * shifts[i];
        }
        return positions;
    }

    /// Linear blend skinning. The weights are divided by their sum, which quantisation leaves a little off 1.
    void apply_skin(const tinygltf::Primitive& part, const std::vector<Affine>& joints,
                    std::vector<double>& positions) const {
        const std::size_t vertices = positions.size() / 3;
        std::vector<Eigen::Vector3d> sums(vertices, Eigen::Vector3d::Zero());
        std::vector<double> totals(vertices);
        for (int set = 0; part.attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
            const auto weights_entry = part.attributes.find(fmt::format("WEIGHTS_{}", set));
            if (weights_entry == part.attributes.end()) throw Error("a mesh has JOINTS_{0} without WEIGHTS_{0}", set);
            const std::vector<double> weights = per_vertex(weights_entry->second, 4, vertices);
            const std::vector<double> places =
                per_vertex(part.attributes.at(fmt::format("JOINTS_{}", set)), 4, vertices);
            for (std::size_t i = 0; i < weights.size(); ++i) {
                if (weights[i] == 0) continue;
                if (!(places[i] >= 0 && places[i] < static_cast<double>(joints.size())))
                    throw Error("a vertex names joint {}, but its skin has only {}", places[i], joints.size());
                sums[i / 4] +=
                    weights[i] * (joints[static_cast<std::size_t>(places[i])] * Eigen::Vector3d(&positions[i / 4 * 3]));
                totals[i / 4] += weights[i];
            }
        }
        for (std::size_t i = 0; i < vertices; ++i) {
            Eigen::Map<Eigen::Vector3d> position(&positions[3 * i]);
            position = totals[i] > 0 ? Eigen::Vector3d(sums[i] / totals[i]) : joints[0] * Eigen::Vector3d(position);
        }
    }

    void add_faces(const tinygltf::Primitive& part, const std::vector<double>& indices, const std::vector<Uv>& uvs,
                   std::uint32_t first, bool is_mirrored) {
        const std::size_t vertices = mesh_.vertices.size() - first;
        const auto corner = [&](std::size_t i) {
            const double index = part.indices >= 0 ? indices[i] : static_cast<double>(i);
            if (!(index >= 0 && index < static_cast<double>(vertices)))
                throw Error("a face names vertex {}, but there are only {}", index, vertices);
            return first + static_cast<std::uint32_t>(index);
        };
        const std::size_t count = part.indices >= 0 ? indices.size() : vertices;
        for (std::size_t i = 0; i + 2 < count; i += part.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
            std::array face{corner(part.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i), corner(i + 1), corner(i + 2)};
            if (is_mirrored != (part.mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1)) std::swap(face[1], face[2]);
            const auto uv_of = [&](std::uint32_t vertex) { return uvs[vertex - first]; };
            uvs.size() == vertices ? mesh_.add_polygon(face, std::array{uv_of(face[0]), uv_of(face[1]), uv_of(face[2])})
                                   : mesh_.add_polygon(face);
        }
    }

    std::vector<Uv> uvs_of(const tinygltf::Primitive& part) const {
        if (!part.attributes.contains("TEXCOORD_0")) return {};
        const std::vector<double> values = read_accessor(model_, part.attributes.at("TEXCOORD_0"), 2);
        std::vector<Uv> uvs;
        const Eigen::Affine2d transform = texture_transform(part);
        for (std::size_t i = 0; i < values.size(); i += 2) {
            const Eigen::Vector2d uv = transform * Eigen::Vector2d(values[i], values[i + 1]);
            if (!(uv.cwiseAbs().sum() < 1e6)) return {};
            uvs.push_back({static_cast<float>(uv.x()), static_cast<float>(1 - uv.y())});  // glTF's v runs down.
        }
        return uvs;
    }

    /// Returns the UV transform of the base colour texture. Files with quantised UVs scale them back with it.
    Eigen::Affine2d texture_transform(const tinygltf::Primitive& part) const {
        Eigen::Affine2d transform = Eigen::Affine2d::Identity();
        if (part.material < 0) return transform;
        const auto& texture =
            gltf_item(model_.materials, part.material, "material").pbrMetallicRoughness.baseColorTexture;
        const auto member = [&](const char* name) { return extension_member(texture, "KHR_texture_transform", name); };
        const auto pair = [&](const char* name, double otherwise) {
            const tinygltf::Value* const value = member(name);
            if (value == nullptr || value->ArrayLen() != 2) return Eigen::Vector2d(otherwise, otherwise);
            return Eigen::Vector2d(value->Get(0).GetNumberAsDouble(), value->Get(1).GetNumberAsDouble());
        };
        const double angle = member("rotation") != nullptr ? member("rotation")->GetNumberAsDouble() : 0;
        const auto [sine, cosine] = portable::sin_cos_turns(angle / (2 * pi));
        transform.linear() << cosine, sine, -sine, cosine;
        transform.translation() = pair("offset", 0);
        return transform.scale(pair("scale", 1));
    }

    const tinygltf::Model& model_;
    std::vector<int> parents_;       // Each node's parent, or −1 for a root.
    std::vector<bool> is_ancestor_;  // True for the ancestors of the node being visited.
    double numbers_ = 0;             // How many coordinates and indices the mesh has been given.
    TriangleMesh mesh_;
};

/// Parses a glTF file, and adds the external files that it reads to `opened`.
tinygltf::Model load_model(std::string_view bytes, std::string_view name, std::vector<std::filesystem::path>& opened) {
    tinygltf::TinyGLTF loader;
    loader.SetImageLoader([](auto... /*ignored*/) { return true; }, nullptr);
    const auto read = [](std::vector<unsigned char>* content, std::string* error, const std::string& path, void* list) {
        static_cast<std::vector<std::filesystem::path>*>(list)->emplace_back(path);
        return tinygltf::ReadWholeFile(content, error, path, nullptr);
    };
    tinygltf::FsCallbacks files{};
    files.FileExists = tinygltf::FileExists;
    files.ExpandFilePath = tinygltf::ExpandFilePath;
    files.ReadWholeFile = read;
    files.user_data = &opened;
    loader.SetFsCallbacks(files);
    tinygltf::Model model;
    std::string error;
    std::string warning;
    const std::string folder = std::filesystem::path(name).parent_path().string();
    const std::vector<unsigned char> binary(bytes.begin(), bytes.starts_with("glTF") ? bytes.end() : bytes.begin());
    const auto size = static_cast<unsigned>(bytes.size());
    const bool is_read = binary.empty()
                             ? loader.LoadASCIIFromString(&model, &error, &warning, bytes.data(), size, folder)
                             : loader.LoadBinaryFromMemory(&model, &error, &warning, binary.data(), size, folder);
    if (!is_read) throw Error("{}: is not a readable glTF file: {}", name, error.substr(0, error.find('\n')));
    return model;
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): all mesh parsers have one signature.
TriangleMesh parse_gltf(std::string bytes, std::string_view name) {
    std::vector<std::filesystem::path> opened;
    const tinygltf::Model model = load_model(bytes, name, opened);
    return with_error_prefix(name, [&] { return GltfReader(model).read(); });
}

std::vector<std::filesystem::path> files_of_gltf(const std::filesystem::path& path) {
    std::vector<std::filesystem::path> opened;
    load_model(read_file(path), path.string(), opened);
    return opened;
}

}  // namespace mote
