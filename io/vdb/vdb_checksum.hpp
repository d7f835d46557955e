#pragma once

#include <iosfwd>
#include <string_view>

namespace mote {

/// Replaces the random UUID in a VDB file's header with one that holds a checksum of the rest of the file.
void add_vdb_checksum(std::iostream& file);

/// Returns true if the file's UUID holds a checksum that its bytes do not match.
bool fails_vdb_checksum(std::string_view bytes);

}  // namespace mote
