#include "core/params/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace mote {
namespace {

/// A block map begins at its first entry; its own key is the better place to point at.
const Location& place_of(const Node& map) { return map.key_where.source ? map.key_where : map.where; }

}  // namespace

void Fields::Given::fail(std::string_view key, std::string_view fault) const {
    const Node* const entry = map.find(key);
    reading.child(key, any_number).fail(entry != nullptr ? entry->where : place_of(map), fault);
}

void Fields::Given::fail(std::string_view fault) const { reading.fail(place_of(map), fault); }

void Fields::Given::load(std::string_view key, const std::function<void()>& open) const {
    try {
        open();
    } catch (const Error& error) {
        fail(key, fmt::format("cannot be used: {}", error.what()));
    }
    const Node* const entry = map.find(key);
    for (std::string& warning : std::exchange(reading.scene.file_warnings, {}))
        reading.scene.diagnostics.warn(entry != nullptr ? entry->where : place_of(map), std::move(warning));
}

void Fields::reserve(std::string_view name) { fields_.emplace_back().name = name; }

bool Fields::read_entry(const Node& entry, const Reading& reading) const {
    const auto field = std::ranges::find(fields_, entry.key, &Field::name);
    if (field != fields_.end()) {
        return !field->read || attempt([&] { field->read(entry, reading.child(field->name, field->range)); });
    }
    std::vector<std::string_view> names;
    names.reserve(fields_.size());
    for (const Field& known : fields_) names.push_back(known.name);
    std::string advice = suggestion(entry.key, names);
    // Between braces, `speed: 2,5` is read as `speed: 2` and a key `5`, and `speed:2` as one key.
    if (entry.is_nothing() && parse_number(entry.key))
        advice = "; write decimals with a point, not a comma, and thousands as 1_000";
    if (entry.is_nothing() && entry.key.find(':') != std::string::npos) advice = "; put a space after the colon";
    reading.scene.diagnostics.add(entry.key_where,
                                  fmt::format("unknown key '{}' in {}{}", entry.key, reading.subject(), advice));
    return false;
}

void Fields::read(const Node& map, const Reading& reading) const {
    if (map.is_nothing()) reading.fail(map.where, "is empty; give it settings, or {} for the defaults");
    if (!map.is_map()) reading.fail_expecting(map, "a map of settings");

    bool valid = true;
    for (const Node& entry : map.children) valid = read_entry(entry, reading) && valid;
    const Given given{map, reading};
    for (const Field& field : fields_) {
        // A key that is only misspelt has been reported, with its right spelling.
        const auto is_misspelling = [&](const Node& entry) {
            return std::ranges::count(fields_, entry.key, &Field::name) == 0 &&
                   closest_word(entry.key, std::array{field.name});
        };
        if (field.is_required && !given.has(field.name) && std::ranges::none_of(map.children, is_misspelling)) {
            valid = attempt([&] { given.fail(fmt::format("needs '{}'", field.name)); });
        }
    }
    if (!valid) throw Rejected();

    for (const auto& check : rules_) valid = attempt([&] { check(given); }) && valid;
    if (!valid) throw Rejected();
}

std::vector<FieldDescription> Fields::describe() const {
    std::vector<FieldDescription> rows;
    for (const Field& field : fields_) {
        if (!field.describe) continue;
        FieldDescription row{std::string(field.name), "", std::string(field.unit),
                             field.range.describe(),  "", std::string(field.help)};
        std::vector<FieldDescription> nested;
        field.describe(row, nested);
        if (field.is_required) row.default_value = "required";
        rows.push_back(row);
        for (FieldDescription& inner : nested) {
            inner.name = fmt::format("{}.{}", field.name, inner.name);
            rows.push_back(inner);
        }
    }
    return rows;
}

schema::Keys Fields::schemas() const {
    schema::Keys keys;
    for (const Field& field : fields_) {
        if (field.schema == nullptr) continue;
        FieldDescription row;
        std::vector<FieldDescription> nested;
        field.describe(row, nested);
        std::string help(field.help);
        if (!field.unit.empty()) help += fmt::format(" In {}.", field.unit);
        if (field.is_required) help += " Required.";
        if (!field.is_required && !row.default_value.empty()) help += fmt::format(" Default: {}.", row.default_value);
        keys.emplace_back(field.name, schema::described(field.schema(field.range), trimmed(help)));
    }
    return keys;
}

}  // namespace mote
