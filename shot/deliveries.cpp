#include "shot/deliveries.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/memory.hpp"

namespace mote {
namespace {

/// After a frame whose outputs took longer, in seconds, nothing overlaps. Little would be gained, a signal
/// would find no state worth saving, and the log would lag.
constexpr double longest_overlapped = 3;
/// After a signal, what is nearly finished may take this long.
constexpr double seconds_to_finish = 5;

std::string subject_of(const Scene::NamedOutput& output) { return fmt::format("output '{}'", output.name); }

/// Puts the output, and the frame if there is one, before any failure.
void attributed(const Scene::NamedOutput& named, std::optional<int> frame, const std::function<void()>& work) {
    const std::string subject = (frame ? fmt::format("frame {}: ", *frame) : "") + subject_of(named);
    try {
        work();
    } catch (const Stopped&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Error("{} needs more than {}; {}", subject, describe_memory_limit(), named.output->memory_advice());
    } catch (const std::exception& error) {
        throw Error("{}: {}", subject, error.what());
    }
}

}  // namespace

Deliveries::Deliveries(const Order& order, const Recipes& recipes, const OutputFolder& folder, Stats& stats, Warn warn)
    : order_(order),
      outputs_(order.scene.outputs),
      recipes_(recipes),
      folder_(folder),
      stats_(stats),
      warn_(std::move(warn)) {
    for (const Scene::NamedOutput& named : outputs_) {
        attributed(named, {}, [&] {
            writers_.push_back(named.output->start());
            if (named.output->remembers() && memory_left() < 0) throw std::bad_alloc();
            if (named.is_written)
                const StagedFile trial(folder_ / named.path.at(order.frames.last()), folder_.staging());
        });
    }
}

void Deliveries::follow(Simulation& simulation) {
    const std::vector<Mark> marks = simulation.take_marks();
    const double time = order_.scene.world.clock.time_of(simulation.next_frame() - 1, 0);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (outputs_[i].output->remembers()) attributed(outputs_[i], {}, [&] { writers_[i]->follow(marks, time); });
    }
    stats_.timings.charge(Work::render);
}

std::vector<Keeper> Deliveries::keepers() const {
    std::vector<Keeper> keepers;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (outputs_[i].output->remembers()) keepers.emplace_back(std::bind_front(&Writer::keep, writers_[i].get()));
    }
    return keepers;
}

// Outputs for the same emitters share a snapshot and a picture, and only one snapshot exists at a time.
void Deliveries::write(const Agenda::Entry& entry, const Hooks& hooks) {
    const auto is_file = [&](std::size_t i) { return !outputs_[i].output->is_one_file(); };
    const auto done = std::bind_front(hooks.done, std::ranges::count_if(entry.outputs, is_file));
    if (entry.outputs.empty()) return done();
    for (std::vector<std::size_t> left = entry.outputs; !left.empty();) {
        const EmitterSet& emitters = outputs_[left.front()].emitters;
        const auto others = std::stable_partition(left.begin(), left.end(),
                                                  [&](std::size_t i) { return outputs_[i].emitters == emitters; });
        if (others == left.end()) {
            write_together(entry.frame, left, hooks, done);
        } else {
            write_together(entry.frame, {left.begin(), others}, {hooks.snapshot, {}, {}}, [] {});
        }
        left.erase(left.begin(), others);
        stats_.timings.charge(Work::snapshot);  // Freeing it.
    }
}

void Deliveries::write_together(int number, std::span<const std::size_t> sharing, const Hooks& hooks,
                                std::function<void()> done) {
    AttributeSet attributes;
    for (const std::size_t i : sharing) {
        attributes.add(outputs_[i].output->attributes());
        if (const std::optional<Layers> layers = outputs_[i].output->layers())
            attributes.add(order_.scene.studio.attributes(*layers));
    }
    const Scene::NamedOutput& first = outputs_[sharing.front()];
    Frame frame;
    attributed(first, number, [&] { frame = hooks.snapshot(attributes, first.emitters); });
    stats_.timings.charge(Work::snapshot);

    const bool has_room = thread_count() > 1 && memory_left() > memory_limit() / 2;
    const bool simulates = hooks.simulate_next && has_room && is_quick_;
    std::optional<Print> last = std::exchange(waiting_, std::nullopt);
    Print print;
    print.frame.number = frame.number;
    print.frame.time = frame.time;
    print.frame.fps = frame.fps;
    print.done = std::move(done);
    std::array<Timings, 3> timings;
    const auto timed = [&](std::size_t job, Patience::Terms patience, auto work) -> std::function<void()> {
        return [&timings, job, patience, work] {
            const Patience patient(patience);
            work(timings[job] = {});
        };
    };
    const std::vector<std::exception_ptr> failures = side_by_side(std::array{
        timed(0, {seconds_to_finish, true},
              [&](Timings& own) {
                  for (std::size_t i = 0; last && i < last->outputs.size(); ++i)
                      write_output(last->outputs[i], last->frame, last->picture, own);
              }),
        // A checkpoint of the next frame is of use only if this one is whole.
        timed(1, {simulates ? seconds_to_finish : 0}, [&](Timings& own) { develop(frame, sharing, print, own); }),
        timed(2, {}, [&](Timings& own) {
            if (simulates) hooks.simulate_next();
            own.charge(Work::simulate);
        })});
    stats_.timings.share_out(timings);
    is_quick_ = timings[1].total() < longest_overlapped;

    if (failures[0]) std::rethrow_exception(failures[0]);
    if (last) last->done();
    if (failures[1]) {
        if ((!last && !simulates) || stop_signal() != 0) std::rethrow_exception(failures[1]);
        // The other jobs' memory may have been the cause.
        last.reset();
        print.outputs.clear();
        note_memory_exceeded(memory_left() < 0);
        develop(frame, sharing, print, stats_.timings);
    }
    waiting_ = std::move(print);
    if (waiting_->outputs.empty() || !is_quick_ || !has_room) flush();
    if (failures[2]) std::rethrow_exception(failures[2]);
}

void Deliveries::develop(const Frame& frame, std::span<const std::size_t> sharing, Print& print, Timings& timings) {
    Layers layers;
    for (const std::size_t i : sharing) {
        const std::optional<Layers> own = outputs_[i].output->layers();
        own ? print.outputs.push_back(i) : write_output(i, frame, {}, timings);
        layers = layers | own.value_or(Layers{});
    }
    if (print.outputs.empty()) return;
    Paintwork paintwork;
    for (const auto& writer : writers_) writer->add_to(paintwork);
    attributed(outputs_[print.outputs.front()], frame.number,
               [&] { print.picture = render(order_.scene.studio, frame, layers, paintwork); });
    timings.charge(Work::render);
}

void Deliveries::flush() {
    const std::optional<Print> print = std::exchange(waiting_, std::nullopt);
    if (!print) return;
    const Patience patience(seconds_to_finish);
    for (const std::size_t i : print->outputs) write_output(i, print->frame, print->picture, stats_.timings);
    print->done();
}

void Deliveries::write_output(std::size_t output, const Frame& frame, const Image& picture, Timings& timings) {
    const Scene::NamedOutput& named = outputs_[output];
    const auto warn = [&](const std::string& message) { warn_(fmt::format("{}: {}", subject_of(named), message)); };
    attributed(named, frame.number, [&] {
        deliver(file_of(named, frame.number), record_for(named, recipes_.of_frame(named, frame.number)),
                [&](StagedFile& file) {
                    writers_[output]->write({frame, picture, file, timings, warn});
                });
    });
    timings.charge(Work::write);
}

FileRecord Deliveries::record_for(const Scene::NamedOutput& named, const Digest& recipe) const {
    return {recipe, {}, {}, recipes_.version_of(named)};
}

void Deliveries::deliver(const std::filesystem::path& file, FileRecord record,
                         const std::function<void(StagedFile&)>& write) {
    const std::uint64_t size = folder_.deliver(file, std::move(record), write);
    if (*file.begin() == bookkeeping_folder) return;
    const std::lock_guard lock(stats_mutex_);
    ++stats_.files_written;
    stats_.bytes_written += size;
}

void Deliveries::join(const Scene::NamedOutput& named, const std::filesystem::path& file) {
    const std::vector<int> frames = order_.frames.list();
    const auto part = [&](std::size_t i) {
        std::string bytes = read_file(folder_ / file_of(named, frames[i]));
        if (!folder_.holds(file_of(named, frames[i]), recipes_.of_frame(named, frames[i])))
            throw Error("its frame {} has been replaced by a run of another scene", frames[i]);
        return bytes;
    };
    FileRecord record = record_for(named, recipes_.of_frames(named, order_.frames));
    record.is_part = !order_.has_all_frames();
    try {
        deliver(file, record, [&](StagedFile& staged) { named.output->join(frames.size(), part, staged); });
    } catch (const Error&) {
        // Another run of this shot may have finished the movie, and then removed the frames.
        const auto is_there = [&](int frame) { return folder_.has(file_of(named, frame)); };
        if (std::ranges::all_of(frames, is_there) || !holds_whole_movie(named, order_, recipes_, folder_)) throw;
        return;
    }
    if (file != named.path.at(0))
        warn_(fmt::format("{}: these frames are in {}, so that the movie of the whole shot stays", subject_of(named),
                          file.string()));
    // The frames of a part of the shot may yet go into the whole.
    if (record.is_part) return;
    folder_.flush();
    for (const int frame : frames) folder_.remove(file_of(named, frame));
}

void Deliveries::finish(const Agenda& agenda) {
    for (const std::size_t i : agenda.indices) {
        const Scene::NamedOutput& named = outputs_[i];
        attributed(named, {}, [&] {
            deliver(*named.index_path(), record_for(named, recipes_.of_output(named)),
                    [&](StagedFile& file) { named.output->write_index(named.path, file); });
        });
    }
    for (const Agenda::Movie& movie : agenda.movies)
        attributed(outputs_[movie.output], {}, [&] { join(outputs_[movie.output], movie.file); });
    folder_.flush();
    stats_.timings.charge(Work::write);
}

}  // namespace mote
