#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// 128 bits of XXH3, as hexadecimal digits.
using Digest = std::string;
inline constexpr std::size_t digest_size = 32;

Digest digest_of(std::string_view bytes);
/// Where one part ends and the next begins counts too.
Digest digest_of_all(const std::vector<std::string>& parts);

/// Of this program's code, from the linker's build id.
const Digest& build_digest();

}  // namespace mote
