#include "io/vdb/vdb_checksum.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <istream>
#include <memory>
#include <string>

namespace mote {
namespace {

constexpr std::size_t uuid_offset = 21;
constexpr std::size_t header_size = uuid_offset + 36;
/// "mote" in hexadecimal. A program that saves the file again draws a new UUID, and so drops the checksum.
constexpr std::string_view checksum_mark = "6d6f7465-";

/// Hashes all of a file but its UUID, a part at a time.
class VdbHasher {
public:
    explicit VdbHasher(std::string_view header) {
        if (!state_) throw std::bad_alloc();
        XXH3_128bits_reset_withSeed(state_.get(), XXH3_64bits(header.data(), uuid_offset));
    }

    void add(std::string_view bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

    std::string uuid() const {
        const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
        const std::string digits = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
        return fmt::format("{}{}-{}-{}-{}", checksum_mark, digits.substr(0, 4), digits.substr(4, 4),
                           digits.substr(8, 4), digits.substr(12, 12));
    }

private:
    std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
};

}  // namespace

void add_vdb_checksum(std::iostream& file) {
    std::string part(std::size_t{1} << 18U, '\0');
    const auto read = [&](std::size_t size) {
        return std::string_view(part.data(), file.rdbuf()->sgetn(part.data(), static_cast<std::streamsize>(size)));
    };
    file.seekg(0);
    VdbHasher hasher(read(header_size));
    for (std::string_view bytes = read(part.size()); !bytes.empty(); bytes = read(part.size())) hasher.add(bytes);
    file.seekp(uuid_offset) << hasher.uuid();
}

bool fails_vdb_checksum(std::string_view bytes) {
    if (bytes.size() <= header_size || !bytes.substr(uuid_offset).starts_with(checksum_mark)) return false;
    VdbHasher hasher(bytes);
    hasher.add(bytes.substr(header_size));
    return !bytes.substr(uuid_offset).starts_with(hasher.uuid());
}

}  // namespace mote
