#pragma once

#include <string>

namespace mote {

/// The machine's physical memory, in bytes: what no job may plan to exceed.
double machine_memory();

/// The most memory that this process has held, in bytes.
double peak_memory();

/// "1.5 GB"
std::string describe_bytes(double bytes);

}  // namespace mote
