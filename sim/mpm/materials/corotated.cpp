// Fixed corotated elasticity, and the snow that is built on it (Stomakhin et al. 2013, "A material
// point method for snow simulation").

#include "core/math/hash.hpp"
#include "core/simd/kernel.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/mpm/materials/principal_strain.hpp"

namespace mote {
namespace {

/// σ (σ − 1), from σ − 1. That falls back to 0 as σ does, so material that a blow had crushed would stay flat. Below
/// `crushed` it therefore goes on as the Hencky strain log σ, which grows without bound at a constant speed of sound.
float stress_measure(float stretch) {
    constexpr float crushed = -0.1F;
    const float kept = max(stretch, crushed);
    return kept * (1 + kept) + hencky_strain((stretch - kept) / (1 + kept));
}

/// The Kirchhoff stress along the principal axes: 2μ σ (σ − 1) + λ J (J − 1). `stretch` is σ − 1.
Vec3f corotated_stress(const Vec3f& stretch, float mu, float lambda) {
    const Vec3f measure{stress_measure(stretch.x), stress_measure(stretch.y), stress_measure(stretch.z)};
    // A negative λ would outweigh μ as J grows, so it acts on the same measure as μ does.
    return 2 * mu * measure + Vec3f::all(max(lambda, 0.0F) * stress_measure(volume_change_of(stretch)) +
                                         min(lambda, 0.0F) * (measure.x + measure.y + measure.z));
}

MOTE_KERNEL float find_elastic_stress(const PrincipalStrain& principal, float mu, float lambda, PacketStep& step) {
    const std::size_t lanes = step.lanes();
    PacketRow<float> stiffness_scale;
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const Vec3f stretch = principal.stretch(i);
        step.stress.set(i, principal.along_axes(i, corotated_stress(stretch, mu, lambda)));
        const float largest = max(max_component(stretch), volume_change_of(stretch));
        stiffness_scale[i] = (1 + largest) * (1 + 2 * largest);
    }
    return largest_of(stiffness_scale, step.count, 1);
}

class CorotatedMaterial : public ElasticSolidMaterial {
public:
    CorotatedMaterial() : ElasticSolidMaterial(5e4, 0.35) {}

    bool keeps_shape() const override { return true; }

    float update_stress(PointPacket& packet, PacketStep& step) const override {
        PrincipalStrain principal;
        deform(packet, step, principal);
        return find_elastic_stress(principal, static_cast<float>(mu()), static_cast<float>(lambda()), step);
    }
};

struct SnowConstants {
    float mu, lambda, least_stretch, most_stretch, hardening;
    float toughening;  // How the critical stretch grows as snow packs, so that lumps outlast their seams.
};

/// Clamps the principal stretches to snow's elastic range and finds the stress. The material state is the plastic part
/// of J, minus 1. Returns the largest stiffness scale, at least 1.
MOTE_KERNEL float snow_return_mapping(const PrincipalStrain& principal, SnowConstants snow, PointPacket& packet,
                                      PacketStep& step) {
    const std::size_t lanes = step.lanes();
    PacketRow<float> stiffness_scale;
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        const Vec3f tried = principal.stretch(i);
        const float toughness = min(max(1 - snow.toughening * packet.material_state[i], 0.5F), 2.5F);
        const Vec3f kept = max(min(tried, Vec3f::all(snow.most_stretch * toughness)), Vec3f::all(snow.least_stretch));
        packet.strain.set(i,
                          packet.strain[i] + principal.along_axes(i, (kept - tried) * (Vec3f::all(2) + kept + tried)));
        const float yielded = (volume_change_of(tried) - volume_change_of(kept)) / (1 + volume_change_of(kept));
        const float plastic =
            min(max(packet.material_state[i] + yielded * (1 + packet.material_state[i]), -0.9F), 20.0F);
        packet.material_state[i] = plastic;
        // Snow hardens at most twentyfold, or one hard lump would set the time step for all.
        stiffness_scale[i] = 1 + portable_expm1(min(max(-snow.hardening * plastic, -8.0F), 3.0F));
        step.stress.set(i, principal.along_axes(i, corotated_stress(kept, snow.mu, snow.lambda) * stiffness_scale[i]));
    }
    return largest_of(stiffness_scale, step.count, 1);
}

class SnowMaterial : public ElasticSolidMaterial {
public:
    SnowMaterial() : ElasticSolidMaterial(1.4e5, 0.2) {}

    bool keeps_shape() const override { return true; }

    void declare(Fields& fields) override {
        ElasticSolidMaterial::declare(fields);
        fields.add("critical_compression", compression_, units::none, {.low = 0, .high = 0.9},
                   "The strain at which it packs. Less is more powdery.");
        fields.add("critical_stretch", stretch_, units::none, {.low = 0, .high = 0.5},
                   "The strain at which it parts. More gives larger chunks.");
        fields.add("hardening", hardening_, units::none, {.low = 0, .high = 100},
                   "How fast it stiffens as it packs, and weakens as it parts.");
        fields.add("lump_size", lump_size_, units::metres, {.low = 1e-6},
                   "It is born as hard, tough lumps about this wide, with loose snow between them, and so breaks into "
                   "chunks. By default it is even.");
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (lump_size_ && hardening_ == 0) parsed.fail("lump_size", "needs some 'hardening'");
        });
    }

    // The lumps are the Voronoi cells of one random point in each cube.
    float initial_material_state(const Vec3& position, std::uint64_t seed) const override {
        if (!lump_size_) return 0;
        const Vec3 place = max(min(position / *lump_size_, Vec3::all(1e9)), Vec3::all(-1e9));
        const Vec3i home = Vec3{std::floor(place.x), std::floor(place.y), std::floor(place.z)}.as<int>();
        double nearest = infinity;
        double second = infinity;
        for_each_cell(home - Vec3i::all(1), home + Vec3i::all(1), [&](const Vec3i& cube) {
            auto bits = static_cast<std::uint32_t>(seed);
            for (int axis = 0; axis < 3; ++axis) bits = mix_bits(bits + static_cast<std::uint32_t>(cube[axis]));
            const Vec3 offset =
                Vector3<std::uint32_t>{bits & 1023U, bits >> 10U & 1023U, bits >> 20U & 1023U}.as<double>() / 1024;
            const double distance = length(cube.as<double>() + offset - place);
            second = min(second, max(nearest, distance));
            nearest = min(nearest, distance);
        });
        // The stiffness scale runs from a seventh in the seams to five within a lump.
        return static_cast<float>(max(lerp(2.0, -1.6, min((second - nearest) / 0.25, 1.0)) / hardening_, -0.5));
    }

    float update_stress(PointPacket& packet, PacketStep& step) const override {
        PrincipalStrain principal;
        deform(packet, step, principal);
        const auto single = [](double value) { return static_cast<float>(value); };
        return snow_return_mapping(principal,
                                   {single(mu()), single(lambda()), single(-compression_), single(stretch_),
                                    single(hardening_), single(lump_size_ ? hardening_ : 0)},
                                   packet, step);
    }

private:
    double compression_ = 0.025;
    double stretch_ = 0.0075;
    double hardening_ = 10;
    std::optional<double> lump_size_;
};

}  // namespace

TypeEntry<MpmMaterial> elastic_material_type() {
    return {"elastic", "A fixed corotated solid: by default, jelly.", make_default<MpmMaterial, CorotatedMaterial>};
}

TypeEntry<MpmMaterial> snow_material_type() {
    return {"snow", "Packs, hardens and breaks (Stomakhin et al. 2013). Real snow has a `density` near 400.",
            make_default<MpmMaterial, SnowMaterial>};
}

}  // namespace mote
