#pragma once

#include "sim/gas/advection/advection.hpp"
#include "sim/particles/emitter_physics.hpp"

namespace mote {

/// The acceleration of the air for each unit of density, and for each kelvin above ambient, along the lattice's axes.
struct Buoyancy {
    Vec3f per_density, per_kelvin;

    static Buoyancy of(const GasSettings& settings, double time);
};

void add_buoyancy(const TileGrid& grid, const Buoyancy& buoyancy, double seconds, const VectorTileField& carried,
                  VectorTileField& velocity);

/// The forces that are worked out at the cells' centres: the scene's, and vorticity confinement (Fedkiw, Stam and
/// Jensen 2001, "Visual simulation of smoke").
struct CellForces {
    std::span<const EmitterPhysics::AppliedForce> forces;
    double vorticity;

    /// Fields with a value for each tile, which are overwritten.
    struct Workspace {
        VectorTileField &centre_velocity, &change;
        TileField& vorticity_size;
    };

    /// Adds their effect over a step to the velocity.
    void apply(const GasGeometry& geometry, const Advection& advection, double from, double to,
               const Workspace& workspace, VectorTileField& velocity) const;
};

}  // namespace mote
