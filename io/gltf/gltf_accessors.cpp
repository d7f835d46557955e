#include "io/gltf/gltf_accessors.hpp"

#include <algorithm>
#include <cmath>

#include "core/particles/strided_view.hpp"

namespace mote {
namespace {

ScalarType scalar_of_component(int type) {
    switch (type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return ScalarType::int8;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return ScalarType::uint8;
        case TINYGLTF_COMPONENT_TYPE_SHORT: return ScalarType::int16;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return ScalarType::uint16;
        case TINYGLTF_COMPONENT_TYPE_INT: return ScalarType::int32;
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return ScalarType::uint32;
        case TINYGLTF_COMPONENT_TYPE_FLOAT: return ScalarType::float32;
        default: throw Error("has components of type {}, which glTF does not define", type);
    }
}

std::vector<double> read_view(const tinygltf::Model& model, int view_index, std::size_t offset, int component_type,
                              std::size_t count, std::size_t width) {
    const tinygltf::BufferView& view = gltf_item(model.bufferViews, view_index, "buffer view");
    const std::vector<unsigned char>& bytes = gltf_item(model.buffers, view.buffer, "buffer").data;
    const ScalarType type = scalar_of_component(component_type);
    const std::size_t size = size_of(type);
    const std::size_t stride = std::max(view.byteStride, size * width);
    const bool is_plausible = count <= bytes.size() && offset <= bytes.size() && view.byteOffset <= bytes.size();
    if (!is_plausible || (count > 0 && view.byteOffset + offset + (count - 1) * stride + size * width > bytes.size()))
        throw Error("is truncated: buffer view {} ends past its buffer", view_index);

    std::vector<double> values(count * width);
    const char* const first = reinterpret_cast<const char*>(bytes.data()) + (count > 0 ? view.byteOffset + offset : 0);
    for (std::size_t row = 0; row < count; ++row)
        StridedView{first + row * stride, size, type}.load(0, std::span(values).subspan(row * width, width));
    return values;
}

/// Without a buffer view, an accessor is all zeros but for its sparse changes.
std::vector<double> read_dense_values(const tinygltf::Model& model, int index, std::size_t width) {
    const tinygltf::Accessor& accessor = model.accessors[index];
    if (accessor.bufferView >= 0)
        return read_view(model, accessor.bufferView, accessor.byteOffset, accessor.componentType, accessor.count,
                         width);
    // Each vertex that a mesh uses takes at least a byte of some buffer, for its index or its position.
    std::size_t stored_bytes = 0;
    for (const tinygltf::Buffer& buffer : model.buffers) stored_bytes += buffer.data.size();
    if (accessor.count > stored_bytes + 65536)
        throw Error("accessor {} declares {} elements, far more than the buffers could use", index, accessor.count);
    return std::vector<double>(accessor.count * width);
}

}  // namespace

std::vector<double> read_accessor(const tinygltf::Model& model, int index, std::size_t width) {
    const tinygltf::Accessor& accessor = gltf_item(model.accessors, index, "accessor");
    if (static_cast<std::size_t>(tinygltf::GetNumComponentsInType(accessor.type)) != width)
        throw Error("accessor {} does not hold {} numbers an element", index, width);
    std::vector<double> values = read_dense_values(model, index, width);

    if (accessor.sparse.isSparse) {
        const auto& [count, is_sparse, places, changes] = accessor.sparse;
        const std::vector<double> rows =
            read_view(model, places.bufferView, places.byteOffset, places.componentType, count, 1);
        const std::vector<double> changed =
            read_view(model, changes.bufferView, changes.byteOffset, accessor.componentType, count, width);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (!(rows[i] >= 0 && rows[i] < static_cast<double>(accessor.count)))
                throw Error("accessor {} changes a row that it lacks", index);
            std::copy_n(&changed[i * width], width, &values[static_cast<std::size_t>(rows[i]) * width]);
        }
    }

    const ScalarType type = scalar_of_component(accessor.componentType);
    if (!accessor.normalized || !is_integer(type)) return values;
    const int bits = static_cast<int>(8 * size_of(type)) - (name_of(type).starts_with('i') ? 1 : 0);
    for (double& value : values) value = std::max(value / (std::ldexp(1.0, bits) - 1), -1.0);
    return values;
}

}  // namespace mote
