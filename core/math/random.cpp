#include "core/math/random.hpp"

#include <xxhash.h>

namespace mote {

std::uint64_t named_seed(std::int64_t seed, std::string_view name) {
    return XXH64(name.data(), name.size(), static_cast<std::uint64_t>(seed));
}

}  // namespace mote
