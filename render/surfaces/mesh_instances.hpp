#pragma once

#include "core/math/hash.hpp"
#include "core/math/quaternion.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// How the instances of a look are chosen and turned.
struct InstanceStyle {
    /// The meshes, in their own coordinates, for this frame.
    std::vector<std::shared_ptr<const RenderShape>> prototypes;
    bool follows_velocity;
};

/// Returns which of `count` meshes the particle with this id is drawn as.
inline std::size_t prototype_of(std::int32_t id, std::size_t count) {
    return mix_bits(static_cast<std::uint32_t>(id) + 1) % count;
}

/// Makes one shape of a mesh for each of the chosen particles, or null if none has a size. The scene must outlive it.
std::shared_ptr<const RenderShape> make_mesh_instances(const RenderScene& scene, const EmitterSet& emitters,
                                                       InstanceStyle style);

/// Returns how a particle's mesh is turned: by the column `orient`, which may be null, or so that it points +Y along
/// its velocity and keeps +Z as nearly upward as it can.
Quaternion instance_rotation(const Frame& frame, const Column* orient, std::size_t row, bool follows_velocity);

}  // namespace mote
