#include "view/pictures/inspection.hpp"

namespace mote {
namespace {

std::int64_t id_in(const Column* ids, std::size_t row) {
    return ids != nullptr ? ids->components[0].at<std::int64_t>(row) : static_cast<std::int64_t>(row);
}

}  // namespace

std::optional<std::size_t> pick_particle(const AttributeTable& particles, const CameraView& view, double x, double y,
                                         double reach) {
    const Column* const position = particles.find("position");
    const Column* const radius = particles.find("radius");
    std::optional<std::size_t> picked;
    std::pair best{reach, infinity};  // The gap from the pixel to a particle's edge, and then its depth.
    for (std::size_t row = 0; position != nullptr && row < particles.count; ++row) {
        const Vec3 seen = view.project(position->vector_at(row));
        if (!(seen.z > near_clip)) continue;
        const double distance =
            length(Vec3{seen.x / seen.z + 0.5 * view.width - x, seen.y / seen.z + 0.5 * view.height - y, 0});
        const double covered = radius != nullptr ? radius->components[0].at(row) * view.focal_pixels / seen.z : 0;
        if (const std::pair own{max(distance - covered, 0.0), seen.z}; own < best) {
            best = own;
            picked = row;
        }
    }
    return picked;
}

std::int64_t id_of(const AttributeTable& particles, std::size_t row) { return id_in(particles.find("id"), row); }

std::optional<std::size_t> row_with_id(const AttributeTable& particles, std::int64_t id) {
    const Column* const ids = particles.find("id");
    for (std::size_t row = 0; row < particles.count; ++row) {
        if (id_in(ids, row) == id) return row;
    }
    return std::nullopt;
}

std::vector<float> sample_points(const AttributeTable& particles, std::size_t count) {
    const Column* const position = particles.find("position");
    const Column* const color = particles.find("color");
    std::vector<float> numbers;
    for (std::size_t row = 0; position != nullptr && row < particles.count; row += 1 + particles.count / count) {
        for (const Vec3& vector : {position->vector_at(row), color != nullptr ? color->vector_at(row) : Vec3::all(1)}) {
            for (int axis = 0; axis < 3; ++axis) numbers.push_back(static_cast<float>(vector[axis]));
        }
    }
    return numbers;
}

}  // namespace mote
