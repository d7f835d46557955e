#include "sim/mpm/bin_step.hpp"

#include <algorithm>
#include <ranges>

#include "core/simd/kernel.hpp"
#include "core/simd/prefetch.hpp"
#include "sim/mpm/transfers.hpp"

namespace mote {
namespace {

constexpr float bin_middle = bin_low + block_side / 2.0F;

/// How many cells a position lies outside the bin's own cells; negative inside.
float distance_outside_bin(const Vec3f& place) {
    return max_component(abs(place - Vec3f::all(bin_middle))) - block_side / 2.0F;
}

struct AdvectionResult {
    float max_speed_squared = 0;
    std::uint32_t near_colliders = 0, strayed = 0;  // These masks have one bit for each lane.
};

MOTE_KERNEL AdvectionResult advect(PointPacket& packet, const PacketStep& step, float cell_size,
                                   float collider_travel) {
    const std::size_t lanes = step.lanes();
    const float seconds = step.seconds;
    PacketRow<float> speeds;
    PacketRow<float> strays;
    MOTE_IVDEP
    for (std::size_t i = 0; i < lanes; ++i) {
        // The clamps are ordered so that a NaN shows in the speed and moves nothing out of the tile.
        const Vec3f wanted = step.velocity[i] * (seconds / cell_size);
        const Vec3f displacement = max(min(wanted, Vec3f::all(max_cells_per_step)), Vec3f::all(-max_cells_per_step));
        packet.place.set(i, packet.place[i] + displacement);
        strays[i] = distance_outside_bin(packet.place[i]);
        speeds[i] = min(length_squared(step.velocity[i]), 1e30F);
        packet.clearance[i] -= std::sqrt(speeds[i]) * seconds + collider_travel;
    }
    AdvectionResult result;
    Float8 top{};
    for (std::size_t first = 0; first < lanes; first += 8) {
        const auto eight = [&](const PacketRow<float>& row) { return load_packet<Float8>(&row[first]); };
        top = max(top, eight(speeds));
        result.near_colliders |= movemask(eight(packet.clearance) <= 0) << first;
        result.strayed |= movemask(eight(strays) > bin_slack) << first;
    }
    for (int i = 0; i < 8; ++i) result.max_speed_squared = max(result.max_speed_squared, top[i]);
    result.near_colliders &= static_cast<std::uint32_t>((std::uint64_t{1} << step.count) - 1);
    return result;
}

class BinStepper {
public:
    BinStepper(ParticleBin& bin, const MpmBody& mpm_body, const MpmStep& step)
        : bin_(bin), mpm_body_(mpm_body), step_(step) {
        work_.seconds = static_cast<float>(step.seconds);
    }

    void run(MigrationBuffer& outgoing, std::vector<KilledPoint>& killed) {
        outgoing.mpm_body = bin_.mpm_body;
        prefetch_half(0, 0);
        prefetch_half(0, 1);
        load_tile(bin_, mpm_body_.collider_set(), tile_);
        bin_.max_speed = 0;
        bin_.stiffness_scale = 1;
        for (std::size_t index = 0; index < bin_.packets.size(); ++index) step_packet(index);
        bin_.max_speed = std::sqrt(bin_.max_speed);
        // Remove from the back, so that the index of no other departing point changes.
        for (const Departure& exit : std::views::reverse(departures_)) {
            const MaterialPoint material_point = bin_.material_point(exit.index);
            if (!exit.thrown) {
                outgoing.add(bin_.first_node() + material_point.place.as<double>(), {material_point, {}});
            } else if (exit.thrown->death) {
                killed.push_back({material_point.slot, *exit.thrown->death});
            } else {
                mpm_body_.write_back(material_point.slot, exit.thrown->position, exit.thrown->velocity);
                mpm_body_.send_to_grid(material_point, exit.thrown->position, exit.thrown->velocity, outgoing);
            }
            bin_.remove(exit.index);
        }
    }

private:
    /// A point that leaves the bin in this step.
    struct Departure {
        std::size_t index;
        /// Set if a collider killed the point, or threw it beyond the tile before it was scattered to the grid.
        std::unique_ptr<MpmBody::MoveResult> thrown;
    };

    Vec3 position_of(const Vec3f& place) const { return (bin_.first_node() + place.as<double>()) * step_.cell_size; }

    /// Prefetches half a packet. A whole one would be more reads than a processor keeps in flight.
    void prefetch_half(std::size_t index, std::size_t half) const {
        constexpr std::size_t bytes = sizeof(PointPacket) / 2;
        if (index < bin_.packets.size())
            prefetch_bytes(reinterpret_cast<const char*>(bin_.packets[index].get()) + half * bytes, bytes);
    }

    void step_packet(std::size_t index) {
        PointPacket& packet = *bin_.packets[index];
        const auto cell_size = static_cast<float>(step_.cell_size);
        work_.count = bin_.count_in(index);
        prefetch_half(index + 1, 0);
        grid_to_particles(packet, tile_, cell_size, work_);
        const Vec3Rows before = packet.place;
        AdvectionResult moved = advect(packet, work_, cell_size, static_cast<float>(min(step_.collider_travel, 1e30)));
        bin_.max_speed = max(bin_.max_speed, moved.max_speed_squared);

        std::array<std::unique_ptr<MpmBody::MoveResult>, packet_size> thrown;
        std::uint32_t absent = 0;
        while (moved.near_colliders != 0) {
            const int lane = pop_lowest_lane(moved.near_colliders);
            const MpmBody::MoveResult move_result = move_with_collisions(packet, lane, before[lane]);
            const Vec3f place = place_of(move_result.position);
            const float stray = distance_outside_bin(place);
            if (move_result.death || !(stray < bin_slack + max_cells_per_step)) {
                thrown[lane] = std::make_unique<MpmBody::MoveResult>(move_result);
                absent |= 1U << lane;
                continue;
            }
            packet.place.set(lane, place);
            packet.clearance[lane] = static_cast<float>(min(move_result.clearance, 1e30));
            work_.velocity.set(lane, move_result.velocity.as<float>());
            moved.strayed |= stray > bin_slack ? 1U << lane : 0;
        }
        bin_.stiffness_scale = max(bin_.stiffness_scale, mpm_body_.matter().update_stress(packet, work_));
        prefetch_half(index + 1, 1);
        particles_to_grid(packet, work_, cell_size, absent, bin_);

        for (std::size_t lane = 0; step_.writes_back && lane < work_.count; ++lane)
            mpm_body_.write_back(packet.slot[lane], position_of(packet.place[lane]), work_.velocity[lane].as<double>());
        for (std::uint32_t leaving = moved.strayed | absent; leaving != 0;) {
            const int lane = pop_lowest_lane(leaving);
            departures_.push_back({index * packet_size + lane, std::move(thrown[lane])});
        }
    }

    MpmBody::MoveResult move_with_collisions(const PointPacket& packet, int lane, const Vec3f& before) const {
        return mpm_body_.move_with_collisions(packet.slot[lane], position_of(before), work_.velocity[lane].as<double>(),
                                              step_.begin, step_.seconds, step_.collider_travel);
    }

    Vec3f place_of(const Vec3& position) const { return (position / step_.cell_size - bin_.first_node()).as<float>(); }

    ParticleBin& bin_;
    const MpmBody& mpm_body_;
    const MpmStep& step_;
    TileVelocities tile_;
    PacketStep work_;
    std::vector<Departure> departures_;
};

}  // namespace

void step_bin(ParticleBin& bin, const MpmBody& mpm_body, const MpmStep& step, MigrationBuffer& outgoing,
              std::vector<KilledPoint>& killed) {
    BinStepper(bin, mpm_body, step).run(outgoing, killed);
}

}  // namespace mote
