#include "shot/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"
#include "core/simd/kernel.hpp"
#include "io/points/coordinates.hpp"

namespace mote {
namespace {

MOTE_KERNEL std::size_t count_above_zero(std::span<const double> errors) {
    std::size_t count = 0;
    for (const double error : errors) count += exceeds_magnitude(error, 0);
    return count;
}

PointTable table_of_uvs(std::span<const Uv> uvs) {
    PointTable table;
    table.count = uvs.size();
    if (table.count > 0) table.add("uv", StridedView::of(uvs[0].data(), 2), 2);
    return table;
}

/// Lists the UVs of a mesh's corners. `by_vertex` lists each vertex's different ones in turn instead, which does not
/// depend on how the polygons were triangulated.
std::vector<Uv> corner_uvs(const TriangleMesh& mesh, bool by_vertex) {
    std::vector<std::pair<std::uint32_t, Uv>> corners;
    for (std::size_t i = 0; i < 3 * mesh.uvs.size(); ++i)
        corners.emplace_back(mesh.triangles[i / 3][i % 3], mesh.uvs[i / 3][i % 3]);
    if (by_vertex) {
        std::ranges::sort(corners);
        corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    }
    std::vector<Uv> uvs(corners.size());
    std::ranges::transform(corners, uvs.begin(), [](const auto& corner) { return corner.second; });
    return uvs;
}

void compare_meshes(const MeshFile& a, const MeshFile& b, const DiffCriteria& criteria, DiffImage* diff_image,
                    Comparison& result) {
    const auto& ours = a.mesh.triangles;
    const auto& theirs = b.mesh.triangles;
    compare_tables(a.vertices, b.vertices, {"vertex", "", false}, criteria, diff_image, result);
    if (!result.expect_same("the triangle count", std::to_string(ours.size()), std::to_string(theirs.size()))) return;
    // The same polygons may be triangulated differently once their corners have moved.
    const bool has_same_faces = ours == theirs || (a.mesh.faces_hash != 0 && a.mesh.has_topology_of(b.mesh));
    if (!has_same_faces) {
        const auto [left, right] = std::ranges::mismatch(ours, theirs);
        result.expect_same(fmt::format("triangle {}", left - ours.begin()), fmt::format("({})", fmt::join(*left, ", ")),
                           fmt::format("({})", fmt::join(*right, ", ")));
    }
    if (a.corners.count + b.corners.count > 0 && !criteria.ignores("normal"))
        compare_tables(a.corners, b.corners, {"corner", "", false}, criteria, nullptr, result);
    if (has_same_faces && a.mesh.uvs.size() + b.mesh.uvs.size() > 0 && !criteria.ignores("uv"))
        compare_tables(table_of_uvs(corner_uvs(a.mesh, ours != theirs)),
                       table_of_uvs(corner_uvs(b.mesh, ours != theirs)), {"corner", "", false}, criteria, nullptr,
                       result);
}

/// Makes the entries' names unique, since a file may repeat a name or leave it empty.
template <class Entries, class NameOf>
std::vector<std::string> distinct_names(const Entries& entries, NameOf name_of) {
    std::vector<std::string> names;
    std::map<std::string, int> uses;
    for (const auto& entry : entries) {
        const std::string name = name_of(entry).empty() ? "unnamed" : name_of(entry);
        const int earlier = uses[name]++;
        names.push_back(earlier == 0 ? name : fmt::format("{}[{}]", name, earlier));
    }
    return names;
}

void compare_volumes(const VdbContents& a, const VdbContents& b, const DiffCriteria& criteria, DiffImage* diff_image,
                     Comparison& result) {
    const auto for_each_shared = [&](const auto& ours, const auto& theirs, auto name_of, auto compare) {
        const std::array names{distinct_names(ours, name_of), distinct_names(theirs, name_of)};
        for (const std::string& name : result.match_names("grid", names[0], names[1], criteria)) {
            const auto place_in = [&](const auto& list) { return std::ranges::find(list, name) - list.begin(); };
            compare(ours[place_in(names[0])], theirs[place_in(names[1])], name);
        }
    };
    for (const VdbContents* side : {&a, &b}) result.unread.insert(side->skipped.begin(), side->skipped.end());
    for_each_shared(
        a.grids, b.grids, [](const auto& grid) { return grid->name; },
        [&](const auto& ours, const auto& theirs, const std::string& name) {
            compare_grids(*ours, *theirs, name, criteria, diff_image, result);
        });
    for_each_shared(
        a.points, b.points, [](const auto& points) { return points.name; },
        [&](const auto& ours, const auto& theirs, const std::string& name) {
            compare_tables(ours.table, theirs.table, {"particle", name + "/"}, criteria, diff_image, result);
        });
}

}  // namespace

MOTE_KERNEL void accumulate_max_errors(std::span<const double> a, std::span<const double> b, std::span<double> errors) {
    for (std::size_t i = 0; i < errors.size(); ++i) errors[i] = max(abs_difference(a[i], b[i]), errors[i]);
}

void ErrorStats::add(double error, double tolerance, const Coordinates& at, std::uint64_t times) {
    add({times, error > tolerance ? times : 0, std::isinf(error) ? times : 0, error, at});
}

void ErrorStats::add(std::span<const double> errors, double tolerance, Coordinates first) {
    if (count_above_zero(errors) == 0) {
        count += errors.size();
        return;
    }
    for (const double error : errors) {
        add(error, tolerance, first);
        ++first[0];
    }
}

void ErrorStats::add(const ErrorStats& later) {
    count += later.count;
    outliers += later.outliers;
    non_finite += later.non_finite;
    if (later.max_error <= max_error) return;
    max_error = later.max_error;
    location = later.location;
}

void ChannelDiff::evaluate(const DiffCriteria& criteria) {
    // A share such as 0.07 of 100 must allow 7, however it was rounded.
    const double allowed = criteria.outliers() * static_cast<double>(stats.count) * (1 + 1e-12);
    fails = stats.non_finite > 0 || static_cast<double>(stats.outliers) > allowed;
}

std::string ChannelDiff::text() const {
    const std::string units = unit == "vertex" ? fmt::format("{} vertices", stats.count) : pluralize(stats.count, unit);
    const std::string limit = tolerance > 0 ? fmt::format(" by more than {}", tolerance) : "";
    const std::string size =
        std::isinf(stats.max_error) ? "beyond any tolerance" : fmt::format("by {:.4g}", stats.max_error);
    const std::string where = location.size() == 1 ? fmt::format("{} {}", location_kind, location[0])
                                                   : fmt::format("{} ({})", location_kind, fmt::join(location, ", "));
    return fmt::format("{}{}: {} of {} differ{}{}; most, {}, at {}: {} in A, {} in B",
                       unit == "pixel" ? "channel " : "", printable(name), stats.outliers, units,
                       stats.outliers == 1 ? "s" : "", limit, size, where, in_a, in_b);
}

std::vector<std::string> Comparison::findings() const {
    std::vector<std::string> lines = structural_differences;
    for (const ChannelDiff& channel_diff : channel_diffs) {
        if (channel_diff.fails) lines.push_back(channel_diff.text());
    }
    return lines;
}

bool Comparison::differs() const {
    return !structural_differences.empty() || std::ranges::any_of(channel_diffs, &ChannelDiff::fails);
}

std::vector<std::string> Comparison::match_names(std::string_view noun, const std::vector<std::string>& a,
                                                 const std::vector<std::string>& b, const DiffCriteria& criteria) {
    std::vector<std::string> shared;
    for (const std::vector<std::string>* side : {&a, &b}) {
        for (const std::string& name : *side) {
            if (criteria.ignores(name)) continue;
            if (std::ranges::count(side == &a ? b : a, name) == 0) {
                structural_differences.push_back(
                    fmt::format("{} {} is only in {}", noun, in_quotes(name), side == &a ? 'A' : 'B'));
            } else if (side == &a) {
                shared.push_back(name);
            }
        }
    }
    return shared;
}

bool Comparison::expect_same(std::string_view what, const std::string& a, const std::string& b) {
    if (a != b) structural_differences.push_back(fmt::format("{} is {} in A, {} in B", what, a, b));
    return a == b;
}

std::string values_text(std::span<const double> values, bool in_full) {
    std::vector<std::string> parts;
    for (const double value : values) {
        const auto single = static_cast<float>(value);
        parts.push_back(std::isnan(value)
                            ? "NaN"
                            : (single == value && !in_full ? fmt::format("{}", single) : fmt::format("{}", value)));
    }
    return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
}

Comparison compare_contents(const FileContents& a, const FileContents& b, const DiffCriteria& criteria,
                            DiffImage* diff_image) {
    Comparison result;
    result.kind = kind_name(a);
    if (!result.expect_same("the kind of content", result.kind, std::string(kind_name(b)))) return result;
    if (const auto* const table = std::get_if<PointTable>(&a))
        compare_tables(to_scene_coordinates(*table), to_scene_coordinates(std::get<PointTable>(b)), {}, criteria,
                       diff_image, result);
    if (const auto* const mesh = std::get_if<MeshFile>(&a))
        compare_meshes(*mesh, std::get<MeshFile>(b), criteria, diff_image, result);
    if (const auto* const volumes = std::get_if<VdbContents>(&a))
        compare_volumes(*volumes, std::get<VdbContents>(b), criteria, diff_image, result);
    if (const auto* const image = std::get_if<ImageFile>(&a))
        compare_images(*image, std::get<ImageFile>(b), criteria, diff_image, result);
    return result;
}

}  // namespace mote
