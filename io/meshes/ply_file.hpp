#pragma once

#include <string_view>
#include <vector>

#include "core/particles/strided_view.hpp"

namespace mote {

/// A PLY file, as text or in either byte order. It views the bytes that it was given, and throws Errors that name no
/// file.
struct PlyFile {
    /// One column of an element: a number or a list for each row.
    struct Property {
        std::string_view name;
        ScalarType type;
        std::optional<ScalarType> count_type;  ///< The type of a list's length; empty for a scalar.
        StridedView numbers{};                 ///< The values of a scalar property.
        /// The values that cannot be viewed in place. A list's length stands before its items.
        std::vector<double> parsed{};
    };

    /// One table of the file, such as "vertex" or "face", with `count` rows.
    struct Element {
        std::string_view name;
        std::size_t count;
        std::vector<Property> properties{};

        /// Returns null if the element has no such property.
        const Property* find(std::string_view property_name, bool is_list = false) const;
    };

    /// Reads only the header.
    explicit PlyFile(std::string_view bytes);
    void read_body();

    const Element* find(std::string_view element_name) const;
    /// True if the header declares faces or triangle strips, or declares an empty face element and no vertices.
    bool is_mesh() const;

    std::string_view format;
    std::vector<std::string_view> comments;
    std::vector<Element> elements;
    std::string_view body;
};

}  // namespace mote
