#include "core/particles/strided_view.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "core/runtime/byte_order.hpp"

namespace mote {
namespace {

constexpr auto scalar_names = std::to_array<std::string_view>(
    {"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"});

struct HalfBits {
    std::uint16_t bits;
};

template <class Visit>
auto with_type(ScalarType type, Visit visit) {
    switch (type) {
        case ScalarType::int8: return visit(std::int8_t{});
        case ScalarType::uint8: return visit(std::uint8_t{});
        case ScalarType::int16: return visit(std::int16_t{});
        case ScalarType::uint16: return visit(std::uint16_t{});
        case ScalarType::int32: return visit(std::int32_t{});
        case ScalarType::uint32: return visit(std::uint32_t{});
        case ScalarType::int64: return visit(std::int64_t{});
        case ScalarType::uint64: return visit(std::uint64_t{});
        case ScalarType::float16: return visit(HalfBits{});
        case ScalarType::float32: return visit(float{});
        default: return visit(double{});
    }
}

template <class To, class From>
To converted(From value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_same_v<From, HalfBits>) {
        return converted<To>(static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(value.bits)));
    } else if constexpr (std::is_floating_point_v<To>) {
        return static_cast<To>(value);
    } else if constexpr (std::is_floating_point_v<From>) {
        if (value >= -static_cast<From>(Limits::min())) return Limits::max();
        return value > static_cast<From>(Limits::min()) ? static_cast<To>(value) : Limits::min();
    } else {
        if (std::cmp_greater(value, Limits::max())) return Limits::max();
        return std::cmp_less(value, Limits::min()) ? Limits::min() : static_cast<To>(value);
    }
}

template <class T, class RowOf>
void load_rows(StridedView numbers, std::span<T> out, RowOf row_of) {
    with_type(numbers.type, [&]<class Stored>(Stored /*tag*/) {
        const auto stored = [&](std::size_t i) {
            Stored value{};
            std::memcpy(&value, numbers.data + row_of(i) * numbers.stride, sizeof value);
            return value;
        };
        if (numbers.is_big_endian) {
            for (std::size_t i = 0; i < out.size(); ++i) out[i] = converted<T>(byte_swapped(stored(i)));
        } else {
            for (std::size_t i = 0; i < out.size(); ++i) out[i] = converted<T>(stored(i));
        }
    });
}

}  // namespace

std::size_t size_of(ScalarType type) {
    return with_type(type, [](auto tag) { return sizeof tag; });
}

std::string_view name_of(ScalarType type) { return scalar_names.at(static_cast<std::size_t>(type)); }

std::optional<ScalarType> scalar_named(std::string_view name) {
    const auto* const found = std::ranges::find(scalar_names, name);
    return found == scalar_names.end() ? std::nullopt
                                       : std::optional(static_cast<ScalarType>(found - scalar_names.begin()));
}

template <LoadableScalar T>
void StridedView::load(std::size_t first, std::span<T> out) const {
    load_rows(*this, out, [first](std::size_t i) { return first + i; });
}

template <LoadableScalar T>
void StridedView::gather(std::span<const std::uint32_t> rows, std::span<T> out) const {
    load_rows(*this, out, [rows](std::size_t i) { return std::size_t{rows[i]}; });
}

template void StridedView::load(std::size_t, std::span<std::int32_t>) const;
template void StridedView::load(std::size_t, std::span<std::int64_t>) const;
template void StridedView::load(std::size_t, std::span<float>) const;
template void StridedView::load(std::size_t, std::span<double>) const;
template void StridedView::gather(std::span<const std::uint32_t>, std::span<std::int32_t>) const;
template void StridedView::gather(std::span<const std::uint32_t>, std::span<std::int64_t>) const;
template void StridedView::gather(std::span<const std::uint32_t>, std::span<float>) const;
template void StridedView::gather(std::span<const std::uint32_t>, std::span<double>) const;

double as_decimal(float value) {
    std::array<char, 32> text{};
    return *parse_stored_number(
        {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr});
}

std::optional<double> parse_stored_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [stop, failure] = std::from_chars(text.begin(), text.end(), value);
    if (failure != std::errc() || stop != text.end()) return std::nullopt;

    constexpr std::uint64_t bits_below_float = (std::uint64_t{1} << 29U) - 1;
    const bool is_between_floats = (std::bit_cast<std::uint64_t>(value) & bits_below_float) == bits_below_float / 2 + 1;
    float nearest = 0;
    if (is_between_floats && std::from_chars(text.begin(), text.end(), nearest).ec == std::errc() &&
        nearest != static_cast<float>(value))
        return std::nextafter(value, static_cast<double>(nearest));
    return value;
}

}  // namespace mote
