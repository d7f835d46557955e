#include "shot/pipeline/output_pipeline.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/memory.hpp"
#include "shot/pipeline/edited_frame.hpp"
#include "shot/pipeline/velocity_units.hpp"

namespace mote {
namespace {

/// Nothing overlaps after a frame that took longer than this to render and cache. Little would be gained, a signal
/// would find no state worth saving, and the log would lag.
constexpr double max_overlap_seconds = 3;
/// After a signal, writes that are under way get this long to finish.
constexpr double write_grace_seconds = 5;

std::string output_label(const Scene::NamedOutput& output) { return fmt::format("output '{}'", output.name); }

/// Runs `work`, and prefixes any error with the frame, if there is one, and the output's name.
void with_output_context(const Scene::NamedOutput& named, std::optional<int> frame, const std::function<void()>& work) {
    const std::string subject = (frame ? fmt::format("frame {}: ", *frame) : "") + output_label(named);
    try {
        work();
    } catch (const Interrupted&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Error("{} needs more than {}; {}", subject, describe_memory_limit(), named.output->memory_advice());
    } catch (const std::exception& error) {
        throw Error("{}: {}", subject, error.what());
    }
}

}  // namespace

OutputPipeline::OutputPipeline(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder, RunStats& stats,
                               WarningHandler warn, RenderProgress progress)
    : job_(job),
      outputs_(job.scene.outputs),
      cache_keys_(cache_keys),
      folder_(folder),
      stats_(stats),
      warn_(std::move(warn)),
      progress_(std::move(progress)),
      growing_(outputs_.size()) {
    for (const Scene::NamedOutput& named : outputs_) {
        with_output_context(named, {}, [&] {
            writers_.push_back(named.output->make_writer());
            if (named.output->is_stateful() && available_memory() < 0) throw std::bad_alloc();
            if (named.is_written) const StagedFile trial(folder_ / named.path.at(job.frames.last()), folder_.staging());
        });
    }
}

void OutputPipeline::start(const JobPlan& plan) {
    for (const JobPlan::Movie& movie : plan.movies) {
        const Scene::NamedOutput& named = outputs_[movie.output];
        const auto writes_it = [&](const JobPlan::Entry& entry) {
            return std::ranges::count(entry.outputs, movie.output) > 0;
        };
        if (named.output->layers() || std::ranges::count_if(plan.entries, writes_it) != std::ssize(job_.frames.list()))
            continue;
        with_output_context(named, {}, [&] {
            growing_[movie.output] = GrowingCache::start(folder_, movie.file, frame_file_path(named, 0).parent_path());
        });
    }
}

void OutputPipeline::accumulate(RetimedSimulation& simulation) {
    const std::vector<PaintSegment> marks = simulation.take_marks();
    const double time = job_.scene.world.clock.simulated_time(static_cast<double>(simulation.next_frame() - 1));
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (outputs_[i].output->is_stateful())
            with_output_context(outputs_[i], {}, [&] { writers_[i]->accumulate(marks, time); });
    }
    stats_.timings.charge(Phase::render);
}

std::vector<Serializer> OutputPipeline::serializers() const {
    std::vector<Serializer> serializers;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (outputs_[i].output->is_stateful())
            serializers.emplace_back(std::bind_front(&OutputWriter::serialize, writers_[i].get()));
    }
    return serializers;
}

// Outputs for the same particles share a snapshot and a picture, and only one snapshot exists at a time.
void OutputPipeline::write(const JobPlan::Entry& entry, const Hooks& hooks) {
    const auto is_file = [&](std::size_t i) { return !outputs_[i].output->is_single_file(); };
    const auto done = std::bind_front(hooks.done, std::ranges::count_if(entry.outputs, is_file));
    if (entry.outputs.empty()) return done();
    for (std::vector<std::size_t> left = entry.outputs; !left.empty();) {
        const Scene::NamedOutput& first = outputs_[left.front()];
        const auto others = std::stable_partition(left.begin(), left.end(), [&](std::size_t i) {
            return outputs_[i].emitters == first.emitters && outputs_[i].edit.is_same(first.edit);
        });
        if (others == left.end()) {
            write_group(entry.frame, left, hooks, done);
        } else {
            write_group(entry.frame, {left.begin(), others}, {hooks.snapshot, {}, {}}, [] {});
        }
        left.erase(left.begin(), others);
        stats_.timings.charge(Phase::snapshot);  // This is the time taken to free the snapshot.
    }
}

void OutputPipeline::write_group(int number, std::span<const std::size_t> group, const Hooks& hooks,
                                 std::function<void()> done) {
    AttributeSet attributes;
    for (const std::size_t i : group) {
        attributes.add(outputs_[i].output->attributes());
        if (const std::optional<AovSet> layers = outputs_[i].output->layers())
            attributes.add(job_.scene.render_setup.attributes(*layers));
        if (outputs_[i].edit || (outputs_[i].output->layers() && !job_.scene.look_edits.empty()))
            attributes.add(AttributeSet::all());
    }
    if (job_.scene.world.clock.speed_at(number) == 0) attributes.add_custom();
    const Scene::NamedOutput& first = outputs_[group.front()];
    Frame frame;
    const bool may_stream =
        !first.edit && std::ranges::all_of(group, [&](std::size_t i) { return outputs_[i].output->can_stream(); });
    with_output_context(first, number, [&] {
        frame = hooks.snapshot(attributes, first.emitters, may_stream);
        if (first.edit)
            frame = in_shot_seconds(edited_frame(in_simulation_seconds(frame), first.edit, job_.scene.world));
    });
    stats_.timings.charge(Phase::snapshot);

    const bool has_room = thread_count() > 1 && available_memory() > memory_limit() / 2;
    // A streamed frame reads the simulation while it is written.
    const bool simulates = hooks.simulate_next && has_room && last_frame_was_fast_ && !frame.load_window;
    std::optional<PendingImage> last = std::exchange(pending_, std::nullopt);
    PendingImage pending;
    pending.frame = frame.without_particles();
    pending.done = std::move(done);
    std::array<Timings, 3> timings;
    const auto timed = [&](std::size_t task, GracePeriod::Policy grace_period, auto work) -> std::function<void()> {
        return [&timings, task, grace_period, work] {
            const GracePeriod grace_scope(grace_period);
            work(timings[task] = {});
        };
    };
    const std::vector<std::exception_ptr> failures =
        parallel_invoke(std::array{timed(0, {write_grace_seconds, true},
                                         [&](Timings& own) {
                                             for (std::size_t i = 0; last && i < last->outputs.size(); ++i)
                                                 write_output(last->outputs[i], last->frame, last->picture, own);
                                         }),
                                   // A checkpoint of the next frame is useful only if this frame is completely written.
                                   timed(1, {simulates ? write_grace_seconds : 0},
                                         [&](Timings& own) { render_and_write(frame, group, pending, own); }),
                                   timed(2, {}, [&](Timings& own) {
                                       if (simulates) hooks.simulate_next();
                                       own.charge(Phase::simulate);
                                   })});
    stats_.timings.charge_concurrent(timings);
    last_frame_was_fast_ = timings[1].total() < max_overlap_seconds;

    if (failures[0]) std::rethrow_exception(failures[0]);
    if (last) last->done();
    if (failures[1]) {
        if ((!last && !simulates) || stop_signal() != 0) std::rethrow_exception(failures[1]);
        // The concurrent tasks' memory may have caused the failure, so the frame is retried alone.
        last.reset();
        pending.outputs.clear();
        set_memory_exceeded(available_memory() < 0);
        render_and_write(frame, group, pending, stats_.timings);
    }
    pending_ = std::move(pending);
    if (pending_->outputs.empty() || !last_frame_was_fast_ || !has_room) flush();
    if (failures[2]) std::rethrow_exception(failures[2]);
}

void OutputPipeline::render_and_write(const Frame& frame, std::span<const std::size_t> group, PendingImage& pending,
                                      Timings& timings) {
    AovSet layers;
    for (const std::size_t i : group) {
        const std::optional<AovSet> own = outputs_[i].output->layers();
        own ? pending.outputs.push_back(i) : write_output(i, frame, {}, timings);
        layers = layers | own.value_or(AovSet{});
    }
    if (pending.outputs.empty()) return;
    PaintTextures paint_textures;
    for (const auto& writer : writers_) writer->add_to(paint_textures);
    with_output_context(outputs_[pending.outputs.front()], frame.number, [&] {
        pending.picture = render_with_edits(frame, job_.scene, job_.scene.render_setup, layers, paint_textures,
                                            std::bind_front(progress_, frame.number));
    });
    timings.charge(Phase::render);
}

void OutputPipeline::flush() {
    const std::optional<PendingImage> pending = std::exchange(pending_, std::nullopt);
    if (!pending) return;
    const GracePeriod grace_period(write_grace_seconds);
    for (const std::size_t i : pending->outputs) write_output(i, pending->frame, pending->picture, stats_.timings);
    pending->done();
}

void OutputPipeline::write_output(std::size_t output, const Frame& frame, const Image& picture, Timings& timings) {
    const Scene::NamedOutput& named = outputs_[output];
    const auto warn = [&](const std::string& message) { warn_(fmt::format("{}: {}", output_label(named), message)); };
    with_output_context(named, frame.number, [&] {
        publish(frame_file_path(named, frame.number), record_for(named, cache_keys_.frame_key(named, frame.number)),
                [&](StagedFile& file) {
                    const WriteContext context{frame, picture, file, timings, warn};
                    growing_[output] ? grow(output, context) : writers_[output]->write(context);
                });
    });
    timings.charge(Phase::write);
}

// A frame that fails or is written again ends the growing, and the cache is then joined from its parts.
void OutputPipeline::grow(std::size_t output, WriteContext context) {
    std::unique_ptr<GrowingCache> cache = std::move(growing_[output]);
    if (cache->has_reached(context.frame.number)) return writers_[output]->write(context);
    cache->add_frame(context.frame.number, context.frame.fps, context.file, [&](AlembicWriter& writer) {
        context.alembic = &writer;
        writers_[output]->write(context);
    });
    growing_[output] = std::move(cache);
}

FileRecord OutputPipeline::record_for(const Scene::NamedOutput& named, const Digest& cache_key) const {
    return {cache_key, {}, {}, cache_keys_.version_of(named)};
}

void OutputPipeline::publish(const std::filesystem::path& file, FileRecord record,
                             const std::function<void(StagedFile&)>& write) {
    std::unique_ptr<StagedFile> staged = folder_.stage(file);
    write(*staged);
    publish(file, std::move(record), std::move(staged));
}

void OutputPipeline::publish(const std::filesystem::path& file, FileRecord record, std::unique_ptr<StagedFile> staged) {
    const std::uint64_t size = folder_.publish(file, std::move(record), std::move(staged));
    if (*file.begin() == metadata_folder) return;
    const std::lock_guard lock(stats_mutex_);
    ++stats_.files_written;
    stats_.bytes_written += size;
}

void OutputPipeline::join(std::size_t output, const std::filesystem::path& file) {
    const Scene::NamedOutput& named = outputs_[output];
    const std::unique_ptr<GrowingCache> grown = std::move(growing_[output]);
    const std::vector<int> frames = job_.frames.list();
    const Output::PartReader part = [&](std::size_t i, const auto& read) {
        read(folder_ / frame_file_path(named, frames[i]));
        if (!folder_.is_up_to_date(frame_file_path(named, frames[i]), cache_keys_.frame_key(named, frames[i])))
            throw Error("its frame {} has been replaced by a run of another scene", frames[i]);
        if (!named.output->is_part_intact(folder_ / frame_file_path(named, frames[i])))
            throw Error("its frame {} has been damaged; run again with --resume", frames[i]);
    };
    FileRecord record = record_for(named, cache_keys_.movie_key(named, job_.frames));
    record.is_partial = !job_.has_all_frames();
    try {
        if (grown) {
            publish(file, record, grown->finish(job_.scene.world.clock.fps));
        } else {
            publish(file, record, [&](StagedFile& staged) { named.output->join(frames, part, staged); });
        }
    } catch (const Error&) {
        // Another run of this shot may have finished the movie, and then removed the frames.
        const auto is_there = [&](int frame) { return folder_.has(frame_file_path(named, frame)); };
        if (std::ranges::all_of(frames, is_there) || !has_whole_movie(named, job_, cache_keys_, folder_)) throw;
        return;
    }
    if (file != named.path.at(0))
        warn_(fmt::format("{}: these frames are in {}, so that the {} of the whole shot stays", output_label(named),
                          file.string(), named.output->layers() ? "movie" : "cache"));
    // A partial movie's frames are kept, since they may yet go into the movie of the whole shot.
    if (record.is_partial) return;
    folder_.flush();
    for (const int frame : frames) folder_.remove(frame_file_path(named, frame));
    remove_unused_arrays(folder_ / frame_file_path(named, 0).parent_path());
}

void OutputPipeline::finish(const JobPlan& plan) {
    for (const std::size_t i : plan.index_outputs) {
        const Scene::NamedOutput& named = outputs_[i];
        with_output_context(named, {}, [&] {
            publish(*named.index_path(), record_for(named, cache_keys_.output_key(named)),
                    [&](StagedFile& file) { named.output->write_index(named.path, file); });
        });
    }
    for (const JobPlan::Movie& movie : plan.movies)
        with_output_context(outputs_[movie.output], {}, [&] { join(movie.output, movie.file); });
    folder_.flush();
    stats_.timings.charge(Phase::write);
}

}  // namespace mote
