#include "view/pictures/layers.hpp"

#include "core/runtime/text.hpp"
#include "io/images/bitmap_file.hpp"

namespace mote {
namespace {

const std::string alpha_layer = "alpha";

std::string look_layer(const std::string& look) { return "look " + look; }
std::string light_layer(const std::string& light) { return "light " + light; }

std::shared_ptr<const Bitmap> shared(Bitmap bitmap) { return std::make_shared<const Bitmap>(std::move(bitmap)); }

std::vector<Layer> color_and_alpha(Bitmap picture, Layer::Kind kind) {
    const auto values = shared(std::move(picture));
    return {{std::string(color_layer), kind, {"R", "G", "B", "A"}, values},
            {alpha_layer, Layer::Kind::alpha, {"R", "G", "B", "A"}, values}};
}

/// The channels of one part of a file that have one prefix.
struct ChannelGroup {
    std::string name;
    const ImageFile::Part* part;
    std::string prefix;
    std::vector<std::string> channels{};
};

std::vector<ChannelGroup> channel_groups(const ImageFile& file) {
    std::vector<ChannelGroup> groups;
    for (const ImageFile::Part& part : file.parts) {
        for (const ImageFile::Channel& channel : part.channels) {
            const std::string prefix = channel.name.substr(0, channel.name.rfind('.') + 1);
            const std::string own = channel.name.substr(prefix.size());
            const bool is_color = own.size() == 1 && std::string_view("RGBAY").find(own) != std::string_view::npos;
            std::string name = !prefix.empty() ? prefix.substr(0, prefix.size() - 1) : (is_color ? "" : own);
            if (name.empty() && &part == file.parts.data()) continue;
            if (file.parts.size() > 1 && name != part.name) name = std::string(trimmed(part.name + " " + name));
            if (name == color_layer || name == alpha_layer) name += " (layer)";
            const auto known = std::ranges::find(groups, name, &ChannelGroup::name);
            (known != groups.end() ? *known : groups.emplace_back(ChannelGroup{name, &part, prefix}))
                .channels.push_back(own);
        }
    }
    // A file lists its channels by the alphabet.
    for (ChannelGroup& group : groups) {
        std::ranges::stable_sort(group.channels, {}, [](const std::string& own) {
            return std::string_view("rgbaxyzuvw").find(lower_case(own));
        });
        group.channels.resize(min<std::size_t>(group.channels.size(), 4));
    }
    return groups;
}

Layer::Kind kind_of_group(const ChannelGroup& group) {
    const std::string first = lower_case(group.channels[0]);
    if (group.prefix.starts_with("Crypto")) return Layer::Kind::objects;
    if (first == "r") return Layer::Kind::light;
    if (first == "z" || first == "zback") return Layer::Kind::depth;
    if (group.prefix == "N." || lower_case(group.prefix).find("normal") != std::string::npos)
        return Layer::Kind::normal;
    return first == "u" ? Layer::Kind::motion : Layer::Kind::data;
}

}  // namespace

const Layer* LayerSet::find(std::string_view name) const {
    const auto found = std::ranges::find(layers, name, &Layer::name);
    return found != layers.end() ? &*found : nullptr;
}

double LayerSet::bytes() const {
    std::size_t pixels = plate.pixels.size();
    for (const Layer& layer : layers) pixels += layer.kind != Layer::Kind::alpha ? layer.values->pixels.size() : 0;
    return static_cast<double>(pixels * sizeof(Float4));
}

std::vector<std::pair<std::string, AovSet>> offered_layers(const RenderSetup& setup) {
    const AovSet data{.depth = true, .motion = true, .normal = true};
    std::vector<std::pair<std::string, AovSet>> offered{{std::string(color_layer), {}},
                                                        {alpha_layer, {}},
                                                        {"depth", data},
                                                        {"normal", data},
                                                        {"motion", data},
                                                        {"albedo", {.albedo = true}},
                                                        {"objects", {.cryptomatte = true}}};
    for (const RenderSetup::LookAssignment& look : setup.looks)
        offered.emplace_back(look_layer(look.name), AovSet{.looks = true});
    for (const RenderSetup::NamedLight& light : setup.lights)
        offered.emplace_back(light_layer(light.name), AovSet{.lights = true});
    offered.emplace_back("emission", AovSet{.lights = true});
    return offered;
}

LayerSet layers_of(Image image) {
    using enum Layer::Kind;
    std::vector<Layer> aovs;
    const auto add_data = [&](const char* name, Layer::Kind kind, std::vector<std::string> channels, const auto& values,
                              auto widen) {
        if (values.empty()) return;
        Bitmap bitmap{image.width, image.height, Buffer<Float4>(values.size())};
        std::ranges::transform(values, bitmap.pixels.begin(), widen);
        aovs.push_back({name, kind, std::move(channels), shared(std::move(bitmap))});
    };
    add_data("depth", depth, {"Z"}, image.depth, splat);
    add_data("normal", normal, {"x", "y", "z"}, image.normal,
             [](const Vec3f& vector) { return with_alpha(vector, 0); });
    add_data("motion", motion, {"u", "v"}, image.motion, [](const Image::MotionVector& vector) {
        return Float4{vector[0], vector[1], 0, 0};
    });
    if (!image.albedo.pixels.empty())
        aovs.push_back({"albedo", display_color, {"R", "G", "B"}, shared(std::move(image.albedo))});
    if (!image.cryptomatte.empty())
        aovs.push_back({"objects", objects, {"hash", "coverage"}, shared(std::move(image.cryptomatte[0]))});
    for (Image::NamedLayer& look : image.looks)
        aovs.push_back({look_layer(look.name), light, {"R", "G", "B", "A"}, shared(std::move(look.bitmap))});
    for (Image::NamedLayer& part : image.lights)
        aovs.push_back({&part == &image.lights.back() ? part.name : light_layer(part.name),
                        light,
                        {"R", "G", "B"},
                        shared(std::move(part.bitmap))});
    LayerSet set{color_and_alpha({image.width, image.height, std::move(image.pixels)}, light), std::move(image.plate)};
    std::ranges::move(aovs, std::back_inserter(set.layers));
    return set;
}

std::vector<std::string> layer_names_of(const ImageFile& file) {
    std::vector<std::string> names{std::string(color_layer), alpha_layer};
    for (const ChannelGroup& group : channel_groups(file)) names.push_back(group.name);
    return names;
}

LayerSet read_layer(const std::filesystem::path& path, const std::string& name) {
    if (name == color_layer || name == alpha_layer) {
        Bitmap picture = read_bitmap(path);
        const Layer::Kind kind = picture.has_straight_alpha ? Layer::Kind::display_color : Layer::Kind::light;
        return {color_and_alpha(std::move(picture), kind)};
    }
    const ImageFile file = read_image_file(path);
    for (const ChannelGroup& group : channel_groups(file)) {
        if (group.name != name) continue;
        std::array<std::string, 4> stored;
        for (std::size_t i = 0; i < group.channels.size(); ++i) stored[i] = group.prefix + group.channels[i];
        return {{{name, kind_of_group(group), group.channels, shared(stored_channels(*group.part, stored))}}};
    }
    throw Error("{}: has no layer {}", path.string(), in_quotes(name));
}

}  // namespace mote
