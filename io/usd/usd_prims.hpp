#pragma once

#include <deque>
#include <mutex>

#include "io/scenes/affine.hpp"
#include "io/scenes/sample_times.hpp"
#include "io/usd/usda_layer.hpp"

namespace mote {

/// One prim of a flat stage. The children of an instance are those of its prototype.
struct UsdNode {
    const UsdaPrim* prim;
    const UsdNode* parent;
    std::string path;
    /// Within an instance, the path of its prototype and its own, which relationships must be mapped between.
    std::string prototype_path{}, instance_path{};
    std::vector<const UsdNode*> children{};
    std::vector<std::string> transform_ops{};

    const UsdaProperty* find(std::string_view name) const { return prim->find(name); }
    /// Returns the nearest node from this one upward that has the property, or null.
    const UsdNode* owner_of(std::string_view name) const;
};

/// A flat stage's prims, and the values of their attributes at any time in seconds. A property that is null or missing
/// has no values. Its functions are thread safe.
class UsdPrims {
public:
    explicit UsdPrims(UsdaLayer layer);

    const UsdaLayer& layer() const { return layer_; }
    /// Each comes after its parent.
    const std::deque<UsdNode>& nodes() const { return nodes_; }

    SampleTimes times(const UsdaProperty* property) const;
    /// Returns the times of a property whose samples differ, and otherwise an empty range.
    TimeRange motion(const UsdaProperty* property) const;
    /// Returns the value that holds at a time, without interpolation.
    const UsdaValue* value(const UsdaProperty* property, double seconds) const;
    bool is_same(const UsdaValue* a, const UsdaValue* b) const;

    /// Numbers are interpolated as USD does, except that a matrix turns along its arc.
    std::vector<double> numbers(const UsdaProperty* property, double seconds) const;
    double number(const UsdNode& node, std::string_view name, double seconds, double otherwise) const;
    std::vector<std::int64_t> wide_integers(const UsdaProperty* property, double seconds) const;
    std::vector<std::int32_t> integers(const UsdaProperty* property, double seconds) const;
    std::vector<std::string> strings(const UsdaProperty* property, double seconds = 0) const;
    /// Returns the first of those strings, or an empty one.
    std::string token(const UsdNode& node, std::string_view name, double seconds = 0) const;
    /// Returns a relationship's targets. Throws Error for one that is not there.
    std::vector<const UsdNode*> targets(const UsdNode& node, std::string_view name) const;

    /// Returns the transform to the stage's coordinates, or the identity for null.
    Affine world_transform(const UsdNode* node, double seconds) const;
    /// Returns when a prim's own transform changes.
    TimeRange transform_motion(const UsdNode& node) const;

private:
    void add_children(const UsdaPrim& prim, UsdNode* parent, int depth);
    const UsdaPrim* prim_at(std::string_view path) const;
    std::vector<double> parsed(const UsdaProperty& property, const UsdaValue& value) const;
    Affine transform_op(const UsdNode& node, std::string_view name, double seconds) const;

    UsdaLayer layer_;
    double codes_per_second_;
    std::deque<UsdNode> nodes_;
    std::map<std::string_view, const UsdNode*> by_path_;
    mutable std::mutex mutex_;
    mutable std::map<const UsdaValue*, std::vector<double>> constants_;  // What is read on every frame is parsed once.
};

/// Returns one of a list of quaternions, which USD writes with the real part first.
inline Quaternion usd_quaternion(std::span<const double> numbers, std::size_t index = 0) {
    return Quaternion{vector_in(numbers.subspan(4 * index + 1)), numbers[4 * index]}.unit();
}

}  // namespace mote
