#include "io/usd/usda_layer.hpp"

#include <algorithm>
#include <charconv>

#include "core/particles/strided_view.hpp"
#include "core/runtime/text.hpp"
#include "io/usd/usda_scanner.hpp"

namespace mote {
namespace {

constexpr int max_prim_depth = 500;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}
bool is_list_edit(std::string_view word) { return is_one_of(word, {"add", "append", "prepend", "delete", "reorder"}); }

class UsdaParser {
public:
    explicit UsdaParser(const ByteSource& source) : in_(source, {0, source.size()}) {}

    UsdaPrim take_layer() {
        UsdaPrim root;
        root.metadata = take_metadata();
        while (in_.peek() != '\0') take_member(root, 0);
        return root;
    }
    bool is_composed() const { return is_composed_; }

private:
    UsdaMetadata take_metadata() {
        UsdaMetadata metadata;
        if (!in_.accept('(')) return metadata;
        while (!in_.accept(')')) {
            // These are a comment, and the offset of a reference.
            if (UsdaScanner::is_quote(in_.peek()) || in_.peek() == '(') {
                in_.skip_value();
                continue;
            }
            std::string key = in_.take_word();
            const bool is_deletion = key == "delete";
            if (is_list_edit(key)) key = in_.take_word();
            in_.expect('=');
            const UsdaValue value = in_.skip_value();
            if (!is_deletion) metadata[key] = value;
            if (!value.is_none && is_one_of(key, {"subLayers", "references", "payload", "inherits", "specializes",
                                                  "variantSets", "clips", "relocates"}))
                is_composed_ = true;
        }
        return metadata;
    }

    void take_member(UsdaPrim& parent, int depth) {
        std::string word = in_.take_word();
        if (is_one_of(word, {"def", "over", "class"}))
            return parent.children.push_back(take_prim(word == "def", depth));
        if (word == "variantSet" || word == "reorder") {
            is_composed_ = is_composed_ || word == "variantSet";
            while (!in_.accept('=')) in_.skip_value();
            in_.skip_value();
            return;
        }
        if (depth == 0) in_.fail("a prim");
        while (is_list_edit(word) || is_one_of(word, {"custom", "uniform", "varying", "config"}))
            word = in_.take_word();
        if (in_.accept('[')) {
            in_.expect(']');
            word += "[]";
        }
        take_property(word, parent);
    }

    UsdaPrim take_prim(bool is_defined, int depth) {
        if (depth > max_prim_depth) throw Error("has prims nested more than {} deep", max_prim_depth);
        UsdaPrim prim;
        prim.is_defined = is_defined;
        if (!UsdaScanner::is_quote(in_.peek())) prim.type = in_.take_word();
        prim.name = in_.take_quoted();
        prim.metadata = take_metadata();
        in_.expect('{');
        while (!in_.accept('}')) take_member(prim, depth + 1);
        return prim;
    }

    void take_property(const std::string& type, UsdaPrim& prim) {
        const std::string word = in_.take_word();
        const std::string name = word.substr(0, word.find('.'));
        const std::string_view part = std::string_view(word).substr(name.size());
        const auto known = std::ranges::find(prim.properties, name, &UsdaProperty::name);
        UsdaProperty& property =
            known != prim.properties.end() ? *known : prim.properties.emplace_back(UsdaProperty{name, type});
        if (in_.accept('=')) {
            if (part == ".timeSamples") return take_samples(property);
            const UsdaValue value = in_.skip_value();
            if (part.empty()) property.value = value;
            property.has_spline = property.has_spline || part == ".spline";
        }
        property.metadata.merge(take_metadata());
    }

    void take_samples(UsdaProperty& property) {
        in_.expect('{');
        while (!in_.accept('}')) {
            const std::optional<double> time = parse_number(in_.take_word(true));
            if (!time || std::abs(*time) > 1e12) in_.fail("a time code");
            in_.expect(':');
            property.samples.emplace_back(*time, in_.skip_value());
        }
        std::ranges::stable_sort(property.samples, {}, &std::pair<double, UsdaValue>::first);
    }

    UsdaScanner in_;
    bool is_composed_ = false;
};

template <class T>
std::optional<T> usd_number(std::string_view word) {
    if (word == "true" || word == "false") return word == "true" ? 1 : 0;
    if constexpr (std::is_integral_v<T>) {
        T whole = 0;
        const auto [stop, failure] = std::from_chars(word.begin(), word.end(), whole);
        return failure == std::errc() && stop == word.end() ? std::optional(whole) : std::nullopt;
    } else {
        return parse_stored_number(word);
    }
}

}  // namespace

const UsdaProperty* UsdaPrim::find(std::string_view property) const {
    const auto found = std::ranges::find(properties, property, &UsdaProperty::name);
    return found != properties.end() ? &*found : nullptr;
}

UsdaLayer::UsdaLayer(ByteSource source) : source_(std::move(source)) {
    UsdaParser parser(source_);
    root_ = parser.take_layer();
    is_composed_ = parser.is_composed();
}

template <class T>
std::vector<T> UsdaLayer::numbers(const UsdaValue& value) const {
    std::vector<T> found;
    if (value.is_none) return found;
    for (UsdaScanner in(source_, value.text); in.peek() != '\0';) {
        if (in.accept('(') || in.accept(')') || in.accept('[') || in.accept(']')) continue;
        const std::string word = in.take_word();
        const std::optional<T> number = usd_number<T>(word);
        if (!number)
            in.fail(
                fmt::format("{} in place of {}", std::is_integral_v<T> ? "an integer" : "a number", in_quotes(word)));
        found.push_back(*number);
    }
    return found;
}

template std::vector<double> UsdaLayer::numbers(const UsdaValue& value) const;
template std::vector<std::int64_t> UsdaLayer::numbers(const UsdaValue& value) const;

std::vector<std::string> UsdaLayer::strings(const UsdaValue& value) const {
    std::vector<std::string> found;
    for (UsdaScanner in(source_, value.text); in.peek() != '\0';) {
        if (UsdaScanner::is_quote(in.peek())) {
            found.push_back(in.take_quoted());
        } else if (!std::ranges::any_of(std::string_view("[](){}="), [&](char mark) { return in.accept(mark); })) {
            in.take_word();
        }
    }
    return found;
}

std::optional<double> UsdaLayer::number_in(const UsdaMetadata& metadata, std::string_view key) const {
    const auto entry = metadata.find(key);
    const std::vector<double> found = entry != metadata.end() ? numbers<double>(entry->second) : std::vector<double>();
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::string UsdaLayer::string_in(const UsdaMetadata& metadata, std::string_view key) const {
    const auto entry = metadata.find(key);
    const std::vector<std::string> found =
        entry != metadata.end() ? strings(entry->second) : std::vector<std::string>();
    return found.empty() ? "" : found[0];
}

}  // namespace mote
