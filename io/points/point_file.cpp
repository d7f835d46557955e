#include "io/points/point_file.hpp"

#include <algorithm>

#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"
#include "io/files/compression.hpp"
#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/coordinates.hpp"
#include "io/points/readers.hpp"
#include "io/points/writers.hpp"
#include "io/scenes/object_selection.hpp"
#include "io/vdb/vdb_contents.hpp"

namespace mote {
namespace {

struct PointWriter {
    std::string_view extension;
    decltype(&write_bgeo) write;
};

constexpr auto point_writers = std::to_array<PointWriter>({{".ply", write_ply},
                                                           {".bgeo", write_bgeo},
                                                           {".bgeo.sc", write_compressed_bgeo},
                                                           {".abc", write_alembic},
                                                           {".usda", write_usda},
                                                           {".usdc", write_usdc},
                                                           {".prt", write_prt},
                                                           {".vdb", write_vdb_points},
                                                           {".csv", write_csv}});

PointTable first_vdb_points(const std::filesystem::path& path) {
    VdbContents contents = read_vdb_contents(path);
    if (contents.points.empty()) throw Error("{}: is a VDB file with no points in it", path.string());
    PointTable table = std::move(contents.points.front().table);
    for (const auto& other : std::span(contents.points).subspan(1))
        table.skipped.push_back("the points " + in_quotes(other.name));
    for (const auto& grid : contents.grids) table.skipped.push_back("the volume " + in_quotes(grid->name));
    table.skipped.insert(table.skipped.end(), contents.skipped.begin(), contents.skipped.end());
    return table;
}

PointTable first_scene_points(SceneFilePtr file) {
    const ObjectSelection points(std::move(file), "", ObjectSelection::Use::points);
    return points_at(points, points.start());
}

}  // namespace

PointTable read_points(const std::filesystem::path& path) {
    if (is_scene_file(path)) return first_scene_points(open_scene_file(path));
    const std::string start = read_start(path, sniff_bytes);
    const FileFormat format = sniff_format(start);
    if (format == FileFormat::vdb) return first_vdb_points(path);
    const bool is_scan = format == FileFormat::unknown && format_of_name(path) == FileFormat::scan && !start.empty();
    if (format == FileFormat::unknown && !is_scan)
        with_error_prefix(path.string(), [&] { throw not_a_cache_error(start, path); });
    const SharedBytes bytes = read_bytes(path);
    const auto named = [&](auto work) { return with_error_prefix(path.string(), work); };
    if (format == FileFormat::gzip &&
        sniff_format(named([&] { return gunzip_start(start, signature_bytes); })) == FileFormat::usd)
        return first_scene_points(parse_scene_file(named([&] { return unpacked(bytes); }), path.string()));
    return named([&] { return is_scan ? parse_scan(bytes.view()) : parse_points(bytes); });
}

PointTable read_points_in_scene_units(const std::filesystem::path& path, const WarningHandler& warn) {
    PointTable table = to_scene_coordinates(read_points(path));
    for (const std::string& warning : table.warnings) warn(warning);
    return table;
}

void warn_of_integer_colors(const PointTable& table, const WarningHandler& warn) {
    // From this value up, a colour is more likely an 8-bit level than linear light.
    constexpr double least_color_level = 32;
    const Column* const color = table.find("color");
    if (color != nullptr && std::ranges::all_of(color->components, is_integer, &StridedView::type) &&
        std::ranges::any_of(color->components, [&](const StridedView& levels) {
            return first_failing(levels, table.count, [](double level) { return level < least_color_level; })
                .has_value();
        }))
        warn("has whole-number colours, which are taken as linear light: 255 is 255 times white");
}

std::vector<std::string_view> point_extensions() {
    std::vector<std::string_view> extensions(point_writers.size());
    std::ranges::transform(point_writers, extensions.begin(), &PointWriter::extension);
    return extensions;
}

void write_points(const PointTable& table, std::string_view extension, StagedFile& file, const WarningHandler& warn) {
    std::ranges::find(point_writers, extension, &PointWriter::extension)->write(table, file, warn);
}

void require_finite(const PointTable& table) {
    for (const Column& column : table.columns) {
        for (const StridedView& numbers : column.components) {
            if (!column.is_standard || is_integer(numbers.type)) continue;
            const auto row = first_failing(numbers, table.count,
                                           [](double value) { return std::isfinite(static_cast<float>(value)); });
            if (!row) continue;
            const Column* const id = table.find("id");
            throw Error("the {} of point {}{} is {}, which is not finite in float32", column.name, *row,
                        id != nullptr ? fmt::format(" (id {})", id->components[0].at<std::int64_t>(*row)) : "",
                        numbers.at(*row));
        }
    }
}

}  // namespace mote
