// This file compares volumes by value. It descends both VDB trees together, and visits a region that is constant in
// both only once, so such tiles are never expanded into voxels.

#include <fmt/core.h>

#include <algorithm>

#include "core/grids/sparse_grid.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/text.hpp"
#include "shot/compare/comparison.hpp"
#include "shot/compare/diff_image.hpp"

namespace mote {
namespace {

using VoxelValue = VoxelGrid::Value;

std::string vector_text(const Vec3& vector, int width = 3, bool in_full = false) {
    return values_text(std::span<const double>(std::array{vector.x, vector.y, vector.z}).first(width), in_full);
}

double vector_difference(const Vec3& a, const Vec3& b) {
    return max(abs_difference(a.x, b.x), max(abs_difference(a.y, b.y), abs_difference(a.z, b.z)));
}

class GridComparer {
public:
    GridComparer(const VoxelGrid& a, const VoxelGrid& b, const std::string& name, double tolerance)
        : a_(a), b_(b), subject_("grid " + in_quotes(name)), tolerance_(tolerance) {}

    /// Records structural differences, and returns whether the grids can be compared voxel by voxel.
    bool check_structure(Comparison& result) const {
        result.expect_same("the class of " + subject_, a_.grid_class, b_.grid_class);
        if (a_.width != b_.width) return result.expect_same("the type of " + subject_, a_.value_type, b_.value_type);
        if (vector_difference(a_.background, b_.background) > tolerance_)
            result.expect_same("the background of " + subject_, vector_text(a_.background, a_.width),
                               vector_text(b_.background, b_.width));
        // Four points fix an affine transform, and a fifth tells frustums apart.
        for (const Vec3& index : {Vec3{}, Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}, Vec3{64, 64, 64}}) {
            const Vec3 ours = a_.world_position(index);
            const Vec3 theirs = b_.world_position(index);
            // Some tools keep a transform in float32.
            if (vector_difference(ours, theirs) <=
                1.2e-7 * (length(a_.world_position({})) + length(index * a_.voxel_size)))
                continue;
            result.structural_differences.push_back(
                fmt::format("the transform of {} differs: voxel {} is at {} in A, {} in B", subject_,
                            vector_text(index), vector_text(ours), vector_text(theirs)));
            return false;
        }
        return true;
    }

    /// Calls `prepare` with the number of tasks, and then `visit(task, origin, side, in_a, in_b)` for each voxel or
    /// shared tile. Calls for different tasks may run at once.
    template <class Visit>
    void walk(const std::function<void(std::size_t)>& prepare, Visit visit) const {
        std::vector<Vec3i> roots = a_.roots();
        std::ranges::copy(b_.roots(), std::back_inserter(roots));
        std::ranges::sort(roots, {}, [](const Vec3i& origin) { return std::tuple(origin.x, origin.y, origin.z); });
        roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
        constexpr int slabs = VoxelGrid::cell_sides[0] / VoxelGrid::cell_sides[1];
        constexpr auto tasks_per_root = static_cast<std::size_t>(slabs) * slabs;
        prepare(roots.size() * tasks_per_root);
        parallel_for(roots.size() * tasks_per_root, [&](std::size_t task) {
            const auto column = static_cast<int>(task % tasks_per_root);
            for (int z = 0; z < slabs; ++z) {
                descend(
                    roots[task / tasks_per_root] + Vec3i{column / slabs, column % slabs, z} * VoxelGrid::cell_sides[1],
                    1, [&](const Vec3i& origin, int side, const VoxelValue& ours, const VoxelValue& theirs) {
                        visit(task, origin, side, ours, theirs);
                    });
            }
        });
    }

    /// Returns statistics of the value errors, and of the voxels that are active on one side only. Whether a voxel with
    /// the background value is active changes no image, so it does not count.
    std::array<ErrorStats, 2> measure() const {
        std::vector<std::array<ErrorStats, 2>> task_stats;
        walk([&](std::size_t tasks) { task_stats.resize(tasks); },
             [&](std::size_t task, const Vec3i& origin, int side, const VoxelValue& ours, const VoxelValue& theirs) {
                 const double error = vector_difference(ours.parts, theirs.parts);
                 const bool is_empty = !ours.is_active && !theirs.is_active &&
                                       (error == 0 || (ours.parts == a_.background && theirs.parts == b_.background));
                 if (is_empty) return;
                 const auto edge = static_cast<std::uint64_t>(side);
                 const ErrorStats::Coordinates location{origin.x, origin.y, origin.z};
                 task_stats[task][0].add(error, tolerance_, location, edge * edge * edge);
                 const bool is_switched = ours.is_active != theirs.is_active &&
                                          (ours.is_active ? !is_background(b_, theirs) : !is_background(a_, ours));
                 task_stats[task][1].add(is_switched ? 1 : 0, 0, location, edge * edge * edge);
             });
        std::array<ErrorStats, 2> all;
        for (const auto& [values, activity] : task_stats) {
            all[0].add(values);
            all[1].add(activity);
        }
        return all;
    }

    void draw(DiffImage& diff_image) const {
        Bounds both = a_.bounds;
        both.add(b_.bounds);
        diff_image.fit_to_volume(both);
        walk(
            [](std::size_t /*tasks*/) {},
            [&](std::size_t /*task*/, const Vec3i& origin, int side, const VoxelValue& ours, const VoxelValue& theirs) {
                const Vec3 centre = origin.as<double>() + Vec3::all((side - 1) / 2.0);
                const double size = side * max_component(a_.voxel_size);
                for (const auto& [which, grid, value] : {std::tuple(0, &a_, ours), std::tuple(1, &b_, theirs)}) {
                    const double inside = value.parts.x < 0 ? 1 : 0;
                    const double amount =
                        grid->grid_class == "level set" ? inside : (value.is_active ? length(value.parts) : 0);
                    if (amount > 0)
                        diff_image.plot(which, grid->world_position(centre), size, amount * side, Vec3::all(1));
                }
                const double error = vector_difference(ours.parts, theirs.parts);
                if (error > 0 && (ours.is_active || theirs.is_active))
                    diff_image.mark(a_.world_position(centre), size, error);
            });
    }

private:
    /// The inside of a level set holds the negated background, which counts as background too.
    bool is_background(const VoxelGrid& grid, const VoxelValue& value) const {
        return vector_difference(value.parts, grid.background) <= tolerance_ ||
               (grid.grid_class == "level set" && vector_difference(value.parts, -grid.background) <= tolerance_);
    }

    template <class Visit>
    void descend(const Vec3i& origin, std::size_t level, const Visit& visit) const {
        const int side = VoxelGrid::cell_sides.at(level);
        const std::optional<VoxelValue> ours = a_.constant_over(origin, level);
        const std::optional<VoxelValue> theirs = ours ? b_.constant_over(origin, level) : std::nullopt;
        if (theirs) return visit(origin, side, *ours, *theirs);
        if (side == SparseGrid::leaf_side) {
            std::array<std::array<VoxelValue, SparseGrid::leaf_voxels>, 2> values;
            a_.read_leaf(origin, values[0]);
            b_.read_leaf(origin, values[1]);
            for (std::size_t i = 0; i < SparseGrid::leaf_voxels; ++i)
                visit(origin + SparseGrid::voxel_of(i), 1, values[0][i], values[1][i]);
            return;
        }
        const int inner = VoxelGrid::cell_sides.at(level + 1);
        const int across = side / inner;
        for (int i = 0; i < across * across * across; ++i)
            descend(origin + Vec3i{i / across / across, i / across % across, i % across} * inner, level + 1, visit);
    }

    const VoxelGrid& a_;
    const VoxelGrid& b_;
    std::string subject_;
    double tolerance_;
};

std::string voxel_text(const VoxelGrid& grid, const Vec3i& voxel, bool in_full = false) {
    const Vec3i origin{voxel.x & ~7, voxel.y & ~7, voxel.z & ~7};
    std::array<VoxelValue, SparseGrid::leaf_voxels> values;
    grid.read_leaf(origin, values);
    return vector_text(values.at(SparseGrid::index_of(voxel - origin)).parts, grid.width, in_full);
}

}  // namespace

void compare_grids(const VoxelGrid& a, const VoxelGrid& b, const std::string& name, const DiffCriteria& criteria,
                   DiffImage* diff_image, Comparison& result) {
    ChannelDiff channel_diff{name, "voxel", criteria.tolerance_of(name)};
    const GridComparer comparer(a, b, name, channel_diff.tolerance);
    if (diff_image != nullptr && diff_image->should_draw(name) &&
        (diff_image->focus().empty() || diff_image->focus() == name))
        comparer.draw(*diff_image);
    if (!comparer.check_structure(result)) return;
    const auto [values, activity] = comparer.measure();
    channel_diff.stats = values;
    channel_diff.evaluate(criteria);
    ChannelDiff switched{name, "voxel", 0, activity};
    switched.evaluate(criteria);
    if (switched.fails)
        result.structural_differences.push_back(
            fmt::format("grid {}: {} of {} {} active on one side only, such as ({}, {}, {})", in_quotes(name),
                        activity.outliers, pluralize(activity.count, "voxel"), activity.outliers == 1 ? "is" : "are",
                        activity.location[0], activity.location[1], activity.location[2]));
    if (channel_diff.stats.max_error > 0) {
        const auto [x, y, z] = channel_diff.stats.location;
        const Vec3i voxel = Vector3<std::int64_t>{x, y, z}.as<int>();
        channel_diff.location_kind = "voxel";
        channel_diff.location = {x, y, z};
        const bool looks_equal = voxel_text(a, voxel) == voxel_text(b, voxel);
        channel_diff.in_a = voxel_text(a, voxel, looks_equal);
        channel_diff.in_b = voxel_text(b, voxel, looks_equal);
    }
    result.channel_diffs.push_back(std::move(channel_diff));
}

}  // namespace mote
