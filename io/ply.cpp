#include "io/ply.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <span>

#include "core/parallel.hpp"

namespace mote {
namespace {

static_assert(std::endian::native == std::endian::little);

std::vector<std::string_view> property_names(Attribute attribute) {
    switch (attribute) {
        case Attribute::position: return {"x", "y", "z"};
        case Attribute::velocity: return {"vx", "vy", "vz"};
        case Attribute::color: return {"red", "green", "blue"};
        case Attribute::opacity: return {"alpha"};
        default: return {choice_names(attribute).at(static_cast<std::size_t>(attribute))};
    }
}

/// Percent-encodes what could end a line or, for a reader that searches for the word, the header.
std::string encoded(std::string_view name) {
    std::string text;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const auto byte = static_cast<unsigned char>(name[i]);
        const bool is_plain = byte > ' ' && byte < 127 && byte != '%' && !name.substr(i).starts_with("_header");
        text += is_plain ? std::string(1, name[i]) : fmt::format("%{:02X}", byte);
    }
    return text;
}

}  // namespace

void write_ply(const Frame& frame, AttributeSet attributes, StagedFile& file) {
    const auto for_each_written = [&](auto visit) {
        Frame::for_each_column(frame, [&](Attribute attribute, const auto& column) {
            if (attributes.has(attribute)) visit(attribute, column);
        });
    };

    std::string header = fmt::format("ply\nformat binary_little_endian 1.0\ncomment frame {}\ncomment fps {}\n",
                                     frame.number, frame.fps.per_second());
    for (std::size_t i = 0; i < frame.emitter_names.size(); ++i)
        header += fmt::format("comment emitter {} {}\n", i, encoded(frame.emitter_names[i]));
    header += fmt::format("element vertex {}\n", frame.count);
    std::size_t row_bytes = 0;
    for_each_written([&]<class T>(Attribute attribute, const Buffer<T>& /*column*/) {
        for (const std::string_view name : property_names(attribute))
            header += fmt::format("property {} {}\n", std::is_integral_v<T> ? "int" : "float", name);
        row_bytes += sizeof(T);
    });
    header += "end_header\n";
    file.write(header);

    // Rows are made a cache-sized chunk at a time, so the file is never in memory whole.
    parallel_chunks(frame.count, (std::size_t{1} << 18) / row_bytes, [&](std::size_t begin, std::size_t end) {
        Buffer<char> rows((end - begin) * row_bytes);
        std::size_t offset = 0;
        for_each_written([&]<class T>(Attribute /*attribute*/, const Buffer<T>& column) {
            char* out = rows.data() + offset;
            for (const T& value : std::span(column).subspan(begin, end - begin)) {
                std::memcpy(out, &value, sizeof(T));
                out += row_bytes;
            }
            offset += sizeof(T);
        });
        file.write({rows.data(), rows.size()}, header.size() + begin * row_bytes);
    });
}

}  // namespace mote
