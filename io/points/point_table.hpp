#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/error.hpp"
#include "core/geometry/bounds.hpp"
#include "io/files/shared_bytes.hpp"
#include "io/files/strided_view.hpp"

namespace mote {

/// One attribute of all the points.
struct Column {
    std::string name;
    std::vector<StridedView> components;
    /// Whether it is one of mote's attributes, under mote's name. Any other keeps the file's name.
    bool is_standard = false;
    /// Makes it text: each number is a place in this list, and any other number is the empty text.
    std::optional<std::vector<std::string>> strings{};

    std::size_t width() const { return components.size(); }
    std::string_view string_at(std::size_t row, std::size_t component) const;
    /// "float32[3]", "text"
    std::string type_name() const;
};

/// The units and axes that a file says its points are in.
struct CoordinateSystem {
    double metres_per_unit = 1;
    bool is_z_up = false;
    bool is_left_handed = false;

    friend bool operator==(const CoordinateSystem&, const CoordinateSystem&) = default;
};

/// What a point cache holds, in any format. The columns are views, mostly of the file's own bytes.
struct PointTable {
    /// Ids and row numbers are 32 bits.
    static constexpr std::size_t max_points = 2'147'483'647;
    static constexpr std::size_t max_components = 4096;

    std::size_t count = 0;
    std::vector<Column> columns;

    std::string format;  ///< For people: "classic bgeo".
    std::optional<int> frame;
    std::optional<FrameRate> fps;
    std::vector<std::string> emitter_names;
    /// False if the rows are in an order of the format's own.
    bool has_order = true;
    /// What else the file holds, such as "the array attribute 'neighbours'".
    std::vector<std::string> skipped;

    /// What was not read as its name would suggest, each as the rest of a sentence about the file.
    std::vector<std::string> warnings;
    std::optional<CoordinateSystem> coordinates;  ///< None if the file does not say.
    /// Keeps alive what the columns view.
    std::vector<std::shared_ptr<const void>> storage;

    /// The standard column of that name, or null.
    const Column* find(std::string_view name) const;

    /// Throws Error if there would be too many components.
    Column& add(std::string_view name, std::vector<StridedView> components);
    /// Of `width` numbers in a row from `first` on, which strides from point to point.
    Column& add(std::string_view name, const StridedView& first, std::size_t width);
    void retain(const SharedBytes& bytes) { storage.push_back(std::make_shared<SharedBytes>(bytes)); }

    /// Room for `width` values a point, left unset.
    template <class T>
    std::span<T> allocate(std::size_t width = 1) {
        const SharedBytes bytes(count, width * sizeof(T));
        retain(bytes);
        return bytes.as<T>();
    }

    /// A copy in another type, as Numbers::load converts it.
    template <LoadableScalar T>
    StridedView copy_as(const StridedView& numbers) {
        const std::span<T> copy = allocate<T>();
        numbers.load(0, copy);
        return StridedView::of(copy.data());
    }

    /// Each ignores a value that makes no sense. A rate next to one of NTSC's is taken as that.
    void set_fps(double per_second);
    void set_frame(double number);
    void add_emitter_name(double index, std::string name);
};

/// Whether `test(value)` holds for the first `count` numbers; if not, the first row where it fails.
std::optional<std::size_t> first_failing(const StridedView& numbers, std::size_t count, bool (*test)(double));

/// Of the finite positions.
Bounds bounds_of(const PointTable& table);

/// The rows by rising `id`, equal ids in their own order; or nothing if they are so already.
std::optional<std::vector<std::uint32_t>> rows_by_id(const PointTable& table);

/// A copy of those rows.
PointTable gather_rows(const PointTable& table, std::span<const std::uint32_t> rows);

}  // namespace mote
