// This file serializes all the state that a simulation carries between frames, in the order that checkpoints hold it.

#include <algorithm>

#include "core/runtime/archive.hpp"
#include "sim/simulation.hpp"

namespace mote {
namespace {

void serialize_lanes(Archive& archive, Vec3Lanes& lanes, std::size_t count) {
    for (Lanes<double>* axis : {&lanes.x, &lanes.y, &lanes.z}) archive.items(axis->data(), count);
}

void serialize_block(Archive& archive, ParticleBlock& block) {
    archive(block.count, block.first_death);
    const auto serialize = [&](auto&... lanes) { (archive.items(lanes.data(), block.count), ...); };
    serialize_lanes(archive, block.motion.position, block.count);
    serialize_lanes(archive, block.motion.velocity, block.count);
    serialize(block.birth, block.death, block.key, block.id, block.generation, block.impacts, block.support_state);
    if (archive.has(block.birth_velocity)) serialize_lanes(archive, *block.birth_velocity, block.count);
    if (archive.has(block.flow)) serialize_lanes(archive, *block.flow, block.count);
    if (archive.has(block.anchor)) serialize(*block.anchor);
    if (archive.has(block.slot)) archive(*block.slot);
}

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
}

}  // namespace

void Simulation::serialize(Archive& archive) {
    archive(next_frame_, next_id_, frame_start_time_);
    for (std::size_t i = 0; archive.is_loading() && i < colliders_.size(); ++i)
        colliders_[i]->begin_frame(frame_start_time_);
    for (std::size_t i = 0; i < pools_.size(); ++i) {
        pools_[i].serialize(archive);
        if (springs_[i]) springs_[i]->serialize(archive);
    }
    if (mpm_solver_) mpm_solver_->serialize(archive);
}

void ParticlePool::serialize(Archive& archive) {
    archive(born_, alive_, peak_, particle_steps_);
    spawn_scheduler_.serialize(archive);
    archive.list(torn_triangles_);
    blocks_.resize(archive.serialize_value(blocks_.size()));
    for (std::unique_ptr<ParticleBlock>& block : blocks_) {
        if (archive.has(block)) serialize_block(archive, *block);
    }
}

void SpawnScheduler::serialize(Archive& archive) { archive(progress_.bursts, progress_.from_rate, has_skipped_); }

void SpringSolver::serialize(Archive& archive) {
    archive(divisions_);
    for (SpringNetwork::Link& link : net_.links) archive(link.share);
}

void MpmSolver::serialize(Archive& archive) {
    archive(step_length_, divisions_);
    boundary_.serialize(archive);
    for (MpmBody& mpm_body : mpm_bodies_) mpm_body.serialize(archive);
    grid_.serialize(archive);
}

void GridBoundary::serialize(Archive& archive) {
    archive(epoch_, time_, epoch_time_, epoch_travel_, max_speed_, placed_at_);
    move_to(placed_at_);
}

void MpmBody::serialize(Archive& archive) { archive(slot_count_); }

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
