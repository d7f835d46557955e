#include "sim/gas/advection/advection.hpp"

#include <algorithm>

#include "sim/gas/advection/wall_window.hpp"
#include "sim/gas/tiles/tile_rows.hpp"

namespace mote {
namespace {

/// A place in a window may be rounded by up to this many voxels.
constexpr float place_rounding = 1e-4F;

MOTE_KERNEL float top_speed_squared(const TileValues& x, const TileValues& y, const TileValues& z) {
    Float8 top{};
    for_each_row([&](std::size_t row) {
        const Vec3x8 velocity{load_row(x, row), load_row(y, row), load_row(z, row)};
        top = max(top, dot(velocity, velocity));
    });
    return max_lane(top);
}

MOTE_KERNEL void average_with_above(const TileRows& values, int axis, TileValues& result) {
    for_each_row([&](std::size_t row) { store_row(result, row, (values.at(row) + values.above(axis, row)) * 0.5F); });
}

MOTE_KERNEL void average_with_below(const TileRows& values, int axis, TileValues& result) {
    for_each_row([&](std::size_t row) { store_row(result, row, (values.at(row) + values.below(axis, row)) * 0.5F); });
}

/// Stores, in a window's coordinates along an axis, each cell's own place + `shift` − `scale` × its velocity. Returns
/// the greatest distance.
MOTE_KERNEL float step_back(const TileValues& velocity, float scale, int axis, float shift, TileValues& places) {
    const Float8 limit = broadcast(max_voxels_per_pass + 0.05F);
    Float8 farthest{};
    for_each_row([&](std::size_t row) {
        const Float8 own =
            axis == 2 ? lane_indices() : broadcast(static_cast<float>(axis == 0 ? row / 64 : row / 8 % 8));
        const Float8 distance = max(min(load_row(velocity, row) * scale, limit), -limit);
        farthest = max(farthest, abs(distance));
        store_row(places, row, own + (shift + tile_side) - distance);
    });
    return max_lane(farthest);
}

MOTE_KERNEL void add_gain(const TileValues& gain, float share, float ceiling, TileValues& values) {
    for (std::size_t i = 0; i < tile_cells; ++i) values[i] = min(values[i] + gain[i] * share, max(values[i], ceiling));
}

MOTE_KERNEL void raise_to(const TileValues& level, TileValues& values) {
    for (std::size_t i = 0; i < tile_cells; ++i) values[i] = max(values[i], level[i]);
}

/// Air whose midpoint lies outside would find no flow there, and stay where it is. It would then never make way for the
/// still air that comes in, and the inflow would feed on itself. So it moves by its own velocity instead.
void keep_inflow_moving(const GasGeometry& geometry, std::size_t tile, const TileVectors& midpoints,
                        const TileVectors& centres, VectorTileField& carrier) {
    const TileGrid& grid = geometry.grid();
    const GasLattice& lattice = geometry.lattice();
    if (std::ranges::count(grid.neighbours(tile), TileGrid::absent) == 0 &&
        (!lattice.domain || geometry.pattern(tile).is_plain))
        return;
    if (lattice.domain && std::ranges::count(lattice.is_open, true) == 0) return;
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const Vec3f midpoint = Vec3f{midpoints[0][i], midpoints[1][i], midpoints[2][i]} + Vec3f::all(0.5F);
        const TileGrid::Cell cell = grid.cell_near(tile, midpoint.as<int>() - Vec3i::all(tile_side));
        if (cell.tile != TileGrid::absent && geometry.pattern(cell.tile).cells[cell.index] != CellKind::outside)
            continue;
        for (int axis = 0; axis < 3; ++axis) carrier[axis][tile][i] = centres[axis][i];
    }
}

/// Air that is drawn in must first be brought up to speed, which by Bernoulli lowers the pressure at the outlet by half
/// its speed squared. Without that, a draught between two outlets would keep itself going.
MOTE_KERNEL void slow_inflow(const CellPattern& pattern, int axis, float wind, float scale, const TileValues& before,
                             TileValues& velocity) {
    const std::array<FaceKind, tile_cells>& faces = pattern.lower_faces(axis);
    MOTE_IVDEP
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const float inward =
            (pattern.cells[i] == CellKind::air ? 1.0F : -1.0F) * (faces[i] == FaceKind::outlet ? 1.0F : 0.0F);
        const float excess = max(min(before[i] * inward, (before[i] - wind) * inward), 0.0F);
        velocity[i] -= inward * excess * min(excess * scale, 1.0F);
    }
}

/// The places from which the values of one tile's cells, or of their faces along one axis, come.
class Departures {
public:
    Departures(const GasGeometry& geometry, std::size_t tile)
        : lattice_(geometry.lattice()),
          origin_(geometry.grid().origin(tile)),
          walls_(WallWindow::around(geometry, tile)) {}

    /// Returns the greatest distance along any axis, in voxels.
    float find(const std::array<const TileValues*, 3>& velocity, float scale, int face_axis) {
        float farthest = 0;
        for (int axis = 0; axis < 3; ++axis)
            farthest = max(farthest, step_back(*velocity[axis], scale, axis, 0, places_[axis]));
        face_axis_ = face_axis;
        // A cubic reads two cells beyond a place, and a wall may move that place by one more.
        reach_ = static_cast<int>(farthest + place_rounding) + (walls_ ? 3 : 2);
        if (walls_) walls_->guard(face_axis, reach_, places_, guarded_);
        return farthest;
    }

    void look_up(const TileWindow::Tiles& tiles, void (TileWindow::*sample)(const TileVectors&, TileValues&) const,
                 TileValues& result) const {
        TileWindow& window = TileWindow::of_this_thread();
        window.gather(tiles, lattice_, origin_, face_axis_, reach_);
        (window.*sample)(places_, result);
        for (const WallWindow::GuardedLookup& lookup : guarded_) result[lookup.index] = lookup.sample(window);
    }

private:
    TileVectors places_;
    const GasLattice& lattice_;
    Vec3i origin_;
    std::optional<WallWindow> walls_;
    std::vector<WallWindow::GuardedLookup> guarded_;
    int face_axis_ = at_centres;
    int reach_ = 0;
};

/// What the stamps round a tile give to one of the carried fields.
struct NearbySources {
    TileWindow::Tiles levels{}, gains{};
    bool has_level = false;
    float ceiling = 0;

    NearbySources(const TileGrid& grid, const SourceStamps& stamps, std::size_t tile, std::size_t field) {
        for (std::size_t slot = 0; slot < levels.size(); ++slot) {
            const SourceStamp::Carried& carried = stamps.at(grid.neighbours(tile)[slot]).carried[field];
            levels[slot] = &carried.level.read();
            gains[slot] = &carried.gain.read();
            has_level = has_level || carried.level;
            ceiling = max(ceiling, carried.ceiling);
        }
    }

    bool is_empty() const { return !has_level && ceiling == 0; }

    void apply(const Departures& departures, float share, TileValues& values) const {
        TileValues found;
        if (ceiling > 0) {
            departures.look_up(gains, &TileWindow::sample_linear, found);
            add_gain(found, share, ceiling, values);
        }
        if (!has_level) return;
        departures.look_up(levels, &TileWindow::sample_linear, found);
        raise_to(found, values);
    }
};

}  // namespace

Advection::Advection(const GasGeometry& geometry, const Vec3f& wind)
    : geometry_(geometry),
      grid_(geometry.grid()),
      wind_{uniform_tile(wind.x), uniform_tile(wind.y), uniform_tile(wind.z)} {}

float Advection::top_speed(const VectorTileField& velocity) const {
    return std::sqrt(grid_.greatest([&](std::size_t tile) {
        return geometry_.pattern(tile).has_air()
                   ? top_speed_squared(velocity[0][tile], velocity[1][tile], velocity[2][tile])
                   : 0;
    }));
}

void Advection::find_centre_velocity(const VectorTileField& velocity, std::size_t tile, TileVectors& result) const {
    // In a domain, the only faces that no tile holds are those of its upper walls.
    for (int axis = 0; axis < 3; ++axis)
        average_with_above({grid_, velocity[axis], tile, geometry_.lattice().domain ? zero_tile : wind_[axis]}, axis,
                           result[axis]);
}

void Advection::trace(const VectorTileField& velocity, double seconds, VectorTileField& carrier) const {
    const float scale = voxels_per_speed(seconds / 2);
    grid_.for_each([&](std::size_t tile) {
        TileVectors centres;
        find_centre_velocity(velocity, tile, centres);
        TileVectors midpoints;
        float farthest = 0;
        for (int axis = 0; axis < 3; ++axis)
            farthest = max(farthest, step_back(centres[axis], scale, axis, 0, midpoints[axis]));
        TileWindow& window = TileWindow::of_this_thread();
        for (int axis = 0; axis < 3; ++axis) {
            window.gather(TileWindow::tiles_around(grid_, velocity[axis], tile, wind_[axis]), geometry_.lattice(),
                          grid_.origin(tile), axis, static_cast<int>(farthest + 0.5F + place_rounding) + 1);
            // A cell's centre is half a voxel beyond its lower face.
            step_back(centres[axis], scale, axis, 0.5F, midpoints[axis]);
            window.sample_linear(midpoints, carrier[axis][tile]);
            step_back(centres[axis], scale, axis, 0, midpoints[axis]);
        }
        if (farthest >= 0.25F) keep_inflow_moving(geometry_, tile, midpoints, centres, carrier);
    });
}

void Advection::halve(const VectorTileField& velocity, VectorTileField& carrier) const {
    grid_.for_each([&](std::size_t tile) {
        TileVectors centres;
        find_centre_velocity(velocity, tile, centres);
        for (int axis = 0; axis < 3; ++axis) {
            TileValues& mean = carrier[axis][tile];
            for (std::size_t i = 0; i < tile_cells; ++i) mean[i] = (mean[i] + centres[axis][i]) / 2;
        }
    });
}

void Advection::advect_velocity(const VectorTileField& carrier, double seconds, const VectorTileField& from,
                                VectorTileField& to) const {
    grid_.for_each([&](std::size_t tile) {
        if (!geometry_.pattern(tile).has_air() && !geometry_.pattern(tile).has_outlet) {
            for (int axis = 0; axis < 3; ++axis) to[axis][tile] = from[axis][tile];
            return;
        }
        const CellPattern& pattern = geometry_.pattern(tile);
        const bool has_outlet = pattern.has_outlet;
        // A cubic would overshoot where the flow meets the wind outside, and pump the air out.
        const auto sample = has_outlet ? &TileWindow::sample_clamped_cubic : &TileWindow::sample_cubic;
        Departures departures(geometry_, tile);
        for (int face_axis = 0; face_axis < 3; ++face_axis) {
            TileVectors at_faces;
            for (int axis = 0; axis < 3; ++axis)
                average_with_below({grid_, carrier[axis], tile, wind_[axis]}, face_axis, at_faces[axis]);
            departures.find({at_faces.data(), &at_faces[1], &at_faces[2]}, voxels_per_speed(seconds), face_axis);
            departures.look_up(TileWindow::tiles_around(grid_, from[face_axis], tile, wind_[face_axis]), sample,
                               to[face_axis][tile]);
            if (has_outlet)
                slow_inflow(pattern, face_axis, wind_[face_axis][0], voxels_per_speed(seconds), from[face_axis][tile],
                            to[face_axis][tile]);
        }
    });
}

std::array<double, carried_fields> Advection::advect_carried(const VectorTileField& carrier, double seconds,
                                                             const SourceStamps& stamps, float share,
                                                             const VectorTileField& from, VectorTileField& to) const {
    std::vector<std::array<bool, carried_fields>> is_filled(grid_.size());
    std::vector<std::array<double, carried_fields>> sums(grid_.size());
    grid_.for_each([&](std::size_t tile) {
        for (std::size_t field = 0; field < carried_fields; ++field)
            is_filled[tile][field] = !from[field].empty() && peak_of(from[field][tile]) > 0;
    });
    grid_.for_each([&](std::size_t tile) {
        const std::array velocity{&carrier[0][tile], &carrier[1][tile], &carrier[2][tile]};
        std::vector<std::size_t> moving;
        std::vector<std::pair<std::size_t, NearbySources>> fed;
        for (std::size_t field = 0; field < carried_fields; ++field) {
            if (from[field].empty()) continue;
            to[field][tile] = zero_tile;
            if (std::ranges::any_of(grid_.neighbours(tile), [&](std::int32_t other) {
                    return other != TileGrid::absent && is_filled[other][field];
                }))
                moving.push_back(field);
            if (const NearbySources sources(grid_, stamps, tile, field); !sources.is_empty())
                fed.emplace_back(field, sources);
        }
        if ((moving.empty() && fed.empty()) || !geometry_.pattern(tile).has_air()) return;
        Departures departures(geometry_, tile);
        const int points = 1 + static_cast<int>(departures.find(velocity, voxels_per_speed(seconds), at_centres));
        for (const std::size_t field : moving) {
            departures.look_up(TileWindow::tiles_around(grid_, from[field], tile, zero_tile),
                               &TileWindow::sample_clamped_cubic, to[field][tile]);
            geometry_.clear_outside_air(tile, to[field][tile]);
            sums[tile][field] = sum_of_tile(to[field][tile]);
        }
        for (int point = 0; point < points && !fed.empty(); ++point) {
            departures.find(velocity, voxels_per_speed(seconds * (point + 0.5) / points), at_centres);
            for (const auto& [field, sources] : fed)
                sources.apply(departures, share / static_cast<float>(points), to[field][tile]);
        }
        for (const auto& entry : fed) geometry_.clear_outside_air(tile, to[entry.first][tile]);
    });
    std::array<double, carried_fields> totals{};
    for (const auto& own : sums) std::ranges::transform(totals, own, totals.begin(), std::plus());
    return totals;
}

}  // namespace mote
