#include "sim/cloth/cloth_facing.hpp"

namespace mote {

ClothFacing::ClothFacing(const Emitter& emitter, const EmitterPhysics& physics)
    : share_(emitter.settings().springs->facing), air_(physics) {
    std::erase_if(air_.forces,
                  [](const EmitterPhysics::AppliedForce& applied) { return !applied.force->is_aerodynamic(); });
    air_.uniform_forces = find_uniform_forces(air_);
    const TriangleMesh& mesh = emitter.settings().topology()->mesh;
    rings_.resize(mesh.vertices.size());
    for (const auto& triangle : mesh.triangles) {
        for (std::size_t k = 0; k < 3; ++k)
            rings_[triangle[k]].push_back({triangle[(k + 1) % 3], triangle[(k + 2) % 3]});
    }
}

}  // namespace mote
