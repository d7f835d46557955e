#pragma once

// The name of a temporary file identifies the machine and the process that own it. No file lock is used, because on
// some network file systems a lock holds only within one machine.

#include <filesystem>
#include <string>
#include <vector>

namespace mote {

/// A name that no other process on any machine uses at the same time.
std::string next_staging_name();

/// Lists a folder that other runs may change or remove meanwhile. One that cannot be read counts as empty.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// Removes the temporary files that killed processes have left in a folder. Those of this machine go once their process
/// has ended. Another machine's processes cannot be seen, so their files go after two days without a change.
void remove_abandoned_files(const std::filesystem::path& staging_folder);

}  // namespace mote
