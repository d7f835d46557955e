#pragma once

#include <functional>

#include "io/points/point_table.hpp"
#include "shot/batch/gas_caches.hpp"
#include "shot/pipeline/job.hpp"

namespace mote {

/// Reads a scene's frames from point caches: the cache that the job replays, or else the scene's own.
class CacheReader {
public:
    CacheReader(const Job& job, std::function<void(const std::string&)> warn)
        : scene_(job.scene), replay_(job.replay.value_or(CacheReplay{})), warn_(std::move(warn)) {}

    void load(const std::filesystem::path& file, int frame);
    void load_gases(std::span<const GasCache> caches, int frame);
    void unload();

    std::size_t count() const { return table_.count; }
    /// Returns the loaded file as a frame. Attributes that the file lacks get an emitter's defaults.
    Frame snapshot(int number, AttributeSet attributes, const EmitterSet& emitters) const;

private:
    void warn_of_cache(const std::string& message) const;
    Frame frame_from(const PointTable& table, int number, AttributeSet attributes) const;
    void match_emitters(Frame& frame) const;

    const Scene& scene_;
    CacheReplay replay_;
    std::function<void(const std::string&)> warn_;
    std::filesystem::path file_;
    PointTable table_;
    std::vector<std::shared_ptr<const GasGrids>> gases_;
};

}  // namespace mote
