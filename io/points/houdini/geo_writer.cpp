// Writes points as Houdini's binary JSON geometry, compressed as a .bgeo.sc.

#include <numeric>
#include <utility>

#include "core/runtime/byte_order.hpp"
#include "core/runtime/parallel.hpp"
#include "io/points/houdini/blosc_stream.hpp"
#include "io/points/writers.hpp"

namespace mote {
namespace {

/// Builds SideFX's binary JSON, in which brackets stand for themselves and each other value starts with its kind.
class BinaryJson {
public:
    BinaryJson& marks(std::string_view brackets) {
        bytes_ += brackets;
        return *this;
    }
    /// Adds strings, integers and truth values.
    template <class... Values>
    BinaryJson& add(const Values&... values) {
        (add_one(values), ...);
        return *this;
    }
    /// Starts a list of numbers of one type, whose plain bytes must follow.
    BinaryJson& uniform_array(ScalarType type, std::size_t count) {
        bytes_ += {'\x40', static_cast<char>((is_integer(type) ? 0x13 : 0x19) + (size_of(type) == 8 ? 1 : 0))};
        add_length(count);
        return *this;
    }
    std::string take() { return std::exchange(bytes_, {}); }

private:
    void add_length(std::uint64_t length) {
        const bool is_short = length < 0xF1;
        bytes_ += static_cast<char>(is_short ? length : 0xF8);
        if (!is_short) append_little_endian(bytes_, length);
    }
    template <class Value>
    void add_one(const Value& value) {
        if constexpr (std::is_same_v<Value, bool>) {
            bytes_ += value ? '\x31' : '\x30';
        } else if constexpr (std::is_integral_v<Value>) {
            bytes_ += '\x13';
            append_little_endian(bytes_, static_cast<std::int32_t>(value));
        } else {
            bytes_ += '\x27';
            add_length(std::string_view(value).size());
            bytes_ += value;
        }
    }

    std::string bytes_;
};

/// Returns how Houdini is to transform the attribute, or nothing for plain numbers.
std::string_view meaning_of(const StoredColumn& stored) {
    if (!stored.column->is_standard)
        return stored.name == "orient" && stored.components.size() == 4 ? "quaternion" : "";
    if (stored.name == "P") return "point";
    if (stored.name == "v") return "vector";
    return stored.name == "N" ? "normal" : (stored.name == "Cd" ? "color" : "");
}

void append_rows(const AttributeTable& table, const StoredColumn& stored, BloscStreamWriter& out) {
    const RowPacker packer({&stored, 1}, false);
    const std::size_t batch = 1 + (std::size_t{1} << 22U) / packer.row_bytes();
    std::string rows;
    table.for_each_window({.only_column = stored.column->name}, [&](const AttributeTable::Window& window) {
        for (std::size_t first = 0; first < window.rows; first += batch) {
            const std::size_t count = min(batch, window.rows - first);
            rows.resize(count * packer.row_bytes());
            parallel_chunks(count, 1 + batch / 16, [&](std::size_t begin, std::size_t end) {
                packer.pack(first + begin, first + end, &rows[begin * packer.row_bytes()]);
            });
            out.append(rows);
        }
    });
}

void append_attribute(const AttributeTable& table, const StoredColumn& stored, BloscStreamWriter& out) {
    const std::size_t width = stored.components.size();
    const std::string storage =
        fmt::format("{}{}", is_integer(stored.type) ? "int" : "fpreal", 8 * size_of(stored.type));
    const auto& strings = stored.column->strings;
    BinaryJson json;
    json.marks("[[")
        .add("scope", "public", "type", strings ? "string" : "numeric", "name", stored.name, "options")
        .marks("{");
    if (const std::string_view meaning = meaning_of(stored); !meaning.empty())
        json.add("type").marks("{").add("type", "string", "value", meaning).marks("}");
    json.marks("}][").add("size", width, "storage", storage);
    if (strings) {
        json.add("strings").marks("[");
        for (const std::string& text : *strings) json.add(text);
        json.marks("]").add("indices");
    } else {
        json.add("defaults")
            .marks("[")
            .add("size", 1, "storage", "fpreal64", "values")
            .marks("[")
            .add(0)
            .marks("]]")
            .add("values");
    }
    json.marks("[")
        .add("size", width, "storage", storage, "pagesize", 1024, "rawpagedata")
        .uniform_array(stored.type, table.count * width);
    out.append(json.take());
    append_rows(table, stored, out);
    out.append("]]]");
}

void append_details(const PointTable& table, BloscStreamWriter& out) {
    AttributeTable details;
    details.count = 1;
    const std::int32_t frame = table.frame.value_or(0);
    const auto fps = static_cast<float>(table.fps.value_or(FrameRate{}).per_second());
    if (table.frame) details.add("frame", StridedView::of(&frame), 1);
    if (table.fps) details.add("fps", StridedView::of(&fps), 1);
    const std::size_t names = table.emitter_names.size();
    if (names > 0 && names <= PointTable::max_components - 2) {
        const std::span<std::int32_t> places = details.allocate<std::int32_t>(names);
        std::iota(places.begin(), places.end(), 0);
        details.add("emitter_names", StridedView::of(places.data(), names), names).strings = table.emitter_names;
    }
    if (details.columns.empty()) return;
    out.append(BinaryJson().add("globalattributes").marks("[").take());
    for (const Column& column : details.columns)
        append_attribute(details, {column.name, column.components[0].type, column.components, &column}, out);
    out.append("]");
}

}  // namespace

void write_compressed_bgeo(const PointTable& table, StagedFile& file, const WarningHandler& warn) {
    BloscStreamWriter out(file);
    BinaryJson json;
    json.marks("\x7fNSJb[")
        .add("fileversion", "16.5.0", "hasindex", false, "pointcount", table.count, "vertexcount", 0, "primitivecount",
             0);
    json.add("info").marks("{").add("software", "mote").marks("}");
    json.add("topology").marks("[").add("pointref").marks("[").add("indices").marks("[]]]");
    out.append(json.add("attributes").marks("[").add("pointattributes").marks("[").take());
    for (const StoredColumn& stored :
         stored_columns_for(table, {.format = "bgeo", .naming = NamingScheme::houdini}, warn))
        append_attribute(table, stored, out);
    out.append("]");
    append_details(table, out);
    out.append(json.marks("]").add("primitives").marks("[]]").take());
    out.finish();
}

}  // namespace mote
