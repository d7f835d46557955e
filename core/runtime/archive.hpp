#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace mote {

/// Stores state or restores it, so that one `serialize` function per class serves both ways. What those functions pass
/// is the format of checkpoints: a change needs a new `version`, and the old one must still load.
class Archive {
public:
    static constexpr std::uint32_t version = 1;

    virtual ~Archive() = default;
    virtual bool is_loading() const = 0;

    /// Serializes plain values, which must have no padding.
    template <class... T>
    void operator()(T&... values) {
        (items(&values, 1), ...);
    }

    template <class T>
        requires std::is_trivially_copyable_v<T>
    void items(T* first, std::size_t count) {
        if (count > 0) serialize_bytes({reinterpret_cast<char*>(first), count * sizeof(T)});
    }

    /// Returns `value`, or on loading the stored one.
    template <class T>
    T serialize_value(T value) {
        (*this)(value);
        return value;
    }

    /// Serializes a vector or a string of plain values.
    template <class List>
    void list(List& values) {
        values.resize(serialize_value<std::uint64_t>(values.size()));
        items(values.data(), values.size());
    }

    /// Serializes and returns whether `pointer` is set. On loading, it makes the object for the caller to fill.
    template <class T>
    bool has(std::unique_ptr<T>& pointer) {
        const bool is_present = serialize_value(pointer != nullptr);
        if (is_loading()) pointer = is_present ? std::make_unique<T>() : nullptr;
        return is_present;
    }

protected:
    virtual void serialize_bytes(std::span<char> bytes) = 0;
};

}  // namespace mote
