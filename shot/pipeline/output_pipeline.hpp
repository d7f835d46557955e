#pragma once

#include <functional>
#include <mutex>

#include "io/files/checkpoint_file.hpp"
#include "shot/batch/growing_cache.hpp"
#include "shot/batch/job_plan.hpp"
#include "sim/retimed_simulation.hpp"

namespace mote {

/// Renders and writes a scene's outputs during one run, as a three-stage pipeline: frame n + 1 is simulated while frame
/// n is rendered and cached, and while the image of frame n − 1 is compressed and written. All three stages end before
/// the next three begin, which bounds the memory and keeps failures in frame order.
class OutputPipeline {
public:
    /// Returns the current frame, with at least those attributes, and only those emitters' particles.
    using Snapshot = std::function<Frame(AttributeSet, const EmitterSet&, bool may_stream)>;

    /// Receives the progress of a frame's picture, as a ProgressHandler does.
    using RenderProgress = std::function<void(int frame, std::string_view stage, double share)>;

    /// Throws Error if some output's folder cannot be written.
    OutputPipeline(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder, RunStats& stats,
                   WarningHandler warn, RenderProgress progress);

    /// Starts the Alembic caches of which the plan writes every frame.
    void start(const JobPlan& plan);
    /// Feeds the stateful outputs. Call it after every simulated frame.
    void accumulate(RetimedSimulation& simulation);
    /// Returns a serializer for each stateful output, in scene order.
    std::vector<Serializer> serializers() const;

    /// The callbacks through which `write` gets a frame's particles and reports back.
    struct Hooks {
        Snapshot snapshot;
        /// If set, this may run concurrently with the writing, once the last snapshot has been taken.
        std::function<void()> simulate_next;
        /// This receives the number of files once they are all written, which may be during a later call.
        std::function<void(std::size_t)> done;
    };
    void write(const JobPlan::Entry& entry, const Hooks& hooks);
    /// Writes the pending image, if there is one.
    void flush();
    /// Writes the movies and the index files, and waits until all files are in place.
    void finish(const JobPlan& plan);

private:
    /// A rendered image that is still to be written. Its `frame` holds no particles.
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
    void grow(std::size_t output, WriteContext context);
    void join(std::size_t output, const std::filesystem::path& file);
    FileRecord record_for(const Scene::NamedOutput& named, const Digest& cache_key) const;
    void publish(const std::filesystem::path& file, FileRecord record, const std::function<void(StagedFile&)>& write);
    void publish(const std::filesystem::path& file, FileRecord record, std::unique_ptr<StagedFile> staged);

    const Job& job_;
    const std::vector<Scene::NamedOutput>& outputs_;
    const CacheKeys& cache_keys_;
    const OutputFolder& folder_;
    RunStats& stats_;
    WarningHandler warn_;
    RenderProgress progress_;
    std::vector<std::unique_ptr<OutputWriter>> writers_;
    std::vector<std::unique_ptr<GrowingCache>> growing_;  // Each output has one, which is usually null.
    std::optional<PendingImage> pending_;
    bool last_frame_was_fast_ = false;  // True if the last frame rendered in under 3 s, so the next may overlap it.
    std::mutex stats_mutex_;
};

}  // namespace mote
