#include "shot/pipeline/preflight.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "core/runtime/memory.hpp"
#include "io/files/input_file.hpp"
#include "shot/batch/job_plan.hpp"
#include "shot/pipeline/edited_frame.hpp"
#include "shot/pipeline/input_files.hpp"
#include "shot/sequences/file_sequence.hpp"
#include "sim/emitters/forecast.hpp"

namespace mote {
namespace {

std::filesystem::path resolved(const std::filesystem::path& file) {
    std::error_code ignored;
    const std::filesystem::path absolute = std::filesystem::absolute(file);
    return (std::filesystem::weakly_canonical(absolute.parent_path(), ignored) / file.filename()).lexically_normal();
}

class Preflight {
public:
    explicit Preflight(const Job& job) : job_(job), scene_(job.scene), frames_(job.frames.list()) {}

    std::vector<std::string> check(const Simulation* simulation) {
        for (const std::filesystem::path& file : scene_.provenance.all_files()) inputs_.add(file);
        if (job_.replay) check_cache(*job_.replay->source);
        if (simulation != nullptr) forecast_size(simulation->world(), simulation->pools(), frames_.back(), errors_);
        if (simulation != nullptr) forecast_gases(scene_.world, frames_.back(), errors_);
        bool has_pictures = false;
        for (const Scene::NamedOutput& named : scene_.outputs) {
            if (!named.is_written || job_.options.only_checkpoints) continue;
            has_pictures = has_pictures || named.output->layers();
            collect_errors(named.where, fmt::format("output '{}'", named.name), [&] { check_output(named); });
        }
        for (const std::filesystem::path& report : job_.reports)
            collect_errors(scene_.where, report.string(), [&] { inputs_.refuse_to_write(report); });
        for (const RenderSetup::LookAssignment& applied : scene_.render_setup.looks) {
            if (!has_pictures || !applied.look->reads_sequence()) continue;
            // Frames are checked backward, so that the file read last is the one needed first.
            collect_errors(scene_.where, fmt::format("look '{}'", applied.name), [&] {
                std::for_each(frames_.rbegin(), frames_.rend(), [&](int frame) { applied.look->check(frame); });
            });
        }
        for (const auto& [look, edit] : scene_.look_edits) check_edit(edit, scene_.render_setup.looks[look].emitters);
        const RenderSettings& settings = scene_.render_setup.settings;
        std::vector<std::string> warnings;
        if (has_pictures && settings.has_plate())
            collect_errors(scene_.where, "'render.plate'", [&] { warnings = settings.check_plates(frames_); });
        errors_.throw_if_any();
        return warnings;
    }

private:
    void collect_errors(const SourceLocation& where, const std::string& subject, const std::function<void()>& check) {
        try {
            check();
        } catch (const Error& error) {
            errors_.add(where, fmt::format("{}: {}", subject, error.what()));
        }
    }

    void check_cache(const FrameSource& cache) {
        const std::filesystem::path& name = cache.files().given();
        if (!cache.has_frames()) {
            read_start(name, 0);
            return inputs_.add(name);
        }
        const std::vector<int> present = cache.frames();
        std::vector<int> missing;
        std::ranges::set_difference(frames_, present, std::back_inserter(missing));
        if (!missing.empty())
            throw Error("{}: has frames {}, but not {}; choose others with --frames, or change the scene's 'frames'",
                        name.string(), describe_frames(present), describe_frames(missing));
        for (const int frame : present) inputs_.add(cache.files().at(frame));
    }

    void check_edit(const ParticleEdit& edit, const EmitterSet& emitters) {
        try {
            // A scene without emitters is meant for other caches, whose attributes are not known yet.
            if (!job_.replay && !scene_.world.emitters.empty()) check_particle_edit(edit, scene_.world, emitters);
        } catch (const SceneError& error) {
            for (const Diagnostic& diagnostic : error.diagnostics()) errors_.add(diagnostic.where, diagnostic.message);
        }
    }

    void check_output(const Scene::NamedOutput& named) {
        check_edit(named.edit, named.emitters);
        const Output& output = *named.output;
        if (const std::optional<AovSet> layers = output.layers()) {
            // Outputs of the same emitters share a render, which holds the layers of them all.
            AovSet shared = *layers;
            for (const Scene::NamedOutput* other = scene_.outputs.data(); other != &named; ++other) {
                if (other->is_written && other->emitters == named.emitters)
                    shared = shared | other->output->layers().value_or(AovSet{});
            }
            scene_.render_setup.check_size(shared);
        }
        if (!job_.options.defers_movies) output.check_prerequisites();
        if (output.state_bytes() > memory_limit())
            throw Error("needs over {}, more than {}; {}", describe_bytes(output.state_bytes()),
                        describe_memory_limit(), output.memory_advice());
        const auto [owner, is_new] =
            owners_.emplace(resolved(job_.folder / named.path.at(frames_.front())), named.name);
        if (!is_new) throw Error("would write the same files as output '{}'", owner->second);
        const auto check_file = [&](const std::filesystem::path& name) {
            const std::filesystem::path file = job_.folder / name;
            inputs_.refuse_to_write(file);
            for (const std::filesystem::path& report : job_.reports) {
                if (resolved(report) == resolved(file))
                    throw Error("would be overwritten by the statistics, {}", report.string());
            }
        };
        if (const auto index = named.index_path()) check_file(*index);
        if (output.is_single_file() && !job_.has_all_frames()) check_file(partial_movie_path(named));
        for (const int frame : frames_) check_file(named.path.at(frame));
    }

    const Job& job_;
    const Scene& scene_;
    std::vector<int> frames_;
    InputFiles inputs_;
    std::map<std::filesystem::path, std::string> owners_;  // This maps each output's first file to its name.
    Diagnostics errors_;
};

}  // namespace

std::vector<std::string> check_job(const Job& job, const Simulation* simulation) {
    return Preflight(job).check(simulation);
}

std::vector<Diagnostic> scene_warnings(const Scene& scene, const Simulation* simulation) {
    std::vector<Diagnostic> warnings = scene.warnings;
    if (simulation == nullptr) return warnings;
    const auto draws_file = [](const auto& applied) { return !applied.look->draws_particles(); };
    if (scene.world.emitters.empty() && scene.world.gases.empty() &&
        std::ranges::none_of(scene.render_setup.looks, draws_file))
        warnings.emplace_back() = {scene.where, "the scene has no 'emitters'"};
    std::ranges::copy(simulation->warnings(), std::back_inserter(warnings));
    return warnings;
}

void check_folders(const Job& job) {
    Diagnostics errors;
    for (const Scene::NamedOutput& named : job.scene.outputs) {
        std::filesystem::path folder =
            std::filesystem::absolute(job.folder / named.path.at(job.frames.last())).parent_path();
        std::error_code ignored;
        while (folder.has_relative_path() && !std::filesystem::exists(folder, ignored)) folder = folder.parent_path();
        const bool is_folder = std::filesystem::is_directory(folder, ignored);
        if (named.is_written && (!is_folder || access(folder.c_str(), W_OK | X_OK) != 0))
            errors.add(named.where, fmt::format("output '{}': cannot write in {}: {}", named.name, folder.string(),
                                                is_folder ? "it is read-only" : "it is not a folder"));
    }
    errors.throw_if_any();
}

std::vector<std::string> stale_frame_warnings(const Job& job) {
    const FrameRange range = job.scene.world.clock.frames;
    std::vector<std::string> warnings;
    for (const Scene::NamedOutput& named : job.scene.outputs) {
        if (!named.is_written || !named.path.has_frame_number()) continue;
        std::vector<int> frames = FileSequence(job.folder / named.path.text()).frames_if_any();
        std::erase_if(frames, [&](int frame) { return frame >= range.first && frame <= range.last; });
        if (!frames.empty())
            warnings.push_back(fmt::format("output '{}': frames {} are left from another run, outside this scene's",
                                           named.name, describe_frames(frames)));
    }
    return warnings;
}

}  // namespace mote
