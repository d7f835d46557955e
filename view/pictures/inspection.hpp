#pragma once

#include "core/particles/attribute_table.hpp"
#include "render/camera.hpp"

namespace mote {

/// Returns the row of the particle at a pixel: the nearest one that covers it, or else the one whose edge is closest,
/// within `reach` pixels.
std::optional<std::size_t> pick_particle(const AttributeTable& particles, const CameraView& view, double x, double y,
                                         double reach);

/// In a table without ids, a particle's row stands for its id.
std::int64_t id_of(const AttributeTable& particles, std::size_t row);
std::optional<std::size_t> row_with_id(const AttributeTable& particles, std::int64_t id);

/// Returns the position and the colour, six numbers in all, of at most `count` evenly spaced rows.
std::vector<float> sample_points(const AttributeTable& particles, std::size_t count);

}  // namespace mote
