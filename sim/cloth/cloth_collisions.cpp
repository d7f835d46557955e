#include "sim/cloth/cloth_collisions.hpp"

namespace mote {
namespace {

constexpr int min_projections = 4;
constexpr int max_projections = 40;

/// Returns how far a vertex gets from `from` toward `to`, sliding along the first face that it hits.
Vec3 slide_toward(const ParticlePool& pool, const Vec3& from, Vec3 to, double time) {
    SweepInstant now = SweepInstant::arriving(time);
    if (pool.physics().reads_radius) now.radius = pool.emitter().settings().birth_radii().low;
    for (int attempt = 0; attempt < 2; ++attempt) {
        const SweepHit hit = first_hit(pool.physics().colliders, SweepSegment::jump(from, to, now));
        if (hit.face.collider == nullptr) return to;
        const Vec3 normal = hit.face.collider->contact_point(hit.face.index, lerp(from, to, hit.u), {}, now).normal;
        to -= normal * min(dot(to - from, normal), 0.0);
    }
    return from;
}

/// Returns what Coulomb friction takes from a sliding displacement or velocity.
Vec3 friction_against(const ClothContact& contact, const Vec3& relative, double pressing) {
    const Vec3 sliding = relative - contact.normal * dot(relative, contact.normal);
    return sliding * -min(1.0, contact.friction * pressing / max(length(sliding), 1e-300));
}

}  // namespace

ClothCollisions::ClothCollisions(ClothSet cloth, std::span<const SceneCollider> colliders)
    : cloth_(std::move(cloth)), obstacle_contacts_(cloth_, colliders), swept_(cloth_.rest.size()) {
    if (cloth_.parts[0].pool.emitter().settings().springs->self_collision) self_contacts_.emplace(cloth_);
}

void ClothCollisions::restart() {
    cloth_.update_faces();
    if (self_contacts_) self_contacts_->forget();
    obstacle_contacts_.forget();
}

double ClothCollisions::max_step() const {
    Bounds velocities;
    if (!obstacle_contacts_.is_empty()) velocities.add(Vec3{});
    for (std::size_t i = 0; i < cloth_.velocity.size(); ++i) {
        if (cloth_.is_present[i] != 0) velocities.add(cloth_.velocity[i]);
    }
    if (velocities.is_empty()) return infinity;
    // A scrap that falls for ever must not shorten the steps without end.
    constexpr double shortest = 1e-4;
    return max(
        std::ranges::min_element(cloth_.parts, {}, &ClothSet::Part::mean_edge)->mean_edge / length(velocities.size()),
        shortest);
}

bool ClothCollisions::distribute(const ClothContact& contact, const Vec3& change, std::vector<Vec3>& values) {
    double mobility = 0;
    double most = 0;
    for (std::size_t k = 0; k < 4; ++k) {
        mobility += square(contact.weights[k]) * cloth_.inverse_mass[contact.vertices[k]];
        most = max(most, cloth_.inverse_mass[contact.vertices[k]]);
    }
    if (mobility == 0) return false;
    // Beside a pin, a vertex with little weight would be levered far away.
    mobility = max(mobility, 0.1 * most);
    for (std::size_t k = 0; k < 4; ++k) {
        const std::uint32_t vertex = contact.vertices[k];
        if (contact.weights[k] == 0 || cloth_.inverse_mass[vertex] == 0) continue;
        if (!swept_[vertex]) swept_[changed_.emplace_back(vertex)] = cloth_.end[vertex];
        values[vertex] += change * (contact.weights[k] * cloth_.inverse_mass[vertex] / mobility);
    }
    return true;
}

void ClothCollisions::project_positions(double seconds, bool with_friction) {
    for (int iteration = 0; iteration < max_projections; ++iteration) {
        double worst = 0;
        for (std::size_t i = 0; i < contacts_.size(); ++i) {
            const ClothContact& contact = contacts_[i];
            const double lack = contact.target - dot(contact.normal, contact.blend_of(cloth_.end));
            if (lack > 0 && distribute(contact, contact.normal * lack, cloth_.end)) {
                pushes_[i] += lack;
                worst = max(worst, lack / contact.gap);
            }
            if (!with_friction || iteration != 1 || pushes_[i] == 0) continue;
            const Vec3 moved = contact.blend_of(cloth_.end) - contact.blend_of(cloth_.start) -
                               contact.obstacle_velocity.value_or(Vec3{}) * seconds;
            distribute(contact, friction_against(contact, moved, pushes_[i]), cloth_.end);
        }
        if (changed_.empty() || (iteration + 1 >= min_projections && worst < 0.1)) return;
    }
}

/// Stops each correction at the obstacles. A vertex that is stopped is fixed for the rest of the step.
/// Returns true if any vertex was stopped.
bool ClothCollisions::sweep_corrections(double time) {
    bool has_stopped = false;
    for (const std::uint32_t vertex : changed_) {
        Vec3& wanted = cloth_.end[vertex];
        if (wanted == *swept_[vertex]) continue;
        const Vec3 reached = slide_toward(cloth_.part_of(vertex).pool, *swept_[vertex], wanted, time);
        if (reached != wanted) {
            cloth_.inverse_mass[vertex] = 0;
            has_stopped = true;
        }
        const double distance = length(reached - *swept_[vertex]);
        if (self_contacts_) self_contacts_->note_correction(vertex, distance);
        obstacle_contacts_.note_correction(vertex, distance);
        swept_[vertex] = wanted = reached;
    }
    return has_stopped;
}

void ClothCollisions::undo_crossings(double time) {
    for (bool has_undone = true; has_undone;) {
        has_undone = false;
        for (const ClothContact& contact : contacts_) {
            if (contact.obstacle_velocity || dot(contact.normal, contact.blend_of(cloth_.end)) > 0.2 * contact.gap)
                continue;
            Vec3 shared{};
            for (const std::uint32_t vertex : contact.vertices) shared += cloth_.velocity[vertex] / 4;
            for (const std::uint32_t vertex : contact.vertices) {
                if (std::exchange(cloth_.inverse_mass[vertex], 0) == 0) continue;
                if (!swept_[vertex]) swept_[changed_.emplace_back(vertex)] = cloth_.end[vertex];
                cloth_.end[vertex] = cloth_.start[vertex];
                cloth_.velocity[vertex] = shared;
                has_undone = true;
            }
        }
    }
    sweep_corrections(time);
}

void ClothCollisions::project_velocities() {
    for (int iteration = 0; iteration < min_projections; ++iteration) {
        for (std::size_t i = 0; i < contacts_.size(); ++i) {
            if (pushes_[i] == 0) continue;
            const ClothContact& contact = contacts_[i];
            const Vec3 relative = contact.blend_of(cloth_.velocity) - contact.obstacle_velocity.value_or(Vec3{});
            const double approach = -dot(relative, contact.normal);
            if (approach > 0)
                distribute(contact, contact.normal * approach + friction_against(contact, relative, approach),
                           cloth_.velocity);
        }
    }
}

std::span<const std::uint32_t> ClothCollisions::resolve(double begin, double end) {
    for (const std::uint32_t vertex : changed_) swept_[vertex].reset();
    changed_.clear();
    contacts_.clear();
    if (self_contacts_) self_contacts_->add_contacts(cloth_, contacts_);
    if (!obstacle_contacts_.is_empty()) obstacle_contacts_.add_contacts(cloth_, begin, end - begin, contacts_);
    pushes_.assign(contacts_.size(), 0);
    for (int round = 0; round < 3; ++round) {
        project_positions(end - begin, round == 0);
        if (!sweep_corrections(end)) break;
    }
    undo_crossings(end);
    project_velocities();
    return changed_;
}

}  // namespace mote
