#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace mote {

/// Stores state or restores it, so that one `serialize` function per class serves both ways. All state lies in named
/// sections. A change to what a section passes needs a new version of that section, and the old one must still load.
class Archive {
public:
    /// Serializes a section's content in the layout of that version.
    using SectionBody = std::function<void(std::uint32_t stored_version)>;

    virtual ~Archive() = default;
    virtual bool is_loading() const = 0;

    /// Writes a section in layout `version`, or finds the stored one by name and reads it. Sections do not nest.
    /// Throws Error if it is missing or newer than `version`.
    virtual void section(std::string_view name, std::uint32_t version, const SectionBody& body) = 0;

    /// False for a checkpoint of format 1, which is one unnamed stream. Each `section` then reads on as version 1.
    virtual bool has_sections() const { return true; }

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
