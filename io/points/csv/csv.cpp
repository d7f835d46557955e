#include "io/points/csv/csv.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/particles/strided_view.hpp"

namespace mote {

bool is_float32_text(std::string_view text, double value) {
    const auto single = static_cast<float>(value);
    if (single == value || std::isnan(value)) return true;
    int digits = 0;
    for (const char c : text.substr(0, text.find_first_of("eE")))
        digits += c >= (digits > 0 ? '0' : '1') && c <= '9' ? 1 : 0;
    if (digits <= 6 && std::isnormal(single)) return true;
    const auto prints_it = [&](auto... format) {
        std::array<char, 64> printed{};
        return parse_stored_number(
                   {printed.data(), std::to_chars(printed.begin(), printed.end(), single, format...).ptr}) == value;
    };
    return (digits <= 9 && prints_it(std::chars_format::scientific)) ||
           (digits <= 17 && prints_it(std::chars_format::scientific, digits - 1));
}

}  // namespace mote
