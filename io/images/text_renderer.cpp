#include "io/images/text_renderer.hpp"

#include <ft2build.h>
#include <utf8.h>
#include FT_FREETYPE_H

#include "io/files/input_file.hpp"

namespace mote {
namespace {

std::u32string characters_of(std::string_view text) { return utf8::utf8to32(utf8::replace_invalid(std::string(text))); }

void stamp_glyph(const FT_Bitmap& glyph, int left, int top, DisplayImage& image) {
    constexpr int ink = 235;
    for (int y = max(top, 0); y < min(top + static_cast<int>(glyph.rows), image.height); ++y) {
        for (int x = max(left, 0); x < min(left + static_cast<int>(glyph.width), image.width); ++x) {
            const int cover = glyph.buffer[(y - top) * glyph.pitch + x - left];
            for (std::uint8_t& level : image.pixel(x, y))
                level = static_cast<std::uint8_t>(level + (ink - level) * cover / 255);
        }
    }
}

}  // namespace

struct TextRenderer::Font {
    std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> library{nullptr, FT_Done_FreeType};
    FT_Face face = nullptr;
};

TextRenderer::TextRenderer(int pixel_height) : font_(std::make_unique<Font>()) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) == 0) font_->library.reset(library);
    if (library == nullptr || FT_New_Face(library, MOTE_FONT, 0, &font_->face) != 0)
        throw Error("labels need the font {}, from the package fonts-dejavu-core", MOTE_FONT);
    FT_Set_Pixel_Sizes(font_->face, 0, static_cast<FT_UInt>(pixel_height));
}

TextRenderer::~TextRenderer() = default;

void TextRenderer::write(std::string_view text, int left, int baseline, int width, DisplayImage& image) const {
    const auto pitch = static_cast<int>(font_->face->size->metrics.max_advance / 64);
    const auto room = static_cast<std::size_t>(max(width / pitch, 4));
    std::u32string characters = characters_of(text);
    if (characters.size() > room) {
        characters.erase(room / 4, characters.size() - room);
        characters[room / 4] = U'…';
    }
    for (const char32_t character : characters) {
        const FT_GlyphSlotRec& slot = *font_->face->glyph;
        if (FT_Load_Char(font_->face, character, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) == 0)
            stamp_glyph(slot.bitmap, left + slot.bitmap_left, baseline - slot.bitmap_top, image);
        left += pitch;
    }
}

}  // namespace mote
