#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/particles/strided_view.hpp"

namespace mote {

/// A value in Houdini's JSON. Houdini writes most maps as lists of keys and values, so every map is held that way.
struct GeoValue {
    std::string_view text;
    double number = 0;
    std::vector<GeoValue> items;

    /// Bulk data is one flat run of numbers, however it was nested. It is viewed in place by `stored`, or else held in
    /// `parsed`.
    StridedView stored;
    std::size_t stored_count = 0;
    std::vector<double> parsed;

    StridedView numbers() const { return stored_count > 0 ? stored : StridedView::of(parsed.data()); }
    std::size_t number_count() const { return stored_count > 0 ? stored_count : parsed.size(); }

    /// Null if there is no such key.
    const GeoValue* find(std::string_view key) const;
    /// Throws Error if there is no such key.
    const GeoValue& at(std::string_view key) const;
};

/// The parts of a Houdini JSON file that points or polygons need; the others are checked, but left empty.
/// It views the bytes that it was given.
class GeoTree {
public:
    enum class Parts { points, polygons };

    GeoTree(std::string_view bytes, Parts parts);
    const GeoValue& root() const { return root_; }

private:
    GeoValue root_;
    std::deque<std::string> texts_;
};

}  // namespace mote
