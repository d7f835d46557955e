#pragma once

#include "core/params/codec.hpp"

namespace mote {

/// The settings that pick an object from an Alembic, USD or glTF file, and shift it in time.
struct ObjectChoice {
    std::string object;
    Duration time_offset{};

    void declare(Fields& fields) {
        fields.add("object", object,
                   "In an Alembic, USD or glTF file, the path of the [object](interchange.md#objects) to take, with "
                   "all below it.");
        declare_time_offset(fields);
    }
    void declare_time_offset(Fields& fields) {
        fields.add("time_offset", time_offset, units::seconds, {.low = -1e6, .high = 1e6},
                   "Frame F reads such a file at F / fps seconds, plus this.");
    }
};

}  // namespace mote
