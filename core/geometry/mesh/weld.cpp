#include "core/geometry/mesh/weld.hpp"

#include <array>

#include "core/runtime/parallel_algorithms.hpp"

namespace mote {

std::vector<std::uint32_t> weld_by_position(std::span<const Vec3> vertices) {
    struct Keyed {
        std::array<double, 3> position;
        std::uint32_t vertex;
    };
    Buffer<Keyed> sorted = parallel_map(vertices.size(), [&](std::size_t i) {
        return Keyed{{vertices[i].x, vertices[i].y, vertices[i].z}, static_cast<std::uint32_t>(i)};
    });
    parallel_stable_sort(sorted, &Keyed::position);
    std::vector<std::uint32_t> numbers(vertices.size());
    for (std::size_t i = 0; i < sorted.size(); ++i)
        numbers[sorted[i].vertex] =
            i > 0 && sorted[i].position == sorted[i - 1].position ? numbers[sorted[i - 1].vertex] : sorted[i].vertex;
    return numbers;
}

}  // namespace mote
