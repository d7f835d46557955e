#include <atomic>

#include "core/float4.hpp"
#include "core/parallel_lists.hpp"
#include "render/surfaces/ray_tree.hpp"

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

struct BoxedTriangle {
    Vec3f low, high;
    std::uint32_t index;

    FloatBox box() const { return {with_alpha(low, 0), with_alpha(high, 0)}; }
};

Buffer<BoxedTriangle> boxed_triangles(const ShadedMesh& mesh) {
    Buffer<BoxedTriangle> triangles(mesh.triangles.size());
    parallel_chunks(triangles.size(), list_chunk, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            FloatBox box;
            for (const std::uint32_t corner : mesh.triangles[i]) box.add(mesh.vertices[corner].position);
            triangles[i] = {rgb_of(box.low), rgb_of(box.high), static_cast<std::uint32_t>(i)};
        }
    });
    return triangles;
}

struct TriangleGroup {
    std::span<BoxedTriangle> triangles;
    FloatBox box;

    static TriangleGroup of(std::span<BoxedTriangle> triangles) {
        const auto box_of = [&](std::size_t begin, std::size_t end) {
            FloatBox part;
            for (std::size_t i = begin; i < end; ++i) part.add(triangles[i].box());
            return part;
        };
        TriangleGroup group{triangles, {}};
        for (const FloatBox& part : parallel_parts(triangles.size(), list_chunk, box_of)) group.box.add(part);
        return group;
    }
    bool is_leaf() const { return triangles.size() <= 8; }
};

/// No split leaves fewer on one side, which bounds the number of leaves.
constexpr std::size_t fewest_in_leaf = 4;

std::array<TriangleGroup, 2> split_evenly(const TriangleGroup& group) {
    const std::span<BoxedTriangle> all = group.triangles;
    const int axis = largest_axis(rgb_of(group.box.high - group.box.low));
    std::ranges::nth_element(all, all.begin() + std::ssize(all) / 2, {},
                             [&](const BoxedTriangle& triangle) { return triangle.low[axis]; });
    return {TriangleGroup::of(all.first(all.size() / 2)), TriangleGroup::of(all.subspan(all.size() / 2))};
}

/// Splits a group where the fewest leaves are likely to be met (Wald 2007, "On fast construction of SAH-based bounding
/// volume hierarchies").
class AreaSplitter {
public:
    explicit AreaSplitter(const TriangleGroup& group)
        : group_(group), scale_((slice_count / 2.0F) / max(group.box.high - group.box.low, splat(1e-30F))) {}

    std::array<TriangleGroup, 2> split() const {
        const Slices slices = sliced();
        Plane best;
        for (int axis = 0; axis < 3; ++axis) {
            std::array<Slice, slice_count> from = slices[axis];
            for (int i = slice_count - 1; i > 0; --i) from[i - 1].add(from[i]);
            Slice before;
            for (int i = 1; i < slice_count; ++i) {
                before.add(slices[axis][i - 1]);
                if (lesser(before.count, from[i].count) < fewest_in_leaf) continue;
                const float cost = before.cost() + from[i].cost();
                if (cost < best.cost) best = {cost, axis, i, before, from[i]};
            }
        }
        if (best.slice == 0) return split_evenly(group_);
        partition_at(best);
        return {{{group_.triangles.first(best.before.count), best.before.box},
                 {group_.triangles.last(best.after.count), best.after.box}}};
    }

private:
    static constexpr int slice_count = 16;

    struct Slice {
        FloatBox box;
        std::size_t count = 0;

        void add(const Slice& other) {
            box.add(other.box);
            count += other.count;
        }
        float cost() const { return box.half_area() * static_cast<float>(chunk_count(count, 8)); }
    };
    using Slices = std::array<std::array<Slice, slice_count>, 3>;

    struct Plane {
        float cost = std::numeric_limits<float>::max();
        int axis = 0, slice = 0;
        Slice before{}, after{};
    };

    /// Of its middle, along each axis.
    Vec3i slice_of(const FloatBox& box) const {
        const Float4 place = ((box.low - group_.box.low) + (box.high - group_.box.low)) * scale_;
        return rgb_of(min(max(place, Float4{}), splat(slice_count - 1))).as<int>();
    }

    Slices sliced() const {
        const auto of_chunk = [&](std::size_t begin, std::size_t end) {
            Slices slices;
            for (std::size_t i = begin; i < end; ++i) {
                const Slice own{group_.triangles[i].box(), 1};
                const Vec3i slice = slice_of(own.box);
                for (int axis = 0; axis < 3; ++axis) slices[axis][slice[axis]].add(own);
            }
            return slices;
        };
        if (group_.triangles.size() <= list_chunk) return of_chunk(0, group_.triangles.size());
        Slices all;
        for (const Slices& chunk : parallel_parts(group_.triangles.size(), list_chunk, of_chunk)) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                for (std::size_t i = 0; i < slice_count; ++i) all[axis][i].add(chunk[axis][i]);
            }
        }
        return all;
    }

    void partition_at(const Plane& plane) const {
        const std::span<BoxedTriangle> all = group_.triangles;
        const auto is_before = [&](const BoxedTriangle& triangle) {
            return slice_of(triangle.box())[plane.axis] < plane.slice;
        };
        if (all.size() <= 4 * list_chunk) {
            std::ranges::partition(all, is_before);
            return;
        }
        // As many strays lie on one side as on the other, so they swap in pairs.
        const auto strays = parallel_list_if(
            all.size(), [&](std::size_t i) { return is_before(all[i]) != (i < plane.before.count); },
            [](std::size_t i) { return static_cast<std::uint32_t>(i); });
        const std::size_t pairs = strays.size() / 2;
        parallel_chunks(pairs, list_chunk, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) std::swap(all[strays[i]], all[strays[pairs + i]]);
        });
    }

    const TriangleGroup& group_;
    Float4 scale_;
};

/// The middle of a box along each axis where that is far from 0. Subtracting it then rounds nothing (Sterbenz's lemma).
Vec3f exact_centre(const FloatBox& box) {
    const Float4 middle = box.low / 2 + box.high / 2;
    return rgb_of(box.high - box.low < abs(middle) / 2 ? middle : Float4{});
}

/// Boxes when the shutter opens and when it closes. Those between hold what moves in straight lines.
struct Sweep {
    FloatBox first, last;
};

}  // namespace

/// Threads take nodes and leaves in any order, which changes where they lie but not what a ray finds.
class RayTree::Builder {
public:
    explicit Builder(RayTree& tree) : tree_(tree) {}

    void build() {
        Buffer<BoxedTriangle> triangles = boxed_triangles(tree_.mesh_);
        // The most that there can be. What stays unused is never touched.
        tree_.leaves_.resize(triangles.size() / fewest_in_leaf + 1);
        tree_.nodes_.resize(tree_.leaves_.size() * 2 / 3 + 1);
        const TriangleGroup all = TriangleGroup::of(triangles);
        tree_.centre_ = exact_centre(all.box);
        auto [whole, last] = fill_node(all, tree_.nodes_[0], 0);
        whole.add(last);
        const Bounds bounds{rgb_of(whole.low).as<double>(), rgb_of(whole.high).as<double>()};
        tree_.reach_ = max_component(max(abs(bounds.low), abs(bounds.high)));
        tree_.bounds_ = bounds.padded(rounding_share * tree_.reach_);
    }

private:
    Sweep fill_leaf(std::span<const BoxedTriangle> triangles, Leaf& leaf) const {
        Sweep sweep;
        leaf = {};
        // No ray meets a vacant lane.
        for (auto& axis : leaf.corners) axis.fill({broadcast(std::numeric_limits<float>::quiet_NaN()), Float8{}});
        for (std::size_t lane = 0; lane < triangles.size(); ++lane) {
            leaf.triangles[lane] = triangles[lane].index;
            leaf.vertices[lane] = tree_.mesh_.triangles[triangles[lane].index];
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const auto& vertex = tree_.mesh_.vertices[leaf.vertices[lane][corner]];
                const Vec3f place = vertex.position - tree_.centre_;
                for (int axis = 0; axis < 3; ++axis) {
                    leaf.corners[axis][corner].value[lane] = place[axis];
                    leaf.corners[axis][corner].rate[lane] = vertex.velocity[axis];
                }
                sweep.first.add(place - vertex.velocity * tree_.half_shutter_);
                sweep.last.add(place + vertex.velocity * tree_.half_shutter_);
            }
        }
        return sweep;
    }

    Sweep fill_node(const TriangleGroup& whole, Node& node, int level) {
        std::array<TriangleGroup, 8> groups{whole};
        std::size_t count = 1;
        for (; count < groups.size(); ++count) {
            TriangleGroup& largest = *std::ranges::max_element(
                std::span(groups).first(count), {},
                [](const TriangleGroup& group) { return group.is_leaf() ? -1 : greater(group.box.half_area(), 0.0F); });
            if (largest.is_leaf()) break;
            const auto halves = level < uneven_levels ? AreaSplitter(largest).split() : split_evenly(largest);
            largest = halves[0];
            groups[count] = halves[1];
        }

        std::array<Sweep, 8> sweeps;
        node.children = {};
        node.lanes = (1U << count) - 1;
        const auto fill_child = [&](std::size_t i) {
            const std::uint32_t index = groups[i].is_leaf() ? leaves_taken_++ : nodes_taken_++;
            node.children[i] = groups[i].is_leaf() ? index | leaf_bit : index;
            sweeps[i] = groups[i].is_leaf() ? fill_leaf(groups[i].triangles, tree_.leaves_[index])
                                            : fill_node(groups[i], tree_.nodes_[index], level + 1);
        };
        if (whole.triangles.size() > 1024) {
            parallel_for(count, fill_child);
        } else {
            for (std::size_t i = 0; i < count; ++i) fill_child(i);
        }
        return store_sides(sweeps, node);
    }

    Sweep store_sides(const std::array<Sweep, 8>& sweeps, Node& node) const {
        Sweep all;
        for (std::size_t i = 0; i < sweeps.size(); ++i) {
            const auto& [first, last] = sweeps[i];
            all.first.add(first);
            all.last.add(last);
            for (std::size_t side = 0; side < node.sides.size(); ++side) {
                const auto of = [&](const FloatBox& box) {
                    // GCC 12's sanitizers miscompile a subscript of the choice itself.
                    const Float4 corner = side % 2 == 0 ? box.low : box.high;
                    return corner[side / 2];
                };
                const float half_way = (of(last) - of(first)) / 2;
                node.sides[side].value[i] = of(first) + half_way;
                node.sides[side].rate[i] = half_way == 0 ? 0 : half_way / tree_.half_shutter_;
            }
        }
        return all;
    }

    RayTree& tree_;
    std::atomic<std::uint32_t> nodes_taken_ = 1, leaves_taken_ = 0;
};

RayTree::RayTree(const ShadedMesh& mesh, float half_shutter) : mesh_(mesh), half_shutter_(half_shutter) {
    Builder(*this).build();
}

}  // namespace mote
