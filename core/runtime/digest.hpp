#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// A 128-bit XXH3 hash, as hexadecimal digits.
using Digest = std::string;
inline constexpr std::size_t digest_size = 32;

Digest digest_of(std::string_view bytes);
/// Hashes the parts with their lengths, so that moving a boundary between parts changes the digest.
Digest digest_of_all(const std::vector<std::string>& parts);

/// Returns a digest of this program's code, from the linker's build id.
const Digest& build_digest();

}  // namespace mote
