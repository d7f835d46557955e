#include "core/params/diagnostics.hpp"

#include <algorithm>
#include <tuple>

#include "core/error.hpp"

namespace mote {

void Diagnostics::add(const Location& where, std::string message) { entries_.push_back({where, std::move(message)}); }

void Diagnostics::throw_if_any() const {
    if (entries_.empty()) return;
    std::vector<Entry> sorted = entries_;
    std::ranges::stable_sort(sorted, {}, [](const Entry& entry) {
        const Location& where = entry.where;
        return std::tuple(where.source ? where.source->name : "", where.line, where.column);
    });

    constexpr std::size_t most_shown = 100;
    std::string report;
    for (std::size_t i = 0; i < std::min(sorted.size(), most_shown); ++i) {
        report += fmt::format("{}{}: {}", i > 0 ? "\n" : "", sorted[i].where.text(), sorted[i].message);
    }
    if (sorted.size() > most_shown) report += fmt::format("\n... and {} more errors", sorted.size() - most_shown);
    throw Error(report);
}

}  // namespace mote
