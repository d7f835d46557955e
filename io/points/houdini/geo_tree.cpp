#include "io/points/houdini/geo_tree.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/runtime/text.hpp"
#include "io/files/byte_reader.hpp"

namespace mote {
namespace {

/// Builds the tree from the events of the text parser or the binary parser.
class GeoBuilder {
public:
    explicit GeoBuilder(GeoTree::Parts parts) : parts_(parts) {}

    bool is_done() const { return is_done_; }
    GeoValue take_root() { return std::move(root_); }
    bool is_skipping() const { return skipped_ > 0; }

    void open() {
        if (open_.size() + skipped_ + flattened_ > 100) throw Error("is nested too deeply");
        if (skipped_ > 0 || (open_.size() == 1 && !is_wanted(last_key()))) {
            ++skipped_;
        } else if (flattened_ > 0) {
            ++flattened_;
        } else {
            constexpr auto bulk = std::to_array<std::string_view>(
                {"tuples", "arrays", "rawpagedata", "nvertices", "n_v", "nvertices_rle", "r_v"});
            const bool is_topology = open_.size() == 3 && last_key() == "indices";
            flattened_ = is_topology ? 1 : std::ranges::count(bulk, last_key());
            open_.emplace_back();
        }
    }

    void close() {
        if (skipped_ > 0) {
            if (--skipped_ == 0) open_.back().items.emplace_back();
            return;
        }
        if (flattened_ > 0 && --flattened_ > 0) return;
        GeoValue closed = std::move(current());
        open_.pop_back();
        is_done_ = open_.empty();
        (is_done_ ? root_ : open_.back().items.emplace_back()) = std::move(closed);
    }

    void number(double value) {
        if (skipped_ > 0) return;
        if (flattened_ == 0) {
            current().items.emplace_back().number = value;
            return;
        }
        GeoValue& run = current();
        if (run.stored_count > 0) {
            run.parsed.resize(std::exchange(run.stored_count, 0));
            run.stored.load<double>(0, run.parsed);
        }
        run.parsed.push_back(value);
    }

    void text(std::string_view value) {
        if (skipped_ > 0) return;
        if (flattened_ > 0) throw Error("has the text {} among its numbers", in_quotes(value));
        current().items.emplace_back().text = value;
    }

    /// Adds `count` numbers as the items of the list that was just opened.
    void numbers(const StridedView& values, std::size_t count) {
        if (skipped_ > 0) return;
        if (flattened_ > 0 && current().number_count() == 0) {
            current().stored = values;
            current().stored_count = count;
            return;
        }
        for (std::size_t i = 0; i < count; ++i) number(values.at(i));
    }

private:
    bool is_wanted(std::string_view key) const {
        return key == "attributes" ||
               (parts_ == GeoTree::Parts::polygons && (key == "topology" || key == "primitives"));
    }

    GeoValue& current() {
        if (open_.empty()) throw Error("is not Houdini geometry");
        return open_.back();
    }

    std::string_view last_key() const {
        return open_.empty() || open_.back().items.size() % 2 == 0 ? "" : open_.back().items.back().text;
    }

    GeoTree::Parts parts_;
    GeoValue root_;
    std::vector<GeoValue> open_;
    std::size_t skipped_ = 0;    // The nesting depth inside a skipped list.
    std::size_t flattened_ = 0;  // The nesting depth inside bulk data.
    bool is_done_ = false;
};

/// The handler for nlohmann's parser.
struct GeoTextParser {
    GeoBuilder& builder;
    std::deque<std::string>& texts;
    std::size_t size;

    bool number(double value) const { return builder.number(value), true; }
    bool null() const { return number(0); }
    bool boolean(bool value) const { return number(value ? 1 : 0); }
    bool number_integer(std::int64_t value) const { return number(static_cast<double>(value)); }
    bool number_unsigned(std::uint64_t value) const { return number(static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*text*/) const { return number(value); }
    bool string(const std::string& value) const {
        if (!builder.is_skipping()) builder.text(texts.emplace_back(value));
        return true;
    }
    bool key(const std::string& value) const { return string(value); }
    static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_array(std::size_t /*count*/) const { return builder.open(), true; }
    bool end_array() const { return builder.close(), true; }
    bool start_object(std::size_t count) const { return start_array(count); }
    bool end_object() const { return end_array(); }
    bool parse_error(std::size_t place, const std::string& token, const std::exception& /*error*/) const {
        if (place >= size) throw Error("is truncated");
        throw Error("is not valid JSON at byte {}, near {}", place, in_quotes(token));
    }
};

/// SideFX's binary JSON: a byte for each token's kind, and then its value.
class GeoBinaryParser {
public:
    GeoBinaryParser(std::string_view bytes, GeoBuilder& builder)
        : in_(bytes, bytes.starts_with("\x7f"
                                       "bJSN")),
          builder_(builder) {
        in_.take_bytes(5);
        while (!builder_.is_done()) take_token();
    }

private:
    enum Token : std::uint8_t {
        null = 0x00,
        boolean = 0x10,
        reference = 0x26,
        string = 0x27,
        definition = 0x2B,
        undefinition = 0x2D,
        no = 0x30,
        yes = 0x31,
        uniform_array = 0x40,
    };

    static ScalarType type_of(std::uint8_t token) {
        switch (token) {
            case 0x11: return ScalarType::int8;
            case 0x12: return ScalarType::int16;
            case 0x13: return ScalarType::int32;
            case 0x14: return ScalarType::int64;
            case 0x18: return ScalarType::float16;
            case 0x19: return ScalarType::float32;
            case 0x1A: return ScalarType::float64;
            case boolean:
            case 0x21: return ScalarType::uint8;
            case 0x22: return ScalarType::uint16;
            default: throw Error("is damaged: 0x{:02x} is no token of binary JSON", token);
        }
    }

    std::uint64_t take_length() {
        const auto first = in_.take<std::uint8_t>();
        if (first == 0xF2) return in_.take<std::uint16_t>();
        if (first == 0xF4) return in_.take<std::uint32_t>();
        return first == 0xF8 ? in_.take<std::uint64_t>() : first;
    }

    std::string_view take_text(std::uint8_t token) {
        if (token == string) return in_.take_bytes(take_length());
        const auto found = defined_.find(take_length());
        if (found == defined_.end()) throw Error("is damaged: it refers to a string that it has not defined");
        return found->second;
    }

    StridedView take_numbers(std::uint8_t token, std::uint64_t count) {
        const ScalarType type = type_of(token);
        return {in_.take_bytes(count, size_of(type)).data(), size_of(type), type, in_.is_big_endian()};
    }

    void take_uniform_array() {
        const auto token = in_.take<std::uint8_t>();
        const std::uint64_t count = take_length();
        builder_.open();
        if (token == boolean) {
            std::uint32_t bits = 0;
            for (std::uint64_t i = 0; i < count; ++i) {
                if (i % 32 == 0) bits = in_.take<std::uint32_t>();
                builder_.number(bits >> (i % 32) & 1U);
            }
        } else if (token == string || token == reference) {
            for (std::uint64_t i = 0; i < count; ++i) builder_.text(take_text(token));
        } else {
            builder_.numbers(take_numbers(token, count), count);
        }
        builder_.close();
    }

    void take_token() {
        switch (const auto token = in_.take<std::uint8_t>()) {
            case '[':
            case '{': return builder_.open();
            case ']':
            case '}': return builder_.close();
            case ',':
            case ':': return;
            case null:
            case no:
            case yes: return builder_.number(token == yes ? 1 : 0);
            case string:
            case reference: return builder_.text(take_text(token));
            case definition: {
                const std::uint64_t id = take_length();
                defined_[id] = take_text(string);
                return;
            }
            case undefinition: defined_.erase(take_length()); return;
            case uniform_array: return take_uniform_array();
            default: return builder_.number(take_numbers(token, 1).at(0));
        }
    }

    ByteReader in_;
    GeoBuilder& builder_;
    std::map<std::uint64_t, std::string_view> defined_;
};

}  // namespace

const GeoValue* GeoValue::find(std::string_view key) const {
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
        if (items[i].text == key) return &items[i + 1];
    }
    return nullptr;
}

const GeoValue& GeoValue::at(std::string_view key) const {
    if (const GeoValue* const value = find(key)) return *value;
    throw Error("lacks a '{}' that Houdini geometry has", key);
}

GeoTree::GeoTree(std::string_view bytes, Parts parts) {
    GeoBuilder builder(parts);
    if (bytes.starts_with('\x7f')) {
        const GeoBinaryParser events(bytes, builder);
    } else {
        GeoTextParser events{builder, texts_, bytes.size()};
        nlohmann::json::sax_parse(bytes, &events, nlohmann::json::input_format_t::json, true, true);
    }
    root_ = builder.take_root();
}

}  // namespace mote
