#include "sim/mpm/bin_step.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "core/kernel.hpp"
#include "core/prefetch.hpp"
#include "sim/mpm/transfers.hpp"

namespace mote {
namespace {

constexpr float bin_middle = bin_low + block_side / 2.0F;

/// How far a place is beyond the bin's own cells.
float stray_of(const Vec3f& place) { return max_component(abs(place - Vec3f::all(bin_middle))) - block_side / 2.0F; }

struct Advected {
    float top_speed_squared = 0;
    std::uint32_t near_walls = 0, strayed = 0;  // A bit a lane.
};

MOTE_KERNEL Advected advect(Packet& packet, const PacketStep& step, float cell_size, float wall_travel) {
    const std::size_t lanes = step.lanes();
    const float seconds = step.seconds;
    Row<float> speeds;
    Row<float> strays;
    MOTE_INDEPENDENT
    for (std::size_t i = 0; i < lanes; ++i) {
        // Written so that a NaN is caught by the speed, and moves nothing out of the tile.
        const Vec3f wanted = step.velocity[i] * (seconds / cell_size);
        const Vec3f stride = max(min(wanted, Vec3f::all(longest_stride)), Vec3f::all(-longest_stride));
        packet.place.set(i, packet.place[i] + stride);
        strays[i] = stray_of(packet.place[i]);
        speeds[i] = lesser(length_squared(step.velocity[i]), 1e30F);
        packet.clearance[i] -= std::sqrt(speeds[i]) * seconds + wall_travel;
    }
    Advected result;
    Float8 top{};
    for (std::size_t first = 0; first < lanes; first += 8) {
        const auto eight = [&](const Row<float>& row) {
            Float8 values{};
            std::memcpy(&values, &row[first], sizeof values);
            return values;
        };
        top = max(top, eight(speeds));
        result.near_walls |= lane_bits(eight(packet.clearance) <= 0) << first;
        result.strayed |= lane_bits(eight(strays) > bin_slack) << first;
    }
    for (int i = 0; i < 8; ++i) result.top_speed_squared = greater(result.top_speed_squared, top[i]);
    result.near_walls &= static_cast<std::uint32_t>((std::uint64_t{1} << step.count) - 1);
    return result;
}

class BinStepper {
public:
    BinStepper(Bin& bin, const Substance& substance, const MpmStep& step)
        : bin_(bin), substance_(substance), step_(step) {
        work_.seconds = static_cast<float>(step.seconds);
    }

    void run(Convoy& leavers, std::vector<Casualty>& killed) {
        leavers.substance = bin_.substance;
        prefetch_half(0, 0);
        prefetch_half(0, 1);
        open_tile(bin_, substance_.wall_set(), tile_);
        bin_.top_speed = 0;
        bin_.stiffening = 1;
        for (std::size_t index = 0; index < bin_.packets.size(); ++index) step_packet(index);
        bin_.top_speed = std::sqrt(bin_.top_speed);
        // From the back, so that no other leaver's place changes.
        for (const Exit& exit : std::views::reverse(exits_)) {
            const Grain grain = bin_.grain(exit.index);
            if (!exit.thrown) {
                leavers.add(bin_.first_node() + grain.place.as<double>(), {grain, {}});
            } else if (exit.thrown->death) {
                killed.push_back({grain.seat, *exit.thrown->death});
            } else {
                substance_.report(grain.seat, exit.thrown->position, exit.thrown->velocity);
                substance_.launch(grain, exit.thrown->position, exit.thrown->velocity, leavers);
            }
            bin_.remove(exit.index);
        }
    }

private:
    struct Exit {
        std::size_t index;
        /// Set if an obstacle killed it, or threw it beyond the tile before its load was spread.
        std::unique_ptr<Substance::Passing> thrown;
    };

    Vec3 position_of(const Vec3f& place) const { return (bin_.first_node() + place.as<double>()) * step_.cell_size; }

    /// A whole packet at once would be more reads than a processor keeps in flight.
    void prefetch_half(std::size_t index, std::size_t half) const {
        constexpr std::size_t bytes = sizeof(Packet) / 2;
        if (index < bin_.packets.size())
            prefetch_bytes(reinterpret_cast<const char*>(bin_.packets[index].get()) + half * bytes, bytes);
    }

    void step_packet(std::size_t index) {
        Packet& packet = *bin_.packets[index];
        const auto cell_size = static_cast<float>(step_.cell_size);
        work_.count = bin_.count_in(index);
        prefetch_half(index + 1, 0);
        gather(packet, tile_, cell_size, work_);
        const Vec3Rows before = packet.place;
        Advected moved = advect(packet, work_, cell_size, static_cast<float>(lesser(step_.wall_travel, 1e30)));
        bin_.top_speed = greater(bin_.top_speed, moved.top_speed_squared);

        std::array<std::unique_ptr<Substance::Passing>, packet_size> thrown;
        std::uint32_t absent = 0;
        while (moved.near_walls != 0) {
            const int lane = take_lane(moved.near_walls);
            const Substance::Passing passing = pass(packet, lane, before[lane]);
            const Vec3f place = place_of(passing.position);
            const float stray = stray_of(place);
            if (passing.death || !(stray < bin_slack + longest_stride)) {
                thrown[lane] = std::make_unique<Substance::Passing>(passing);
                absent |= 1U << lane;
                continue;
            }
            packet.place.set(lane, place);
            packet.clearance[lane] = static_cast<float>(lesser(passing.clearance, 1e30));
            work_.velocity.set(lane, passing.velocity.as<float>());
            moved.strayed |= stray > bin_slack ? 1U << lane : 0;
        }
        bin_.stiffening = greater(bin_.stiffening, substance_.matter().respond(packet, work_));
        prefetch_half(index + 1, 1);
        scatter(packet, work_, cell_size, absent, bin_);

        for (std::size_t lane = 0; step_.reports && lane < work_.count; ++lane)
            substance_.report(packet.seat[lane], position_of(packet.place[lane]), work_.velocity[lane].as<double>());
        for (std::uint32_t leaving = moved.strayed | absent; leaving != 0;) {
            const int lane = take_lane(leaving);
            exits_.push_back({index * packet_size + lane, std::move(thrown[lane])});
        }
    }

    Substance::Passing pass(const Packet& packet, int lane, const Vec3f& before) const {
        return substance_.pass(packet.seat[lane], position_of(before), work_.velocity[lane].as<double>(), step_.begin,
                               step_.seconds, step_.wall_travel);
    }

    Vec3f place_of(const Vec3& position) const { return (position / step_.cell_size - bin_.first_node()).as<float>(); }

    Bin& bin_;
    const Substance& substance_;
    const MpmStep& step_;
    TileVelocities tile_;
    PacketStep work_;
    std::vector<Exit> exits_;
};

}  // namespace

void step_bin(Bin& bin, const Substance& substance, const MpmStep& step, Convoy& leavers,
              std::vector<Casualty>& killed) {
    BinStepper(bin, substance, step).run(leavers, killed);
}

}  // namespace mote
