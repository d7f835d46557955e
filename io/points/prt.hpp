#pragma once

#include <array>

#include "core/particles/strided_view.hpp"

namespace mote {

inline constexpr std::string_view prt1_magic = "\xC0PRT\r\n\x1A\n";
inline constexpr std::string_view prt2_magic = "\xC0PRT2\r\n\x1A";

/// The number types, indexed by their PRT 1 type codes.
inline constexpr std::array prt_types{ScalarType::int16,   ScalarType::int32,   ScalarType::int64,  ScalarType::float16,
                                      ScalarType::float32, ScalarType::float64, ScalarType::uint16, ScalarType::uint32,
                                      ScalarType::uint64,  ScalarType::int8,    ScalarType::uint8};
inline constexpr std::int32_t prt_text_code = -1;

/// A channel's entry in PRT 1: its name, ended by a zero, then its type, arity and offset.
inline constexpr std::size_t prt_name_bytes = 32;
inline constexpr std::size_t prt_entry_bytes = prt_name_bytes + 12;

/// This prefix and an emitter's index form the metadata key of that emitter's name.
inline constexpr std::string_view prt_emitter_key = "EmitterName";

}  // namespace mote
