#pragma once

#include <array>
#include <bit>

#include "io/files/input_file.hpp"

namespace mote {

/// Bytes that are read a piece at a time, from a file or from memory. Several threads may read them. A read past the
/// end throws an Error, "is truncated", before it allocates.
class ByteSource {
public:
    /// A run of bytes within the source.
    struct Extent {
        std::uint64_t offset = 0, size = 0;
    };

    explicit ByteSource(const std::filesystem::path& path) : file_(std::make_shared<const RegularFile>(path)) {}
    explicit ByteSource(SharedBytes bytes) : memory_(std::move(bytes)) {}

    /// Returns null for bytes in memory.
    const RegularFile* file() const { return file_.get(); }
    std::size_t size() const { return file_ ? file_->size() : memory_.size(); }
    Digest digest() const { return file_ ? file_->digest(size()) : digest_of(memory_.view()); }

    void require(const Extent& extent) const;
    void read(std::uint64_t offset, std::span<char> out) const;
    SharedBytes bytes(const Extent& extent) const;
    std::string text(const Extent& extent) const;
    template <class T>
    T value(std::uint64_t offset) const {
        std::array<char, sizeof(T)> stored{};
        read(offset, stored);
        return std::bit_cast<T>(stored);
    }

private:
    std::shared_ptr<const RegularFile> file_;
    SharedBytes memory_;
};

}  // namespace mote
