#include "volumes/metaball_settings.hpp"

namespace mote {

SupportRadius Codec<SupportRadius>::read(const Node& node, const ParseContext& context) {
    if (node.is_scalar() && lower_case(node.text) == "unlimited") return {infinity};
    if (!node.is_scalar() || !parse_number(node.text)) context.fail_expecting(node, "a " + kind());
    return {Codec<double>::read(node, context)};
}
std::string Codec<SupportRadius>::show(const SupportRadius& value) { return Codec<double>::show(value.radii); }

void MetaballSettings::declare(Fields& fields) {
    declare_kernel(fields);
    fields.add("threshold", threshold, units::none, {.low = 1e-3, .high = 1e6},
               "The field's value on the surface. At 1 a lone particle is a sphere of its radius.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (kernel == KernelType::liquid && threshold > 1.8)
            parsed.fail("threshold", "must be at most 1.8 with 'kernel: liquid', whose field is 2 inside");
    });
}

void MetaballSettings::declare_kernel(Fields& fields) {
    fields.add("kernel", kernel,
               "How a particle's field falls off. `liquid` [fits each ball to its neighbours](liquids.md#surfaces), "
               "which suits a surface and not the `volume` look.");
    fields.add("support", support, units::radii, {.low = 1.01, .high = 1000},
               "Where the field ends: by default 2 for `smooth`, 5 for `liquid` and 6 for `inverse_square`, which "
               "alone can be `unlimited`. From 3 to 12 for `liquid`.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (is_unlimited() && kernel != KernelType::inverse_square)
            parsed.fail("support", "can only be unlimited with 'kernel: inverse_square'");
        if (kernel == KernelType::liquid && (support_radii() < 3 || support_radii() > 12))
            parsed.fail("support", "must be from 3 to 12 with 'kernel: liquid'");
    });
}

Schema Codec<SupportRadius>::schema(const Range& range) {
    return schema::any_of({schema::number(range), schema::word("unlimited")});
}

}  // namespace mote
