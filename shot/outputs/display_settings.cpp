#include "shot/outputs/display_settings.hpp"

#include <cstdlib>

namespace mote {

ConfigPath Codec<ConfigPath>::read(const Node& node, const ParseContext& context) {
    const std::string text = Codec<std::string>::read(node, context);
    if (text.starts_with("ocio://"))
        context.fail(node.where, "names a built-in config, and OpenColorIO 2.1 has none; name a file");
    if (text != "$OCIO") return {node.where.source->folder / text};
    const char* const variable = std::getenv("OCIO");
    if (variable == nullptr || *variable == '\0')
        context.fail(node.where, "is $OCIO, but that environment variable is not set");
    return {variable};
}
std::string Codec<ConfigPath>::show(const ConfigPath& value) { return value.path.string(); }
Schema Codec<ConfigPath>::schema(const Range& /*range*/) { return schema::text(); }

void ViewSettings::declare(Fields& fields) {
    fields.add("config", config, "An OpenColorIO config. `$OCIO` is the one that this environment variable names.")
        .required();
    fields.add("display", choice.display, "By default the config's first.");
    fields.add("view", choice.view, "By default the display's first.");
    fields.add("colorspace", choice.colorspace,
               "The config's name for linear Rec. 709, if that is not one of the usual ones.");
    fields.on_load([this](const Fields::LoadContext& loading) {
        try {
            loading.open("config", [&] { transform = ViewTransform(config.path, choice); });
        } catch (const ViewTransform::BadChoice& bad) {
            loading.fail(bad.key, bad.message);
        }
    });
}

void DisplaySettings::declare(Fields& fields) {
    fields.add("exposure", exposure_, units::stops, {.low = -40, .high = 40},
               "Brightens a PNG or a movie before the view.");
    fields.add("view", view_,
               "Shows a PNG or a movie through a view of an OpenColorIO config, in place of the ACES view.");
}

DisplayImage DisplaySettings::show(const Bitmap& picture, const Bitmap& plate, double time) const {
    return apply_view_transform(picture, exposure_at(time), view(), plate.pixels.empty() ? nullptr : &plate);
}

}  // namespace mote
