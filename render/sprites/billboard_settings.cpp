#include "render/sprites/billboard_settings.hpp"

#include "core/error.hpp"
#include "core/math/hash.hpp"

namespace mote {
namespace {

constexpr int smoke_variants = 6;

/// Returns a random number from 0 to 1 that is the same for a particle on every frame.
double particle_random(const Frame& frame, std::size_t particle, std::uint32_t purpose) {
    return mix_bits(mix_bits(static_cast<std::uint32_t>(frame.id[particle])) + purpose) * 0x1p-32;
}

/// Turns a colour about the axis of greys, from red toward green.
Vec3 rotate_hue(const Vec3& color, const portable::SinCos& turn) {
    const Vec3 grey = Vec3::all(1 / std::numbers::sqrt3);
    return color * turn.cos + cross(grey, color) * turn.sin + grey * (dot(grey, color) * (1 - turn.cos));
}

Bitmap flipbook_frame(const Bitmap& sheet, const Flipbook& book, int number) {
    const int column = number % book.columns;
    const int row = number / book.columns;
    const int left = column * sheet.width / book.columns;
    const int top = row * sheet.height / book.rows;
    Bitmap cell = Bitmap::blank(sheet.width / book.columns, sheet.height / book.rows);
    for (int y = 0; y < cell.height; ++y) std::copy_n(&sheet.at(left, top + y), cell.width, &cell.at(0, y));
    return cell;
}

}  // namespace

TextureSource Codec<TextureSource>::read(const Node& node, const ParseContext& context) {
    const std::string word = lower_case(node.text);
    if (node.is_scalar() && (word == "soft" || word == "smoke")) return {word, {}};
    return {"", Codec<InputFile>::read(node, context)};
}
std::string Codec<TextureSource>::show(const TextureSource& value) { return value.built_in; }

void Flipbook::declare(Fields& fields) {
    fields.add("columns", columns, units::none, {.low = 1, .high = 256}, "Frames across the texture.");
    fields.add("rows", rows, units::none, {.low = 1, .high = 256}, "Frames down it.");
    fields.add("frames", frames, units::none, {.low = 1}, "How many are used; by default all.");
    fields.add("fps", fps, units::per_second, non_negative,
               "Loops at this rate. By default it plays once over each particle's lifetime.");
    fields.add("random_start", random_start, "Each particle starts on another frame, and wraps round.");
    fields.add("crossfade", crossfade, "Each frame fades into the next.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (frames > columns * rows) parsed.fail("frames", "is more than 'columns' × 'rows'");
    });
}

void BillboardSettings::declare(Fields& fields, const BlendMode& blend) {
    fields.add("texture", texture_, "PNG or JPEG (sRGB), EXR, or one that is built in. By default plain white.");
    fields.add("flipbook", flipbook_, "Plays the texture as a sheet of frames, along each row from the top left.");
    fields.add("hue_shift", hue_shift_, units::degrees, any_number, "Turns the colours; 120 makes red green.");
    fields.add("blend_amount", blend_amount_, units::none, zero_to_one,
               "How much the particle's colour tints the texture.");
    fields.add("stretch", stretch_, units::seconds, non_negative,
               "Points the texture's top along the velocity, and lengthens it by this × the speed across the view.");
    fields.add("flatten", flatten_, units::none, zero_to_one,
               "Tips it from facing the camera to lying level, as a ripple does.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (flipbook_ && (!texture_ || !texture_->built_in.empty())) parsed.fail("flipbook", "needs a 'texture' file");
    });
    fields.on_load([this, &blend](const Fields::LoadContext& loading) { load(loading, blend); });
}

void BillboardSettings::load(const Fields::LoadContext& loading, BlendMode blend) {
    if (!texture_) {
        textures_.emplace_back(Bitmap{1, 1, {splat(1)}});
    } else if (texture_->built_in == "soft") {
        textures_.emplace_back(soft_texture());
    } else if (texture_->built_in == "smoke") {
        for (int variant = 0; variant < smoke_variants; ++variant) textures_.emplace_back(smoke_texture(variant));
    } else {
        Bitmap sheet;
        loading.open("texture", [&] { sheet = *loading.assets->bitmap(texture_->file.path); });
        if (sheet.has_straight_alpha && blend != BlendMode::premultiplied) {
            for (Float4& texel : sheet.pixels) texel *= with_alpha(Vec3f::all(texel[3]), 1);
        }
        const Flipbook book = flipbook_.value_or(Flipbook{});
        if (book.columns > sheet.width || book.rows > sheet.height)
            loading.fail("flipbook", "has more frames than the texture has pixels");
        for (int number = 0; number < book.frames.value_or(book.columns * book.rows); ++number)
            textures_.emplace_back(flipbook_frame(sheet, book, number));
    }
}

AttributeSet BillboardSettings::attributes() const {
    AttributeSet needed{Attribute::angle, Attribute::id};
    if (flipbook_) needed.add({Attribute::age, Attribute::life});
    if (stretch_.varies() || stretch_.at(0) > 0) needed.add(Attribute::velocity);
    return needed;
}

double BillboardSettings::bounding_radius(const Frame& frame, std::size_t particle) const {
    const double stretch = stretch_.at(frame.time);
    return std::numbers::sqrt2 *
           (frame.radius[particle] + (stretch > 0 ? stretch * length(frame.velocity[particle]) / 2 : 0));
}

void BillboardSettings::orient_quad(BillboardQuad& quad, const Frame& frame, std::size_t particle,
                                    const CameraView& view) const {
    const double radius = frame.radius[particle];
    const Vec3 position = frame.position[particle].as<double>();
    // `on_screen` projects a small world-space step at the particle onto the screen.
    const Vec3 sight = (position - view.position) / max(dot(position - view.position, view.forward), near_clip);
    const auto on_screen = [&](const Vec3& step) {
        const Vec3 flat = step - sight * dot(step, view.forward);
        return Vec3{dot(flat, view.right), -dot(flat, view.up), 0};
    };

    const double stretch = stretch_.at(frame.time);
    const Vec3 extra = stretch > 0 ? on_screen(frame.velocity[particle].as<double>()) * (stretch / 2) : Vec3{};
    const Vec3 up = length_squared(extra) > 0 ? normalized(extra) : Vec3{0, -1, 0};
    const Vec3 side{-up.y, up.x, 0};
    const double flatten = flatten_.at(frame.time);
    const Vec3 level = flatten > 0 ? on_screen(normalized(cross(Vec3{0, 1, 0}, view.right))) : Vec3{};
    const auto place = [&](double across, double upward) {
        const Vec3 upright = side * (across * radius) + (up * radius + extra) * upward;
        const Vec3 tipped = lerp(upright, Vec3{upright.x, 0, 0} - level * upright.y, flatten) / quad.reach;
        return tipped / max(1.0, std::numbers::sqrt2 * length(tipped));  // Off-axis perspective could exceed `reach`.
    };
    const auto [sin, cos] = portable::sin_cos_degrees(frame.angle[particle]);
    quad.right = place(cos, sin);
    quad.down = place(sin, -cos);
    quad.depth_extent = flatten * quad.reach;
    if (flatten > 0)
        quad.normal = cross(view.right, lerp(view.up, normalized(cross(Vec3{0, 1, 0}, view.right)), flatten));
}

void BillboardSettings::choose_texture(BillboardQuad& quad, const Frame& frame, std::size_t particle) const {
    const auto count = static_cast<double>(textures_.size());
    double place = !flipbook_ || flipbook_->random_start ? std::floor(particle_random(frame, particle, 1) * count) : 0;
    if (flipbook_) {
        const double age = frame.age[particle];
        // A flipbook that plays once has faded into its last frame as the particle dies.
        const double whole = flipbook_->crossfade ? count - 1 : count * (1 - 1e-9);
        place += flipbook_->fps ? age * *flipbook_->fps + 1e-5
                                : whole * min(age / max<double>(frame.life[particle], 1e-9), 1.0);
        place -= count * std::floor(place / count);
    }
    const auto first = min(static_cast<std::size_t>(place), textures_.size() - 1);
    quad.texture = &textures_[first];
    quad.next = &textures_[(first + 1) % textures_.size()];
    quad.crossfade_weight = flipbook_ && flipbook_->crossfade ? static_cast<float>(place - std::floor(place)) : 0;
}

double BillboardSettings::mean_alpha(const Frame& frame, std::size_t particle) const {
    if (textures_.size() == 1) return textures_.front().mean()[3];
    BillboardQuad quad{};
    choose_texture(quad, frame, particle);
    return quad.mean_texel()[3];
}

Vec3 BillboardSettings::mean_color() const {
    Float4 sum{};
    for (const MipMap& texture : textures_) sum += texture.mean();
    return rgb_of(sum).as<double>() / max<double>(sum[3], 1e-6);
}

BillboardQuad BillboardSettings::quad_of(const Frame& frame, std::size_t particle, const CameraView& view,
                                         const Vec3f& gain) const {
    BillboardQuad quad{};
    quad.reach = bounding_radius(frame, particle);
    quad.opacity = frame.opacity[particle];
    orient_quad(quad, frame, particle, view);
    choose_texture(quad, frame, particle);

    const UniformRange<double> shifts = hue_shift_.at(frame.time);
    const portable::SinCos turn =
        portable::sin_cos_degrees(lerp(shifts.low, shifts.high, particle_random(frame, particle, 2)));
    const Vec3 tint = lerp(Vec3::all(1), frame.color[particle].as<double>(), blend_amount_.at(frame.time));
    for (int channel = 0; channel < 3; ++channel) {
        Vec3 primary{};
        primary[channel] = tint[channel];
        quad.primaries.at(channel) = with_alpha(rotate_hue(primary, turn).as<float>() * gain * quad.opacity, 0);
    }
    return quad;
}

Schema Codec<TextureSource>::schema(const Range& /*range*/) {
    return schema::any_of({schema::word(std::to_array<std::string_view>({"soft", "smoke"})), schema::text()});
}

}  // namespace mote
