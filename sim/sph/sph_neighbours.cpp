#include "sim/sph/sph_neighbours.hpp"

#include <bit>

#include "core/simd/kernel.hpp"
#include "sim/sph/sph_pairs.hpp"

namespace mote {
namespace {

constexpr std::size_t max_neighbours_in_class = 4000;

/// Eight consecutive particles that may be neighbours, relative to the first particle that asks.
struct Candidates {
    Vec3x8 offset;
    std::uint32_t first;
};

/// For each mask of eight lanes, the lanes that are set, in order.
constexpr auto lanes_of_masks = [] {
    std::array<std::array<std::uint32_t, 8>, 256> table{};
    for (unsigned mask = 0; mask < table.size(); ++mask) {
        for (unsigned lane = 0, count = 0; lane < 8; ++lane) {
            if ((mask >> lane & 1U) != 0) table[mask][count++] = lane;
        }
    }
    return table;
}();

/// Fills `candidates`, which must have room for them, from a run of particles. Returns how many it has filled.
MOTE_KERNEL std::size_t load_candidates(const SphPlace* places, std::size_t asker,
                                        std::span<const std::array<std::size_t, 2>> runs, Candidates* candidates) {
    const Vec3x8 origin = gather_records(places, [=](int /*lane*/) { return asker; }).vector;
    std::size_t count = 0;
    for (const auto& [begin, end] : runs) {
        for (std::size_t first = begin; first < end; first += 8) {
            Vec3x8 offset = offset_between(load_records(places, first).vector, origin);
            offset.x = lane_indices() < static_cast<float>(end - first) ? offset.x : broadcast(1e9F);
            candidates[count++] = {offset, static_cast<std::uint32_t>(first)};
        }
    }
    return count;
}

/// Writes the candidates within `reach` of a point, but for `own`. Returns how many there are.
MOTE_KERNEL std::size_t select_near(std::span<const Candidates> candidates, Vec3f point, float reach, std::uint32_t own,
                                    std::uint32_t* found) {
    const Vec3x8 centre = broadcast(point);
    std::size_t count = 0;
    for (const auto& [offset, first] : candidates) {
        const Vec3x8 between = offset - centre;
        const unsigned mask = movemask(dot(between, between) < square(reach)) & ~(1U << min(own - first, 8U));
        Int8 lanes{};
        std::memcpy(&lanes, &lanes_of_masks[mask], sizeof lanes);
        lanes += static_cast<std::int32_t>(first);
        std::memcpy(found + count, &lanes, sizeof lanes);
        count += static_cast<std::size_t>(std::popcount(mask));
    }
    return count;
}

/// Finds the neighbours of eight particles at a time. Those of them that lie close together share one search of a grid.
class GroupSearch {
public:
    /// Returns a particle that has too many neighbours, if there is one.
    std::optional<std::size_t> run(std::span<const SizeClass> classes, double unit, const SphParticles& particles,
                                   std::size_t first) {
        counts_ = {};
        const std::size_t last = min(first + 8, particles.count);
        for (std::size_t begin = first, end = first; begin < last; begin = end) {
            const SizeClass& own = *std::prev(std::ranges::upper_bound(classes, begin, {}, &SizeClass::first));
            const auto point = [&](std::size_t i) { return own.grid.point(i - own.first); };
            Bounds box;
            for (; end < min(last, own.first + own.grid.size()) &&
                   max_component(abs(point(end) - point(begin))) < 2 * neighbour_reach * own.largest_spacing * unit;
                 ++end)
                box.add(point(end));
            for (const SizeClass& other : classes) {
                const std::span<const Candidates> candidates =
                    load(other, box.padded(neighbour_reach * (own.largest_spacing + other.largest_spacing) / 2 * unit),
                         particles, begin);
                for (std::size_t i = begin; i < end; ++i) {
                    Buffer<std::uint32_t>& list = lists_[i - first];
                    std::size_t& count = counts_[i - first];
                    if (list.size() < count + 8 * candidates.size()) list.resize(count + 8 * candidates.size());
                    const std::size_t added =
                        select_near(candidates, ((point(i) - point(begin)) / unit).as<float>(),
                                    neighbour_reach * (particles.material(i).spacing + other.largest_spacing) / 2,
                                    static_cast<std::uint32_t>(i), list.data() + count);
                    if (&other == &own && added > max_neighbours_in_class) return i;
                    count += added;
                }
            }
        }
        return std::nullopt;
    }

    /// Appends the lists as rows.
    void append_rows(std::size_t first, Buffer<std::uint32_t>& rows) const {
        const std::size_t height = std::ranges::max(counts_);
        rows.resize(rows.size() + 8 * height);
        std::uint32_t* const added = rows.data() + rows.size() - 8 * height;
        for (std::size_t row = 0; row < height; ++row) {
            for (std::size_t lane = 0; lane < 8; ++lane)
                added[8 * row + lane] = static_cast<std::uint32_t>(first + lane);
        }
        for (std::size_t lane = 0; lane < 8; ++lane) {
            const std::uint32_t* const list = lists_[lane].data();
            for (std::size_t row = 0, count = counts_[lane]; row < count; ++row) added[8 * row + lane] = list[row];
        }
    }

private:
    std::span<const Candidates> load(const SizeClass& size_class, const Bounds& box, const SphParticles& particles,
                                     std::size_t asker) {
        runs_.clear();
        std::size_t needed = 0;
        size_class.grid.for_each_run(box, [&](std::size_t begin, std::size_t end) {
            runs_.push_back({size_class.first + begin, size_class.first + end});
            needed += chunk_count(end - begin, 8);
        });
        if (candidates_.size() < needed) candidates_.resize(needed);
        return {candidates_.data(), load_candidates(particles.places.data(), asker, runs_, candidates_.data())};
    }

    std::vector<std::array<std::size_t, 2>> runs_;
    Buffer<Candidates> candidates_;
    std::array<Buffer<std::uint32_t>, 8> lists_;
    std::array<std::size_t, 8> counts_{};
};

}  // namespace

std::optional<std::size_t> find_neighbours(std::span<const SizeClass> classes, double unit, SphParticles& particles) {
    const auto crowded = particles.map_chunks([&](SphChunk& chunk) -> std::optional<std::size_t> {
        thread_local GroupSearch search;
        thread_local Buffer<std::uint32_t> rows;
        rows.clear();
        for (std::size_t first = chunk.begin; first < chunk.end; first += 8) {
            if (const auto found = search.run(classes, unit, particles, first)) return found;
            search.append_rows(first, rows);
            chunk.first_row[(first - chunk.begin) / 8 + 1] = static_cast<std::uint32_t>(rows.size() / 8);
        }
        // An assignment takes just the memory that it needs, where growing would take up to twice that.
        chunk.neighbours.assign(rows.begin(), rows.end());
        return std::nullopt;
    });
    const auto first = std::ranges::find_if(crowded, [](const auto& found) { return found.has_value(); });
    return first != crowded.end() ? *first : std::nullopt;
}

}  // namespace mote
