#pragma once

#include <memory>

#include "core/params/registry.hpp"
#include "sim/mpm/point_packet.hpp"

namespace mote {

/// An MPM constitutive model: a continuum's stress in response to deformation.
class MpmMaterial {
public:
    virtual ~MpmMaterial() = default;
    virtual void declare(Fields& fields) = 0;

    /// Deforms a packet by the step's velocity gradient, and finds its stress. Returns how many
    /// times stiffer than at birth its stiffest particle is.
    virtual float update_stress(PointPacket& packet, PacketStep& step) const = 0;

    /// The material state of a particle that is born at `position`.
    virtual float initial_material_state(const Vec3& /*position*/, std::uint64_t /*seed*/) const { return 0; }

    /// The steps per second that the material at rest needs to be stable, for sound waves and for viscosity.
    struct CflRate {
        double for_sound, for_viscosity;
    };
    virtual CflRate cfl_rate(double cell_size) const = 0;
    /// The key of the setting that decides the material's speed of sound.
    virtual std::string_view stiffness_key() const = 0;

    virtual bool is_liquid() const { return false; }
    /// True if it returns to the shape that it was born with.
    virtual bool keeps_shape() const { return false; }

    double density = 1000;

protected:
    void declare_density(Fields& fields) {
        fields.add("density", density, units::kilograms_per_cubic_metre, {.low = 1e-3, .high = 1e6},
                   "A particle has the mass of a cube of side 2 × `radius`.");
    }
    /// Sound may cross 0.45 of a cell in a step. A lone particle, which rings faster, sets the
    /// other limit (Sun, Shinar and Schroeder 2020, "Effective time step restrictions for explicit MPM").
    double acoustic_cfl_rate(double mu, double lambda, double cell_size) const {
        return max(std::sqrt((lambda + 2 * mu) / density) / 0.45,
                   std::sqrt(max(3 * lambda + 2 * mu, 0.0) / density) / 0.75) /
               cell_size;
    }
};

/// A material with Lamé's two parameters, derived from Young's modulus and Poisson's ratio.
class ElasticSolidMaterial : public MpmMaterial {
public:
    ElasticSolidMaterial(double youngs_modulus, double poisson_ratio)
        : youngs_modulus_(youngs_modulus), poisson_ratio_(poisson_ratio) {}

    void declare(Fields& fields) override {
        declare_density(fields);
        fields.add("youngs_modulus", youngs_modulus_, units::pascals, positive,
                   "Its stiffness. Four times as much doubles the steps.");
        fields.add("poisson_ratio", poisson_ratio_, units::none, {.low = -0.99, .high = 0.499},
                   "Toward 0.5 it keeps its volume, and needs more steps.");
    }
    CflRate cfl_rate(double cell_size) const override { return {acoustic_cfl_rate(mu(), lambda(), cell_size), 0}; }
    std::string_view stiffness_key() const override { return "youngs_modulus"; }

protected:
    double mu() const { return youngs_modulus_ / (2 * (1 + poisson_ratio_)); }
    double lambda() const {
        return youngs_modulus_ * poisson_ratio_ / ((1 + poisson_ratio_) * (1 - 2 * poisson_ratio_));
    }

private:
    double youngs_modulus_, poisson_ratio_;
};

using MpmMaterialPtr = std::shared_ptr<const MpmMaterial>;
MOTE_CODEC(MpmMaterialPtr, "matter");

TypeEntry<MpmMaterial> elastic_material_type();
TypeEntry<MpmMaterial> snow_material_type();
TypeEntry<MpmMaterial> sand_material_type();
TypeEntry<MpmMaterial> water_material_type();

std::vector<TypeEntry<MpmMaterial>> mpm_material_types();

/// The scene's settings for the MPM grid.
struct MpmSettings {
    std::optional<double> cell_size;

    void declare(Fields& fields) {
        fields.add("cell_size", cell_size, units::metres, {.low = 1e-6, .high = 1e6},
                   "By default four times the largest radius of matter, for eight particles a cell.");
    }
};

}  // namespace mote
