#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace mote {

/// The tolerances and exclusions that decide what counts as a difference. A name selects an attribute, a grid or a
/// channel, and its components: `forward` selects `forward.u`.
class DiffCriteria {
public:
    /// Parses "0.01" or "velocity=0.1". Throws Error if the text is malformed.
    void add_tolerance(std::string_view text);
    /// Parses "0.001" or "0.1%". Throws Error if the text is malformed.
    void set_outliers(std::string_view text);
    void ignore(std::string name) { ignored_.insert(std::move(name)); }

    /// `ignores` and `tolerance_of` record the name as seen. They may be called from several threads.
    bool ignores(const std::string& name) const;
    double tolerance_of(const std::string& name) const;
    /// The share of an attribute's particles, voxels or pixels that may be beyond the tolerance.
    double outliers() const { return outliers_; }

    /// Throws Error if a tolerance is for a name that no file had, which must be a typo.
    void require_names_seen() const;
    /// The ignored names that no file had.
    std::vector<std::string> unused_ignores() const;

private:
    void note(const std::string& name) const;
    bool was_seen(const std::string& given) const;

    double tolerance_ = 0;
    double outliers_ = 0;
    std::map<std::string, double> tolerances_;
    std::set<std::string> ignored_;
    mutable std::set<std::string> seen_;
    mutable std::mutex mutex_;
};

}  // namespace mote
