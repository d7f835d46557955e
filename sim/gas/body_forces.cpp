#include "sim/gas/body_forces.hpp"

#include "core/math/drag_decay.hpp"
#include "sim/gas/tiles/tile_rows.hpp"
#include "sim/particles/stepping/block_forces.hpp"

namespace mote {
namespace {

/// Adds `factor` × the mean of a cell-centred field's values on both sides of each face.
MOTE_KERNEL void add_to_faces(const TileRows& values, int axis, float factor, TileValues& velocity) {
    for_each_row([&](std::size_t row) {
        store_row(velocity, row, load_row(velocity, row) + (values.at(row) + values.below(axis, row)) * (factor / 2));
    });
}

/// Returns the vorticity × the voxel size.
Vec3x8 curl_of(const VectorTileRows& velocity, std::size_t row) {
    const auto about = [&](int a, int b) {
        return velocity[b].central_difference(a, row) - velocity[a].central_difference(b, row);
    };
    return {about(1, 2), about(2, 0), about(0, 1)};
}

/// Sets the cells that have any face but an inner one to 0. A difference across a wall is no vorticity.
void keep_interior(const CellPattern& pattern, TileValues& values) {
    for (std::size_t side = 0; side < 6 && !pattern.is_plain; ++side) {
        for (std::size_t i = 0; i < tile_cells; ++i)
            values[i] *= pattern.faces[side][i] == FaceKind::inner ? 1.0F : 0.0F;
    }
}

MOTE_KERNEL void measure_vorticity(const CellPattern& pattern, const VectorTileRows& velocity, TileValues& size) {
    for_each_row([&](std::size_t row) {
        const Vec3x8 curl = curl_of(velocity, row);
        store_row(size, row, dot(curl, curl));
    });
    for (float& value : size) value = std::sqrt(value);
    keep_interior(pattern, size);
}

/// Stores strength × N × the vorticity, where N is the direction in which that grows.
MOTE_KERNEL void confine_vorticity(const CellPattern& pattern, const VectorTileRows& velocity, const TileRows& size,
                                   float strength, TileVectors& change) {
    const auto slope_at = [&](std::size_t row) {
        return Vec3x8{size.central_difference(0, row), size.central_difference(1, row),
                      size.central_difference(2, row)};
    };
    TileValues scale;
    // Where the vorticity is nearly even its direction of growth is only noise, so the force fades there.
    for_each_row([&](std::size_t row) {
        store_row(scale, row, dot(slope_at(row), slope_at(row)) + size.at(row) * size.at(row) * 1e-4F + 1e-20F);
    });
    for (float& value : scale) value = strength / std::sqrt(value);
    keep_interior(pattern, scale);
    for_each_row([&](std::size_t row) {
        const Vec3x8 toward = slope_at(row) * load_row(scale, row);
        const Vec3x8 curl = curl_of(velocity, row);
        store_row(change[0], row, toward.y * curl.z - toward.z * curl.y);
        store_row(change[1], row, toward.z * curl.x - toward.x * curl.z);
        store_row(change[2], row, toward.x * curl.y - toward.y * curl.x);
    });
}

/// Stands for the air where a force would name a particle. The forces on a gas read nothing else through it.
class AirHost : public ScriptHost {
public:
    explicit AirHost(const Vec3Lanes& position) : position_(position) {}

    void read(const ScriptVariable& /*variable*/, LaneRange /*lanes*/, Vec3Lanes& values) const override {
        values = {};
    }
    std::uint64_t key(std::size_t /*lane*/) const override { return 0; }
    double distance(std::size_t /*collider*/, const Vec3& /*point*/, double /*time*/) const override { return 0; }
    std::string describe(std::size_t lane) const override {
        return fmt::format("the air at [{:.4g}, {:.4g}, {:.4g}]", position_.x[lane], position_.y[lane],
                           position_.z[lane]);
    }

private:
    const Vec3Lanes& position_;
};

MOTE_KERNEL void load_cells(const Pose& pose, const Vec3i& origin, const VectorTileRows& velocity, std::size_t first,
                            std::size_t count, MotionState& motion) {
    const Pose own = pose;
    const Vec3 corner = origin.as<double>() + Vec3::all(0.5);
    MOTE_IVDEP
    for (std::size_t i = 0; i < count; ++i) {
        const auto index = static_cast<int>(first + i);
        motion.position.set(i, own.to_world(corner + Vec3i{index >> 6, index >> 3 & 7, index & 7}.as<double>()));
        motion.velocity.set(i, own.rotate({(*velocity[0].own)[first + i], (*velocity[1].own)[first + i],
                                           (*velocity[2].own)[first + i]}));
    }
}

void add_scene_forces(std::span<const EmitterPhysics::AppliedForce> forces, const GasLattice& lattice,
                      const Vec3i& origin, const VectorTileRows& velocity, double from, double to,
                      TileVectors& change) {
    MotionState motion;
    const AirHost host(motion.position);
    ParticleProperties properties;
    properties.mass.fill(1);
    properties.death.fill(infinity);
    properties.attributes = &host;
    Lanes<double> lengths;
    lengths.fill(to - from);
    for (std::size_t first = 0; first < tile_cells; first += block_size) {
        const LaneRange lanes{0, min(block_size, tile_cells - first)};
        load_cells(lattice.pose, origin, velocity, first, lanes.end, motion);
        const Substep step{lanes, from, to, nullptr, lengths};
        ForceAccumulator total{};
        for (const EmitterPhysics::AppliedForce& applied : forces)
            add_applied_force(applied, {motion, properties, step, lanes, (from + to) / 2, applied.seed}, total);
        for (std::size_t i = 0; i < lanes.end; ++i) {
            const double seconds = total.drag[i] > 0 ? DragDecay::over(to - from, total.drag[i]).phi1 : to - from;
            const Vec3 gained = lattice.pose.inverse_rotate(total.total(i, motion.velocity[i]) * seconds);
            for (int axis = 0; axis < 3; ++axis) change[axis][first + i] += static_cast<float>(gained[axis]);
        }
    }
}

}  // namespace

Buoyancy Buoyancy::of(const GasSettings& settings, double time) {
    const Vec3 gravity = settings.lattice.pose.inverse_rotate(settings.gravity.at(time));
    return {(gravity * settings.weight.at(time)).as<float>(), (gravity / -settings.ambient).as<float>()};
}

void add_buoyancy(const TileGrid& grid, const Buoyancy& buoyancy, double seconds, const VectorTileField& carried,
                  VectorTileField& velocity) {
    grid.for_each([&](std::size_t tile) {
        for (std::size_t field = 0; field < 2; ++field) {
            const Vec3f gain = (field == 0 ? buoyancy.per_density : buoyancy.per_kelvin) * static_cast<float>(seconds);
            for (int axis = 0; axis < 3 && !carried[field].empty(); ++axis) {
                if (gain[axis] != 0) add_to_faces({grid, carried[field], tile}, axis, gain[axis], velocity[axis][tile]);
            }
        }
    });
}

void CellForces::apply(const GasGeometry& geometry, const Advection& advection, double from, double to,
                       const Workspace& workspace, VectorTileField& velocity) const {
    if (forces.empty() && vorticity == 0) return;
    const TileGrid& grid = geometry.grid();
    const auto store = [](const TileVectors& vectors, std::size_t tile, VectorTileField& field) {
        for (int axis = 0; axis < 3; ++axis) field[axis][tile] = vectors[axis];
    };
    grid.for_each([&](std::size_t tile) {
        TileVectors centres;
        advection.find_centre_velocity(velocity, tile, centres);
        store(centres, tile, workspace.centre_velocity);
    });
    if (vorticity > 0) {
        grid.for_each([&](std::size_t tile) {
            measure_vorticity(geometry.pattern(tile), rows_of(grid, workspace.centre_velocity, tile),
                              workspace.vorticity_size[tile]);
        });
    }
    grid.for_each([&](std::size_t tile) {
        const VectorTileRows centres = rows_of(grid, workspace.centre_velocity, tile);
        TileVectors change{};
        if (vorticity > 0)
            confine_vorticity(geometry.pattern(tile), centres, {grid, workspace.vorticity_size, tile},
                              static_cast<float>(vorticity * (to - from)), change);
        if (!forces.empty() && geometry.pattern(tile).has_air())
            add_scene_forces(forces, geometry.lattice(), grid.origin(tile), centres, from, to, change);
        store(change, tile, workspace.change);
    });
    grid.for_each([&](std::size_t tile) {
        for (int axis = 0; axis < 3; ++axis)
            add_to_faces({grid, workspace.change[axis], tile}, axis, 1, velocity[axis][tile]);
    });
}

}  // namespace mote
