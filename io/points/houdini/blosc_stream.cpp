#include "io/points/houdini/blosc_stream.hpp"

#include <blosc.h>

#include "core/runtime/parallel.hpp"
#include "io/files/byte_reader.hpp"

namespace mote {
namespace {

constexpr std::string_view end_mark = "1fcs";
constexpr std::size_t header_size = 12;
constexpr std::size_t blosc_chunk_size = std::size_t{1} << 20U;
constexpr std::size_t chunks_at_once = 16;
/// No codec in Blosc packs more than this into a byte.
constexpr std::size_t max_ratio = 40'000;

}  // namespace

SharedBytes unpack_blosc_stream(std::string_view bytes) {
    constexpr std::size_t footer_size = 12;
    if (!bytes.ends_with(end_mark) || bytes.size() < header_size + footer_size) throw Error("is truncated");
    const auto index_size = ByteReader(bytes.substr(bytes.size() - footer_size), true).take<std::uint64_t>();
    if (index_size > bytes.size() - header_size - footer_size)
        throw Error("is damaged: its index is larger than the file");
    ByteReader in(bytes.substr(0, bytes.size() - footer_size - index_size), true);
    in.take_bytes(blosc_stream_magic.size());
    in.take_bytes(in.take<std::uint64_t>());

    std::vector<std::string_view> chunks;
    std::vector<std::size_t> starts{0};
    while (!in.rest().empty()) {
        ByteReader header(in.rest());
        header.take_bytes(12);
        const std::string_view chunk = chunks.emplace_back(in.take_bytes(header.take<std::uint32_t>()));
        std::size_t size = 0;
        if (blosc_cbuffer_validate(chunk.data(), chunk.size(), &size) != 0 || size > max_ratio * chunk.size())
            throw Error("is damaged: chunk {} is not as Blosc writes it", chunks.size());
        starts.push_back(starts.back() + size);
    }
    SharedBytes unpacked(starts.back());
    parallel_for(chunks.size(), [&](std::size_t i) {
        const std::size_t size = starts[i + 1] - starts[i];
        if (blosc_decompress_ctx(chunks[i].data(), unpacked.data() + starts[i], size, 1) != static_cast<int>(size))
            throw Error("is damaged: a chunk does not decompress");
    });
    return unpacked;
}

BloscStreamWriter::BloscStreamWriter(StagedFile& file) : file_(file) {
    file.append(std::string(blosc_stream_magic) + std::string(8, '\0'));
}

void BloscStreamWriter::append(std::string_view bytes) {
    waiting_ += bytes;
    if (waiting_.size() > chunks_at_once * blosc_chunk_size)
        compress((waiting_.size() - 1) / blosc_chunk_size * blosc_chunk_size);
}

void BloscStreamWriter::compress(std::size_t size) {
    std::vector<std::string> chunks(chunk_count(size, blosc_chunk_size));
    parallel_chunks(size, blosc_chunk_size, [&](std::size_t begin, std::size_t end) {
        std::string& chunk = chunks[begin / blosc_chunk_size];
        chunk.resize(end - begin + BLOSC_MAX_OVERHEAD);
        const int packed = blosc_compress_ctx(5, BLOSC_SHUFFLE, 4, end - begin, &waiting_[begin], chunk.data(),
                                              chunk.size(), BLOSC_LZ4_COMPNAME, 0, 1);
        if (packed <= 0) throw Error("Blosc could not compress it");
        chunk.resize(static_cast<std::size_t>(packed));
    });
    for (const std::string& chunk : chunks) {
        if (file_.size() > header_size) append_big_endian(index_, file_.size() - header_size);
        file_.append(chunk);
    }
    last_size_ = (size - 1) % blosc_chunk_size + 1;
    waiting_.erase(0, size);
}

void BloscStreamWriter::finish() {
    compress(waiting_.size());
    append_big_endian(index_, std::uint64_t{blosc_chunk_size});
    append_big_endian(index_, last_size_);
    append_big_endian(index_, std::uint64_t{index_.size()});
    file_.append(index_ + std::string(end_mark));
}

}  // namespace mote
