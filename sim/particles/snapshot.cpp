#include "sim/particles/snapshot.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

using Blocks = std::span<const std::unique_ptr<ParticleBlock>>;

/// Finds where an id falls among one pool's particles.
class IdIndex {
public:
    explicit IdIndex(Blocks blocks) : blocks_(blocks) {
        before_.push_back(0);
        for (const auto& block : blocks_) {
            before_.push_back(before_.back() + block->count);
            last_ids_.push_back(block->id[block->count - 1]);
        }
    }

    Blocks blocks() const { return blocks_; }
    std::size_t size() const { return before_.back(); }
    std::size_t before_block(std::size_t block) const { return before_[block]; }

    /// Returns how many particles have an id below `id`, and lowers `next_id` to the id of the first that does not.
    std::size_t count_below(std::int32_t id, std::int32_t& next_id) const {
        const auto block = static_cast<std::size_t>(std::ranges::lower_bound(last_ids_, id) - last_ids_.begin());
        if (block == blocks_.size()) return size();
        const auto ids = std::span(blocks_[block]->id).first(blocks_[block]->count);
        const auto next = std::ranges::lower_bound(ids, id);
        next_id = std::min(next_id, *next);
        return before_[block] + static_cast<std::size_t>(next - ids.begin());
    }

private:
    Blocks blocks_;
    std::vector<std::size_t> before_;
    std::vector<std::int32_t> last_ids_;
};

/// Returns each lane's row in the frame. Ids come in long runs from one emitter, so the other emitters are searched
/// again only where a run ends.
Lanes<std::size_t> rows_of(const ParticleBlock& block, std::size_t block_index, std::size_t emitter,
                           std::span<const IdIndex> indices) {
    Lanes<std::size_t> rows;
    std::size_t others_before = 0;
    std::int32_t next_other_id = -1;
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        if (block.id[lane] > next_other_id) {
            others_before = 0;
            next_other_id = std::numeric_limits<std::int32_t>::max();
            for (std::size_t other = 0; other < indices.size(); ++other) {
                if (other != emitter) others_before += indices[other].count_below(block.id[lane], next_other_id);
            }
        }
        rows[lane] = others_before + indices[emitter].before_block(block_index) + lane;
    }
    return rows;
}

void copy_block(const ParticleBlock& block, const ParticlePool& pool, const Lanes<std::size_t>& rows, Frame& frame) {
    const Emitter& emitter = pool.emitter();
    const AttributeSet shared = emitter.shared_attributes();
    const std::size_t count = block.count;
    const auto fill = [&]<class T>(Attribute attribute, Buffer<T>& column, auto value_of) {
        if (column.empty()) return;
        std::uint64_t faults = 0;
        const auto stored = [&](std::size_t lane) {
            const auto value = value_of(lane);
            if constexpr (std::is_same_v<T, Vec3f>) {
                faults |= static_cast<std::uint64_t>(max_component(abs(value)) > largest_float);
                return value.template as<float>();
            } else {
                faults |= static_cast<std::uint64_t>(std::abs(static_cast<double>(value)) > largest_float);
                return static_cast<T>(value);
            }
        };
        T* const values = column.data();
        if (shared.has(attribute)) {
            const T value = stored(0);
            for (std::size_t lane = 0; lane < count; ++lane) values[rows[lane]] = value;
        } else {
            for (std::size_t lane = 0; lane < count; ++lane) values[rows[lane]] = stored(lane);
        }
        if (faults != 0)
            throw Error("frame {}: a particle of emitter '{}' has an attribute that is too large for a 32-bit float",
                        frame.number, emitter.name());
    };
    const bool reads_speed = emitter.settings().ageing.by_speed.has_value();
    Vec3Lanes velocities;
    if (reads_speed || !frame.velocity.empty()) velocities = pool.world_velocities(block, frame.time);
    const auto living = [&](std::size_t i) {
        return ParticleState{block.particle_seed(i), frame.time - block.birth[i],
                             reads_speed ? length(velocities[i]) : 0};
    };
    fill(Attribute::position, frame.position, [&](std::size_t i) { return block.motion.position[i]; });
    fill(Attribute::velocity, frame.velocity, [&](std::size_t i) { return velocities[i]; });
    fill(Attribute::radius, frame.radius, [&](std::size_t i) { return emitter.radius(living(i)); });
    fill(Attribute::color, frame.color, [&](std::size_t i) { return emitter.color(living(i)); });
    fill(Attribute::opacity, frame.opacity, [&](std::size_t i) { return emitter.opacity(living(i)); });
    fill(Attribute::id, frame.id, [&](std::size_t i) { return block.id[i]; });
    fill(Attribute::emitter, frame.emitter, [&](std::size_t /*i*/) { return emitter.index(); });
    fill(Attribute::age, frame.age, [&](std::size_t i) { return living(i).age; });
    fill(Attribute::life, frame.life,
         [&](std::size_t i) { return min<double>(emitter.lifetime(block.particle_seed(i)), unlimited_life); });
    fill(Attribute::mass, frame.mass, [&](std::size_t i) { return emitter.mass(block.particle_seed(i)); });
    fill(Attribute::angle, frame.angle, [&](std::size_t i) { return emitter.angle(living(i)); });
    const std::vector<std::int32_t>& torn = pool.torn_triangles();
    fill(Attribute::cloth_vertex, frame.cloth_vertex,
         [&](std::size_t i) { return block.key[i] < torn.size() ? static_cast<std::int32_t>(block.key[i]) : -1; });
    fill(Attribute::cloth_torn, frame.cloth_torn,
         [&](std::size_t i) { return block.key[i] < torn.size() ? torn[block.key[i]] : 0; });
}

}  // namespace

void take_snapshot(std::span<const ParticlePool> pools, AttributeSet attributes, const EmitterSet& emitters,
                   Frame& frame) {
    std::vector<IdIndex> indices;
    for (std::size_t i = 0; i < pools.size(); ++i)
        indices.emplace_back(emitters.has(i) ? Blocks(pools[i].blocks()) : Blocks());
    frame.count = 0;
    for (const IdIndex& index : indices) frame.count += index.size();
    Frame::for_each_column(
        frame, [&](Attribute attribute, auto& column) { column.resize(attributes.has(attribute) ? frame.count : 0); });

    for (std::size_t emitter = 0; emitter < pools.size(); ++emitter) {
        const Blocks blocks = indices[emitter].blocks();
        parallel_for(blocks.size(), [&](std::size_t index) {
            copy_block(*blocks[index], pools[emitter], rows_of(*blocks[index], index, emitter, indices), frame);
        });
    }
}

}  // namespace mote
