#pragma once

#include <cstring>
#include <string_view>

#include "core/error.hpp"
#include "core/runtime/byte_order.hpp"

namespace mote {

/// Takes values from the front of a binary file. Past its end, throws an Error: "is truncated".
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, bool is_big_endian = false)
        : rest_(bytes), is_big_endian_(is_big_endian) {}

    std::string_view rest() const { return rest_; }
    bool is_big_endian() const { return is_big_endian_; }

    /// Takes `count` items of `size` bytes. The bounds check is safe even if their product overflows.
    std::string_view take_bytes(std::uint64_t count, std::uint64_t size = 1) {
        if (size > 0 && count > rest_.size() / size) throw Error("is truncated");
        const std::string_view taken = rest_.substr(0, count * size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// Like `take_bytes`, for rows of points. Its error gives both the declared count and the count that fits.
    std::string_view take_rows(std::uint64_t count, std::uint64_t row_bytes) {
        if (row_bytes > 0 && count > rest_.size() / row_bytes)
            throw Error("is truncated: it declares {} points, but has room for {}", count, rest_.size() / row_bytes);
        return take_bytes(count, row_bytes);
    }

    template <class T>
    T take() {
        T value{};
        std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
        return is_big_endian_ ? byte_swapped(value) : value;
    }

    /// Returns the text before the next zero byte, and consumes that byte too.
    std::string_view take_c_string() {
        const std::string_view text = take_bytes(rest_.find('\0'));
        take_bytes(1);
        return text;
    }

private:
    std::string_view rest_;
    bool is_big_endian_;
};

}  // namespace mote
