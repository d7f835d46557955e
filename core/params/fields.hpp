#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/params/schema.hpp"

namespace mote {

/// Parses and documents values of type T in a scene file. Each specialisation has `read(node, context)`, `kind()` for
/// the manual, `show(value)` for defaults, and `schema(range)` for editors. See codec.hpp.
template <class T>
struct Codec;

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
    /// One setting: its documentation, its valid range, and the functions bound to its member.
    struct Field {
        std::string_view name, unit, help;
        Range range;
        bool is_required = false;
        std::function<void(const Node&, const ParseContext&)> read;
        std::function<void(FieldDescription&, std::vector<FieldDescription>&)> describe;
        Schema (*schema)(const Range&) = nullptr;

        void required() { is_required = true; }
    };

    /// The map just read, for rules that span several fields.
    struct ParsedMap {
        const Node& map;
        const ParseContext& context;

        bool has(std::string_view key) const { return map.find(key) != nullptr; }
        /// Fails at `key`, or at the map if it has no such key.
        [[noreturn]] void fail(std::string_view key, std::string_view message) const;
        [[noreturn]] void fail(std::string_view message) const;
        /// Runs `open`, and reports an Error or a warning from it at `key`, which names the file.
        void load(std::string_view key, const std::function<void()>& open) const;
    };

    template <class T>
    Field& add(std::string_view name, T& member, std::string_view unit, const Range& range, std::string_view help) {
        const auto read = [&member](const Node& node, const ParseContext& context) {
            member = Codec<T>::read(node, context);
        };
        const auto describe = [&member](FieldDescription& field, std::vector<FieldDescription>& nested) {
            field.kind = Codec<T>::kind();
            field.default_value = Codec<T>::show(member);
            if constexpr (requires { Codec<T>::nested(); }) nested = Codec<T>::nested();
        };
        return fields_.emplace_back(Field{name, unit, help, range, false, read, describe, Codec<T>::schema});
    }

    template <class T>
    Field& add(std::string_view name, T& member, std::string_view help) {
        return add(name, member, "", any_number, help);
    }

    /// Accepts a key that the caller reads itself.
    void reserve(std::string_view name);

    /// Adds a check that runs after reading, if every field was valid.
    void rule(std::function<void(const ParsedMap&)> check) { rules_.push_back(std::move(check)); }

    /// Fills the members from a map. Reports every error, then throws ParseAborted if there was one.
    void read(const Node& map, const ParseContext& context) const;

    std::vector<FieldDescription> describe() const;
    /// Returns the JSON Schema of each key that was added; reserved keys have none.
    schema::Keys schemas() const;

private:
    bool read_entry(const Node& entry, const ParseContext& context) const;

    std::vector<Field> fields_;
    std::vector<std::function<void(const ParsedMap&)>> rules_;
};

template <Settings T>
void read_settings(T& settings, const Node& map, const ParseContext& context) {
    Fields fields;
    settings.declare(fields);
    fields.read(map, context);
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
