#include "io/scenes/skinning.hpp"

#include "core/error.hpp"

namespace mote {

void apply_skin(const SkinWeights& skin, std::span<const Affine> joints, std::span<Vec3> vertices) {
    const std::size_t needed = skin.per_vertex * (skin.is_rigid ? 1 : vertices.size());
    if (joints.empty() || skin.joints.size() != needed || skin.weights.size() != needed)
        throw Error("its skin has {} weights and {} joints, for {} vertices", skin.weights.size(), joints.size(),
                    vertices.size());
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        const std::size_t first = skin.is_rigid ? 0 : vertex * skin.per_vertex;
        Vec3 sum{};
        double total = 0;
        for (std::size_t i = first; i < first + skin.per_vertex; ++i) {
            if (skin.weights[i] == 0) continue;
            if (!(skin.joints[i] >= 0 && skin.joints[i] < static_cast<double>(joints.size())))
                throw Error("a vertex names joint {}, but its skin has only {}", skin.joints[i], joints.size());
            sum += skin.weights[i] * joints[static_cast<std::size_t>(skin.joints[i])].of_point(vertices[vertex]);
            total += skin.weights[i];
        }
        vertices[vertex] = total > 0 ? sum / total : joints[0].of_point(vertices[vertex]);
    }
}

}  // namespace mote
