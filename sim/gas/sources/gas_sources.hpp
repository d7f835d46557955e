#pragma once

#include "sim/gas/pressure/pressure_solver.hpp"
#include "sim/gas/sources/ball_coverage.hpp"

namespace mote {

/// The paths of each emitter's particles through a substep. They are empty unless some gas has them as a source.
using EmitterPaths = std::span<const Buffer<ParticlePath>>;

/// Turns a gas's sources into each step's stamps.
class GasSourceSet {
public:
    /// The arguments must outlive this.
    GasSourceSet(const GasSettings& settings, const World& world);

    /// Throws Error if an expression is not finite, or if the sources cover too much.
    SourceStamps stamp(const SourceStep& step, EmitterPaths paths);

    /// Checks the sources of the last `stamp` against the walls. Throws Error for one that swells in air that is sealed
    /// in, and warns of a shape that reaches no air.
    void check_surroundings(const GasGeometry& geometry, PressureSolver& pressure, const WarningHandler& warn) const;

private:
    /// What a source did in the last step.
    struct Record {
        std::optional<Coverage> fixed_coverage{};
        bool has_acted = false;
        bool swells = false;
        std::vector<Vec3i> cells{};  // Some of the cells that it covers, evenly spread.
    };

    Coverage cover(const GasSource& source, const SourceStep& step, EmitterPaths paths) const;
    void add_stamps(const GasSource& source, const Coverage& coverage, const SourceStep& step, Record& record,
                    SourceStamps& stamps) const;

    const GasSettings& settings_;
    const World& world_;
    std::vector<Record> records_;
};

/// Raises the carried fields to the stamps' levels, and imposes their velocities.
void apply_stamps(const GasGeometry& geometry, const SourceStamps& stamps, VectorTileField& carried,
                  VectorTileField& velocity);

}  // namespace mote
