#include "shot/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel.hpp"
#include "core/math.hpp"
#include "core/text.hpp"
#include "io/points/coordinates.hpp"

namespace mote {
namespace {

MOTE_KERNEL std::size_t count_above_zero(std::span<const double> gaps) {
    std::size_t count = 0;
    for (const double gap : gaps) count += exceeds(gap, 0);
    return count;
}

PointTable corner_uvs(const TriangleMesh& mesh) {
    PointTable table;
    table.count = 3 * mesh.uvs.size();
    if (table.count > 0) table.add("uv", Numbers::of(mesh.uvs[0][0].data(), 2), 2);
    return table;
}

void compare_meshes(const MeshFile& a, const MeshFile& b, const Criteria& criteria, Sketch* sketch,
                    Comparison& result) {
    const auto& ours = a.mesh.triangles;
    const auto& theirs = b.mesh.triangles;
    compare_tables(a.vertices, b.vertices, {"vertex", "", false}, criteria, sketch, result);
    if (!result.expect_same("the triangle count", std::to_string(ours.size()), std::to_string(theirs.size()))) return;
    // The same polygons may be split otherwise once their corners have moved.
    if (ours != theirs && !(a.mesh.faces_hash != 0 && a.mesh.has_topology_of(b.mesh))) {
        const auto [left, right] = std::ranges::mismatch(ours, theirs);
        result.expect_same(fmt::format("triangle {}", left - ours.begin()), fmt::format("({})", fmt::join(*left, ", ")),
                           fmt::format("({})", fmt::join(*right, ", ")));
    }
    if (a.corners.count + b.corners.count > 0 && !criteria.ignores("normal"))
        compare_tables(a.corners, b.corners, {"corner", "", false}, criteria, nullptr, result);
    if (ours == theirs && a.mesh.uvs.size() + b.mesh.uvs.size() > 0 && !criteria.ignores("uv"))
        compare_tables(corner_uvs(a.mesh), corner_uvs(b.mesh), {"corner", "", false}, criteria, nullptr, result);
}

/// A file may use a name twice, or none.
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

void compare_volumes(const VdbContents& a, const VdbContents& b, const Criteria& criteria, Sketch* sketch,
                     Comparison& result) {
    const auto for_each_shared = [&](const auto& ours, const auto& theirs, auto name_of, auto compare) {
        const std::array names{distinct_names(ours, name_of), distinct_names(theirs, name_of)};
        for (const std::string& name : result.match_names("grid", names[0], names[1], criteria)) {
            const auto place_in = [&](const auto& list) { return std::ranges::find(list, name) - list.begin(); };
            compare(ours[place_in(names[0])], theirs[place_in(names[1])], name);
        }
    };
    for (const VdbContents* side : {&a, &b}) result.unread.insert(side->left_out.begin(), side->left_out.end());
    for_each_shared(
        a.grids, b.grids, [](const auto& grid) { return grid->name; },
        [&](const auto& ours, const auto& theirs, const std::string& name) {
            compare_grids(*ours, *theirs, name, criteria, sketch, result);
        });
    for_each_shared(
        a.points, b.points, [](const auto& points) { return points.name; },
        [&](const auto& ours, const auto& theirs, const std::string& name) {
            compare_tables(ours.table, theirs.table, {"particle", name + "/"}, criteria, sketch, result);
        });
}

}  // namespace

MOTE_KERNEL void widen_gaps(std::span<const double> a, std::span<const double> b, std::span<double> gaps) {
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = greater(gap_between(a[i], b[i]), gaps[i]);
}

void Tally::add(double gap, double tolerance, const Place& at, std::uint64_t times) {
    add({times, gap > tolerance ? times : 0, std::isinf(gap) ? times : 0, gap, at});
}

void Tally::add(std::span<const double> gaps, double tolerance, Place first) {
    if (count_above_zero(gaps) == 0) {
        count += gaps.size();
        return;
    }
    for (const double gap : gaps) {
        add(gap, tolerance, first);
        ++first[0];
    }
}

void Tally::add(const Tally& later) {
    count += later.count;
    beyond += later.beyond;
    unmeasured += later.unmeasured;
    if (later.worst <= worst) return;
    worst = later.worst;
    place = later.place;
}

void Measurement::judge(const Criteria& criteria) {
    // A share such as 0.07 of 100 must allow 7, however it was rounded.
    const double allowed = criteria.outliers() * static_cast<double>(tally.count) * (1 + 1e-12);
    fails = tally.unmeasured > 0 || static_cast<double>(tally.beyond) > allowed;
}

std::string Measurement::text() const {
    const std::string units = unit == "vertex" ? fmt::format("{} vertices", tally.count) : counted(tally.count, unit);
    const std::string limit = tolerance > 0 ? fmt::format(" by more than {}", tolerance) : "";
    const std::string size = std::isinf(tally.worst) ? "beyond any tolerance" : fmt::format("by {:.4g}", tally.worst);
    const std::string where = place.size() == 1 ? fmt::format("{} {}", place_kind, place[0])
                                                : fmt::format("{} ({})", place_kind, fmt::join(place, ", "));
    return fmt::format("{}{}: {} of {} differ{}{}; most, {}, at {}: {} in A, {} in B",
                       unit == "pixel" ? "channel " : "", printable(name), tally.beyond, units,
                       tally.beyond == 1 ? "s" : "", limit, size, where, in_a, in_b);
}

std::vector<std::string> Comparison::findings() const {
    std::vector<std::string> lines = structure;
    for (const Measurement& measurement : measurements) {
        if (measurement.fails) lines.push_back(measurement.text());
    }
    return lines;
}

bool Comparison::differs() const {
    return !structure.empty() || std::ranges::any_of(measurements, &Measurement::fails);
}

std::vector<std::string> Comparison::match_names(std::string_view noun, const std::vector<std::string>& a,
                                                 const std::vector<std::string>& b, const Criteria& criteria) {
    std::vector<std::string> shared;
    for (const std::vector<std::string>* side : {&a, &b}) {
        for (const std::string& name : *side) {
            if (criteria.ignores(name)) continue;
            if (std::ranges::count(side == &a ? b : a, name) == 0) {
                structure.push_back(fmt::format("{} {} is only in {}", noun, in_quotes(name), side == &a ? 'A' : 'B'));
            } else if (side == &a) {
                shared.push_back(name);
            }
        }
    }
    return shared;
}

bool Comparison::expect_same(std::string_view what, const std::string& a, const std::string& b) {
    if (a != b) structure.push_back(fmt::format("{} is {} in A, {} in B", what, a, b));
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

Comparison compare_contents(const Contents& a, const Contents& b, const Criteria& criteria, Sketch* sketch) {
    Comparison result;
    result.kind = kind_name(a);
    if (!result.expect_same("the kind of content", result.kind, std::string(kind_name(b)))) return result;
    if (const auto* const table = std::get_if<PointTable>(&a))
        compare_tables(in_scene_coordinates(*table), in_scene_coordinates(std::get<PointTable>(b)), {}, criteria,
                       sketch, result);
    if (const auto* const mesh = std::get_if<MeshFile>(&a))
        compare_meshes(*mesh, std::get<MeshFile>(b), criteria, sketch, result);
    if (const auto* const volumes = std::get_if<VdbContents>(&a))
        compare_volumes(*volumes, std::get<VdbContents>(b), criteria, sketch, result);
    if (const auto* const image = std::get_if<ImageFile>(&a))
        compare_images(*image, std::get<ImageFile>(b), criteria, sketch, result);
    return result;
}

}  // namespace mote
