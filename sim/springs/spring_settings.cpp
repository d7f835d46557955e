#include "sim/springs/spring_settings.hpp"

#include "core/params/node.hpp"

namespace mote {
namespace {

struct ConnectDistance {
    double distance = 0;

    void declare(Fields& fields) { fields.add("distance", distance, units::metres, positive, "").required(); }
};

}  // namespace

SpringConnectivity Codec<SpringConnectivity>::read(const Node& node, const ParseContext& context) {
    if (node.is_map()) return {Codec<ConnectDistance>::read(node, context).distance, std::nullopt};
    if (node.is_list())
        return {std::nullopt, Codec<std::vector<std::array<int, 2>>>::read(node, context.with_range(non_negative))};
    if (lower_case(node.text) != "edges") context.fail_expecting(node, kind());
    return {};
}
std::string Codec<SpringConnectivity>::show(const SpringConnectivity& /*value*/) { return "edges"; }

Pins Codec<Pins>::read(const Node& node, const ParseContext& context) {
    if (node.is_list()) return {Codec<std::vector<int>>::read(node, context.with_range(non_negative)), std::nullopt};
    if (!node.is_map())
        context.fail_expecting(node, "a list of indices such as [0, 9], or a region such as {shape: box}");
    const Fields::ParsedMap parsed{node, context};
    if (parsed.has("attenuation")) parsed.fail("attenuation", "does not apply: a particle is pinned or free");
    return {{}, Codec<Region>::read(node, context)};
}
void Codec<Pins>::load(Pins& pins, const Node& node, const ParseContext& context, const AssetResolverPtr& assets) {
    if (pins.region) load_assets(*pins.region, node, context, assets);
}
std::string Codec<Pins>::show(const Pins& /*value*/) { return ""; }

void SpringSettings::declare(Fields& fields) {
    fields.add("stiffness", stiffness, units::newtons_per_metre, non_negative, "Of each spring.").required();
    fields.add("damping", damping, units::newton_seconds_per_metre, non_negative, "Of each spring, along it.");
    fields.add(
        "connect", connect,
        "A line's, a grid's or a mesh's edges, or a fill's 26 neighbours; all within a distance; or pairs of indices.");
    fields.add("rest_length", rest_length, units::metres, non_negative,
               "Of every spring, a grid's diagonals too. By default, each one's length at birth.");
    fields.add("pin", pin, "Particles that follow the emitter's transform. A region is in world space, at `start`.");
    fields.add("tear", tear, units::none, positive,
               "A spring breaks when it is longer than at rest by this share. By default, never.");
    fields.add("shear", shear, units::none, {.low = 0, .high = 100},
               "The stiffness and damping of a grid's diagonals, as a share of its edges'. By default 1.");
    fields.add("bend", bend, units::none, {.low = 0, .high = 100},
               "The same for springs that skip a point or cross an edge. By default 1 for a grid, and otherwise 0.");
    fields.add("self_collision", self_collision,
               "Keeps cloth from passing through itself, and through other cloth that has this too.");
    fields.add("thickness", thickness, units::metres, positive,
               "How far cloth keeps from cloth. By default a third of its mean edge; between two cloths, the lesser.");
    fields.add("facing", facing, units::none, zero_to_one,
               "The share of `wind` and `drag` that pushes cloth only across itself, and not along.");
}

Schema Codec<SpringConnectivity>::schema(const Range& range) {
    return schema::any_of({schema::word("edges"), Codec<ConnectDistance>::schema(range),
                           Codec<std::vector<std::array<int, 2>>>::schema(non_negative)});
}

Schema Codec<Pins>::schema(const Range& range) {
    return schema::any_of({Codec<std::vector<int>>::schema(non_negative), Codec<Region>::schema(range)});
}

}  // namespace mote
