// Reads enough of USD's text format for the frames that mote writes: one Points prim, one time sample.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

class UsdaTokens {
public:
    explicit UsdaTokens(std::string_view text) : text_(text), rest_(text) { advance(); }

    std::string_view peek() const { return next_; }
    std::string_view take() {
        if (next_.empty()) throw Error("is truncated");
        const std::string_view token = next_;
        advance();
        return token;
    }
    bool accept(std::string_view token) { return next_ == token && !take().empty(); }
    void expect(std::string_view token) {
        if (!accept(token)) fail(fmt::format("'{}'", token));
    }
    double take_number() {
        const std::optional<double> number = parse_stored_number(next_);
        if (!number) fail("a number");
        take();
        return *number;
    }

    [[noreturn]] void fail(std::string_view expected) const {
        if (trimmed(rest_).empty()) throw Error("is truncated");
        throw Error("line {}: expected {}, not {}; mote reads only the USD that it wrote",
                    1 + std::count(text_.begin(), rest_.begin(), '\n'), expected, in_quotes(next_));
    }

private:
    static bool is_gap(char c) { return c == ' ' || c == ',' || (c >= '\t' && c <= '\r'); }
    static bool is_mark(char c) {
        return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}' || c == '=';
    }

    void advance() {
        while (!rest_.empty() && (is_gap(rest_.front()) || rest_.front() == '#')) {
            if (rest_.front() == '#') {
                take_line(rest_);
            } else {
                rest_.remove_prefix(1);
            }
        }
        std::size_t length = rest_.empty() ? 0 : 1;
        if (rest_.starts_with('"')) {
            while (length < rest_.size() && rest_[length] != '"') length += rest_[length] == '\\' ? 2 : 1;
            if (++length > rest_.size()) throw Error("is truncated");
        } else if (length > 0 && !is_mark(rest_.front())) {
            while (length < rest_.size() && !is_gap(rest_[length]) && !is_mark(rest_[length])) ++length;
        }
        next_ = rest_.substr(0, length);
        rest_.remove_prefix(length);
    }

    std::string_view text_;
    std::string_view rest_;
    std::string_view next_;
};

std::string usda_unquoted(std::string_view token) {
    std::string text;
    for (std::size_t i = 1; i + 1 < token.size(); ++i) {
        if (token[i] != '\\') {
            text += token[i];
            continue;
        }
        const char kind = token[++i];
        unsigned char byte = kind == 'n' ? '\n' : (kind == 't' ? '\t' : static_cast<unsigned char>(kind));
        if (kind == 'x' && i + 3 < token.size()) {
            std::from_chars(&token[i + 1], &token[i + 3], byte, 16);
            i += 2;
        }
        text += static_cast<char>(byte);
    }
    return text;
}

struct UsdaAttribute {
    std::string_view type;
    std::size_t element_size = 1;
    std::vector<double> reals{};
    std::vector<std::int64_t> integers{};
    std::vector<std::string> strings{};

    std::size_t width() const {
        const std::size_t digit = type == "int64" ? std::string_view::npos : type.find_first_of("234");
        return element_size * (digit == std::string_view::npos ? 1 : static_cast<std::size_t>(type[digit] - '0'));
    }
};

class UsdaReader {
public:
    explicit UsdaReader(std::string_view text) : in_(text) {}

    PointTable read() {
        table_.format = "USD text";
        const std::map<std::string_view, double> layer = take_metadata();
        if (layer.contains("timeCodesPerSecond")) table_.set_fps(layer.at("timeCodesPerSecond"));
        if (layer.contains("startTimeCode")) table_.set_frame(layer.at("startTimeCode"));
        in_.expect("def");
        in_.expect("Points");
        in_.take();
        take_metadata();
        in_.expect("{");
        while (!in_.accept("}")) take_attribute();
        if (!in_.peek().empty()) in_.fail("the end of the file");

        const UsdaAttribute& points = attribute("points");
        table_.count = points.reals.size() / 3;
        table_.emitter_names = attribute("mote:emitterNames").strings;
        for (const std::string_view name : order_) {
            if (name != "extent" && name != "mote:emitterNames") add_column(name, attributes_.at(name));
        }
        adopt_standard_names(table_, NamingScheme::usd);
        return std::move(table_);
    }

private:
    UsdaAttribute& attribute(std::string_view name) { return attributes_[name]; }

    /// Consumes a `( … )` metadata block if one comes next, and returns its numeric entries.
    std::map<std::string_view, double> take_metadata() {
        std::map<std::string_view, double> numbers;
        std::string_view key;
        for (int depth = in_.accept("(") ? 1 : 0; depth > 0;) {
            const std::string_view token = in_.take();
            depth += token == "(" ? 1 : (token == ")" ? -1 : 0);
            if (token == "=" && parse_number(in_.peek())) numbers[key] = in_.take_number();
            key = token;
        }
        return numbers;
    }

    void take_array(UsdaAttribute& into) {
        in_.expect("[");
        const bool is_text = into.type == "string";
        const bool is_whole = into.type.starts_with("int");
        while (!in_.accept("]")) {
            if (in_.accept("(") || in_.accept(")")) continue;
            const std::string_view token = in_.peek();
            if (is_text) {
                into.strings.push_back(usda_unquoted(in_.take()));
            } else if (!is_whole) {
                into.reals.push_back(in_.take_number());
            } else {
                const auto [stop, failure] = std::from_chars(token.begin(), token.end(), into.integers.emplace_back());
                if (failure != std::errc() || stop != token.end()) in_.fail("an integer");
                in_.take();
            }
        }
    }

    void take_attribute() {
        in_.accept("custom");
        in_.accept("uniform");
        const std::string_view type = in_.take();
        in_.expect("[");
        in_.expect("]");
        std::string_view name = in_.take();
        const bool is_sampled = name.ends_with(".timeSamples");
        name = name.substr(0, name.find('.'));
        const auto [entry, is_new] = attributes_.try_emplace(name, UsdaAttribute{type});
        if (is_new) order_.push_back(name);
        if (in_.accept("=")) {
            if (is_sampled) in_.expect("{");
            if (is_sampled) in_.take();
            take_array(entry->second);
            if (is_sampled) in_.expect("}");
        }
        const std::map<std::string_view, double> metadata = take_metadata();
        if (const auto size = metadata.find("elementSize"); size != metadata.end())
            entry->second.element_size = static_cast<std::size_t>(std::clamp(size->second, 1.0, 1e6));
    }

    StridedView store(UsdaAttribute& source, std::size_t width, bool is_width) {
        const auto copy = [&]<class T, class From>(T /*tag*/, const std::vector<From>& values) {
            const std::span<T> kept = table_.allocate<T>(width);
            StridedView::of(values.data()).load(0, kept);
            return StridedView::of(kept.data(), width);
        };
        for (std::size_t i = 0; i < source.strings.size(); ++i) source.integers.push_back(static_cast<std::int64_t>(i));
        for (double& value : source.reals) value *= is_width ? 0.5 : 1;
        if (source.type == "int64") return copy(std::int64_t{}, source.integers);
        if (source.type.starts_with("int") || source.type == "string") return copy(std::int32_t{}, source.integers);
        return source.type.starts_with("double") ? copy(double{}, source.reals) : copy(float{}, source.reals);
    }

    void add_column(std::string_view name, UsdaAttribute& source) {
        const std::size_t values = source.reals.size() + source.integers.size() + source.strings.size();
        if (values != table_.count * source.width())
            throw Error("{} has {} values for {} points", in_quotes(name), values, table_.count);
        const StridedView first = store(source, source.width(), name == "widths");
        if (name.starts_with("primvars:") && !name.starts_with("primvars:display")) name.remove_prefix(9);
        Column& column = table_.add(name, first, source.width());
        if (source.type == "string") column.strings = std::move(source.strings);
        source = {};
    }

    UsdaTokens in_;
    PointTable table_;
    std::map<std::string_view, UsdaAttribute> attributes_;
    std::vector<std::string_view> order_;
};

}  // namespace

bool is_own_usda_frame(std::string_view start) {
    return start.substr(0, 512).find("string mote = \"frame\"") != std::string_view::npos;
}

PointTable parse_usda(std::string_view bytes) { return UsdaReader(bytes).read(); }

}  // namespace mote
