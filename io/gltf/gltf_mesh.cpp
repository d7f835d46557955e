#include "io/gltf/gltf_mesh.hpp"

#include "core/math/portable_math.hpp"

namespace mote {
namespace {

std::vector<double> per_vertex(const tinygltf::Model& model, int accessor, std::size_t width, std::size_t vertices) {
    std::vector<double> values = read_accessor(model, accessor, width);
    if (values.size() != width * vertices) throw Error("accessor {} does not have an element a vertex", accessor);
    return values;
}

SkinWeights skin_of(const tinygltf::Model& model, const tinygltf::Primitive& part, std::size_t vertices) {
    std::size_t sets = 0;
    while (part.attributes.contains(fmt::format("JOINTS_{}", sets))) ++sets;
    SkinWeights skin{std::vector<double>(4 * sets * vertices), std::vector<double>(4 * sets * vertices), 4 * sets};
    for (std::size_t set = 0; set < sets; ++set) {
        const auto weights_entry = part.attributes.find(fmt::format("WEIGHTS_{}", set));
        if (weights_entry == part.attributes.end()) throw Error("a mesh has JOINTS_{0} without WEIGHTS_{0}", set);
        const std::vector<double> weights = per_vertex(model, weights_entry->second, 4, vertices);
        const std::vector<double> joints =
            per_vertex(model, part.attributes.at(fmt::format("JOINTS_{}", set)), 4, vertices);
        for (std::size_t i = 0; i < weights.size(); ++i) {
            const std::size_t place = i / 4 * skin.per_vertex + 4 * set + i % 4;
            skin.joints[place] = joints[i];
            skin.weights[place] = weights[i];
        }
    }
    return skin;
}

/// Returns the UV transform of the base colour texture. Files with quantised UVs scale them back with it.
Affine texture_transform(const tinygltf::Model& model, const tinygltf::Primitive& part) {
    if (part.material < 0) return {};
    const auto& texture = gltf_item(model.materials, part.material, "material").pbrMetallicRoughness.baseColorTexture;
    const auto member = [&](const char* name) { return extension_member(texture, "KHR_texture_transform", name); };
    const auto pair = [&](const char* name, double otherwise) {
        const tinygltf::Value* const value = member(name);
        if (value == nullptr || value->ArrayLen() != 2) return Vec3::all(otherwise);
        return Vec3{value->Get(0).GetNumberAsDouble(), value->Get(1).GetNumberAsDouble(), otherwise};
    };
    const double angle = member("rotation") != nullptr ? member("rotation")->GetNumberAsDouble() : 0;
    return Affine::of_parts(pair("offset", 0), Quaternion::of_turn({0, 0, -angle}), pair("scale", 1));
}

Polygons faces_of(const tinygltf::Model& model, const tinygltf::Primitive& part, std::size_t vertices) {
    const std::vector<double> indices =
        part.indices >= 0 ? read_accessor(model, part.indices, 1) : std::vector<double>();
    const auto corner = [&](std::size_t i) {
        const double index = part.indices >= 0 ? indices[i] : static_cast<double>(i);
        if (!(index >= 0 && index < static_cast<double>(vertices)))
            throw Error("a face names vertex {}, but there are only {}", index, vertices);
        return static_cast<std::int32_t>(index);
    };
    Polygons faces;
    const std::size_t count = part.indices >= 0 ? indices.size() : vertices;
    for (std::size_t i = 0; i + 2 < count; i += part.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
        std::array face{corner(part.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i), corner(i + 1), corner(i + 2)};
        if (part.mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1) std::swap(face[1], face[2]);
        faces.counts.push_back(3);
        faces.indices.insert(faces.indices.end(), face.begin(), face.end());
    }
    if (!part.attributes.contains("TEXCOORD_0")) return faces;
    std::vector<double> uvs = read_accessor(model, part.attributes.at("TEXCOORD_0"), 2);
    const Affine transform = texture_transform(model, part);
    for (std::size_t i = 0; i < uvs.size(); i += 2) {
        const Vec3 uv = transform.of_point({uvs[i], uvs[i + 1], 0});
        uvs[i] = uv.x;
        uvs[i + 1] = 1 - uv.y;  // glTF's v runs down.
    }
    faces.set_uvs(uvs, 2, {}, true);
    return faces;
}

}  // namespace

GltfMesh::GltfMesh(const tinygltf::Model& model, const tinygltf::Mesh& mesh) {
    for (const tinygltf::Primitive& stored : mesh.primitives) {
        const bool has_faces = stored.mode >= TINYGLTF_MODE_TRIANGLES;
        if ((!has_faces && stored.mode != TINYGLTF_MODE_POINTS) || !stored.attributes.contains("POSITION")) continue;
        Part& part = parts_.emplace_back(Part{vectors_in(read_accessor(model, stored.attributes.at("POSITION"), 3))});
        const std::size_t count = part.positions.size();
        for (const auto& target : stored.targets)
            part.targets.push_back(target.contains("POSITION")
                                       ? vectors_in(per_vertex(model, target.at("POSITION"), 3, count))
                                       : std::vector<Vec3>());
        part.skin = skin_of(model, stored, count);
        if (has_faces) faces_.append(faces_of(model, stored, count), vertex_count_, false);
        vertex_count_ += count;
    }
}

std::vector<Vec3> GltfMesh::vertices(std::span<const double> weights, std::span<const Affine> joints,
                                     const Affine& transform) const {
    std::vector<Vec3> all;
    for (const Part& part : parts_) {
        all.insert(all.end(), part.positions.begin(), part.positions.end());
        const std::span<Vec3> own = std::span(all).last(part.positions.size());
        for (std::size_t target = 0; target < min(part.targets.size(), weights.size()); ++target) {
            for (std::size_t i = 0; weights[target] != 0 && i < part.targets[target].size(); ++i)
                own[i] += weights[target] * part.targets[target][i];
        }
        if (!joints.empty() && part.skin.per_vertex > 0) {
            apply_skin(part.skin, joints, own);
            continue;
        }
        for (Vec3& vertex : own) vertex = transform.of_point(vertex);
    }
    return all;
}

}  // namespace mote
