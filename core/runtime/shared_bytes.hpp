#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace mote {

/// A block of memory that its copies share, so that views of a file can outlive their reader.
class SharedBytes {
public:
    SharedBytes() = default;
    /// Allocates `size` × `item_bytes` uninitialised bytes. Throws Error if that exceeds the memory limit.
    explicit SharedBytes(std::size_t size, std::size_t item_bytes = 1);
    static SharedBytes copy_of(std::string_view text);

    char* data() const { return data_.get(); }
    std::size_t size() const { return size_; }
    std::string_view view() const { return {data_.get(), size_}; }

    template <class T>
    std::span<T> as() const {
        return {reinterpret_cast<T*>(data_.get()), size_ / sizeof(T)};
    }
    void truncate(std::size_t size) { size_ = size; }

private:
    std::shared_ptr<char> data_;
    std::size_t size_ = 0;
};

}  // namespace mote
