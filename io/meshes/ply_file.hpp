#pragma once

#include <string_view>
#include <vector>

#include "io/files/strided_view.hpp"

namespace mote {

/// A PLY file, as text or in either byte order. It views the bytes that it was given, and throws
/// Errors that say only what is wrong.
struct PlyFile {
    struct Property {
        std::string_view name;
        ScalarType type;
        std::optional<ScalarType> count_type;  ///< Only a list has one.
        StridedView numbers{};                 ///< Unless it is a list.
        /// The values that cannot be viewed in place. A list's length stands before its items.
        std::vector<double> parsed{};
    };

    struct Element {
        std::string_view name;
        std::size_t count;
        std::vector<Property> properties{};

        /// Null if there is none.
        const Property* find(std::string_view property_name, bool is_list = false) const;
    };

    /// Reads only the header.
    explicit PlyFile(std::string_view bytes);
    void read_body();

    const Element* find(std::string_view element_name) const;
    /// By its header: it has faces or triangle strips, or is a mesh with nothing in it.
    bool is_mesh() const;

    std::string_view format;
    std::vector<std::string_view> comments;
    std::vector<Element> elements;
    std::string_view body;
};

}  // namespace mote
