#include "io/points/interpolation.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/math/quaternion.hpp"
#include "core/particles/attributes.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

/// A particle's rows in the two caches.
struct RowPair {
    static constexpr std::uint32_t none = ~0U;
    std::uint32_t earlier, later;

    bool is_in_both() const { return earlier != none && later != none; }
};

/// A column of the result, as each cache has it. One of them may lack it.
struct ColumnPair {
    const Column *earlier, *later;
};

/// A position with a velocity.
struct PathPoint {
    Vec3 position, velocity;
};

/// Interpolates a path whose velocity changes evenly, within as long a span as agrees with the distance covered. That
/// is the cubic Hermite curve for smooth flight, but does not swing through the floor at a bounce, as that would.
PathPoint along_path(const PathPoint& from, const PathPoint& to, double u, double seconds) {
    const Vec3 change = to.velocity - from.velocity;
    const Vec3 mean = (to.position - from.position) / seconds;
    const double turn =
        change == Vec3{} ? 0.5 : std::clamp(dot(to.velocity - mean, change) / length_squared(change), 0.0, 1.0);
    const double half_span = min(turn, 1 - turn);
    const double begun = std::clamp(u - (turn - half_span), 0.0, 2 * half_span);
    const double share = half_span > 0 ? begun / (2 * half_span) : (u > turn ? 1 : 0);
    const double gained = share * begun / 2 + max(u - (turn + half_span), 0.0);
    const Vec3 rest = mean - (from.velocity + change * (1 - turn));
    return {from.position + seconds * (from.velocity * u + change * gained + rest * smoothstep(u)),
            from.velocity + change * share + rest * (6 * u * (1 - u))};
}

class PointInterpolator {
public:
    PointInterpolator(const PointTable& earlier, const PointTable& later, double fraction, double seconds)
        : earlier_(earlier), later_(later), fraction_(fraction), seconds_(seconds) {}

    PointTable interpolate() {
        match_rows();
        result_ = earlier_.count > 0 || later_.count == 0 ? earlier_ : later_;
        result_.count = rows_.size();
        for (Column& column : result_.columns) {
            const ColumnPair pair = pair_of(column);
            const ScalarType type = column.components[0].type;
            if (is_integer(type) && column.name != "position") {
                size_of(type) == 8 || type == ScalarType::uint32 ? fill_nearest<std::int64_t>(column, pair)
                                                                 : fill_nearest<std::int32_t>(column, pair);
            } else {
                type == ScalarType::float64 ? fill_blended<double>(column, pair) : fill_blended<float>(column, pair);
            }
        }
        return std::move(result_);
    }

private:
    ColumnPair pair_of(const Column& model) const {
        const auto find = [&](const PointTable& table) {
            const auto found = std::ranges::find_if(table.columns, [&](const Column& column) {
                return column.name == model.name && column.width() == model.width() &&
                       column.strings.has_value() == model.strings.has_value();
            });
            return found != table.columns.end() ? &*found : nullptr;
        };
        return {find(earlier_), find(later_)};
    }

    /// A particle's age and life say when it is born or dies. Where they do not, that is taken to be halfway.
    bool is_alive(const RowPair& row, double ageing) const {
        if (row.is_in_both()) return true;
        const bool is_born = row.earlier == RowPair::none;
        const Column* const ages = (is_born ? later_ : earlier_).find("age");
        const Column* const lives = earlier_.find("life");
        if (ages != nullptr && is_born) {
            const double age = ages->components[0].at(row.later);
            if (age <= ageing * 1.001) return age >= (1 - fraction_) * ageing - 1e-7;
        } else if (ages != nullptr && lives != nullptr) {
            const double left = lives->components[0].at(row.earlier) - ages->components[0].at(row.earlier);
            if (left <= ageing * 1.001) return left > fraction_ * ageing + 1e-7;
        }
        return is_born == (fraction_ >= 0.5);
    }

    static std::vector<std::int64_t> ids_of(const PointTable& table) {
        std::vector<std::int64_t> ids(table.count);
        std::iota(ids.begin(), ids.end(), 0);
        if (const Column* const column = table.find("id")) column->components[0].load<std::int64_t>(0, ids);
        if (const auto twice = std::ranges::adjacent_find(ids); twice != ids.end())
            throw Error("has the id {} twice, so its particles cannot be matched from frame to frame", *twice);
        return ids;
    }

    void match_rows() {
        const auto lacks_ids = [](const PointTable& table) { return table.count > 0 && table.find("id") == nullptr; };
        if ((lacks_ids(earlier_) || lacks_ids(later_)) && (earlier_.count != later_.count || !earlier_.has_order))
            throw Error("has no 'id' attribute, so its particles cannot be matched from frame to frame");
        const std::vector<std::int64_t> first = ids_of(earlier_);
        const std::vector<std::int64_t> second = ids_of(later_);
        for (std::uint32_t i = 0, j = 0; i < first.size() || j < second.size();) {
            const bool is_in_first = j == second.size() || (i < first.size() && first[i] <= second[j]);
            const bool is_in_second = i == first.size() || (j < second.size() && second[j] <= first[i]);
            const RowPair row{is_in_first ? i++ : RowPair::none, is_in_second ? j++ : RowPair::none};
            rows_.push_back(row);
        }
        const double ageing = ageing_between_frames();
        std::erase_if(rows_, [&](const RowPair& row) { return !is_alive(row, ageing); });
    }

    /// Returns how much older a particle gets. In the cache of a retimed shot, that is not the time between the frames.
    double ageing_between_frames() const {
        const Column* const before = earlier_.find("age");
        const Column* const after = later_.find("age");
        double most = 0;
        for (std::size_t i = 0; before != nullptr && after != nullptr && i < rows_.size(); ++i) {
            if (rows_[i].is_in_both())
                most = max(most, after->components[0].at(rows_[i].later) - before->components[0].at(rows_[i].earlier));
        }
        return most > 0 && std::abs(most / seconds_ - 1) > 1e-3 ? most : seconds_;
    }

    /// Returns the rows that a column has values for.
    static RowPair within(const ColumnPair& pair, const RowPair& row) {
        return {pair.earlier != nullptr ? row.earlier : RowPair::none,
                pair.later != nullptr ? row.later : RowPair::none};
    }

    /// Replaces a column's values. `fill_row(row, values)` is given zeros to begin with.
    template <class T, class FillRow>
    void fill(Column& column, const ColumnPair& pair, FillRow fill_row) {
        const std::size_t width = column.width();
        const std::span<T> values = result_.allocate<T>(width);
        parallel_chunks(rows_.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            std::ranges::fill(values.subspan(begin * width, (end - begin) * width), T{});
            for (std::size_t i = begin; i < end; ++i) {
                const RowPair row = within(pair, rows_[i]);
                if (row.earlier != RowPair::none || row.later != RowPair::none)
                    fill_row(row, values.subspan(i * width, width));
            }
        });
        for (std::size_t k = 0; k < width; ++k) column.components[k] = StridedView::of(values.data() + k, width);
    }

    template <class T>
    void fill_nearest(Column& column, const ColumnPair& pair) {
        // The later cache's texts follow the earlier one's.
        std::size_t first_later_text = 0;
        if (column.strings && pair.earlier != nullptr && pair.later != nullptr) {
            column.strings = pair.earlier->strings;
            first_later_text = column.strings->size();
            std::ranges::copy(*pair.later->strings, std::back_inserter(*column.strings));
        }
        fill<T>(column, pair, [&](const RowPair& row, std::span<T> values) {
            const bool is_later = row.earlier == RowPair::none || (row.is_in_both() && fraction_ >= 0.5);
            for (std::size_t k = 0; k < values.size(); ++k) {
                values[k] =
                    (is_later ? pair.later : pair.earlier)->components[k].at<T>(is_later ? row.later : row.earlier);
                if (is_later && values[k] >= 0) values[k] += static_cast<T>(first_later_text);
            }
        });
    }

    /// Returns the seconds from the one cache that has a particle to the moment that is wanted.
    double offset_of(const RowPair& row) const {
        return (row.earlier == RowPair::none ? fraction_ - 1 : fraction_) * seconds_;
    }

    PathPoint path_of(const RowPair& row) const {
        const auto at = [](const Column* position, const Column* velocity, std::uint32_t index) {
            return PathPoint{position->vector_at(index), velocity->vector_at(index)};
        };
        if (row.is_in_both())
            return along_path(at(positions_.earlier, velocities_.earlier, row.earlier),
                              at(positions_.later, velocities_.later, row.later), fraction_, seconds_);
        const PathPoint known = row.earlier != RowPair::none ? at(positions_.earlier, velocities_.earlier, row.earlier)
                                                             : at(positions_.later, velocities_.later, row.later);
        return {known.position + known.velocity * offset_of(row), known.velocity};
    }

    /// Each cache's orientation is turned on by its own angular velocity, so that more than half a turn a frame is
    /// followed.
    Quaternion orientation_of(const ColumnPair& pair, const RowPair& row) const {
        const auto turned = [](const Column& orient, const Column* spin, std::uint32_t index, double seconds) {
            const Quaternion own = Quaternion{orient.vector_at(index), orient.components[3].at(index)}.unit();
            return spin != nullptr ? Quaternion::of_turn(spin->vector_at(index) * seconds) * own : own;
        };
        const auto from = [&] { return turned(*pair.earlier, spins_.earlier, row.earlier, fraction_ * seconds_); };
        const auto to = [&] { return turned(*pair.later, spins_.later, row.later, (fraction_ - 1) * seconds_); };
        if (!row.is_in_both()) return row.earlier != RowPair::none ? from() : to();
        const Quaternion a = from();
        const Quaternion b = to();
        const double weight = std::copysign(fraction_, dot(a.vector, b.vector) + a.scalar * b.scalar);
        return Quaternion{a.vector * (1 - fraction_) + b.vector * weight,
                          a.scalar * (1 - fraction_) + b.scalar * weight}
            .unit();
    }

    template <class T>
    void fill_blended(Column& column, const ColumnPair& pair) {
        const auto is = [&](std::string_view name) { return column.is_standard && column.name == name; };
        const bool has_paths = (earlier_.count == 0 || velocities_.earlier != nullptr) &&
                               (later_.count == 0 || velocities_.later != nullptr);
        if (has_paths && (is("position") || is("velocity"))) {
            return fill<T>(column, pair,
                           [&, part = is("position") ? &PathPoint::position : &PathPoint::velocity](
                               const RowPair& row, std::span<T> values) {
                               const Vec3 value = path_of(row).*part;
                               for (int axis = 0; axis < 3; ++axis) values[axis] = static_cast<T>(value[axis]);
                           });
        }
        if (column.name == orient_column && column.width() == 4) {
            return fill<T>(column, pair, [&](const RowPair& row, std::span<T> values) {
                const auto [vector, scalar] = orientation_of(pair, row);
                for (int axis = 0; axis < 4; ++axis) values[axis] = static_cast<T>(axis < 3 ? vector[axis] : scalar);
            });
        }
        fill<T>(column, pair, [&, is_age = is("age")](const RowPair& row, std::span<T> values) {
            for (std::size_t k = 0; k < values.size(); ++k) values[k] = static_cast<T>(blended(pair, row, k, is_age));
        });
    }

    double blended(const ColumnPair& pair, const RowPair& row, std::size_t component, bool is_age) const {
        const double first = row.earlier != RowPair::none ? pair.earlier->components[component].at(row.earlier)
                                                          : pair.later->components[component].at(row.later);
        if (!row.is_in_both()) return is_age ? max(first + offset_of(row), 0.0) : first;
        const double last = pair.later->components[component].at(row.later);
        return first == last ? first : lerp(first, last, fraction_);
    }

    const PointTable &earlier_, &later_;
    double fraction_, seconds_;
    ColumnPair positions_{earlier_.find("position"), later_.find("position")};
    ColumnPair velocities_{earlier_.find("velocity"), later_.find("velocity")};
    ColumnPair spins_{earlier_.find_angular_velocity(), later_.find_angular_velocity()};
    std::vector<RowPair> rows_;
    PointTable result_;
};

}  // namespace

PointTable interpolate_points(const PointTable& earlier, const PointTable& later, double fraction, double seconds) {
    return PointInterpolator(earlier, later, fraction, seconds).interpolate();
}

void scale_velocities(PointTable& table, double factor) {
    for (const Column* const column : {table.find("velocity"), table.find_angular_velocity()}) {
        if (column == nullptr) continue;
        for (StridedView& component :
             table.columns[static_cast<std::size_t>(column - table.columns.data())].components) {
            const std::span<float> scaled = table.allocate<float>();
            for (std::size_t i = 0; i < table.count; ++i)
                scaled[i] = static_cast<float>(component.at(i) * factor + 0.0);
            component = StridedView::of(scaled.data());
        }
    }
}

}  // namespace mote
