#pragma once

// An Archive in a file, little-endian: "MOTESEAL", the version in 32 bits, the digests of the build
// and of the recipe, what was kept, and the digest of all that.

#include <functional>

#include "core/runtime/archive.hpp"
#include "io/files/input_file.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

using Serializer = std::function<void(Archive&)>;

/// `recipe` stands for all that the content was made from.
void write_checkpoint_file(const Digest& cache_key, const Serializer& serializer, StagedFile& file);

/// Stays readable if the file is replaced or removed meanwhile.
class CheckpointFile {
public:
    /// Throws an Error that names the file unless it is whole, and of a version that can be read.
    explicit CheckpointFile(const std::filesystem::path& path);

    const Digest& build() const { return build_; }
    const Digest& cache_key() const { return cache_key_; }
    void restore(const Serializer& serializer) const;

private:
    RegularFile file_;
    Digest build_, cache_key_;
};

}  // namespace mote
