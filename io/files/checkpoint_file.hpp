#pragma once

// A checkpoint file stores an Archive, little-endian: "MOTESEAL", the format's version in 32 bits, the build's digest,
// the cache key, the sections, and the digest of all that. A section is its content, its name, the
// content's length in 64 bits, and the name's length and its version in 32 bits each. Format 1 has only the contents.

#include <functional>

#include "core/runtime/archive.hpp"
#include "io/files/input_file.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

/// Saves state to an Archive or loads it from one, according to `Archive::is_loading`.
using Serializer = std::function<void(Archive&)>;

/// `cache_key` is the digest of every input that the serialized state depends on.
void write_checkpoint_file(const Digest& cache_key, const Serializer& serializer, StagedFile& file);

/// An open checkpoint whose checksum has been verified. It stays readable if the file is replaced or removed.
class CheckpointFile {
public:
    /// Throws an Error that names the file unless it is whole, and of a version that can be read.
    explicit CheckpointFile(const std::filesystem::path& path);

    const Digest& build() const { return build_; }
    const Digest& cache_key() const { return cache_key_; }
    void restore(const Serializer& serializer) const;

private:
    RegularFile file_;
    std::uint32_t format_ = 0;
    Digest build_, cache_key_;
};

}  // namespace mote
