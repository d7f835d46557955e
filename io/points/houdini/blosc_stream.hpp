#pragma once

#include "core/runtime/shared_bytes.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

// Houdini's .sc wrapping is `scf1`, the size of some metadata and that metadata, Blosc chunks, an index, and `1fcs`.
// The index holds the offset of each chunk but the first, the size of a chunk and of the last one, and its own length.
// These are big-endian numbers of 64 bits.

inline constexpr std::string_view blosc_stream_magic = "scf1";

/// Throws an Error that names no file.
SharedBytes unpack_blosc_stream(std::string_view bytes);

/// Compresses what it is given into a file, several chunks at a time.
class BloscStreamWriter {
public:
    explicit BloscStreamWriter(StagedFile& file);

    void append(std::string_view bytes);
    void finish();

private:
    void compress(std::size_t size);

    StagedFile& file_;
    std::string waiting_, index_;
    std::uint64_t last_size_ = 0;
};

}  // namespace mote
