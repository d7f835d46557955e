#include "io/usd/usd_writer.hpp"

#include <utf8.h>

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/usd/usdcat.hpp"

namespace mote {
namespace {

bool is_control(char c) { return (c >= 0 && c < ' ') || c == '\x7f'; }

std::string usd_asset(std::string_view path) {
    if (std::ranges::any_of(path, is_control) || path.find("@@@") != std::string_view::npos)
        throw Error("USD cannot refer to a file called {}", in_quotes(path));
    return fmt::format("{0}./{1}{0}", path.find('@') == std::string_view::npos ? "@" : "@@@", path);
}

void append_value(const UsdArray& array, std::size_t row, std::size_t component, std::string& text) {
    const StoredColumn& stored = array.stored;
    if (stored.column->strings) {
        text += usd_string(stored.column->string_at(row, component));
    } else if (array.name == "widths") {
        const float width = 2 * stored.components[0].at<float>(row);
        if (!std::isfinite(width))
            throw Error("a radius of {} is too large for USD's widths", stored.components[0].at<float>(row));
        append_number(text, StridedView::of(&width), 0, ScalarType::float32);
    } else {
        append_number(text, stored.components[component], row, stored.type);
    }
}

/// Returns the text of some rows of a window that begins at row `first` of the table.
std::string values_of(const UsdArray& array, std::size_t first, std::size_t begin, std::size_t end) {
    std::string text;
    for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t i = 0; i < array.stored.components.size(); ++i) {
            if (first + row > 0 || i > 0) text += ", ";
            if (array.tuple_size > 1 && i == 0) text += '(';
            append_value(array, row, i, text);
        }
        if (array.tuple_size > 1) text += ')';
    }
    return text;
}

/// Clips cannot give metadata, so the stage declares each attribute as the frames do.
std::string declaration_of(const UsdArray& array, bool has_values) {
    const std::size_t tuples = array.stored.components.size() / array.tuple_size;
    const std::string line = fmt::format("    {}[] {}{}", array.type, array.name,
                                         has_values ? " = [" + values_of(array, 0, 0, array.table->count) + "]" : "");
    if (array.interpolation.empty()) return line + '\n';
    return fmt::format("{} (\n{}        interpolation = \"{}\"\n    )\n", line,
                       tuples > 1 ? fmt::format("        elementSize = {}\n", tuples) : "", array.interpolation);
}

std::string layer_header(const UsdPrimToWrite& prim, const std::optional<FrameRate>& fps, std::string_view role,
                         int first, int last) {
    const std::string rates =
        fps ? fmt::format("    framesPerSecond = {0}\n    timeCodesPerSecond = {0}\n", fps->per_second()) : "";
    return fmt::format(R"(#usda 1.0
(
    customLayerData = {{
        string mote = "{}"
    }}
    defaultPrim = "{}"
    metersPerUnit = 1
    upAxis = "Y"
    startTimeCode = {}
    endTimeCode = {}
{})

)",
                       role, prim.name, first, last, rates);
}

/// An empty extent has its corners the wrong way round, as in USD itself.
std::string extent_text(const Bounds& bounds) {
    const auto corner = [](const Vec3& point) {
        const Vec3f finite = max(min(point, Vec3::all(largest_float)), Vec3::all(-largest_float)).as<float>();
        return fmt::format("({}, {}, {})", finite.x, finite.y, finite.z);
    };
    return fmt::format("{}, {}", corner(bounds.low), corner(bounds.high));
}

/// Returns a prim as the stage has it, with the values only of what never changes.
std::string declared_prim(const UsdPrimToWrite& prim, std::string_view metadata = "") {
    std::string text = fmt::format("def {} \"{}\"{}\n{{\n{}", prim.type, prim.name, metadata, prim.uniforms);
    if (prim.extent)
        text +=
            fmt::format("    float3[] extent{}\n", prim.is_constant ? " = [" + extent_text(*prim.extent) + "]" : "");
    for (const UsdArray& array : prim.arrays) text += declaration_of(array, prim.is_constant);
    for (const UsdPrimToWrite& child : prim.children) text += declared_prim(child);
    return text + "}\n";
}

void append_sampled_prim(const UsdPrimToWrite& prim, int frame, StagedFile& file) {
    if (prim.is_constant) return file.append(declared_prim(prim));
    const auto sample_start = [&](std::string_view type, std::string_view name) {
        return fmt::format("    {}[] {}.timeSamples = {{\n        {}: [", type, name, frame);
    };
    const std::string sample_end = "],\n    }\n";
    file.append(fmt::format("def {} \"{}\"\n{{\n{}", prim.type, prim.name, prim.uniforms));
    if (prim.extent) file.append(sample_start("float3", "extent") + extent_text(*prim.extent) + sample_end);
    for (const UsdArray& array : prim.arrays) {
        file.append(declaration_of(array, false) + sample_start(array.type, array.name));
        array.table->for_each_window({.only_column = array.stored.column->name}, [&](const PointTable::Window& window) {
            file.append_chunks(
                window.rows, 1 + 65536 / array.stored.components.size(),
                [&](std::size_t begin, std::size_t end) { return values_of(array, window.first, begin, end); });
        });
        file.append(sample_end);
    }
    for (const UsdPrimToWrite& child : prim.children) append_sampled_prim(child, frame, file);
    file.append("}\n");
}

}  // namespace

std::string usd_string(std::string_view text) {
    std::string escaped = "\"";
    for (const char c : utf8::replace_invalid(std::string(text))) {
        if (c == '"' || c == '\\') escaped += '\\';
        escaped += is_control(c) ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
    }
    return escaped + '"';
}

void write_usd_frame(const UsdPrimToWrite& prim, int frame, const std::optional<FrameRate>& fps,
                     std::string_view extension, StagedFile& file) {
    write_usd_layer(extension, file, [&](StagedFile& text) {
        text.append(layer_header(prim, fps, "frame", frame, frame));
        append_sampled_prim(prim, frame, text);
    });
}

void write_usda(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    write_usd_frame(usd_particles(table, warn), table.frame.value_or(1), table.fps, ".usda", file);
}

void write_usdc(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    write_usd_frame(usd_particles(table, warn), table.frame.value_or(1), table.fps, ".usdc", file);
}

std::string usd_stage_text(const UsdPrimToWrite& model, const std::optional<FrameRate>& fps,
                           std::span<const UsdClip> clips, std::string_view own_name) {
    std::string paths;
    std::string active;
    std::string times;
    for (std::size_t i = 0; i < clips.size(); ++i) {
        const char* const comma = i > 0 ? ", " : "";
        paths += comma + usd_asset(clips[i].path);
        active += fmt::format("{}({}, {})", comma, clips[i].frame, i);
        times += fmt::format("{0}({1}, {1})", comma, clips[i].frame);
    }
    // The stage is its own manifest. Without one, USD would open every frame to find the attributes.
    const std::string metadata = fmt::format(R"( (
    clips = {{
        dictionary default = {{
            double2[] active = [{}]
            asset[] assetPaths = [{}]
            asset manifestAssetPath = {}
            string primPath = "/{}"
            double2[] times = [{}]
        }}
    }}
))",
                                             active, paths, usd_asset(own_name), model.name, times);
    return layer_header(model, fps, "stage", clips.front().frame, clips.back().frame) + declared_prim(model, metadata);
}

}  // namespace mote
