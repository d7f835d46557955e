#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/params/schema.hpp"

namespace mote {

/// How a scene writes a T. Each specialisation has `read(node, reading)`, `kind()` for the manual,
/// `show(value)` for defaults, and `schema(range)` for editors. See spelling.hpp.
template <class T>
struct Spelling;

class Fields;

/// A struct of settings: its initialisers are the defaults, and `declare` lists its fields.
template <class T>
concept Settings = requires(T& settings, Fields& fields) { settings.declare(fields); };

/// One setting, as the manual lists it.
struct FieldDescription {
    std::string name, kind, unit, range, default_value, help;
};

/// The table of a settings struct, bound to one instance. Parsing, range checks, suggestions, the
/// JSON Schema and the reference page all come from it.
class Fields {
public:
    struct Field {
        std::string_view name, unit, help;
        Range range;
        bool is_required = false;
        std::function<void(const Node&, const Reading&)> read;
        std::function<void(FieldDescription&, std::vector<FieldDescription>&)> describe;
        Schema (*schema)(const Range&) = nullptr;

        void required() { is_required = true; }
    };

    /// The map just read, for rules that span several fields.
    struct Given {
        const Node& map;
        const Reading& reading;

        bool has(std::string_view key) const { return map.find(key) != nullptr; }
        /// Fails at `key`, or at the map if it has no such key.
        [[noreturn]] void fail(std::string_view key, std::string_view fault) const;
        [[noreturn]] void fail(std::string_view fault) const;
        /// Runs `open`, and reports an Error or a warning from it at `key`, which names the file.
        void load(std::string_view key, const std::function<void()>& open) const;
    };

    template <class T>
    Field& add(std::string_view name, T& member, std::string_view unit, const Range& range, std::string_view help) {
        const auto read = [&member](const Node& node, const Reading& reading) {
            member = Spelling<T>::read(node, reading);
        };
        const auto describe = [&member](FieldDescription& field, std::vector<FieldDescription>& nested) {
            field.kind = Spelling<T>::kind();
            field.default_value = Spelling<T>::show(member);
            if constexpr (requires { Spelling<T>::nested(); }) nested = Spelling<T>::nested();
        };
        return fields_.emplace_back(Field{name, unit, help, range, false, read, describe, Spelling<T>::schema});
    }

    template <class T>
    Field& add(std::string_view name, T& member, std::string_view help) {
        return add(name, member, "", any_number, help);
    }

    /// A key that the caller reads itself.
    void reserve(std::string_view name);

    /// Runs after reading, if every field was valid.
    void rule(std::function<void(const Given&)> check) { rules_.push_back(std::move(check)); }

    /// Fills the members from a map. Reports every fault, then throws Rejected if there was one.
    void read(const Node& map, const Reading& reading) const;

    std::vector<FieldDescription> describe() const;
    /// Of the keys that were added.
    schema::Keys schemas() const;

private:
    bool read_entry(const Node& entry, const Reading& reading) const;

    std::vector<Field> fields_;
    std::vector<std::function<void(const Given&)>> rules_;
};

template <Settings T>
void read_settings(T& settings, const Node& map, const Reading& reading) {
    Fields fields;
    settings.declare(fields);
    fields.read(map, reading);
}

template <Settings T>
std::vector<FieldDescription> describe_settings(T& settings) {
    Fields fields;
    settings.declare(fields);
    return fields.describe();
}

template <class... T>
schema::Keys schemas_of(T&&... settings) {
    Fields fields;
    (settings.declare(fields), ...);
    return fields.schemas();
}

}  // namespace mote
