#include "sim/mpm/materials/mpm_material.hpp"

#include "core/params/node.hpp"

namespace mote {

std::vector<TypeEntry<MpmMaterial>> mpm_material_types() {
    return {elastic_material_type(), snow_material_type(), sand_material_type(), water_material_type()};
}

MpmMaterialPtr Codec<MpmMaterialPtr>::read(const Node& node, const ParseContext& context) {
    if (node.is_map()) return read_typed(mpm_material_types(), node, context, "");
    if (!node.is_scalar()) context.fail_expecting(node, "matter, such as water or {type: sand, density: 1500}");
    return read_typed(mpm_material_types(), node.wrap_in_map("type"), context, "");
}
std::string Codec<MpmMaterialPtr>::show(const MpmMaterialPtr& /*value*/) { return ""; }

Schema Codec<MpmMaterialPtr>::schema(const Range& /*range*/) { return short_or_typed_schema(mpm_material_types()); }

}  // namespace mote
