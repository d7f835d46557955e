#include "shot/compare/diff_criteria.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

/// True if `given` selects `name`. In a multi-part image, "part/channel" is selected by its part or its channel.
bool covers(std::string_view given, std::string_view name) {
    const auto is_under = [&](std::string_view text) {
        return text.starts_with(given) &&
               (text.size() == given.size() || text[given.size()] == '.' || text[given.size()] == '/');
    };
    return is_under(name) || is_under(name.substr(name.find('/') + 1));
}

}  // namespace

void DiffCriteria::add_tolerance(std::string_view text) {
    const std::size_t equals = text.rfind('=');
    const double value = parse_number(text.substr(equals + 1)).value_or(-1);
    if (value < 0 || equals == 0)
        throw Error("--tolerance {}: expected a number from 0 up, or NAME=number, as in velocity=0.01", text);
    (equals == std::string_view::npos ? tolerance_ : tolerances_[std::string(trimmed(text.substr(0, equals)))]) = value;
}

void DiffCriteria::set_outliers(std::string_view text) {
    const bool is_percent = text.ends_with('%');
    outliers_ = parse_number(text.substr(0, text.size() - (is_percent ? 1 : 0))).value_or(-1) / (is_percent ? 100 : 1);
    if (outliers_ < 0 || outliers_ >= 1)
        throw Error("--outliers {}: expected a share below 1, such as 0.001, or a percentage, such as 0.1%", text);
}

void DiffCriteria::note(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    seen_.insert(name);
}

bool DiffCriteria::ignores(const std::string& name) const {
    note(name);
    return std::ranges::any_of(ignored_, [&](const std::string& given) { return covers(given, name); });
}

double DiffCriteria::tolerance_of(const std::string& name) const {
    note(name);
    double tolerance = tolerance_;
    std::size_t longest = 0;
    for (const auto& [given, value] : tolerances_) {
        if (given.size() <= longest || !covers(given, name)) continue;
        tolerance = value;
        longest = given.size();
    }
    return tolerance;
}

bool DiffCriteria::was_seen(const std::string& given) const {
    return std::ranges::any_of(seen_, [&](const std::string& name) { return covers(given, name); });
}

void DiffCriteria::require_names_seen() const {
    for (const auto& [given, value] : tolerances_) {
        if (!was_seen(given))
            throw Error("--tolerance {}={}: no file has such an attribute, grid or channel{}", given, value,
                        suggestion(given, std::vector<std::string_view>(seen_.begin(), seen_.end())));
    }
}

std::vector<std::string> DiffCriteria::unused_ignores() const {
    std::vector<std::string> unused;
    std::ranges::copy_if(ignored_, std::back_inserter(unused),
                         [&](const std::string& given) { return !was_seen(given); });
    return unused;
}

}  // namespace mote
