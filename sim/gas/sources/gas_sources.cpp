#include "sim/gas/sources/gas_sources.hpp"

#include <atomic>

#include "core/error.hpp"
#include "core/script/machine.hpp"
#include "sim/gas/sources/shape_coverage.hpp"
#include "sim/scripts/collider_distances.hpp"

namespace mote {
namespace {

/// Up to a block of the covered cells of one tile, as the lanes that a source's values are worked out for.
class SourceCells : public ScriptHost {
public:
    SourceCells(const GasLattice& lattice, const World& world, const Vec3i& origin,
                std::span<const std::uint16_t> indices, double time)
        : lattice_(lattice), origin_(origin), indices_(indices), time_(time), distances_(&world) {}

    void read(const ScriptVariable& variable, LaneRange lanes, Vec3Lanes& values) const override {
        for (std::size_t i = lanes.begin; i < lanes.end; ++i)
            values.set(
                i, variable.source == ScriptVariable::Source::time ? Vec3::all(time_) : lattice_.centre_of(cell(i)));
    }

    std::uint64_t key(std::size_t lane) const override {
        return key_of(tile_of(origin_)) * tile_cells + indices_[lane];
    }
    double distance(std::size_t collider, const Vec3& point, double time) const override {
        return distances_.measure(collider, point, time);
    }
    std::string describe(std::size_t lane) const override {
        const Vec3 centre = lattice_.centre_of(cell(lane));
        return fmt::format("the air at [{:.4g}, {:.4g}, {:.4g}]", centre.x, centre.y, centre.z);
    }

    Lanes<double> evaluate(const SourceNumber& number) {
        Lanes<double> values;
        values.fill(number.keys.at(time_));
        if (number.expression) evaluate_script(number.expression, *this, lanes(), values);
        if (number.expression) check(number.expression, values);
        return values;
    }

    Vec3Lanes evaluate(const SourceVector& vector) {
        Vec3Lanes values;
        const std::vector<Script>& scripts = vector.expressions;
        for (int axis = 0; axis < 3; ++axis) values.axis(axis).fill(vector.keys.at(time_)[axis]);
        if (scripts.size() == 1) evaluate_script(scripts[0], *this, lanes(), values);
        for (int axis = 0; axis < 3 && !scripts.empty(); ++axis) {
            const Script& script = scripts[scripts.size() == 1 ? 0 : axis];
            if (scripts.size() == 3) evaluate_script(script, *this, lanes(), values.axis(axis));
            check(script, values.axis(axis));
            for (double& value : values.axis(axis)) value *= script.placement.scale;
        }
        return values;
    }

private:
    Vec3i cell(std::size_t lane) const { return origin_ + SparseGrid::voxel_of(indices_[lane]); }
    LaneRange lanes() const { return {0, indices_.size()}; }

    void check(const Script& script, const Lanes<double>& values) const {
        for (std::size_t i = 0; i < indices_.size(); ++i) {
            require_finite(script, *this, i, values[i]);
            if (std::abs(values[i]) > 1e9)
                throw Error("{} is {:.3g} for {}, and the limit is 1e9", script.subject, values[i], describe(i));
        }
    }

    const GasLattice& lattice_;
    Vec3i origin_;
    std::span<const std::uint16_t> indices_;
    double time_;
    mutable ColliderDistances distances_;
};

std::vector<std::uint16_t> covered_cells(const TileCoverage& coverage) {
    std::vector<std::uint16_t> indices;
    for (std::size_t i = 0; i < tile_cells; ++i) {
        if (coverage.inside.read()[i] + coverage.passed.read()[i] > 0) indices.push_back(static_cast<std::uint16_t>(i));
    }
    return indices;
}

/// Adds one source to the stamp of one tile.
struct TileStamper {
    const GasSource& source;
    const TileCoverage& coverage;
    std::span<const std::uint16_t> indices;
    SourceStamp& stamp;

    void add_level(const Lanes<double>& values, double zero, SourceStamp::Carried& carried) const {
        for (std::size_t lane = 0; lane < indices.size(); ++lane) {
            const std::size_t i = indices[lane];
            const auto value = static_cast<float>(values[lane] - zero);
            if (value <= 0) continue;
            if (coverage.inside)
                carried.level.write()[i] = max(carried.level.read()[i], coverage.inside.read()[i] * value);
            if (!coverage.passed) continue;
            carried.gain.write()[i] += coverage.passed.read()[i] * value;
            carried.ceiling = max(carried.ceiling, value);
        }
    }

    /// Returns true if any cell swells or shrinks.
    bool add_expansion(const Lanes<double>& values) const {
        bool swells = false;
        for (std::size_t lane = 0; lane < indices.size(); ++lane) {
            stamp.expansion.write()[indices[lane]] +=
                coverage.inside.read()[indices[lane]] * static_cast<float>(values[lane]);
            swells = swells || values[lane] != 0;
        }
        return swells;
    }

    void add_velocity(const Vec3Lanes& values, const Pose& source_axes, const Pose& lattice_axes) const {
        for (std::size_t lane = 0; lane < indices.size(); ++lane) {
            const std::size_t i = indices[lane];
            const Vec3 own{coverage.velocity[0].read()[i], coverage.velocity[1].read()[i],
                           coverage.velocity[2].read()[i]};
            const Vec3 velocity = lattice_axes.inverse_rotate(source_axes.rotate(values[lane]) +
                                                              own * source.inherit_velocity.value_or(0));
            const float weight = min(coverage.inside.read()[i] + coverage.passed.read()[i], 1.0F);
            stamp.velocity_weight.write()[i] += weight;
            for (int axis = 0; axis < 3; ++axis)
                stamp.momentum[axis].write()[i] += weight * static_cast<float>(velocity[axis]);
        }
    }
};

/// Returns up to a few hundred of the cells that are covered.
std::vector<Vec3i> sample_cells(const Coverage& coverage) {
    const std::size_t tile_stride = 1 + coverage.size() / 64;
    std::vector<Vec3i> cells;
    std::size_t count = 0;
    for (const auto& [key, tile] : coverage) {
        if (count++ % tile_stride != 0) continue;
        const std::vector<std::uint16_t> indices = covered_cells(tile);
        for (std::size_t i = 0; i < indices.size(); i += 1 + indices.size() / 31)
            cells.push_back(tile_at(key) * tile_side + SparseGrid::voxel_of(indices[i]));
    }
    return cells;
}

/// Moves each face toward the mean velocity that is imposed on its two cells.
void impose_velocity(const SourceStamp& own, const SourceStamp& lower, int axis, TileValues& velocity) {
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const Vec3i below = SparseGrid::voxel_of(i) - step_along(axis);
        const SourceStamp& other = below[axis] < 0 ? lower : own;
        const float first = own.velocity_weight.read()[i];
        const float second = other.velocity_weight.read()[index_in_tile(below)];
        if (first + second == 0) continue;
        const float imposed =
            (own.momentum[axis].read()[i] + other.momentum[axis].read()[index_in_tile(below)]) / (first + second);
        velocity[i] = lerp(velocity[i], imposed, (min(first, 1.0F) + min(second, 1.0F)) / 2);
    }
}

}  // namespace

GasSourceSet::GasSourceSet(const GasSettings& settings, const World& world)
    : settings_(settings), world_(world), records_(settings.sources.size()) {}

Coverage GasSourceSet::cover(const GasSource& source, const SourceStep& step, EmitterPaths paths) const {
    if (source.shape) return cover_shape(source, step);
    std::vector<std::span<const ParticlePath>> chosen;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        if (source.emitters->has(i)) chosen.emplace_back(paths[i]);
    }
    return cover_paths(chosen, source.radius, source.inherit_velocity.has_value(), step);
}

void GasSourceSet::add_stamps(const GasSource& source, const Coverage& coverage, const SourceStep& step, Record& record,
                              SourceStamps& stamps) const {
    std::vector<std::pair<const Coverage::value_type*, SourceStamp*>> tiles;
    for (const Coverage::value_type& tile : coverage) tiles.emplace_back(&tile, &stamps.by_key[tile.first]);
    const Pose axes = source.transform.at(step.to);
    std::atomic<bool> swells = false;
    parallel_for(tiles.size(), [&](std::size_t index) {
        const auto& [key, tile] = *tiles[index].first;
        const std::vector<std::uint16_t> covered = covered_cells(tile);
        for (std::size_t first = 0; first < covered.size(); first += block_size) {
            const TileStamper stamper{source, tile,
                                      std::span(covered).subspan(first, min(block_size, covered.size() - first)),
                                      *tiles[index].second};
            SourceCells cells(step.lattice, world_, tile_at(key) * tile_side, stamper.indices, step.to);
            for (std::size_t field = 0; field < carried_fields; ++field) {
                if (source.levels[field])
                    stamper.add_level(cells.evaluate(*source.levels[field]), field == 1 ? settings_.ambient : 0,
                                      stamper.stamp.carried[field]);
            }
            if (source.expansion && stamper.add_expansion(cells.evaluate(*source.expansion))) swells = true;
            if (source.imposes_velocity())
                stamper.add_velocity(source.velocity ? cells.evaluate(*source.velocity) : Vec3Lanes{}, axes,
                                     step.lattice.pose);
        }
    });
    record.swells = swells;
    record.cells = sample_cells(coverage);
}

SourceStamps GasSourceSet::stamp(const SourceStep& step, EmitterPaths paths) {
    SourceStamps stamps;
    for (std::size_t i = 0; i < records_.size(); ++i) {
        const GasSource& source = settings_.sources[i];
        Record& record = records_[i];
        record.has_acted = source.acts(step.from, step.to);
        if (!record.has_acted) {
            record.fixed_coverage.reset();
            continue;
        }
        if (!record.fixed_coverage && source.shape && has_fixed_coverage(source, step))
            record.fixed_coverage = cover(source, step, paths);
        if (record.fixed_coverage) {
            add_stamps(source, *record.fixed_coverage, step, record, stamps);
        } else {
            add_stamps(source, cover(source, step, paths), step, record, stamps);
        }
    }
    return stamps;
}

void GasSourceSet::check_surroundings(const GasGeometry& geometry, PressureSolver& pressure,
                                      const WarningHandler& warn) const {
    for (std::size_t i = 0; i < records_.size(); ++i) {
        const GasSource& source = settings_.sources[i];
        if (!records_[i].has_acted) continue;
        double in_air = 0;
        double sealed = 0;
        for (const Vec3i& place : records_[i].cells) {
            const TileGrid::Cell cell{geometry.grid().find(key_of(tile_of(place))), index_in_tile(place)};
            if (geometry.pattern(cell.tile).cells[cell.index] != CellKind::air) continue;
            ++in_air;
            sealed += records_[i].swells && pressure.sealed_regions().contains(cell) ? 1 : 0;
        }
        // Particles come and go, so one that strays into a pocket must not end the shot.
        if (sealed > 0.9 * in_air && !source.shape)
            warn(fmt::format("source '{}' is sealed in, so its 'expansion' squeezes the air round it evenly",
                             source.name));
        if (sealed > 0.9 * in_air && source.shape)
            throw Error(
                "source '{}' has an 'expansion', but is sealed in by obstacles or by the domain's walls, so the air "
                "has nowhere to go; leave an opening of at least two voxels, or list a side in 'domain.open'",
                source.name);
        if (in_air == 0 && source.shape && !source.transform.varies() && !source.shape->deforms())
            warn(fmt::format("source '{}' is sealed inside an obstacle or lies outside the domain, so it gives nothing",
                             source.name));
    }
}

void apply_stamps(const GasGeometry& geometry, const SourceStamps& stamps, VectorTileField& carried,
                  VectorTileField& velocity) {
    const TileGrid& grid = geometry.grid();
    grid.for_each([&](std::size_t tile) {
        const SourceStamp& own = stamps.at(tile);
        for (std::size_t field = 0; field < carried_fields; ++field) {
            if (carried[field].empty()) continue;
            TileValues& values = carried[field][tile];
            const TileValues& level = own.carried[field].level.read();
            for (std::size_t i = 0, count = own.carried[field].level ? tile_cells : 0; i < count; ++i)
                values[i] = max(values[i], level[i]);
            geometry.clear_outside_air(tile, values);
        }
        for (int axis = 0; axis < 3; ++axis) {
            const SourceStamp& lower = stamps.at(grid.neighbour(tile, step_along(axis, -1)));
            if (own.velocity_weight || lower.velocity_weight) impose_velocity(own, lower, axis, velocity[axis][tile]);
        }
    });
}

}  // namespace mote
