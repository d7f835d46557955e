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
    /// If set, the column is text: each number is an index into this list, and one out of range means empty text.
    std::optional<std::vector<std::string>> strings{};

    std::size_t width() const { return components.size(); }
    std::string_view string_at(std::size_t row, std::size_t component) const;
    /// Returns the type for display, such as "float32[3]" or "text".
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

    std::string format;  ///< The format's name for display, such as "classic bgeo".
    std::optional<int> frame;
    std::optional<FrameRate> fps;
    std::vector<std::string> emitter_names;
    /// False if the format reorders the points, as VDB does.
    bool has_order = true;
    /// Describes what the file holds that was not read, such as "the array attribute 'neighbours'".
    std::vector<std::string> skipped;

    /// Warnings about data that was not read as its name suggests. Each continues a sentence about the file.
    std::vector<std::string> warnings;
    std::optional<CoordinateSystem> coordinates;  ///< None if the file does not say.
    /// Keeps alive what the columns view.
    std::vector<std::shared_ptr<const void>> storage;

    /// The standard column of that name, or null.
    const Column* find(std::string_view name) const;

    /// Throws Error if there would be too many components.
    Column& add(std::string_view name, std::vector<StridedView> components);
    /// Adds a column of `width` adjacent components. `first` views the first, and strides from point to point.
    Column& add(std::string_view name, const StridedView& first, std::size_t width);
    void retain(const SharedBytes& bytes) { storage.push_back(std::make_shared<SharedBytes>(bytes)); }

    /// Allocates `width` uninitialised values a point, which the table owns.
    template <class T>
    std::span<T> allocate(std::size_t width = 1) {
        const SharedBytes bytes(count, width * sizeof(T));
        retain(bytes);
        return bytes.as<T>();
    }

    /// Returns a copy that the table owns, converted to T by `StridedView::load`.
    template <LoadableScalar T>
    StridedView copy_as(const StridedView& numbers) {
        const std::span<T> copy = allocate<T>();
        numbers.load(0, copy);
        return StridedView::of(copy.data());
    }

    /// These three ignore invalid values. A rate very near an NTSC rate becomes exactly that rate.
    void set_fps(double per_second);
    void set_frame(double number);
    void add_emitter_name(double index, std::string name);
};

/// Returns the first of `count` rows whose value fails `test`, or nothing if all pass.
std::optional<std::size_t> first_failing(const StridedView& numbers, std::size_t count, bool (*test)(double));

/// Returns the bounding box of the finite positions.
Bounds bounds_of(const PointTable& table);

/// Returns the row indices stably sorted by `id`, or nothing if the table is already sorted or has no ids.
std::optional<std::vector<std::uint32_t>> rows_by_id(const PointTable& table);

/// Returns a copy of the table with just `rows`, in that order.
PointTable gather_rows(const PointTable& table, std::span<const std::uint32_t> rows);

}  // namespace mote
