#include <atomic>

#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/float4.hpp"
#include "render/surfaces/ray_bvh.hpp"

namespace mote {
namespace {

struct FloatBox {
    Float4 low = splat(1e37F), high = splat(-1e37F);

    void add(const FloatBox& other) {
        low = min(low, other.low);
        high = max(high, other.high);
    }
    void add(const Vec3f& point) { add({with_alpha(point, 0), with_alpha(point, 0)}); }
    float half_area() const {
        const Float4 size = high - low;
        return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
    }
};

struct TriangleRef {
    Vec3f low, high;
    std::uint32_t index;

    FloatBox box() const { return {with_alpha(low, 0), with_alpha(high, 0)}; }
};

Buffer<TriangleRef> make_triangle_refs(const ShadedMesh& mesh) {
    Buffer<TriangleRef> triangles(mesh.triangles.size());
    parallel_chunks(triangles.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            FloatBox box;
            for (const std::uint32_t corner : mesh.triangles[i]) box.add(mesh.vertices[corner].position);
            triangles[i] = {rgb_of(box.low), rgb_of(box.high), static_cast<std::uint32_t>(i)};
        }
    });
    return triangles;
}

struct TriangleGroup {
    std::span<TriangleRef> triangles;
    FloatBox box;

    static TriangleGroup of(std::span<TriangleRef> triangles) {
        const auto box_of = [&](std::size_t begin, std::size_t end) {
            FloatBox part;
            for (std::size_t i = begin; i < end; ++i) part.add(triangles[i].box());
            return part;
        };
        TriangleGroup group{triangles, {}};
        for (const FloatBox& part : parallel_map_chunks(triangles.size(), parallel_grain_size, box_of))
            group.box.add(part);
        return group;
    }
    bool is_leaf() const { return triangles.size() <= 8; }
};

/// No split leaves fewer triangles on one side, which bounds the number of leaves.
constexpr std::size_t min_leaf_size = 4;

std::array<TriangleGroup, 2> split_median(const TriangleGroup& group) {
    const std::span<TriangleRef> all = group.triangles;
    const int axis = largest_axis(rgb_of(group.box.high - group.box.low));
    std::ranges::nth_element(all, all.begin() + std::ssize(all) / 2, {},
                             [&](const TriangleRef& triangle) { return triangle.low[axis]; });
    return {TriangleGroup::of(all.first(all.size() / 2)), TriangleGroup::of(all.subspan(all.size() / 2))};
}

/// Splits a group by the binned surface area heuristic, counting cost in leaves of eight triangles (Wald 2007, "On fast
/// construction of SAH-based bounding volume hierarchies").
class SahSplitter {
public:
    explicit SahSplitter(const TriangleGroup& group)
        : group_(group), scale_((bin_count / 2.0F) / max(group.box.high - group.box.low, splat(1e-30F))) {}

    std::array<TriangleGroup, 2> split() const {
        const SahBins bins = fill_bins();
        SplitPlane best;
        for (int axis = 0; axis < 3; ++axis) {
            std::array<SahBin, bin_count> from = bins[axis];
            for (int i = bin_count - 1; i > 0; --i) from[i - 1].add(from[i]);
            SahBin before;
            for (int i = 1; i < bin_count; ++i) {
                before.add(bins[axis][i - 1]);
                if (min(before.count, from[i].count) < min_leaf_size) continue;
                const float cost = before.cost() + from[i].cost();
                if (cost < best.cost) best = {cost, axis, i, before, from[i]};
            }
        }
        if (best.bin == 0) return split_median(group_);
        partition_at(best);
        return {{{group_.triangles.first(best.before.count), best.before.box},
                 {group_.triangles.last(best.after.count), best.after.box}}};
    }

private:
    static constexpr int bin_count = 16;

    struct SahBin {
        FloatBox box;
        std::size_t count = 0;

        void add(const SahBin& other) {
            box.add(other.box);
            count += other.count;
        }
        float cost() const { return box.half_area() * static_cast<float>(chunk_count(count, 8)); }
    };
    using SahBins = std::array<std::array<SahBin, bin_count>, 3>;

    struct SplitPlane {
        float cost = std::numeric_limits<float>::max();
        int axis = 0, bin = 0;
        SahBin before{}, after{};
    };

    /// Returns the bin of the box's centre along each axis.
    Vec3i bin_of(const FloatBox& box) const {
        const Float4 place = ((box.low - group_.box.low) + (box.high - group_.box.low)) * scale_;
        return rgb_of(min(max(place, Float4{}), splat(bin_count - 1))).as<int>();
    }

    SahBins fill_bins() const {
        const auto of_chunk = [&](std::size_t begin, std::size_t end) {
            SahBins bins;
            for (std::size_t i = begin; i < end; ++i) {
                const SahBin own{group_.triangles[i].box(), 1};
                const Vec3i bin = bin_of(own.box);
                for (int axis = 0; axis < 3; ++axis) bins[axis][bin[axis]].add(own);
            }
            return bins;
        };
        if (group_.triangles.size() <= parallel_grain_size) return of_chunk(0, group_.triangles.size());
        SahBins all;
        for (const SahBins& chunk : parallel_map_chunks(group_.triangles.size(), parallel_grain_size, of_chunk)) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                for (std::size_t i = 0; i < bin_count; ++i) all[axis][i].add(chunk[axis][i]);
            }
        }
        return all;
    }

    void partition_at(const SplitPlane& plane) const {
        const std::span<TriangleRef> all = group_.triangles;
        const auto is_before = [&](const TriangleRef& triangle) {
            return bin_of(triangle.box())[plane.axis] < plane.bin;
        };
        if (all.size() <= 4 * parallel_grain_size) {
            std::ranges::partition(all, is_before);
            return;
        }
        // As many misplaced triangles lie on one side as on the other, so they swap in pairs.
        const auto misplaced = parallel_map_if(
            all.size(), [&](std::size_t i) { return is_before(all[i]) != (i < plane.before.count); },
            [](std::size_t i) { return static_cast<std::uint32_t>(i); });
        const std::size_t pairs = misplaced.size() / 2;
        parallel_chunks(pairs, parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) std::swap(all[misplaced[i]], all[misplaced[pairs + i]]);
        });
    }

    const TriangleGroup& group_;
    Float4 scale_;
};

/// Returns the box's centre along each axis where that is far from 0, and 0 along the others. Subtracting it is then
/// exact (Sterbenz's lemma).
Vec3f exact_centre(const FloatBox& box) {
    const Float4 middle = box.low / 2 + box.high / 2;
    return rgb_of(box.high - box.low < abs(middle) / 2 ? middle : Float4{});
}

/// The boxes at shutter open and close. Interpolating them bounds anything that moves linearly.
struct ShutterBounds {
    FloatBox first, last;
};

}  // namespace

/// Builds the hierarchy top down. Each node splits its group of the largest surface area until it has eight children or
/// only leaves. Threads allocate nodes and leaves in any order, which changes the memory layout but not what a ray
/// hits.
class RayBvh::Builder {
public:
    explicit Builder(RayBvh& bvh) : bvh_(bvh) {}

    void build() {
        Buffer<TriangleRef> triangles = make_triangle_refs(bvh_.mesh_);
        // The buffers are sized for the worst case. Their unused pages are never touched.
        bvh_.leaves_.resize(triangles.size() / min_leaf_size + 1);
        bvh_.nodes_.resize(bvh_.leaves_.size() * 2 / 3 + 1);
        const TriangleGroup all = TriangleGroup::of(triangles);
        bvh_.centre_ = exact_centre(all.box);
        auto [whole, last] = fill_node(all, bvh_.nodes_[0], 0);
        whole.add(last);
        const Bounds bounds{rgb_of(whole.low).as<double>(), rgb_of(whole.high).as<double>()};
        bvh_.max_coordinate_ = max_component(max(abs(bounds.low), abs(bounds.high)));
        bvh_.bounds_ = bounds.padded(relative_error * bvh_.max_coordinate_);
    }

private:
    ShutterBounds fill_leaf(std::span<const TriangleRef> triangles, Leaf& leaf) const {
        ShutterBounds shutter_bounds;
        leaf = {};
        // Unused lanes hold NaN, which no ray hits.
        for (auto& axis : leaf.corners) axis.fill({broadcast(std::numeric_limits<float>::quiet_NaN()), Float8{}});
        for (std::size_t lane = 0; lane < triangles.size(); ++lane) {
            leaf.triangles[lane] = triangles[lane].index;
            leaf.vertices[lane] = bvh_.mesh_.triangles[triangles[lane].index];
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const auto& vertex = bvh_.mesh_.vertices[leaf.vertices[lane][corner]];
                const Vec3f place = vertex.position - bvh_.centre_;
                for (int axis = 0; axis < 3; ++axis) {
                    leaf.corners[axis][corner].value[lane] = place[axis];
                    leaf.corners[axis][corner].rate[lane] = vertex.velocity[axis];
                }
                shutter_bounds.first.add(place - vertex.velocity * bvh_.half_shutter_);
                shutter_bounds.last.add(place + vertex.velocity * bvh_.half_shutter_);
            }
        }
        return shutter_bounds;
    }

    ShutterBounds fill_node(const TriangleGroup& whole, Node& node, int level) {
        std::array<TriangleGroup, 8> groups{whole};
        std::size_t count = 1;
        for (; count < groups.size(); ++count) {
            TriangleGroup& largest = *std::ranges::max_element(
                std::span(groups).first(count), {},
                [](const TriangleGroup& group) { return group.is_leaf() ? -1 : max(group.box.half_area(), 0.0F); });
            if (largest.is_leaf()) break;
            const auto halves = level < sah_levels ? SahSplitter(largest).split() : split_median(largest);
            largest = halves[0];
            groups[count] = halves[1];
        }

        std::array<ShutterBounds, 8> child_bounds;
        node.children = {};
        node.lanes = (1U << count) - 1;
        const auto fill_child = [&](std::size_t i) {
            const std::uint32_t index = groups[i].is_leaf() ? leaves_taken_++ : nodes_taken_++;
            node.children[i] = groups[i].is_leaf() ? index | leaf_bit : index;
            child_bounds[i] = groups[i].is_leaf() ? fill_leaf(groups[i].triangles, bvh_.leaves_[index])
                                                  : fill_node(groups[i], bvh_.nodes_[index], level + 1);
        };
        if (whole.triangles.size() > 1024) {
            parallel_for(count, fill_child);
        } else {
            for (std::size_t i = 0; i < count; ++i) fill_child(i);
        }
        return store_sides(child_bounds, node);
    }

    ShutterBounds store_sides(const std::array<ShutterBounds, 8>& child_bounds, Node& node) const {
        ShutterBounds all;
        for (std::size_t i = 0; i < child_bounds.size(); ++i) {
            const auto& [first, last] = child_bounds[i];
            all.first.add(first);
            all.last.add(last);
            for (std::size_t side = 0; side < node.sides.size(); ++side) {
                const auto of = [&](const FloatBox& box) {
                    // GCC 12's sanitizers miscompile a subscript applied directly to the conditional expression.
                    const Float4 corner = side % 2 == 0 ? box.low : box.high;
                    return corner[side / 2];
                };
                const float half_way = (of(last) - of(first)) / 2;
                node.sides[side].value[i] = of(first) + half_way;
                node.sides[side].rate[i] = half_way == 0 ? 0 : half_way / bvh_.half_shutter_;
            }
        }
        return all;
    }

    RayBvh& bvh_;
    std::atomic<std::uint32_t> nodes_taken_ = 1, leaves_taken_ = 0;
};

RayBvh::RayBvh(const ShadedMesh& mesh, float half_shutter) : mesh_(mesh), half_shutter_(half_shutter) {
    Builder(*this).build();
}

}  // namespace mote
