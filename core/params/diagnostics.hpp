#pragma once

#include <string>
#include <vector>

#include "core/params/node.hpp"

namespace mote {

/// Collects a scene's errors, so that all are reported together.
class Diagnostics {
public:
    void add(const Location& where, std::string message);
    std::size_t count() const { return entries_.size(); }

    /// Throws one Error with a line for each, in the order of the text.
    void throw_if_any() const;

private:
    struct Entry {
        Location where;
        std::string message;
    };
    std::vector<Entry> entries_;
};

}  // namespace mote
