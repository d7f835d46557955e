#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace mote {

enum class ScalarType { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64 };

std::size_t size_of(ScalarType type);
/// Returns the type's name as its enumerator is spelled, such as "float32".
std::string_view name_of(ScalarType type);
std::optional<ScalarType> scalar_named(std::string_view name);
constexpr bool is_integer(ScalarType type) { return type < ScalarType::float16; }

template <class T>
concept LoadableScalar = std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::int64_t> ||
                         std::is_same_v<T, float> || std::is_same_v<T, double>;

template <LoadableScalar T>
inline constexpr ScalarType scalar_of =
    std::is_integral_v<T> ? (sizeof(T) == 4 ? ScalarType::int32 : ScalarType::int64)
                          : (sizeof(T) == 4 ? ScalarType::float32 : ScalarType::float64);

/// A view of evenly spaced numbers as a file stores them: of any type, alignment and byte order.
/// It does not know their count. A number loaded as an integer that cannot hold it is clamped.
struct StridedView {
    const char* data = nullptr;
    std::size_t stride = 0;  ///< The distance between numbers, in bytes.
    ScalarType type = ScalarType::float32;
    bool is_big_endian = false;

    /// Views every `step`-th value from `first` on.
    template <LoadableScalar T>
    static StridedView of(const T* first, std::size_t step = 1) {
        return {reinterpret_cast<const char*>(first), step * sizeof(T), scalar_of<T>};
    }
    StridedView strided(std::size_t step, std::size_t first) const {
        return {data + first * stride, step * stride, type, is_big_endian};
    }

    template <LoadableScalar T>
    void load(std::size_t first, std::span<T> out) const;
    template <LoadableScalar T>
    void gather(std::span<const std::uint32_t> rows, std::span<T> out) const;

    template <LoadableScalar T = double>
    T at(std::size_t row) const {
        T value{};
        load(row, std::span(&value, 1));
        return value;
    }
};

/// Parses a number from a text format, which may be `nan` or `inf`. Casting the result to float gives the float nearest
/// to the text, which double rounding alone does not guarantee.
std::optional<double> parse_stored_number(std::string_view text);

/// Returns the double whose shortest decimal text is the same as the float's: 0.1 for 0.1F.
double as_decimal(float value);

}  // namespace mote
