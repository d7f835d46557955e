#pragma once

#include <set>

#include "core/grids/gas_grids.hpp"
#include "core/runtime/archive.hpp"
#include "forces/air_flow.hpp"
#include "sim/gas/advection/mass_fixer.hpp"
#include "sim/gas/body_forces.hpp"
#include "sim/gas/gas_statistics.hpp"
#include "sim/gas/sources/gas_sources.hpp"

namespace mote {

/// Solves the incompressible Euler or Navier-Stokes equations, with Boussinesq buoyancy, on a staggered grid of sparse
/// tiles. A step is advection-reflection (Zehnder, Narain and Thomaszewski 2018): advect for half the step, reflect the
/// velocity about its projection, advect again and project. That keeps the energy that a plain projection would lose.
/// The smoke is carried over the whole step by the velocity at its middle.
///
/// Between steps, the velocity has just the divergence that sources and burning ask for, walls hold their obstacles'
/// velocities, and the carried fields are 0 wherever there is no air. Without a domain, at least a tile of clear air
/// lies round all that is carried, and the pressure is 0 at its edge.
class GasSolver : public AirFlow {
public:
    /// The world must outlive this. `is_ridden` says that particles will sample the flow.
    GasSolver(const World& world, std::size_t index, bool is_ridden);

    const std::string& name() const { return gas_.name; }
    const GasSettings& settings() const { return gas_.settings; }
    std::uint64_t voxels() const { return geometry_.grid().size() * tile_cells; }
    const GasStatistics& statistics() const { return statistics_; }
    const std::set<std::string>& warnings() const { return warnings_; }

    /// Takes a substep, in as many steps as it needs. Throws Error, naming the gas.
    void advance(double from, double to, EmitterPaths paths);

    /// A gas without particles for sources takes each substep before them, and blends between its two ends. Any other
    /// takes it after them, so they feel the air as it was at the start.
    void sample(const Vec3Lanes& position, LaneRange lanes, double time, Vec3Lanes& velocity) const override;

    GasGrids snapshot(AttributeSet wanted) const;
    void serialize(Archive& archive);

private:
    /// The velocity at the start of the last substep.
    struct EarlierFlow {
        std::shared_ptr<const TileGrid> grid;
        VectorTileField velocity;
        double time;
    };

    Vec3f wind_at(double time) const {
        return settings().lattice.pose.inverse_rotate(settings().wind.at(time)).as<float>();
    }
    AirSampler air() const { return {geometry_.lattice(), geometry_.grid(), velocity_, wind_at(time_)}; }
    std::array<float, carried_fields> visible_levels(float share) const;

    void take_steps(double to, EmitterPaths paths);
    double next_stop(double limit) const;
    double longest_step(double until) const;
    void step(double to, EmitterPaths paths);
    void update_tiles(const SourceStamps& stamps);
    void move_to_tiles(std::vector<TileKey> keys);
    void first_half(double to, const SourceStamps& stamps);
    using Budgets = std::array<MassFixer::Budget, carried_fields>;
    Budgets second_half(double to, const SourceStamps& stamps);
    void move_obstacles(double to, const Budgets& budgets);
    void project(const SourceStamps& stamps, const Vec3f& wind, VectorTileField& velocity);

    const World::NamedGas& gas_;
    std::vector<EmitterPhysics::AppliedForce> forces_;
    bool keeps_earlier_flow_;
    GasGeometry geometry_;
    GasSourceSet sources_;
    PressureSolver pressure_{geometry_};

    double time_;
    double started_until_ = -infinity;  // The sources that start by this time have acted for the first time.
    VectorTileField velocity_;
    VectorTileField carried_;                             // A field is empty if nothing ever feeds it.
    std::array<float, carried_fields> peaks_{};           // The greatest value of each, as of the last step.
    std::array<float, carried_fields> all_time_peaks_{};  // The greatest value that each has ever had.
    std::optional<EarlierFlow> earlier_;

    // These hold nothing from one step to the next.
    VectorTileField intermediate_, carrier_, spare_;

    GasStatistics statistics_;
    std::set<std::string> warnings_;
};

/// Reports each gas that is sure to need more memory than there is.
void forecast_gases(const World& world, int last_frame, Diagnostics& diagnostics);

}  // namespace mote
