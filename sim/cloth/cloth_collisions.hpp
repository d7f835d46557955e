#pragma once

#include "sim/cloth/obstacle_contacts.hpp"
#include "sim/cloth/self_contacts.hpp"

namespace mote {

/// Mends a step of cloth that has been taken with only its vertices meeting obstacles.
///
/// Each contact has its normal from the step's start, when nothing had crossed. The ends of the step are projected onto
/// the contacts by Gauss-Seidel iterations with Coulomb friction, as in position-based dynamics (Müller et al. 2007),
/// and each correction is swept against the obstacles. Cloth that would still cross goes back to where it started. The
/// velocities then lose their approach, so a contact adds no energy.
class ClothCollisions {
public:
    ClothCollisions(ClothSet cloth, std::span<const SceneCollider> colliders);

    /// False if there is nothing that the cloth could meet.
    bool is_needed() const { return self_contacts_ || !obstacle_contacts_.is_empty(); }
    ClothSet& cloth() { return cloth_; }
    /// Must be called at each frame, and whenever `ClothSet::update_faces` must be.
    void restart();
    /// Returns the longest step in which the present velocities move no two vertices by more than an edge against one
    /// another.
    double max_step() const;
    /// Corrects `end` and `velocity`. Returns the vertices that it has changed.
    std::span<const std::uint32_t> resolve(double begin, double end);

private:
    /// Moves a contact's vertices in `values` so that their blend changes by `change`. Returns false if none can move.
    bool distribute(const ClothContact& contact, const Vec3& change, std::vector<Vec3>& values);
    void project_positions(double seconds, bool with_friction);
    bool sweep_corrections(double time);
    void undo_crossings(double time);
    void project_velocities();

    ClothSet cloth_;
    std::optional<SelfContacts> self_contacts_;
    ObstacleContacts obstacle_contacts_;

    // These last for one step.
    std::vector<ClothContact> contacts_;
    std::vector<double> pushes_;  // How far each contact has been pushed along its normal.
    std::vector<std::uint32_t> changed_;
    std::vector<std::optional<Vec3>> swept_;  // For a changed vertex, the last position that is clear of the obstacles.
};

}  // namespace mote
