#pragma once

#include <fmt/core.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

namespace mote {

/// A failure that the user can act on. Its text names the place and the cause, a line per fault.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message) : std::runtime_error(message) {}

    template <class First, class... Rest>
    Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
        : std::runtime_error(fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// A callback for something that the user should know, but that does not stop the work.
using WarningHandler = std::function<void(const std::string&)>;

/// An Error that would not happen if the process held less memory.
class MemoryError : public Error {
public:
    using Error::Error;
};

}  // namespace mote
