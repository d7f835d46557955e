#include "volumes/surface_patches.hpp"

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

struct FieldDerivatives {
    float value;
    Vec3f gradient;
    float tangential_laplacian;  // The sum of the second derivatives across a given direction.
};

MOTE_KERNEL FieldDerivatives evaluate(std::span<const MetaballPacket> packets, MetaballFalloff falloff,
                                      const Vec3f& point, const Vec3f& direction) {
    const Vec3x8 at = broadcast(point);
    const Vec3x8 axis = broadcast(direction);
    Float8 value{};
    Vec3x8 gradient{};
    Float8 tangential_laplacian{};
    for (const MetaballPacket& packet : packets) {
        const Vec3x8 offset = at - packet.position;
        const Float8 distance_squared = dot(offset, offset);
        const MetaballFalloff::Derivatives ball = falloff.with_derivatives(packet.argument(offset));
        const Float8 along = dot(offset, axis);
        value += ball.value;
        gradient = gradient + offset * (ball.first * packet.inverse_radius_squared);
        tangential_laplacian +=
            (ball.second * packet.inverse_radius_squared * (distance_squared - along * along) + ball.first) *
            packet.inverse_radius_squared;
    }
    return {sum(value), 2 * sum(gradient), 4 * sum(tangential_laplacian)};
}

/// The balls that reach one leaf, packed tightly in its coordinates.
class LeafField {
public:
    LeafField(const SampledField& field, const SampledField::Leaf& leaf)
        : falloff_(field.balls().falloff()), threshold_(field.balls().threshold()) {
        int used = 0;
        for (const PacketRef& near : leaf.packets) {
            for (unsigned lanes = near.lanes; lanes != 0; used = (used + 1) % 8) {
                const auto [position, inverse_radius_squared, bias] =
                    field.voxelizer().local_ball(leaf.origin, near.packet, pop_lowest_lane(lanes));
                if (used == 0) packets_.push_back(MetaballPacket::empty_packet());
                packets_.back().position.set_lane(used, position);
                packets_.back().inverse_radius_squared[used] = inverse_radius_squared;
                packets_.back().bias[used] = bias;
            }
        }
    }

    /// Finds where the surface crosses a grid edge, by Newton's method with bisection, from the samples at the edge's
    /// ends.
    SurfacePatch find_crossing(const Vec3f& start, int axis, float at_start, float at_end) const {
        const bool starts_inside = at_start >= threshold_;
        // The fourth root of either kernel is nearly linear.
        const auto linearize = [](float value) { return std::sqrt(std::sqrt(value)); };
        const float guess = (linearize(threshold_) - linearize(at_start)) / (linearize(at_end) - linearize(at_start));
        float t = guess >= 0 && guess <= 1 ? guess : 0.5F;
        float low = 0;
        float high = 1;
        SurfacePatch patch{start, {}, 0};
        for (int iteration = 0; iteration < 16; ++iteration) {
            patch.position[axis] = start[axis] + t;
            const FieldDerivatives here = evaluate(packets_, falloff_, patch.position, patch.normal);
            ((here.value >= threshold_) == starts_inside ? low : high) = t;
            const float newton = t - (here.value - threshold_) / here.gradient[axis];
            const float next = newton >= low && newton <= high ? newton : (low + high) / 2;
            const float slope = length(here.gradient);
            patch.position[axis] = start[axis] + next;
            patch.normal = normalized(-here.gradient);
            patch.curvature =
                slope > 0 ? min(max(-here.tangential_laplacian / (2 * slope), -max_curvature), max_curvature) : 0;
            // The curvature is measured across the previous iteration's normal, so one iteration is too few.
            if (iteration > 0 && std::abs(next - t) < 4e-3F) break;
            t = next;
        }
        return patch;
    }

private:
    static constexpr float max_curvature = 2;  // No grid resolves a curvature radius under half a voxel.

    MetaballFalloff falloff_;
    float threshold_;
    std::vector<MetaballPacket> packets_;
};

}  // namespace

std::vector<SurfacePatch> find_surface_patches(const SampledField& field, const SampledField::Leaf& leaf) {
    const float threshold = field.balls().threshold();
    const auto sample = [&](const SampledField::Leaf& owner, const Vec3i& voxel) {
        return owner.samples ? owner.samples->values[SparseGrid::index_of(voxel)] : 4 * threshold;
    };
    std::optional<LeafField> nearby;
    std::vector<SurfacePatch> patches;
    for (int axis = 0; axis < 3; ++axis) {
        Vec3i step{};
        step[axis] = 1;
        // No edge into a dropped cube or a tile crosses the surface.
        const SampledField::Leaf* const next_leaf = field.find_leaf(leaf.origin + SparseGrid::leaf_side * step);
        if (!leaf.samples && (next_leaf == nullptr || !next_leaf->samples)) continue;
        for (std::size_t index = 0; index < SparseGrid::leaf_voxels; ++index) {
            const Vec3i voxel = SparseGrid::voxel_of(index);
            const bool leaves_leaf = voxel[axis] == SparseGrid::leaf_side - 1;
            if (leaves_leaf && next_leaf == nullptr) continue;
            const float here = sample(leaf, voxel);
            const float there = leaves_leaf ? sample(*next_leaf, voxel - (SparseGrid::leaf_side - 1) * step)
                                            : sample(leaf, voxel + step);
            if ((here >= threshold) == (there >= threshold)) continue;
            if (!nearby) nearby.emplace(field, leaf);
            patches.push_back(nearby->find_crossing(voxel.as<float>(), axis, here, there));
        }
    }
    return patches;
}

}  // namespace mote
