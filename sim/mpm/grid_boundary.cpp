#include "sim/mpm/grid_boundary.hpp"

#include <algorithm>
#include <ranges>

#include "core/runtime/parallel.hpp"
#include "sim/colliders/obstacle_lists.hpp"
#include "sim/mpm/transfers.hpp"

namespace mote {
namespace {

// The distances below are in cells.

/// A node this near a surface counts as touching it. The first layer of particles then rests about
/// its own radius away, wherever the surface lies between the nodes.
constexpr float touching_distance = 1.0F / 3;
/// The touching nodes leave material room to creep half a cell or more into a surface, where it would pile up. So nodes
/// up to `packed_distance` away hold it too, increasingly as their volume fraction rises through this range from a
/// rule's `packed_fraction`.
constexpr float packed_distance = 1.1F;
constexpr float packing_range = 0.08F;
constexpr float infinite_cells = 1e30F;
/// Material on one side of a sheet puts mass on nodes up to this far beyond it.
constexpr double sheet_reach = 2;
/// A node this near a sheet may be on the other side from its material.
constexpr float across_distance = 0.1F;
/// How far a collider may move before the nodes' contacts are found again.
constexpr double stale_travel = 0.2;

/// A solid that rolls must not be held by the nodes just ahead of where it touches.
constexpr NodeContactRule solid_rule{
    .touching_lift = 0.03F, .free_lift = 0.1F, .deepest_free = -infinite_cells, .packed_fraction = 1.02F};
/// Water that has splashed must close up to its walls again, but must not creep into them.
constexpr NodeContactRule liquid_rule{
    .touching_lift = 0.07F, .free_lift = 0.2F, .deepest_free = -0.3F, .packed_fraction = 0.92F};
/// Sand, and several kinds of matter together, are held by every node that touches.
constexpr NodeContactRule firm_rule{
    .touching_lift = 0, .free_lift = 0, .deepest_free = infinite_cells, .packed_fraction = 0.92F};

float ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.0F, 1.0F); }

Vec3i node_in_block(int index) { return {index / 16, index / 4 % 4, index % 4}; }

/// The fraction of a node's B-spline weight that lies behind a plane at the given signed distance.
float weight_behind(float distance) {
    const float away = min(std::abs(distance), 1.5F);
    const float share = away < 0.5F ? 0.5F - away * (0.75F - away * away / 3) : square(1.5F - away) * (1.5F - away) / 6;
    return distance < 0 ? 1 - share : share;
}

/// How far from a plane the centre of a node's mass lies if material fills all the space up to the plane, from which
/// the node has the given signed distance. The first layer of particles is a quarter of a cell away.
float resting_height(float distance) {
    const float away = min(std::abs(distance), 1.5F);
    const float left = 1.5F - away;
    const float moment =
        away < 0.5F ? 13.0F / 64 - away * away * (0.375F - away * away / 4) : left * square(left) * (2 - left) / 8;
    return distance < -1 ? 0.25F : max(distance + moment / (1 - weight_behind(distance)), 0.25F);
}

/// The offset, in cells, from a node to the centre of the mass that it holds.
Vec3f centre_of_mass(const NodeBlock& block, const Vec3i& node) {
    Float4 sum{};
    for (const NodeBlock::TileOverlap& share : block.tile_overlaps)
        sum += (*share.bin->moments)[tile_index(share.corner + node)];
    return sum[3] > 0 ? rgb_of(sum) / sum[3] : Vec3f{};
}

}  // namespace

GridBoundary::GridBoundary(const World& world, std::span<const SceneCollider> colliders, double cell_size)
    : cell_size_(cell_size), set_by_emitter_(world.emitters.size()) {
    auto [queries, by_emitter] =
        list_obstacles(world, colliders, [](const EmitterSettings& settings) { return settings.matter != nullptr; });
    distance_queries_ = std::move(queries);
    for (std::size_t emitter = 0; emitter < world.emitters.size(); ++emitter) {
        if (!world.emitters[emitter].settings.matter) continue;
        set_by_emitter_[emitter] =
            static_cast<std::size_t>(std::ranges::find(sets_, by_emitter[emitter]) - sets_.begin());
        if (set_by_emitter_[emitter] == sets_.size()) sets_.push_back(by_emitter[emitter]);
    }
    has_moving_colliders_ = std::ranges::any_of(distance_queries_, &ColliderDistance::moves);
}

void GridBoundary::move_to(double time) {
    placed_at_ = time;
    pose_obstacles(distance_queries_, time);
}

void GridBoundary::prepare(const MpmGrid& grid, double time, bool begins_substep) {
    time_ = time;
    if (has_moving_colliders_) {
        move_to(time);
        if (begins_substep || max(epoch_travel_, max_speed_ * (time - epoch_time_)) > stale_travel * cell_size_) {
            ++epoch_;
            epoch_time_ = time;
            epoch_travel_ = 0;
        }
    }
    std::vector<NodeBlock*> stale;
    material_bounds_ = {};
    for (const auto& block : grid.blocks()) {
        if (block->contacts_epoch != epoch_) stale.push_back(block.get());
        if (has_moving_colliders_) material_bounds_.add(block->block.as<double>() * (block_side * cell_size_));
    }
    parallel_for(stale.size(), [&](std::size_t i) { find_contacts(*stale[i]); });
    if (epoch_time_ == time) max_speed_ = 0;
    for (const NodeBlock* block : stale) {
        for (const NodeContact& contact : block->contacts)
            max_speed_ = max<double>(max_speed_, length(contact.velocity));
    }
    if (distance_queries_.empty()) return;
    parallel_for(grid.bins().size(), [&](std::size_t i) {
        ParticleBin& bin = *grid.bins()[i];
        NodeBox wanted;
        for (const NodeBlock* block : bin.blocks) {
            if (block->touching_nodes.is_empty() || (!block->is_near_sheet && &rule_at(*block) == &firm_rule)) continue;
            const Vec3i corner = (block->block - bin.block) * block_side;
            wanted.include(corner + block->touching_nodes.low);
            wanted.include(corner + block->touching_nodes.high);
        }
        if (!wanted.is_empty()) return find_moments(bin, wanted);
        bin.moments.reset();
    });
}

void GridBoundary::find_touching_nodes(NodeBlock& block) {
    block.touching_nodes = {};
    for (const NodeContact& contact : block.contacts) {
        if (block.is_near_sheet || contact.velocity != Vec3f{} || contact.distance < touching_distance)
            block.touching_nodes.include(node_in_block(contact.node));
    }
}

double GridBoundary::max_travel_until(double end) {
    double most = 0;
    for (const ColliderDistance& grid_collider : distance_queries_) {
        most = max(most, grid_collider.travel(time_, end, material_bounds_.padded(block_side * cell_size_)));
        if (grid_collider.changes_faces_within(time_, end)) most = infinity;
    }
    epoch_travel_ += most;
    return most;
}

void GridBoundary::find_contacts(NodeBlock& block) const {
    const bool is_fresh = std::exchange(block.contacts_epoch, epoch_) == 0;
    std::erase_if(block.contacts,
                  [&](const NodeContact& contact) { return distance_queries_[contact.grid_collider].moves(); });
    std::vector<ColliderDistance::SurfaceDistance> faces;
    const Vec3 first = block.block.as<double>() * block_side;
    for (std::size_t index = 0; index < distance_queries_.size(); ++index) {
        const ColliderDistance& grid_collider = distance_queries_[index];
        if (grid_collider.surface().response == CollisionResponse::kill || !(is_fresh || grid_collider.moves()))
            continue;
        const double reach = (grid_collider.is_sheet() ? sheet_reach : packed_distance + stale_travel) * cell_size_;
        constexpr double half_diagonal = 2.6;
        if (!grid_collider.near((first + Vec3::all(1.5)) * cell_size_, reach + half_diagonal * cell_size_)) continue;
        for (int node = 0; node < 64; ++node) {
            grid_collider.find_faces((first + node_in_block(node).as<double>()) * cell_size_, reach, faces);
            for (const ColliderDistance::SurfaceDistance& face : faces) {
                // Store the distance as it was when the epoch began.
                const double distance = face.distance + dot(face.normal, face.velocity) * (time_ - epoch_time_);
                block.contacts.push_back({face.normal.as<float>(), face.velocity.as<float>(),
                                          static_cast<float>(distance / cell_size_), static_cast<std::uint16_t>(index),
                                          static_cast<std::uint8_t>(node), face.is_extended, face.is_crease});
            }
        }
    }
    block.is_near_sheet = std::ranges::any_of(block.contacts, [&](const NodeContact& contact) {
        return distance_queries_[contact.grid_collider].is_sheet();
    });
    find_touching_nodes(block);
}

void GridBoundary::add_body(const MpmMaterial& material) {
    rules_.push_back(material.keeps_shape() ? &solid_rule : (material.is_liquid() ? &liquid_rule : &firm_rule));
}

const NodeContactRule& GridBoundary::rule_at(const NodeBlock& block) const {
    const NodeContactRule* const first = rules_[block.tile_overlaps.front().bin->mpm_body];
    const auto has_first = [&](const NodeBlock::TileOverlap& overlap) {
        return rules_[overlap.bin->mpm_body] == first;
    };
    return std::ranges::all_of(block.tile_overlaps, has_first) ? *first : firm_rule;
}

GridBoundary::OrientedContact GridBoundary::orient_contact(const NodeBlock& block, const NodeContact& contact) const {
    OrientedContact oriented{&contact, contact.normal,
                             contact.distance - dot(contact.normal, contact.velocity) *
                                                    static_cast<float>((time_ - epoch_time_) / cell_size_)};
    if (!distance_queries_[contact.grid_collider].is_sheet()) return oriented;
    // A sheet has no inside, so the side that counts is that of the node's mass.
    const float outward = dot(oriented.normal, centre_of_mass(block, node_in_block(contact.node)));
    if (oriented.distance + outward < 0) return {&contact, -oriented.normal, -oriented.distance};
    const Vec3f size = abs(oriented.normal);
    oriented.is_two_sided = std::abs(outward) < 0.06F && oriented.distance <= (size.x + size.y + size.z) / 2;
    return oriented;
}

void GridBoundary::constrain_node(const OrientedContact& oriented, float packed_fraction, Float4& velocity) const {
    const ColliderSurface& surface = distance_queries_[oriented.contact->grid_collider].surface();
    const bool is_touching = oriented.distance < touching_distance || oriented.is_two_sided;
    const bool sticks = is_touching && surface.response == CollisionResponse::stick;
    const Vec3f relative = rgb_of(velocity) - oriented.contact->velocity;
    const float leaving = dot(relative, oriented.normal);
    if ((leaving >= 0 && !oriented.is_two_sided && !sticks) || oriented.distance > packed_distance) return;

    // Material must come close to a sticky surface for its particles to catch on.
    const bool is_firm = sticks ? leaving >= 0 || oriented.is_two_sided : is_touching;
    const float hold = surface.response == CollisionResponse::stick ? 1 : oriented.hold;
    const float share = is_firm ? hold : ramp(velocity[3], packed_fraction, packed_fraction + packing_range);
    const Vec3f sliding = relative - leaving * oriented.normal;
    const float braking = static_cast<float>(surface.friction) * std::abs(leaving) * share;
    const float speed = length(sliding);
    const Vec3f kept =
        sliding * (sticks || braking >= speed ? 0 : 1 - braking / speed) + oriented.normal * (leaving * (1 - share));
    velocity = with_alpha(oriented.contact->velocity + kept, velocity[3]);
}

void GridBoundary::orient_contacts(const NodeBlock& block, const ColliderIndices& colliders,
                                   std::vector<OrientedContact>& oriented_contacts) const {
    oriented_contacts.clear();
    const NodeContactRule& rule = rule_at(block);
    std::size_t nearest = 0;  // The index of the first contact between this node and this collider.
    for (const NodeContact& contact : block.contacts) {
        if (block.velocities[0][contact.node][3] == 0 ||
            (sets_.size() > 1 && !std::ranges::binary_search(colliders, contact.grid_collider)))
            continue;
        if (oriented_contacts.empty() || oriented_contacts.back().contact->node != contact.node ||
            oriented_contacts.back().contact->grid_collider != contact.grid_collider)
            nearest = oriented_contacts.size();
        if (contact.is_extended && oriented_contacts[nearest].distance > across_distance) continue;
        OrientedContact oriented = orient_contact(block, contact);
        if (oriented.distance > rule.deepest_free && oriented.distance < touching_distance && !oriented.is_two_sided) {
            const float height =
                oriented.distance + dot(oriented.normal, centre_of_mass(block, node_in_block(contact.node)));
            oriented.hold = ramp(height - resting_height(oriented.distance), rule.free_lift, rule.touching_lift);
        }
        // Of the two faces of a thin wall, material meets only the one on its own side.
        const bool is_second_face = oriented_contacts.size() == nearest + 1 && !contact.is_extended &&
                                    !oriented_contacts[nearest].contact->is_crease &&
                                    dot(oriented.normal, oriented_contacts[nearest].normal) > same_face_cosine;
        if (!is_second_face) {
            oriented_contacts.push_back(oriented);
        } else if (oriented.distance < oriented_contacts[nearest].distance) {
            oriented_contacts[nearest] = oriented;
        }
    }
}

void GridBoundary::update(NodeBlock& block, double seconds) const {
    if (!find_velocities(block, static_cast<float>(seconds), block.velocities[0])) return;
    std::fill(block.velocities.begin() + 1, block.velocities.end(), block.velocities[0]);
    thread_local std::vector<OrientedContact> oriented_contacts;
    for (std::size_t set = 0; set < sets_.size() && !block.contacts.empty(); ++set) {
        NodeVelocities& velocities = block.velocities[set];
        std::array<float, 64> room;  // The fraction of each node's volume that colliders leave free.
        room.fill(1);
        orient_contacts(block, sets_[set], oriented_contacts);
        for (const OrientedContact& oriented : oriented_contacts) {
            const NodeContact& contact = *oriented.contact;
            if (oriented.is_two_sided || (contact.is_crease && oriented.distance <= across_distance)) continue;
            const float filled = room[contact.node] * weight_behind(oriented.distance);
            room[contact.node] -= filled;
            velocities[contact.node][3] += filled;
        }
        const float packed_fraction = rule_at(block).packed_fraction;
        // Faces are applied before the edge between them, which then has no velocity left to deflect.
        for (const OrientedContact& oriented : std::views::reverse(oriented_contacts))
            constrain_node(oriented, packed_fraction, velocities[oriented.contact->node]);
    }
}

}  // namespace mote
