#include "io/files/byte_source.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"

namespace mote {

void ByteSource::require(const Extent& extent) const {
    if (extent.offset > size() || extent.size > size() - extent.offset) throw Error("is truncated");
}

void ByteSource::read(std::uint64_t offset, std::span<char> out) const {
    require({offset, out.size()});
    if (file_) return file_->read(offset, out);
    std::ranges::copy(memory_.view().substr(offset, out.size()), out.begin());
}

SharedBytes ByteSource::bytes(const Extent& extent) const {
    constexpr std::size_t piece = std::size_t{1} << 23U;
    require(extent);
    SharedBytes copy(extent.size);
    const auto read_part = [&](std::size_t begin, std::size_t end) {
        read(extent.offset + begin, copy.as<char>().subspan(begin, end - begin));
    };
    extent.size > piece ? parallel_chunks(extent.size, piece, read_part) : read_part(0, extent.size);
    return copy;
}

std::string ByteSource::text(const Extent& extent) const {
    require(extent);
    std::string copy(extent.size, '\0');
    read(extent.offset, copy);
    return copy;
}

}  // namespace mote
