#pragma once

#include <map>
#include <optional>

#include "io/files/byte_source.hpp"

namespace mote {

/// A value in a layer, which stays text until it is needed.
struct UsdaValue {
    ByteSource::Extent text;
    std::size_t tuples = 0;  ///< How many parentheses it opens.
    bool is_none = false;    ///< True for `None`, which blocks a value.
};

using UsdaMetadata = std::map<std::string, UsdaValue, std::less<>>;

/// An attribute or a relationship.
struct UsdaProperty {
    std::string name;
    std::string type;  ///< Such as "point3f[]", or "rel".
    std::optional<UsdaValue> value{};
    std::vector<std::pair<double, UsdaValue>> samples{};  ///< In order of their time codes.
    UsdaMetadata metadata{};
    bool has_spline = false;
};

/// A prim as one layer spells it.
struct UsdaPrim {
    std::string name, type;
    bool is_defined = true;  ///< False for an `over` or a `class`.
    UsdaMetadata metadata{};
    std::vector<UsdaProperty> properties{};
    std::vector<UsdaPrim> children{};

    const UsdaProperty* find(std::string_view property) const;
};

/// The structure of a layer in USD's text format. Its values are found in one pass, and parsed on demand.
class UsdaLayer {
public:
    explicit UsdaLayer(ByteSource source);

    const ByteSource& source() const { return source_; }
    /// Holds the layer's metadata and its top prims.
    const UsdaPrim& root() const { return root_; }
    /// True if it has sublayers, references, payloads, inherits, variants or value clips.
    bool is_composed() const { return is_composed_; }

    /// Returns all the numbers in a value, however they are nested. T is double or std::int64_t.
    template <class T>
    std::vector<T> numbers(const UsdaValue& value) const;
    /// Returns all the strings, tokens and paths in a value.
    std::vector<std::string> strings(const UsdaValue& value) const;

    std::optional<double> number_in(const UsdaMetadata& metadata, std::string_view key) const;
    /// Returns the first string of an entry, or an empty one.
    std::string string_in(const UsdaMetadata& metadata, std::string_view key) const;

private:
    ByteSource source_;
    UsdaPrim root_;
    bool is_composed_ = false;
};

}  // namespace mote
