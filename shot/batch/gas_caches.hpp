#pragma once

#include "shot/pipeline/job.hpp"

namespace mote {

/// A VDB from which one of the scene's gases is read instead of being simulated.
struct GasCache {
    std::size_t gas;
    AttributeSet grids;  ///< The grids that the pictures need.
    std::filesystem::path file{};
};

/// Returns the gases that these outputs draw, without their files.
std::vector<GasCache> gases_drawn_by(const Scene& scene, std::span<const Scene::NamedOutput* const> outputs);

/// Whether an output's files hold all that is needed of a gas.
bool holds_gas(const Scene::NamedOutput& named, const GasCache& needed);

/// Finds the gases for a frame of `mote render`. Each is in the scene's own `gas` output, in a folder that holds the
/// replayed cache or else in the job's. Throws Error if one is not.
std::vector<GasCache> find_replayed_gases(const Job& job, std::span<const Scene::NamedOutput* const> outputs,
                                          int frame);

}  // namespace mote
