#include "sim/sph/sph_neighbours.hpp"

#include <bit>

#include "core/simd/kernel.hpp"
#include "sim/sph/sph_pairs.hpp"

namespace mote {
namespace {

constexpr std::size_t max_neighbours_in_class = 4000;

/// The particles that may be neighbours of a group, relative to the first particle that asks.
struct Candidates {
    Buffer<float> x, y, z;
    Buffer<std::uint32_t> index;
    std::size_t count = 0;

    /// They are written and read eight at a time, so there is room for eight more.
    void reserve(std::size_t most) {
        if (index.size() >= most + 8) return;
        for (Buffer<float>* axis : {&x, &y, &z}) axis->resize(most + 8);
        index.resize(most + 8);
    }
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

/// Writes the lanes that a mask sets, in order, and then arbitrary ones up to eight.
template <class Vector>
void store_masked(Vector values, unsigned mask, void* target) {
    const auto lanes = load_packet<Int8>(&lanes_of_masks[mask]);
#if defined(__clang__)
    Vector packed{};
    for (int lane = 0; lane < 8; ++lane) packed[lane] = values[lanes[lane]];
#else
    const Vector packed = __builtin_shuffle(values, lanes);
#endif
    store_packet(target, packed);
}

/// Fills `candidates`, which must have room for them, with those particles of the runs that lie within `reach` of the
/// box from `low` to `high`.
MOTE_KERNEL void load_candidates(const SphPlace* places, std::size_t asker,
                                 std::span<const std::array<std::size_t, 2>> runs, Vec3f low, Vec3f high, float reach,
                                 Candidates& candidates) {
    const Vec3x8 origin = gather_records([=](int /*lane*/) { return places + asker; }).vector;
    const Vec3x8 centre = broadcast((low + high) / 2);
    const Vec3x8 half_size = broadcast((high - low) / 2);
    const std::array axes{candidates.x.data(), candidates.y.data(), candidates.z.data()};
    std::uint32_t* const indices = candidates.index.data();
    std::size_t count = 0;
    for (const auto [begin, end] : runs) {
        for (std::size_t first = begin; first < end; first += 8) {
            const Vec3x8 offset = offset_between(load_records(places, first).vector, origin);
            const Vec3x8 outside = max(abs(offset - centre) - half_size, Vec3x8{});
            const unsigned mask =
                movemask(dot(outside, outside) < square(reach)) & ((1U << min<std::size_t>(end - first, 8)) - 1);
            store_masked(offset.x, mask, axes[0] + count);
            store_masked(offset.y, mask, axes[1] + count);
            store_masked(offset.z, mask, axes[2] + count);
            store_masked(Int8{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<std::int32_t>(first), mask, indices + count);
            count += static_cast<std::size_t>(std::popcount(mask));
        }
    }
    for (float* const axis : axes) std::fill_n(axis + count, 8, 1e9F);
    candidates.count = count;
}

/// Writes the candidates within `reach` of a point, but for `own`. Returns how many there are.
MOTE_KERNEL std::size_t select_near(const Candidates& candidates, Vec3f point, float reach, std::uint32_t own,
                                    std::uint32_t* found) {
    const Vec3x8 centre = broadcast(point);
    const std::array axes{candidates.x.data(), candidates.y.data(), candidates.z.data()};
    const std::uint32_t* const indices = candidates.index.data();
    std::size_t count = 0;
    for (std::size_t first = 0, end = candidates.count; first < end; first += 8) {
        const Vec3x8 between = Vec3x8{load_packet<Float8>(axes[0] + first), load_packet<Float8>(axes[1] + first),
                                      load_packet<Float8>(axes[2] + first)} -
                               centre;
        const auto others = load_packet<Int8>(indices + first);
        const unsigned mask =
            movemask((dot(between, between) < square(reach)) & (others != static_cast<std::int32_t>(own)));
        store_masked(others, mask, found + count);
        count += static_cast<std::size_t>(std::popcount(mask));
    }
    return count;
}

/// Turns eight lists into `height` rows. Both must have room for three more.
MOTE_KERNEL void transpose_lists(const std::array<Buffer<std::uint32_t>, 8>& lists, std::size_t height,
                                 std::uint32_t* rows) {
    for (std::size_t row = 0; row < height; row += 4) {
        const Records8 four = gather_records([&](int lane) { return lists[lane].data() + row; });
        store_packet(rows + 8 * row, four.vector.x);
        store_packet(rows + 8 * row + 8, four.vector.y);
        store_packet(rows + 8 * row + 16, four.vector.z);
        store_packet(rows + 8 * row + 24, four.value);
    }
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
            const auto in_step_units = [&](const Vec3& place) { return ((place - point(begin)) / unit).as<float>(); };
            Bounds box;
            for (; end < min(last, own.first + own.grid.size()) &&
                   max_component(abs(point(end) - point(begin))) < 2 * neighbour_reach * own.largest_spacing * unit;
                 ++end)
                box.add(point(end));
            for (const SizeClass& other : classes) {
                const float reach = neighbour_reach * (own.largest_spacing + other.largest_spacing) / 2;
                list_runs(other, box.padded(reach * unit));
                // The margin covers the rounding of the places.
                load_candidates(particles.places.data(), begin, runs_, in_step_units(box.low), in_step_units(box.high),
                                1.001F * reach, candidates_);
                for (std::size_t i = begin; i < end; ++i) {
                    Buffer<std::uint32_t>& list = lists_[i - first];
                    std::size_t& count = counts_[i - first];
                    if (list.size() < count + candidates_.count + 8) list.resize(count + candidates_.count + 8);
                    const std::size_t added =
                        select_near(candidates_, in_step_units(point(i)),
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
    void append_rows(std::size_t first, Buffer<std::uint32_t>& rows) {
        const std::size_t height = std::ranges::max(counts_);
        for (std::size_t lane = 0; lane < 8; ++lane) {
            Buffer<std::uint32_t>& list = lists_[lane];
            if (list.size() < height + 3) list.resize(height + 3);
            std::fill_n(list.data() + counts_[lane], height - counts_[lane], static_cast<std::uint32_t>(first + lane));
        }
        const std::size_t size = rows.size();
        rows.resize(size + 8 * (height + 3));
        transpose_lists(lists_, height, rows.data() + size);
        rows.resize(size + 8 * height);
    }

private:
    /// Also makes room for the runs' particles as candidates.
    void list_runs(const SizeClass& size_class, const Bounds& box) {
        runs_.clear();
        std::size_t total = 0;
        size_class.grid.for_each_run(box, [&](std::size_t begin, std::size_t end) {
            runs_.push_back({size_class.first + begin, size_class.first + end});
            total += end - begin;
        });
        candidates_.reserve(total);
    }

    std::vector<std::array<std::size_t, 2>> runs_;
    Candidates candidates_;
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
        if (chunk.weights.capacity() < rows.size() / 8) chunk.weights = Buffer<SphWeights>();
        chunk.weights.resize(rows.size() / 8);
        return std::nullopt;
    });
    const auto first = std::ranges::find_if(crowded, [](const auto& found) { return found.has_value(); });
    return first != crowded.end() ? *first : std::nullopt;
}

}  // namespace mote
