#include "sim/gas/gas_solver.hpp"

#include "forces/force_script.hpp"
#include "sim/gas/gas_limits.hpp"
#include "sim/gas/reactions.hpp"
#include "sim/gas/sources/shape_coverage.hpp"
#include "sim/gas/viscosity.hpp"
#include "sim/gas/walls/stale_cells.hpp"

namespace mote {
namespace {

constexpr double max_steps_per_substep = 5000;

std::vector<const World::ColliderEntry*> obstacles_of(const GasSettings& settings, const World& world) {
    std::vector<const World::ColliderEntry*> obstacles;
    obstacles.reserve(settings.obstacles.indices.size());
    for (const std::size_t index : settings.obstacles.indices) obstacles.push_back(&world.collider_entries[index]);
    return obstacles;
}

int passes_for(double voxels) { return 1 + static_cast<int>(min(voxels / max_voxels_per_pass, 1000.0)); }

}  // namespace

GasSolver::GasSolver(const World& world, std::size_t index, bool is_ridden)
    : gas_(world.gases[index]),
      keeps_earlier_flow_(is_ridden && !settings().has_particle_source()),
      geometry_(settings().lattice, obstacles_of(settings(), world)),
      sources_(settings(), world),
      time_(settings().start) {
    for (const std::size_t force : settings().forces.indices)
        forces_.push_back(applied_force(world.forces[force], *world.forces[force].force));
}

// Warm air matters only by its buoyancy, so it is let go sooner than smoke.
std::array<float, carried_fields> GasSolver::visible_levels(float share) const {
    return {share * min(all_time_peaks_[0], 1.0F), 4 * share * min(all_time_peaks_[1], 500.0F),
            share * min(all_time_peaks_[2], 1.0F)};
}

void GasSolver::advance(double from, double to, EmitterPaths paths) {
    earlier_.reset();
    if (to < settings().start - time_tolerance) return;
    try {
        if (keeps_earlier_flow_ && to > from) earlier_ = {geometry_.shared_grid(), velocity_, from};
        take_steps(to, paths);
    } catch (const Error& error) {
        throw Error("gas '{}': {}", name(), error.what());
    } catch (const std::bad_alloc&) {
        throw MemoryError("gas '{}' needs more than {}; raise its 'voxel_size'", name(), describe_memory_limit());
    }
}

void GasSolver::take_steps(double to, EmitterPaths paths) {
    const auto is_starting = [&](const GasSource& source) {
        return source.start > started_until_ && source.start <= time_ + time_tolerance;
    };
    for (std::uint64_t divisions = 1;; ++divisions) {
        // A step of no length puts a source into the gas at the moment that it starts.
        if (std::isinf(started_until_) || std::ranges::any_of(settings().sources, is_starting)) step(time_, paths);
        started_until_ = time_ + time_tolerance;
        if (time_ >= to - time_tolerance) return;
        const double stop = next_stop(to);
        const double steps = std::ceil((stop - time_) / longest_step(stop));
        if (!(steps <= max_steps_per_substep))
            throw Error(
                "it moves so fast that a substep would take {:.3g} steps; weaken its sources, forces and obstacles' "
                "speeds, or raise its 'voxel_size'",
                steps);
        step(steps > 1 ? time_ + (stop - time_) / steps : stop, paths);
        statistics_.most_divisions = max(statistics_.most_divisions, divisions);
    }
}

/// Returns the next time, up to a limit, at which a source starts or ends.
double GasSolver::next_stop(double limit) const {
    for (const GasSource& source : settings().sources) {
        for (const double time : {source.start, source.end()}) {
            if (time > time_ + time_tolerance && time < limit - time_tolerance) limit = time;
        }
    }
    return limit;
}

double GasSolver::longest_step(double until) const {
    const double reach = settings().cfl * settings().voxel_size;
    const double speed = max<double>(Advection(geometry_, {}).top_speed(velocity_),
                                     geometry_.obstacle_travel(time_, until) / (until - time_));
    const Buoyancy buoyancy = Buoyancy::of(settings(), time_);
    const double acceleration = length(buoyancy.per_density) * peaks_[0] + length(buoyancy.per_kelvin) * peaks_[1];
    // This solves speed × t + acceleration × t² / 2 = reach.
    return 2 * reach / (speed + std::sqrt(square(speed) + 2 * acceleration * reach));
}

void GasSolver::step(double to, EmitterPaths paths) {
    SourceStamps stamps = sources_.stamp({geometry_.lattice(), time_, to, geometry_.obstacles_at(to), air()}, paths);
    update_tiles(stamps);
    const TileGrid& grid = geometry_.grid();
    if (grid.size() == 0) {
        time_ = to;
        return;
    }
    stamps.index_by(grid);
    if (to > time_) {
        first_half(to, stamps);
        move_obstacles(to, second_half(to, stamps));
        ++statistics_.steps;
        statistics_.voxel_steps += voxels();
    }
    time_ = to;
    sources_.check_surroundings(geometry_, pressure_, [&](const std::string& message) { warnings_.insert(message); });
    apply_stamps(geometry_, stamps, carried_, velocity_);
    grid.for_each(
        [&](std::size_t tile) { find_flame(settings(), carried_, tile, settings().burn.expansion, spare_[2][tile]); });
    project(stamps, wind_at(to), velocity_);
}

void GasSolver::update_tiles(const SourceStamps& stamps) {
    const TileGrid& grid = geometry_.grid();
    std::vector<std::array<float, carried_fields>> peaks(grid.size());
    for (std::size_t field = 0; field < carried_fields; ++field) {
        if (!carried_[field].empty())
            peaks_[field] =
                grid.greatest([&](std::size_t tile) { return peaks[tile][field] = peak_of(carried_[field][tile]); });
        all_time_peaks_[field] = max(all_time_peaks_[field], peaks_[field]);
    }
    std::vector<TileKey> keys;
    if (settings().lattice.domain) {
        if (grid.size() > 0) return;
        require_room_for(settings().lattice.stored_cells().tile_count());
        return move_to_tiles(settings().lattice.stored_cells().tiles());
    }
    const std::array<float, carried_fields> visible = visible_levels(static_cast<float>(settings().cutoff));
    for (std::size_t tile = 0; tile < grid.size(); ++tile) {
        if (!std::ranges::equal(peaks[tile], visible, std::less_equal())) keys.push_back(grid.keys()[tile]);
    }
    for (const auto& entry : stamps.by_key) keys.push_back(entry.first);
    keys = dilate_tiles(std::move(keys), static_cast<int>(std::ceil((settings().cfl + 2) / tile_side)));
    if (keys == grid.keys()) return;
    require_room_for(static_cast<double>(keys.size()));
    move_to_tiles(std::move(keys));
}

void GasSolver::move_to_tiles(std::vector<TileKey> keys) {
    const std::shared_ptr<const TileGrid> old = geometry_.shared_grid();
    geometry_.set_tiles(std::move(keys), time_);
    const TileGrid& grid = geometry_.grid();
    std::vector<std::int32_t> sources(grid.size());
    grid.for_each([&](std::size_t tile) { sources[tile] = old->find(grid.keys()[tile]); });
    const auto move = [&](TileField& field, float value) {
        const TileValues fresh = uniform_tile(value);
        resize_field(spare_[0], grid.size());
        grid.for_each([&](std::size_t tile) {
            spare_[0][tile] = sources[tile] != TileGrid::absent ? field[sources[tile]] : fresh;
        });
        field.swap(spare_[0]);
    };
    for (int axis = 0; axis < 3; ++axis) {
        move(velocity_[axis], wind_at(time_)[axis]);
        if (settings().carries(axis)) move(carried_[axis], 0);
    }
    for (VectorTileField* const scratch : {&intermediate_, &carrier_, &spare_}) {
        for (TileField& field : *scratch) resize_field(field, grid.size());
    }
    geometry_.constrain_velocity(velocity_, wind_at(time_));
    statistics_.peak_voxels = max(statistics_.peak_voxels, voxels());
}

/// Leaves the velocity at the step's middle in `velocity_`, and its reflection in `intermediate_`.
void GasSolver::first_half(double to, const SourceStamps& stamps) {
    const TileGrid& grid = geometry_.grid();
    const double half = (to - time_) / 2;
    const Vec3f wind = wind_at(time_);
    if (settings().viscosity > 0)
        diffuse_velocity(geometry_, settings().viscosity * 2 * half, wind, velocity_, spare_[0]);
    const Advection advection(geometry_, wind);
    const int passes = passes_for(advection.top_speed(velocity_) * half / settings().voxel_size);
    advection.trace(velocity_, half / passes, carrier_);
    for (int pass = 0; pass < passes; ++pass) {
        if (pass > 0) geometry_.constrain_velocity(intermediate_, wind);
        if (pass > 0) velocity_.swap(intermediate_);
        advection.advect_velocity(carrier_, half / passes, velocity_, intermediate_);
    }
    geometry_.constrain_velocity(intermediate_, wind);
    CellForces{forces_, settings().vorticity.at(time_ + half)}.apply(geometry_, advection, time_, to,
                                                                     {carrier_, velocity_, spare_[0]}, intermediate_);
    add_buoyancy(grid, Buoyancy::of(settings(), time_), half, carried_, intermediate_);

    const Reactions reactions(settings(), time_, to, visible_levels(2e-6F));
    grid.for_each([&](std::size_t tile) { reactions.apply(carried_, tile, spare_[2][tile]); });
    project(stamps, wind, intermediate_);
}

GasSolver::Budgets GasSolver::second_half(double to, const SourceStamps& stamps) {
    const TileGrid& grid = geometry_.grid();
    const Advection advection(geometry_, wind_at(time_));
    const int passes = passes_for(advection.top_speed(velocity_) * (to - time_) / settings().voxel_size);
    const double seconds = (to - time_) / passes;
    advection.trace(velocity_, seconds, carrier_);
    const MassFixer fixer{geometry_, velocity_, carrier_, static_cast<float>(seconds / settings().voxel_size)};
    Budgets budgets{};
    for (int pass = 0; pass < passes; ++pass) {
        const std::array totals =
            advection.advect_carried(carrier_, seconds, stamps, 1.0F / static_cast<float>(passes), carried_, spare_);
        for (std::size_t field = 0; field < carried_fields; ++field) {
            if (carried_[field].empty()) continue;
            MassFixer::Budget budget = fixer.find_budget(carried_[field]);
            fixer.correct(budget.total - totals[field], budget, spare_[field], carried_[field]);
            budget.through_walls += budgets[field].through_walls;
            budgets[field] = budget;
            carried_[field].swap(spare_[field]);
        }
    }
    advection.halve(velocity_, carrier_);
    for (int pass = 0; pass < passes; ++pass) {
        if (pass > 0) geometry_.constrain_velocity(velocity_, wind_at(time_));
        if (pass > 0) velocity_.swap(intermediate_);
        advection.advect_velocity(carrier_, seconds / 2, intermediate_, velocity_);
    }
    add_buoyancy(grid, Buoyancy::of(settings(), to), (to - time_) / 2, carried_, velocity_);
    // A change in the wind is a pressure gradient that acts on all the air alike.
    const Vec3f gust = wind_at(to) - wind_at(time_);
    for (int axis = 0; axis < 3; ++axis) {
        if (gust[axis] == 0) continue;
        grid.for_each([&](std::size_t tile) {
            for (float& value : velocity_[axis][tile]) value += gust[axis];
        });
    }
    return budgets;
}

/// A wall moves by whole cells, so what it covers and uncovers is only roughly what advection has brought in through
/// it. The difference is made up.
void GasSolver::move_obstacles(double to, const Budgets& budgets) {
    std::vector<CellMask> stale = geometry_.move_obstacles(time_, to);
    if (stale.empty() &&
        std::ranges::all_of(budgets, [](const MassFixer::Budget& own) { return own.through_walls == 0; }))
        return;
    const TileGrid& grid = geometry_.grid();
    const auto total_of = [&](const TileField& field) {
        return field.empty() ? 0 : grid.sum([&](std::size_t tile) { return sum_of_tile(field[tile]); });
    };
    const std::array totals{total_of(carried_[0]), total_of(carried_[1]), total_of(carried_[2])};
    refill_stale_cells(
        geometry_, std::move(stale),
        std::array{velocity_.data(), &velocity_[1], &velocity_[2], carried_.data(), &carried_[1], &carried_[2]});
    const MassFixer fixer{geometry_, velocity_, carrier_, static_cast<float>((to - time_) / settings().voxel_size)};
    for (std::size_t field = 0; field < carried_fields; ++field) {
        if (carried_[field].empty()) continue;
        grid.for_each([&](std::size_t tile) { geometry_.clear_outside_air(tile, carried_[field][tile]); });
        fixer.correct(totals[field] - budgets[field].through_walls - total_of(carried_[field]), budgets[field],
                      carried_[field], spare_[field]);
    }
}

/// Projects a velocity into `velocity_`. `spare_[2]` holds the rate at which burning swells each cell.
void GasSolver::project(const SourceStamps& stamps, const Vec3f& wind, VectorTileField& velocity) {
    const TileGrid& grid = geometry_.grid();
    TileField& expansion = spare_[2];
    if (settings().burn.expansion != 0 && !carried_[2].empty()) {
        const double sealed = std::abs(pressure_.sealed_regions().sum_of(expansion));
        const auto total_of = [&](std::size_t tile) { return sum_of_tile(expansion[tile]); };
        if (sealed > 0 && sealed > std::abs(grid.sum(total_of)) / 2)
            warnings_.insert(
                "its fire is sealed in, so 'burn.expansion' squeezes the air round it evenly; leave an opening, or "
                "list a side in 'domain.open'");
    }
    grid.for_each([&](std::size_t tile) {
        const LazyTile& own = stamps.at(tile).expansion;
        for (std::size_t i = 0, count = own ? tile_cells : 0; i < count; ++i) expansion[tile][i] += own.read()[i];
    });
    geometry_.constrain_velocity(velocity, wind);
    statistics_.iterations +=
        pressure_.solve(velocity, wind, {expansion, spare_[0], carrier_[0], carrier_[1], carrier_[2]});
    ++statistics_.solves;
    pressure_.subtract_gradient(spare_[0], velocity, velocity_);
}

void GasSolver::sample(const Vec3Lanes& position, LaneRange lanes, double time, Vec3Lanes& velocity) const {
    const GasLattice& lattice = geometry_.lattice();
    const float share =
        earlier_ && time_ > earlier_->time
            ? static_cast<float>(std::clamp((time - earlier_->time) / (time_ - earlier_->time), 0.0, 1.0))
            : 1;
    AirSampler later = air();
    AirSampler sooner =
        earlier_ ? AirSampler(lattice, *earlier_->grid, earlier_->velocity, wind_at(earlier_->time)) : later;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const Vec3 place = lattice.pose.to_local(position[i]);
        const Vec3f first = share < 1 ? sooner.at(place) : Vec3f{};
        velocity.set(i, lattice.pose.rotate((share > 0 ? lerp(first, later.at(place), share) : first).as<double>()));
    }
}

namespace {

/// Turns a tile's velocities from the lattice's axes to the world's. Cells that hold no air get 0.
MOTE_KERNEL void turn_to_world(const GasLattice& lattice, const CellPattern& pattern, const TileVectors& local,
                               Vec3f* world) {
    const std::array axes{lattice.pose.x_axis.as<float>(), lattice.pose.y_axis.as<float>(),
                          lattice.pose.z_axis.as<float>()};
    MOTE_IVDEP
    for (std::size_t i = 0; i < tile_cells; ++i)
        world[i] = axes[0] * local[0][i] + axes[1] * local[1][i] + axes[2] * local[2][i];
    for (std::size_t i = 0; i < tile_cells && !pattern.is_plain; ++i) {
        if (pattern.cells[i] != CellKind::air) world[i] = {};
    }
}

}  // namespace

GasGrids GasSolver::snapshot(AttributeSet wanted) const {
    const TileGrid& grid = geometry_.grid();
    const GasLattice& lattice = geometry_.lattice();
    GasGrids grids = settings().blank_grids();
    std::vector<std::size_t> tiles;
    for (std::size_t tile = 0; tile < grid.size(); ++tile) {
        if (geometry_.pattern(tile).has_air()) tiles.push_back(tile);
    }
    grids.origins.resize(tiles.size());
    grids.is_solved.resize(tiles.size());
    grids.velocity.resize(wanted.has(GasGrid::velocity) ? tiles.size() : 0);
    for (std::size_t i = 0; i < grids.scalars.size(); ++i)
        grids.scalars[i].leaves.resize(wanted.has(all_gas_grids[i]) ? tiles.size() : 0);
    const Advection advection(geometry_, wind_at(time_));
    parallel_for(tiles.size(), [&](std::size_t leaf) {
        const std::size_t tile = tiles[leaf];
        const CellPattern& pattern = geometry_.pattern(tile);
        grids.origins[leaf] = grid.origin(tile);
        grids.is_solved[leaf].set();
        for (std::size_t i = 0; i < tile_cells && !pattern.is_plain; ++i)
            grids.is_solved[leaf][i] = pattern.cells[i] == CellKind::air;
        for (std::size_t field = 0; field < grids.scalars.size(); ++field) {
            if (!wanted.has(all_gas_grids[field])) continue;
            SparseGrid::Leaf& own = grids.scalars[field].leaves[leaf];
            own.origin = grid.origin(tile);
            if (field == carried_fields) find_flame(settings(), carried_, tile, 1, own.values);
            if (field < carried_fields) own.values = carried_[field].empty() ? zero_tile : carried_[field][tile];
            for (float& value : own.values) value += grids.background(all_gas_grids[field]);
        }
        if (!wanted.has(GasGrid::velocity)) return;
        TileVectors centres;
        advection.find_centre_velocity(velocity_, tile, centres);
        turn_to_world(lattice, pattern, centres, grids.velocity[leaf].data());
    });
    return grids;
}

void GasSolver::serialize(Archive& archive) {
    archive.section(fmt::format("gas/{}", name()), 1, [&](std::uint32_t /*stored_version*/) {
        std::vector<TileKey> keys = geometry_.grid().keys();
        archive(time_, started_until_, peaks_, all_time_peaks_);
        archive.list(keys);
        if (archive.is_loading()) move_to_tiles(std::move(keys));
        archive(statistics_);
        for (VectorTileField* const fields : {&velocity_, &carried_}) {
            for (TileField& field : *fields) archive.items(field.data(), field.size());
        }
    });
}

void forecast_gases(const World& world, int last_frame, Diagnostics& diagnostics) {
    for (const World::NamedGas& gas : world.gases) {
        const GasSettings& settings = gas.settings;
        try {
            double tiles = settings.lattice.domain ? settings.lattice.stored_cells().tile_count() : 0;
            for (const GasSource& source : settings.sources) {
                if (!settings.lattice.domain && source.shape && source.start <= world.clock.simulated_time(last_frame))
                    tiles = max(tiles, estimate_tiles(source, settings.lattice, source.start));
            }
            require_room_for(tiles);
        } catch (const Error& error) {
            diagnostics.add(gas.where, fmt::format("gas '{}': {}", gas.name, error.what()));
        }
    }
}

}  // namespace mote
