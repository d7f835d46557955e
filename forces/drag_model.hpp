#pragma once

#include <optional>

#include "forces/force.hpp"

namespace mote {

/// Linear and quadratic drag toward the velocity of a surrounding fluid. Drag, wind, water and wind fields share it.
class DragModel {
public:
    void declare(Fields& fields);

    bool is_given() const { return rate_ || coefficient_ || quadratic_; }
    /// Reports a scene error unless one of the drag settings is given.
    void require(const Fields::ParsedMap& parsed) const;

    ForceNeeds needs() const;
    double quadratic(double time) const { return quadratic_ ? quadratic_->at(time) : 0; }

    void add_to(const ForceInput& input, const Vec3& flow, ForceAccumulator& accumulator) const;
    void add_to(const ForceInput& input, const Vec3Lanes& flow, ForceAccumulator& accumulator) const;
    /// Adds the drag scaled by each lane's `weight`.
    void add_weighted(const Lanes<double>& weight, const ForceInput& input, const Vec3& flow,
                      ForceAccumulator& accumulator) const;

private:
    struct Rates;
    Rates at(double time) const;

    std::optional<Animated<double>> rate_, coefficient_, quadratic_;
};

}  // namespace mote
