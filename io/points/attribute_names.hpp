#pragma once

#include <array>

#include "io/points/point_table.hpp"

namespace mote {

/// The families of attribute names. PLY and CSV are flat: each component has a name of its own.
enum class NamingScheme { flat, houdini, prt, usd };

/// An attribute that mote knows in every format.
struct StandardAttribute {
    std::string_view name;
    std::size_t width;
    std::array<std::string_view, 3> flat;
    std::string_view houdini, prt, usd;
    /// What other tools call it, in lower case and with spaces between.
    std::string_view aliases;

    bool is_integer() const { return name == "id" || name == "emitter" || name.starts_with("cloth_"); }
    std::string_view name_in(NamingScheme naming) const;
};

const StandardAttribute& standard_attribute(std::string_view name);

/// Whether numbers of that name and width would be read back as one of mote's attributes.
bool is_reserved_name(std::string_view name, std::size_t width, NamingScheme naming);

/// Whether PLY and CSV name one of their components so, in any case.
bool is_flat_standard_name(std::string_view name);

/// Gives a table, as its file names it, mote's names. Flat components are joined into vectors.
void adopt_standard_names(PointTable& table, NamingScheme naming);

/// Shares of `largest`, which become linear if they are sRGB.
StridedView decode_levels(const StridedView& levels, double largest, bool is_srgb, PointTable& table);

/// Colours stored as integers become linear from sRGB, and opacities a share of the type's range.
void decode_integer_colors(PointTable& table);

/// `name`, or with `_2`, `_3`, … the first that is not `taken` and has at most `longest` bytes.
std::string unused_name(const std::string& name, std::size_t longest,
                        const std::function<bool(const std::string&)>& is_taken);

}  // namespace mote
