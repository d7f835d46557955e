#pragma once

#include "core/shapes/cloth_topology.hpp"
#include "forces/region.hpp"

namespace mote {

/// Which particles springs join: all within `distance`, the listed `pairs`, or, if neither is set, the ends of the
/// shape's own edges.
struct SpringConnectivity {
    std::optional<double> distance;
    std::optional<std::vector<std::array<int, 2>>> pairs;

    bool is_edges() const { return !distance && !pairs; }
};
MOTE_CODEC(SpringConnectivity, "edges, {distance: D}, or a list of [i, j]");

/// The particles that are pinned to the emitter's transform, chosen by index or by a region.
struct Pins {
    std::vector<int> indices;
    std::optional<Region> region;
};
MOTE_CODEC(Pins, "list of indices, or a region",
           static void load(Pins& pins, const Node& node, const ParseContext& context,
                            const AssetResolverPtr& assets););

/// An emitter's `springs`. `declare` documents each setting.
struct SpringSettings {
    double stiffness = 0;
    double damping = 0;
    SpringConnectivity connect;
    std::optional<double> rest_length;
    Pins pin;
    std::optional<double> tear;
    std::optional<double> shear;
    std::optional<double> bend;
    bool self_collision = true;
    std::optional<double> thickness;
    double facing = 0;

    void declare(Fields& fields);
};

}  // namespace mote
