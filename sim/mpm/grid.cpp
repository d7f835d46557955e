#include "sim/mpm/grid.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/parallel.hpp"
#include "sim/mpm/transfers.hpp"

namespace mote {
namespace {

void take_in(const Arrival& arrival, Bin& bin) {
    const Grain& grain = arrival.grain;
    bin.add(grain);
    if (!arrival.velocity) return;
    const float mass = bin.density * grain.volume;
    deposit(grain.place,
            NodeLoad::of(arrival.velocity->as<float>() * mass, mass, grain.acceleration * mass, grain.drag * mass),
            bin);
    bin.top_speed = greater(bin.top_speed, static_cast<float>(length(*arrival.velocity)));
}

}  // namespace

void Convoy::add(const Vec3& cells, Arrival arrival) {
    if (!is_finite(cells) || max_component(abs(cells)) > 4e9) throw Error("is more than 4e9 cells from the origin");
    const Vec3 blocks = (cells - Vec3::all(bin_low)) / block_side;
    const Vec3i block = Vec3{std::floor(blocks.x), std::floor(blocks.y), std::floor(blocks.z)}.as<int>();
    arrival.grain.place = (cells - block.as<double>() * block_side).as<float>();
    const auto party = std::ranges::find(parties.rbegin(), parties.rend(), block, &Party::block);
    (party != parties.rend() ? *party : parties.emplace_back(Party{block})).arrivals.push_back(arrival);
}

void Bin::add(const Grain& grain) {
    if (count == packets.size() * packet_size) {
        Packet& packet = *packets.emplace_back(std::make_unique<Packet>());
        for (int axis = 0; axis < 3; ++axis) packet.place.axis(axis).fill(tile_side / 2.0F);
    }
    packets.back()->set(count++ % packet_size, grain);
    touched.include(grain.place, grain.place);
}

void Bin::remove(std::size_t i) {
    --count;
    packets[i / packet_size]->set(i % packet_size, grain(count));
    Grain blank{};
    blank.place = Vec3f::all(tile_side / 2.0F);
    packets.back()->set(count % packet_size, blank);
    if (count % packet_size == 0) packets.pop_back();
}

std::size_t Grid::KeyHash::operator()(const Key& key) const {
    const Vector3<std::uint32_t> block = key.block.as<std::uint32_t>();
    return scramble(scramble(scramble(block.x + key.substance * 0x9E3779B9U) + block.y) + block.z);
}

Bin& Grid::bin_at(const Key& key) {
    Bin*& bin = bin_by_key_[key];
    if (bin != nullptr) return *bin;
    bin = bins_.emplace_back(std::make_unique<Bin>()).get();
    bin->block = key.block;
    bin->substance = key.substance;
    bin->density = densities_[key.substance];
    std::size_t next = 0;
    for_each_cell({0, 0, 0}, {1, 1, 1}, [&](const Vec3i& offset) {
        NodeBlock*& block = block_by_key_[{key.block + offset, 0}];
        if (block == nullptr) {
            block = blocks_.emplace_back(std::make_unique<NodeBlock>(NodeBlock{key.block + offset})).get();
            block->velocities.resize(wall_sets_);
        }
        bin->blocks.at(next++) = block;
        block->shares.push_back({bin, offset * block_side});
        std::ranges::sort(block->shares, {}, [](const NodeBlock::Share& share) {
            return std::pair(tile_index(share.corner), share.bin->substance);
        });
    });
    return *bin;
}

void Grid::receive(std::span<Convoy> convoys) {
    std::vector<Bin*> hosts;
    for (Convoy& convoy : convoys) {
        for (Convoy::Party& party : convoy.parties) {
            Bin& bin = bin_at({party.block, convoy.substance});
            if (bin.expected.empty()) hosts.push_back(&bin);
            bin.expected.push_back(&party);
        }
    }
    parallel_for(hosts.size(), [&](std::size_t i) {
        for (Convoy::Party* party : hosts[i]->expected) {
            for (const Arrival& arrival : std::exchange(party->arrivals, {})) take_in(arrival, *hosts[i]);
        }
        hosts[i]->expected.clear();
    });
}

void Grid::prune() {
    const std::size_t dropped = std::erase_if(bins_, [&](const std::unique_ptr<Bin>& bin) {
        if (bin->count > 0 || !bin->touched.is_empty()) return false;
        for (NodeBlock* block : bin->blocks)
            std::erase_if(block->shares, [&](const NodeBlock::Share& share) { return share.bin == bin.get(); });
        bin_by_key_.erase({bin->block, bin->substance});
        return true;
    });
    if (dropped == 0) return;
    std::erase_if(blocks_, [&](const std::unique_ptr<NodeBlock>& block) {
        return block->shares.empty() && block_by_key_.erase({block->block, 0}) > 0;
    });
}

}  // namespace mote
