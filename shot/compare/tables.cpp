// This file compares point tables: particles, and the vertices of meshes.

#include <fmt/core.h>

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "core/runtime/text.hpp"
#include "shot/compare/comparison.hpp"
#include "shot/compare/diff_image.hpp"

namespace mote {
namespace {

/// A batch is small enough that both sides' rows stay in the CPU cache while every column passes over them.
constexpr std::size_t rows_per_batch = 512;

/// A table's rows in the order in which they are compared.
struct TableRows {
    const PointTable& table;
    std::optional<std::vector<std::uint32_t>> rows{};  ///< If unset, all rows are compared in table order.
    std::vector<std::uint32_t> unmatched{};

    std::size_t size() const { return rows ? rows->size() : table.count; }
    std::size_t row(std::size_t i) const { return rows ? (*rows)[i] : i; }

    template <class T>
    void load(const StridedView& numbers, std::size_t first, std::span<T> out) const {
        rows ? numbers.gather(std::span(*rows).subspan(first, out.size()), out) : numbers.load(first, out);
    }

    SharedBytes ids() const {
        SharedBytes memory(size(), sizeof(std::int64_t));
        parallel_chunks(size(), 65536, [&](std::size_t begin, std::size_t end) {
            load(table.find("id")->components[0], begin, memory.as<std::int64_t>().subspan(begin, end - begin));
        });
        return memory;
    }

    static Vec3 vector_at(const Column& column, std::size_t at) {
        return {column.components[0].at(at), column.components[1].at(at), column.components[2].at(at)};
    }
    Vec3 position(std::size_t at) const { return vector_at(*table.find("position"), at); }

    void sort_by_position() {
        std::vector<std::pair<std::array<float, 3>, std::uint32_t>> keyed(table.count);
        for (std::uint32_t at = 0; at < keyed.size(); ++at) {
            const Vec3f point = position(at).as<float>();
            keyed[at] = {is_finite(point) ? std::array{point.x, point.y, point.z} : std::array<float, 3>{}, at};
        }
        std::ranges::sort(keyed);
        std::ranges::transform(keyed, rows.emplace(keyed.size()).begin(), [](const auto& key) { return key.second; });
    }
};

/// Leaves each side with the rows whose ids both have. Equal ids pair up in their own order.
void match_by_id(TableRows& a, TableRows& b) {
    a.rows = rows_by_id(a.table);
    b.rows = rows_by_id(b.table);
    const std::array memory{a.ids(), b.ids()};
    if (memory[0].view() == memory[1].view()) return;

    const std::span<const std::int64_t> ours = memory[0].as<std::int64_t>();
    const std::span<const std::int64_t> theirs = memory[1].as<std::int64_t>();
    std::array<std::vector<std::uint32_t>, 2> shared;
    for (std::size_t i = 0, j = 0; i < ours.size() || j < theirs.size();) {
        const bool takes_ours = j == theirs.size() || (i < ours.size() && ours[i] <= theirs[j]);
        const bool takes_theirs = i == ours.size() || (j < theirs.size() && theirs[j] <= ours[i]);
        if (takes_ours) (takes_theirs ? shared[0] : a.unmatched).push_back(static_cast<std::uint32_t>(a.row(i++)));
        if (takes_theirs) (takes_ours ? shared[1] : b.unmatched).push_back(static_cast<std::uint32_t>(b.row(j++)));
    }
    a.rows = std::move(shared[0]);
    b.rows = std::move(shared[1]);
}

std::string cell_text(const Column& column, std::size_t row, bool in_full = false) {
    std::vector<double> values;
    std::string strings;
    for (std::size_t i = 0; i < column.width(); ++i) {
        values.push_back(column.components[i].at(row));
        if (column.strings) strings += (i > 0 ? ", " : "") + in_quotes(column.string_at(row, i));
    }
    if (column.strings) return strings;
    const StridedView& first = column.components[0];
    return column.width() == 1 && is_integer(first.type) ? std::to_string(first.at<std::int64_t>(row))
                                                         : values_text(values, in_full);
}

/// One long number makes a whole CSV column float64, which must not change how its other cells compare.
void restore_decimals(const StridedView& column, std::span<double> values) {
    if (column.type != ScalarType::float32) return;
    for (double& value : values) value = as_decimal(static_cast<float>(value));
}

class TableComparer {
public:
    TableComparer(const PointTable& a, const PointTable& b, const TableDiffOptions& kind, const DiffCriteria& criteria,
                  Comparison& result)
        : a_{a}, b_{b}, kind_(kind), criteria_(criteria), result_(result) {}

    void run(DiffImage* diff_image) {
        for (const TableRows* side : {&a_, &b_})
            result_.unread.insert(side->table.skipped.begin(), side->table.skipped.end());
        pair_columns();
        const bool can_measure = match_rows();
        const bool is_drawn = diff_image != nullptr && diff_image->should_draw(kind_.prefix);
        if (is_drawn) draw(*diff_image);
        if (can_measure) measure(is_drawn ? diff_image : nullptr);
    }

private:
    struct ColumnPair {
        const Column *a, *b;
        std::string name;
        double tolerance;
    };

    void pair_columns() {
        const auto names_of = [&](const PointTable& table) {
            std::vector<std::string> names;
            names.reserve(table.columns.size());
            for (const Column& column : table.columns) names.push_back(kind_.prefix + column.name);
            return names;
        };
        for (const std::string& name :
             result_.match_names("attribute", names_of(a_.table), names_of(b_.table), criteria_)) {
            const auto column_in = [&](const PointTable& table) {
                return &*std::ranges::find(table.columns, name.substr(kind_.prefix.size()), &Column::name);
            };
            const auto shape_of = [](const Column& column) {
                return pluralize(column.width(), column.strings ? "word" : "number");
            };
            const ColumnPair pair{column_in(a_.table), column_in(b_.table), name, criteria_.tolerance_of(name)};
            if (result_.expect_same("attribute " + in_quotes(name), shape_of(*pair.a), shape_of(*pair.b)))
                pairs_.push_back(pair);
        }
    }

    bool match_rows() {
        const bool has_equal_counts = result_.expect_same(
            fmt::format("the {} count", kind_.unit), std::to_string(a_.table.count), std::to_string(b_.table.count));
        has_ids_ = kind_.matches_by_id && a_.table.find("id") != nullptr && b_.table.find("id") != nullptr &&
                   !criteria_.ignores(kind_.prefix + "id");
        if (!has_ids_) {
            if (has_equal_counts && !(a_.table.has_order && b_.table.has_order)) {
                a_.sort_by_position();
                b_.sort_by_position();
            }
            return has_equal_counts;
        }
        match_by_id(a_, b_);
        std::erase_if(pairs_, [&](const ColumnPair& pair) { return pair.a == a_.table.find("id"); });
        for (const TableRows* side : {&a_, &b_}) {
            const std::size_t count = side->unmatched.size();
            if (count == 0) continue;
            result_.structural_differences.push_back(
                fmt::format("{} {} only in {}{} id {}", pluralize(count, kind_.unit), count == 1 ? "is" : "are",
                            side == &a_ ? 'A' : 'B', count == 1 ? ":" : "; the first has",
                            cell_text(*side->table.find("id"), side->unmatched[0])));
        }
        return true;
    }

    void compute_errors(const ColumnPair& pair, std::size_t first, std::span<double> errors) const {
        std::ranges::fill(errors, 0);
        std::array<std::array<double, rows_per_batch>, 2> values;
        for (std::size_t part = 0; part < pair.a->width(); ++part) {
            const StridedView& ours = pair.a->components[part];
            const StridedView& theirs = pair.b->components[part];
            if (pair.a->strings) {
                for (std::size_t i = 0; i < errors.size(); ++i) {
                    if (pair.a->string_at(a_.row(first + i), part) != pair.b->string_at(b_.row(first + i), part))
                        errors[i] = infinity;
                }
                continue;
            }
            a_.load(ours, first, std::span(values[0]).first(errors.size()));
            b_.load(theirs, first, std::span(values[1]).first(errors.size()));
            if (a_.table.format == "CSV" && b_.table.format == "CSV" && ours.type != theirs.type) {
                restore_decimals(ours, std::span(values[0]).first(errors.size()));
                restore_decimals(theirs, std::span(values[1]).first(errors.size()));
            }
            accumulate_max_errors(values[0], values[1], errors);
            // A double cannot tell the largest integers apart.
            const auto is_wide = [](const StridedView& numbers) {
                return is_integer(numbers.type) && size_of(numbers.type) == 8;
            };
            for (std::size_t i = 0; is_wide(ours) && is_wide(theirs) && i < errors.size(); ++i) {
                const auto bits = [](StridedView numbers, std::size_t row) {
                    numbers.type = ScalarType::int64;
                    return numbers.at<std::int64_t>(row);
                };
                if (bits(ours, a_.row(first + i)) != bits(theirs, b_.row(first + i))) errors[i] = max(errors[i], 1.0);
            }
        }
    }

    void measure(DiffImage* diff_image) {
        constexpr std::size_t task_size = 32 * rows_per_batch;
        std::vector<ErrorStats> task_stats(chunk_count(a_.size(), task_size) * pairs_.size());
        parallel_chunks(a_.size(), task_size, [&](std::size_t begin, std::size_t end) {
            std::array<double, rows_per_batch> room;
            for (std::size_t first = begin; first < end; first += rows_per_batch) {
                const std::span<double> errors = std::span(room).first(std::min(rows_per_batch, end - first));
                for (std::size_t i = 0; i < pairs_.size(); ++i) {
                    compute_errors(pairs_[i], first, errors);
                    task_stats[begin / task_size * pairs_.size() + i].add(errors, pairs_[i].tolerance,
                                                                          {static_cast<std::int64_t>(first)});
                    if (diff_image != nullptr && diff_image->focus() == pairs_[i].name)
                        mark(errors, first, *diff_image);
                }
            }
        });
        for (std::size_t i = 0; i < pairs_.size(); ++i) {
            ChannelDiff channel_diff{pairs_[i].name, kind_.unit, pairs_[i].tolerance};
            for (std::size_t at = i; at < task_stats.size(); at += pairs_.size())
                channel_diff.stats.add(task_stats[at]);
            channel_diff.evaluate(criteria_);
            if (channel_diff.stats.max_error > 0) locate_max_error(pairs_[i], channel_diff);
            result_.channel_diffs.push_back(std::move(channel_diff));
        }
    }

    void locate_max_error(const ColumnPair& pair, ChannelDiff& channel_diff) const {
        const auto match = static_cast<std::size_t>(channel_diff.stats.location[0]);
        const std::size_t row = a_.row(match);
        channel_diff.location_kind = has_ids_ ? "id" : (kind_.matches_by_id ? "row" : kind_.unit);
        if (!has_ids_ && a_.rows)
            result_.unread.emplace("which particle is which, without ids: they were paired by sorted position");
        channel_diff.location = {has_ids_ ? a_.table.find("id")->components[0].at<std::int64_t>(row)
                                          : static_cast<std::int64_t>(row)};
        const bool looks_equal = cell_text(*pair.a, row) == cell_text(*pair.b, b_.row(match));
        channel_diff.in_a = cell_text(*pair.a, row, looks_equal);
        channel_diff.in_b = cell_text(*pair.b, b_.row(match), looks_equal);
    }

    void draw(DiffImage& diff_image) const {
        Bounds both = bounds_of(a_.table);
        both.add(bounds_of(b_.table));
        diff_image.fit_to_points(both, std::max(a_.table.count, b_.table.count));
        for (const TableRows* side : {&a_, &b_}) {
            const Column* const color = side->table.find("color");
            for (std::size_t row = 0; row < side->table.count; ++row)
                diff_image.plot(side == &a_ ? 0 : 1, side->position(row), 0, 1,
                                color != nullptr ? TableRows::vector_at(*color, row) : Vec3::all(1));
            for (const std::uint32_t row : side->unmatched) diff_image.mark(side->position(row), 0, infinity);
        }
    }

    void mark(std::span<const double> errors, std::size_t first, DiffImage& diff_image) const {
        for (std::size_t i = 0; i < errors.size(); ++i) {
            if (errors[i] == 0) continue;
            diff_image.mark(a_.position(a_.row(first + i)), 0, errors[i]);
            diff_image.mark(b_.position(b_.row(first + i)), 0, errors[i]);
        }
    }

    TableRows a_, b_;
    const TableDiffOptions& kind_;
    const DiffCriteria& criteria_;
    Comparison& result_;
    std::vector<ColumnPair> pairs_;
    bool has_ids_ = false;
};

}  // namespace

void compare_tables(const PointTable& a, const PointTable& b, const TableDiffOptions& rows,
                    const DiffCriteria& criteria, DiffImage* diff_image, Comparison& result) {
    TableComparer(a, b, rows, criteria, result).run(diff_image);
}

}  // namespace mote
