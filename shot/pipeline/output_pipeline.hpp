#pragma once

#include <functional>
#include <mutex>

#include "io/files/checkpoint_file.hpp"
#include "shot/batch/job_plan.hpp"
#include "sim/simulation.hpp"

namespace mote {

/// A scene's outputs during one run. Three things overlap: the next frame is simulated while this one is
/// rendered and cached, and while the picture of the last is compressed and written.
class OutputPipeline {
public:
    /// The current frame, with at least those attributes, of just those emitters.
    using Snapshot = std::function<Frame(AttributeSet, const EmitterSet&)>;

    /// Throws Error if some output's folder cannot be written.
    OutputPipeline(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder, RunStats& stats,
                   WarningHandler warn);

    /// After every frame of the simulation.
    void accumulate(Simulation& simulation);
    /// For each output that remembers.
    std::vector<Serializer> serializers() const;

    struct Hooks {
        Snapshot snapshot;
        /// If set, may be run beside the writing, once the last snapshot has been taken.
        std::function<void()> simulate_next;
        /// Gets the number of files once they are all written, which may be during a later call.
        std::function<void(std::size_t)> done;
    };
    void write(const JobPlan::Entry& entry, const Hooks& hooks);
    /// Writes the picture that waits, if there is one.
    void flush();
    /// Writes the movies and the indices, and waits until all files are in place.
    void finish(const JobPlan& plan);

private:
    /// What is left of a frame once it has been rendered.
    struct PendingImage {
        Frame frame;
        Image picture{};
        std::vector<std::size_t> outputs{};
        std::function<void()> done{};
    };

    void write_group(int number, std::span<const std::size_t> group, const Hooks& hooks, std::function<void()> done);
    void render_and_write(const Frame& frame, std::span<const std::size_t> group, PendingImage& pending,
                          Timings& timings);
    void write_output(std::size_t output, const Frame& frame, const Image& picture, Timings& timings);
    void join(const Scene::NamedOutput& named, const std::filesystem::path& file);
    FileRecord record_for(const Scene::NamedOutput& named, const Digest& cache_key) const;
    void publish(const std::filesystem::path& file, FileRecord record, const std::function<void(StagedFile&)>& write);

    const Job& job_;
    const std::vector<Scene::NamedOutput>& outputs_;
    const CacheKeys& cache_keys_;
    const OutputFolder& folder_;
    RunStats& stats_;
    WarningHandler warn_;
    std::vector<std::unique_ptr<OutputWriter>> writers_;
    std::optional<PendingImage> pending_;
    bool last_frame_was_fast_ = false;  // The last frame was.
    std::mutex stats_mutex_;
};

}  // namespace mote
