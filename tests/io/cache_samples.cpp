#include "tests/io/cache_samples.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zlib.h>

#include "core/runtime/byte_order.hpp"

namespace mote::test {
namespace {

using namespace std::string_literals;

template <class... Values>
std::string packed(bool is_big_endian, Values... values) {
    std::string bytes;
    (append_little_endian(bytes, is_big_endian ? byte_swapped(values) : values), ...);
    return bytes;
}

std::string deflated(std::string bytes, int window_bits) {
    z_stream stream{};
    deflateInit2(&stream, 6, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    std::string out(bytes.size() + 200, '\0');
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    deflate(&stream, Z_FINISH);
    out.resize(stream.total_out);
    deflateEnd(&stream);
    return out;
}

std::string sized(std::string_view text) { return static_cast<char>(text.size()) + std::string(text); }

/// Position, an id, and heat as a half: 300 is 0x5CB0, and each quarter adds one.
std::string prt_row(int i, float x_shift = 0) {
    return packed(false, static_cast<float>(i) - x_shift, static_cast<float>(2 * i), 0.5F, std::int64_t{7 + i},
                  static_cast<std::uint16_t>(0x5CB0 + 4 * i), 0.25 * i);
}

}  // namespace

std::string gzipped(std::string_view bytes) { return deflated(std::string(bytes), 31); }

std::string sample_ply(std::string_view format) {
    std::string ply = fmt::format(
        "ply\nformat {} 1.0\nelement camera 1\nproperty list uchar short view\nelement vertex 3\nproperty short y\n"
        "property double x\nproperty float z\nproperty uint id\nproperty ushort heat\nproperty uchar red\n"
        "property uchar green\nproperty uchar blue\nelement face 0\nproperty list uchar int "
        "vertex_indices\nend_header\n",
        format);
    const bool is_big = format == "binary_big_endian";
    ply += format == "ascii" ? "1 9\n" : packed(is_big, std::uint8_t{1}, std::int16_t{9});
    for (int i = 0; i < 3; ++i) {
        ply += format == "ascii" ? fmt::format("{} {} .5 {} {} 255 188 0\n", 2 * i, i, 7 + i, 300 + i)
                                 : packed(is_big, static_cast<std::int16_t>(2 * i), 1.0 * i, 0.5F, 7 + i,
                                          static_cast<std::uint16_t>(300 + i), '\xff', '\xbc', '\0');
    }
    return ply;
}

std::string sample_classic_bgeo() {
    const auto define = [](std::string_view name, int kind) {
        return '\0' + sized(name) + packed(true, std::int16_t{1}, kind);
    };
    std::string bgeo = "BgeoV" + packed(true, 5, 3, 0, 0, 0, 3, 0, 0, 0) + define("id", 1) + packed(true, -1) +
                       define("heat", 0) + packed(true, 0) + define("kind", 4) + packed(true, 2) + "\0\3ash\0\4soot"s;
    for (int i = 0; i < 3; ++i)
        bgeo += packed(true, static_cast<float>(i), static_cast<float>(2 * i), 0.5F, 1.0F, 7 + i,
                       static_cast<float>(300 + i), i - 1);
    return bgeo + "\0\xff"s;
}

std::string sample_geo_text() {
    return R"(["fileversion","19.5","pointcount",3,"primitivecount",0,"info",{"a":[1,{"b":null}]},"attributes",["pointattributes",[
[["type","numeric","name","P"],["size",3,"values",["size",3,"storage","fpreal32","tuples",[[0,0,0.5],[1,2,0.5],[2,4,0.5]]]]],
[["type","numeric","name","id"],["size",1,"values",["size",1,"storage","int32","arrays",[[7,8,9]]]]],
[["type","numeric","name","heat"],["size",1,"values",["size",1,"storage","fpreal64","arrays",[[300,301,302]]]]],
[["type","arraydata","name","near"],["size",1,"values",[[1],[],[0,1]]]],
[["type","string","name","kind"],["strings",["ash","soot"],"indices",["size",1,"storage","int32","arrays",[[-1,0,1]]]]]
]]])";
}

std::string sample_geo_binary(bool is_big_endian) {
    const auto word = [](std::string_view text) { return '\x27' + sized(text); };
    const auto small = [](char number) { return std::string{'\x11', number}; };
    const auto attribute = [&](std::string_view name, char size, std::string_view storage, const std::string& pages) {
        // The key "values" is the defined string 5.
        return "[[" + word("type") + word("numeric") + word("name") + word(name) + "][\x26\5[" + word("size") +
               small(size) + word("storage") + word(storage) + word("pagesize") + small(2) + pages + "]]]";
    };
    // Two pages. Each holds its x and y, and then z, which is constant.
    const std::string position = word("packing") + "\x40\x21\2\2\1" + word("constantpageflags") + "[[]\x40\x10\2" +
                                 packed(is_big_endian, 3) + "]" + word("rawpagedata") + "\x40\x19\xF2" +
                                 packed(is_big_endian, std::uint16_t{8}, 0.F, 0.F, 1.F, 2.F, .5F, 2.F, 4.F, .5F);
    return (is_big_endian ? "\177bJSN[" : "\x7fNSJb[") + "\x2b\5"s + sized("values") + word("pointcount") + small(3) +
           word("attributes") + "[" + word("pointattributes") + "[" + attribute("P", 3, "fpreal32", position) +
           attribute("id", 1, "int32", word("rawpagedata") + "[" + small(7) + small(8) + small(9) + "]") +
           attribute("heat", 1, "fpreal16",
                     word("rawpagedata") + "\x40\x18\3" +
                         packed<std::uint16_t, std::uint16_t, std::uint16_t>(is_big_endian, 0x5CB0, 0x5CB4, 0x5CB8)) +
           "]]]";
}

std::string sample_prt1() {
    const auto channel = [](std::string name, int type, int arity, int offset) {
        return name.append(32 - name.size(), '\0') + packed(false, type, arity, offset);
    };
    return "\xC0PRT\r\n\x1A\n" + packed(false, 56) + "Extensible Particle Format\0\0\0\0\0\0"s +
           packed(false, 1, std::int64_t{3}, 4, 4, 44) + channel("Age", 5, 1, 22) + channel("Position", 4, 3, 0) +
           channel("ID", 2, 1, 12) + channel("heat", 3, 1, 20) + deflated(prt_row(0) + prt_row(1) + prt_row(2), 15);
}

std::string sample_prt2(std::string_view scheme, bool has_offsets) {
    const auto chunk = [](const char* kind, const std::string& body) {
        return kind + packed(false, body.size()) + body;
    };
    const auto piece = [&](int first, int count) {
        std::string rows;
        for (int i = first; i < first + count; ++i) rows += prt_row(i, has_offsets ? 16 : 0);
        std::string stored = rows;
        for (std::size_t i = 0; scheme.starts_with("transpose") && i < rows.size(); ++i)
            stored[i % 30 * count + i / 30] = rows[i];
        if (scheme.ends_with("zlib")) stored = deflated(stored, 15);
        if (scheme.ends_with("lz4")) {
            std::string out(200, '\0');
            out.resize(LZ4_compress_default(stored.data(), out.data(), static_cast<int>(stored.size()), 200));
            stored = out;
        }
        if (has_offsets) stored.insert(0, packed(false, 16.F, 0.F, 0.F));
        return packed(false, static_cast<int>(stored.size()), count) + stored;
    };
    return "\xC0PRT2\r\n\x1A" + packed(false, 3) +
           chunk("Chan", "\4" + sized("Position") + sized("3 * float32") + "\x0c" + sized("ID") + sized("int64") +
                             "\x08" + sized("heat") + sized("float16") + "\2" + sized("Age") + sized("float64") +
                             "\x08") +
           chunk("Meta", sized("FrameRate") + sized("2 * uint32") + packed(false, 30000, 1001)) +
           chunk(has_offsets ? "PrtO" : "Part", sized("") + sized(scheme) +
                                                    packed(false, std::int64_t{3}, std::int64_t{2}) + piece(0, 2) +
                                                    piece(2, 1)) +
           chunk("PIdx", sized("") + packed(false, std::int64_t{0}));
}

}  // namespace mote::test
