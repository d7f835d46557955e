// The MPM solver's section of a checkpoint.

#include "sim/mpm/mpm_columns.hpp"
#include "sim/mpm/mpm_solver.hpp"
#include "sim/particles/serialization.hpp"

namespace mote {
namespace {

void serialize_bin(Archive& archive, ParticleBin& bin) {
    archive(bin.count, bin.touched, bin.max_speed, bin.stiffness_scale);
    bin.packets.resize((bin.count + packet_size - 1) / packet_size);
    for (std::unique_ptr<PointPacket>& packet : bin.packets) {
        if (archive.has(packet)) archive(*packet);
    }
    const auto& [low, high] = bin.touched;
    if (bin.touched.is_empty()) return;
    const int row = high.z - low.z + 1;
    for_each_cell(low, {high.x, high.y, low.z}, [&](const Vec3i& node) {
        archive.items(&bin.tile[tile_index(node)], static_cast<std::size_t>(row));
    });
}

void serialize_contacts(Archive& archive, NodeBlock& block) {
    archive(block.contacts_epoch, block.is_near_sheet);
    block.contacts.resize(archive.serialize_value(block.contacts.size()));
    for (auto& [normal, velocity, distance, grid_collider, node, is_extended, is_crease] : block.contacts)
        archive(normal, velocity, distance, grid_collider, node, is_extended, is_crease);
    GridBoundary::find_touching_nodes(block);
}

}  // namespace

void MpmSolver::serialize(Archive& archive) {
    archive.section(grid_index_ == 0 ? "matter" : fmt::format("matter/{}", grid_index_), 2,
                    [&](std::uint32_t stored_version) {
                        archive(step_length_, divisions_);
                        boundary_.serialize(archive);
                        for (MpmBody& mpm_body : mpm_bodies_) mpm_body.serialize(archive, stored_version);
                        grid_.serialize(archive);
                    });
}

void GridBoundary::serialize(Archive& archive) {
    archive(epoch_, time_, epoch_time_, epoch_travel_, max_speed_, placed_at_);
    move_to(placed_at_);
}

void MpmBody::serialize(Archive& archive, std::uint32_t stored_version) {
    archive(slot_count_);
    if (stored_version == 1) return;  // Its columns are among the pool's, and have been loaded with them.
    for (const std::unique_ptr<ParticleBlock>& block : pool_.blocks()) {
        MpmColumns& columns = MpmColumns::of(*block);
        archive(columns.slot);
        if (archive.has(columns.flow)) serialize_lanes(archive, *columns.flow, block->count);
    }
}

// The bins' order is saved because it decides the order of the material points that migrate between them. The node
// blocks are rebuilt from the bins.
void MpmGrid::serialize(Archive& archive) {
    const std::size_t bins = archive.serialize_value(bins_.size());
    for (std::size_t i = 0; i < bins; ++i) {
        const Key key =
            archive.serialize_value(archive.is_loading() ? Key{} : Key{bins_[i]->block, bins_[i]->mpm_body});
        serialize_bin(archive, bin_at(key));
    }
    for (const auto& block : blocks_)
        serialize_contacts(archive, *block_by_key_.at({archive.serialize_value(block->block), 0}));
}

}  // namespace mote
