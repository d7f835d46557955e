#pragma once

#include <functional>
#include <mutex>

#include "io/sealed_file.hpp"
#include "shot/batch/agenda.hpp"
#include "sim/simulation.hpp"

namespace mote {

/// A scene's outputs during one run. Three things overlap: the next frame is simulated while this one is
/// rendered and cached, and while the picture of the last is compressed and written.
class Deliveries {
public:
    /// The current frame, with at least those attributes, of just those emitters.
    using Snapshot = std::function<Frame(AttributeSet, const EmitterSet&)>;

    /// Throws Error if some output's folder cannot be written.
    Deliveries(const Order& order, const Recipes& recipes, const OutputFolder& folder, Stats& stats, Warn warn);

    /// After every frame of the simulation.
    void follow(Simulation& simulation);
    /// For each output that remembers.
    std::vector<Keeper> keepers() const;

    struct Hooks {
        Snapshot snapshot;
        /// If set, may be run beside the writing, once the last snapshot has been taken.
        std::function<void()> simulate_next;
        /// Gets the number of files once they are all written, which may be during a later call.
        std::function<void(std::size_t)> done;
    };
    void write(const Agenda::Entry& entry, const Hooks& hooks);
    /// Writes the picture that waits, if there is one.
    void flush();
    /// Writes the movies and the indices, and waits until all files are in place.
    void finish(const Agenda& agenda);

private:
    /// What is left of a frame once it has been rendered.
    struct Print {
        Frame frame;
        Image picture{};
        std::vector<std::size_t> outputs{};
        std::function<void()> done{};
    };

    void write_together(int number, std::span<const std::size_t> sharing, const Hooks& hooks,
                        std::function<void()> done);
    void develop(const Frame& frame, std::span<const std::size_t> sharing, Print& print, Timings& timings);
    void write_output(std::size_t output, const Frame& frame, const Image& picture, Timings& timings);
    void join(const Scene::NamedOutput& named, const std::filesystem::path& file);
    FileRecord record_for(const Scene::NamedOutput& named, const Digest& recipe) const;
    void deliver(const std::filesystem::path& file, FileRecord record, const std::function<void(StagedFile&)>& write);

    const Order& order_;
    const std::vector<Scene::NamedOutput>& outputs_;
    const Recipes& recipes_;
    const OutputFolder& folder_;
    Stats& stats_;
    Warn warn_;
    std::vector<std::unique_ptr<Writer>> writers_;
    std::optional<Print> waiting_;
    bool is_quick_ = false;  // The last frame was.
    std::mutex stats_mutex_;
};

}  // namespace mote
