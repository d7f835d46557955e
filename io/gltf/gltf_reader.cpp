// Reads glTF 2.0, as text or binary, as a SceneFile. Its objects are the nodes of the default scene.

#include <set>

#include "core/runtime/text.hpp"
#include "io/gltf/gltf_mesh.hpp"
#include "io/gltf/gltf_nodes.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/scenes/scene_file.hpp"

namespace mote {
namespace {

constexpr const char* instancing_extension = "EXT_mesh_gpu_instancing";
constexpr const char* visibility_extension = "KHR_node_visibility";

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

/// Returns the copies of a node's mesh, in the node's own coordinates.
std::vector<Affine> copies_of(const tinygltf::Model& model, const tinygltf::Node& node) {
    const tinygltf::Value* const attributes = extension_member(node, instancing_extension, "attributes");
    if (attributes == nullptr) return {Affine{}};
    constexpr std::array names{"TRANSLATION", "ROTATION", "SCALE"};
    constexpr std::array<std::size_t, 3> widths{3, 4, 3};
    std::array<std::vector<double>, 3> columns;
    std::size_t count = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        if (!attributes->Has(names[i])) continue;
        columns[i] = read_accessor(model, attributes->Get(names[i]).GetNumberAsInt(), widths[i]);
        if (count > 0 && columns[i].size() != count * widths[i])
            throw Error("the attributes of {} differ in length", instancing_extension);
        count = columns[i].size() / widths[i];
    }
    if (count == 0) return {Affine{}};  // Instances with only custom attributes all coincide.
    std::vector<Affine> instances;
    for (std::size_t row = 0; row < count; ++row) {
        const auto cell = [&](std::size_t i) {
            return columns[i].empty() ? std::span<double>() : std::span(columns[i]).subspan(row * widths[i], widths[i]);
        };
        instances.push_back(gltf_transform(cell(0), cell(1), cell(2)));
    }
    return instances;
}

class GltfFile : public SceneFile {
public:
    explicit GltfFile(tinygltf::Model model) : model_(std::move(model)) {
        format = "glTF";
        check_required_extensions(model_);
        std::vector<int> roots;
        if (!model_.scenes.empty()) {
            roots = gltf_item(model_.scenes, max(model_.defaultScene, 0), "scene").nodes;
        } else {
            for (int node = 0; node < std::ssize(model_.nodes); ++node) {
                if (nodes_.parent(node) < 0) roots.push_back(node);
            }
        }
        add_nodes(roots, {});
        if (!model_.scenes.empty() || !meshes_.empty()) return;
        for (int mesh = 0; mesh < std::ssize(model_.meshes); ++mesh)
            add({fmt::format("/mesh{}", mesh), ObjectKind::mesh}, {-1, mesh});
    }

    Affine transform(std::size_t object, double seconds) const override {
        return nodes_.world_transform(parts_[object].node, seconds);
    }

    std::vector<Affine> carriers(std::size_t object, double seconds) const override {
        return parts_[object].joints.empty() ? SceneFile::carriers(object, seconds)
                                             : joints_of(parts_[object], seconds);
    }

    Polygons faces(std::size_t object, double /*seconds*/) const override {
        const Part& part = parts_[object];
        const GltfMesh& mesh = meshes_.at(part.mesh);
        Polygons all;
        for (std::size_t i = 0; i < part.copies.size(); ++i)
            all.append(mesh.faces(), i * mesh.vertex_count(), part.copies[i].determinant() < 0);
        return all;
    }

    // A skinned mesh follows only its joints, and not the transform of its own node.
    std::vector<Vec3> vertices(std::size_t object, double seconds, double /*faces_seconds*/) const override {
        const Part& part = parts_[object];
        const std::vector<double> weights =
            part.node >= 0 ? nodes_.weights(part.node, seconds) : model_.meshes[part.mesh].weights;
        const std::vector<Affine> joints = joints_of(part, seconds);
        const Affine placed = transform(object, seconds);
        std::vector<Vec3> all;
        for (const Affine& copy : part.copies)
            std::ranges::copy(meshes_.at(part.mesh).vertices(weights, joints, placed * copy), std::back_inserter(all));
        return all;
    }

    PointTable points(std::size_t object, std::size_t /*sample*/) const override {
        PointTable table =
            placeholder_vertices(meshes_.at(parts_[object].mesh).vertex_count() * parts_[object].copies.size());
        table.skipped.emplace_back("its normals and materials");
        return table;
    }

    // glTF gives only a vertical field of view, so the sensor is taken to be that of 35 mm film.
    std::optional<Lens> lens(std::size_t object, double /*seconds*/) const override {
        const tinygltf::Camera& camera = gltf_item(model_.cameras, model_.nodes[parts_[object].node].camera, "camera");
        if (camera.type != "perspective") return std::nullopt;
        const auto [sin, cos] = portable::sin_cos_turns(camera.perspective.yfov / (4 * pi));
        const double aspect = camera.perspective.aspectRatio;
        return aspect > 0 ? Lens{18 / aspect * cos / sin, 36} : Lens{12 * cos / sin, 0, 24};
    }

private:
    /// What an object is made of. −1 stands for none.
    struct Part {
        int node, mesh = -1;
        std::vector<Affine> copies{Affine{}};
        std::vector<std::pair<int, Affine>>
            joints{};  ///< Each joint's node, and its inverse transform in the bind pose.
    };

    std::vector<Affine> joints_of(const Part& part, double seconds) const {
        std::vector<Affine> joints;
        joints.reserve(part.joints.size());
        for (const auto& [node, from_bind] : part.joints)
            joints.push_back(nodes_.world_transform(node, seconds) * from_bind);
        return joints;
    }

    void add_nodes(std::span<const int> siblings, const SceneObject& parent) {
        std::set<std::string> names;
        for (const int index : siblings) {
            const tinygltf::Node& node = gltf_item(model_.nodes, index, "node");
            std::string own = node.name.empty() ? fmt::format("node{}", index) : node.name;
            std::ranges::replace(own, '/', '_');
            if (!names.insert(own).second) own += fmt::format("_{}", index);
            const tinygltf::Value* const visible = extension_member(node, visibility_extension, "visible");
            SceneObject object{parent.path + "/" + own, node.camera >= 0 ? ObjectKind::camera : ObjectKind::transform,
                               "", nodes_.motion(index)};
            object.is_always_hidden =
                parent.is_always_hidden || (visible != nullptr && visible->IsBool() && !visible->Get<bool>());
            if (node.camera >= 0 || node.mesh < 0) add(object, {index});
            if (node.mesh >= 0) add_mesh(object, index);
            add_nodes(node.children, object);
        }
    }

    void add_mesh(SceneObject object, int index) {
        const tinygltf::Node& node = model_.nodes[index];
        object.kind = ObjectKind::mesh;
        Part part{index, node.mesh};
        if (node.skin < 0) part.copies = copies_of(model_, node);
        if (node.skin >= 0) {
            const tinygltf::Skin& skin = gltf_item(model_.skins, node.skin, "skin");
            const bool has_matrices = skin.inverseBindMatrices >= 0;
            const std::vector<double> inverses =
                has_matrices ? read_accessor(model_, skin.inverseBindMatrices, 16) : std::vector<double>();
            if (has_matrices && inverses.size() < 16 * skin.joints.size())
                throw Error("skin {} has fewer matrices than joints", node.skin);
            for (const int joint : skin.joints) {
                gltf_item(model_.nodes, joint, "node");
                part.joints.emplace_back(
                    joint,
                    has_matrices ? Affine::of_matrix(std::span(inverses).subspan(16 * part.joints.size())) : Affine{});
                object.motion.add(nodes_.motion(joint));
            }
        }
        add(std::move(object), std::move(part));
    }

    /// Throws if the meshes would outgrow memory, since a small file can copy one millions of times.
    void add(SceneObject object, Part part) {
        if (objects.size() >= max_objects) throw Error("has more than {} objects", max_objects);
        if (object.kind == ObjectKind::mesh) {
            const GltfMesh& mesh =
                meshes_.try_emplace(part.mesh, model_, gltf_item(model_.meshes, part.mesh, "mesh")).first->second;
            numbers_ += static_cast<double>(part.copies.size()) *
                        static_cast<double>(3 * mesh.vertex_count() + mesh.faces().indices.size());
            require_room_for_copies(16 * numbers_);
        }
        objects.push_back(std::move(object));
        parts_.push_back(std::move(part));
    }

    tinygltf::Model model_;
    GltfNodes nodes_{model_};
    std::map<int, GltfMesh> meshes_;
    std::vector<Part> parts_;  // One for each object.
    double numbers_ = 0;       // How many coordinates and indices the meshes have.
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
    if (!is_read) throw Error("is not a readable glTF file: {}", error.substr(0, error.find('\n')));
    return model;
}

}  // namespace

std::shared_ptr<SceneFile> read_gltf(std::string_view bytes, std::string_view name) {
    std::vector<std::filesystem::path> opened;
    return std::make_shared<GltfFile>(load_model(bytes, name, opened));
}

std::vector<std::filesystem::path> files_of_gltf(const std::filesystem::path& path) {
    std::vector<std::filesystem::path> opened;
    const std::string bytes = read_file(path);
    with_error_prefix(path.string(), [&] { load_model(bytes, path.string(), opened); });
    return opened;
}

}  // namespace mote
