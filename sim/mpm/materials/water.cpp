// Water as a weakly compressible Newtonian fluid, whose pressure is linear in its compression.

#include "core/simd/kernel.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/mpm/materials/volume_correction.hpp"

namespace mote {
namespace {

/// Water that is packed beyond this volume fraction swells even at rest, by this share of the excess in each step.
constexpr float max_fraction = 1.08F;
constexpr float crowding_relief = 0.002F;

/// The material state is J − 1. Water bears no tension, so the state may be above 0 in spray.
MOTE_KERNEL void find_water_stress(float bulk_modulus, float viscosity, PointPacket& packet, PacketStep& step) {
    const std::size_t lanes = step.lanes();
    const float seconds = step.seconds;
    // The loops are separate because in a single one GCC would make a branch of this clamp, and not vectorise.
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const float divergence = step.gradient[0].x[i] + step.gradient[1].y[i] + step.gradient[2].z[i];
        packet.material_state[i] =
            max(packet.material_state[i] + (1 + packet.material_state[i]) * seconds * divergence, -0.9F);
    }
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const Vec3f gx = step.gradient[0][i];
        const Vec3f gy = step.gradient[1][i];
        const Vec3f gz = step.gradient[2][i];
        const float divergence = gx.x + gy.y + gz.z;
        const float strain = strain_in_step(step, i);
        const float volume_change =
            corrected_volume_change(loosened_volume_change(packet.material_state[i], strain, step, i), strain, step,
                                    i) +
            crowding_relief * min(max_fraction / max(step.volume_fraction[i], 0.2F) - 1, 0.0F);
        packet.material_state[i] = volume_change;
        const float normal = bulk_modulus * min(volume_change, 0.0F) - viscosity * divergence * (2.0F / 3);
        step.stress.set(i, {Vec3f{gx.x, gy.y, gz.z} * (2 * viscosity) + Vec3f::all(normal),
                            Vec3f{gy.z + gz.y, gz.x + gx.z, gx.y + gy.x} * viscosity});
    }
}

class WaterMaterial : public MpmMaterial {
public:
    void declare(Fields& fields) override {
        declare_density(fields);
        fields.add("bulk_modulus", bulk_modulus_, units::pascals, positive,
                   "The default gives 2% under a metre of it. Four times as much doubles the steps.");
        fields.add("viscosity", viscosity_, units::pascal_seconds, non_negative, "Honey has about 10.");
    }

    float update_stress(PointPacket& packet, PacketStep& step) const override {
        find_water_stress(static_cast<float>(bulk_modulus_), static_cast<float>(viscosity_), packet, step);
        return 1;
    }

    CflRate cfl_rate(double cell_size) const override {
        return {acoustic_cfl_rate(0, bulk_modulus_, cell_size), 8 * viscosity_ / (density * square(cell_size))};
    }
    std::string_view stiffness_key() const override { return "bulk_modulus"; }
    bool is_liquid() const override { return true; }

private:
    double bulk_modulus_ = 5e5;
    double viscosity_ = 0;
};

}  // namespace

TypeEntry<MpmMaterial> water_material_type() {
    return {"water", "A weakly compressible liquid.", make_default<MpmMaterial, WaterMaterial>};
}

}  // namespace mote
