// Sand as Drucker-Prager plasticity on the Hencky strain (Klár et al. 2016, "Drucker-Prager elastoplasticity for sand
// animation"). Each step projects the strain back onto the yield cone, so sand bears no tension.

#include "core/math/portable_math.hpp"
#include "core/simd/kernel.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/mpm/materials/principal_strain.hpp"
#include "sim/mpm/materials/volume_correction.hpp"

namespace mote {
namespace {

/// The material state is the log of the volume that the sand has gained while loose. The sand must lose that again
/// before it bears a load, or every tumble would swell it (Tampubolon et al. 2017).
MOTE_KERNEL void sand_return_mapping(const PrincipalStrain& principal, float mu, float lambda, float cone,
                                     PointPacket& packet, PacketStep& step) {
    const std::size_t lanes = step.lanes();
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const Vec3f stretch = principal.stretch(i);
        const Vec3f tried{hencky_strain(stretch.x), hencky_strain(stretch.y), hencky_strain(stretch.z)};
        const float trace = tried.x + tried.y + tried.z;
        const Vec3f shear = tried - Vec3f::all(trace / 3);
        const float volume_change =
            corrected_volume_change(trace + packet.material_state[i], strain_in_step(step, i), step, i);
        const float squeeze = min(volume_change, 0.0F);
        packet.material_state[i] = volume_change - squeeze;

        const Vec3f kept = shear * min(1.0F, -cone * squeeze / (length(shear) + 1e-20F)) + Vec3f::all(squeeze / 3);
        const Vec3f squared{portable_expm1(2 * kept.x), portable_expm1(2 * kept.y), portable_expm1(2 * kept.z)};
        packet.strain.set(i, principal.along_axes(i, squared));
        step.stress.set(i, principal.along_axes(i, 2 * mu * kept + Vec3f::all(lambda * squeeze)));
    }
}

class SandMaterial : public ElasticSolidMaterial {
public:
    SandMaterial() : ElasticSolidMaterial(3.5e5, 0.3) {}

    void declare(Fields& fields) override {
        ElasticSolidMaterial::declare(fields);
        fields.add("friction_angle", friction_angle_, units::degrees, {.low = 0, .high = 80},
                   "About the slope of its heaps.");
    }

    float update_stress(PointPacket& packet, PacketStep& step) const override {
        PrincipalStrain principal;
        deform(packet, step, principal);
        const double sine = portable::sin_cos_degrees(friction_angle_).sin;
        const double alpha = std::sqrt(2.0 / 3) * 2 * sine / (3 - sine);
        sand_return_mapping(principal, static_cast<float>(mu()), static_cast<float>(lambda()),
                            static_cast<float>(alpha * (3 * lambda() + 2 * mu()) / (2 * mu())), packet, step);
        return 1;
    }

private:
    double friction_angle_ = 35;
};

}  // namespace

TypeEntry<MpmMaterial> sand_material_type() {
    return {"sand", "Dry grains (Klár et al. 2016). Real sand has a `density` near 1500.",
            make_default<MpmMaterial, SandMaterial>};
}

}  // namespace mote
