#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace mote {

static_assert(std::endian::native == std::endian::little);

template <class T>
T byte_swapped(T value) {
    if constexpr (sizeof value == 2) return std::bit_cast<T>(__builtin_bswap16(std::bit_cast<std::uint16_t>(value)));
    if constexpr (sizeof value == 4) return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
    if constexpr (sizeof value == 8) return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
    return value;
}

template <class T>
void append_little_endian(std::string& bytes, const T& value) {
    bytes.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

template <class T>
void append_big_endian(std::string& bytes, T value) {
    append_little_endian(bytes, byte_swapped(value));
}

}  // namespace mote
