#include "shot/batch/agenda.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "shot/file_sequence.hpp"

namespace mote {
namespace {

/// One of the scene's own, which after a change of light or look saves simulating again.
std::optional<std::filesystem::path> own_cache(const Agenda::Entry& entry, const Order& order, const Recipes& recipes,
                                               const OutputFolder& folder) {
    const std::vector<Scene::NamedOutput>& outputs = order.scene.outputs;
    const auto needs_simulation = [&](std::size_t i) { return outputs[i].output->needs_simulation(); };
    const auto shows_paint = [](const Scene::NamedOutput& named) { return named.output->shows_in_pictures(); };
    if (std::ranges::any_of(entry.outputs, needs_simulation) || std::ranges::any_of(outputs, shows_paint))
        return std::nullopt;
    for (const Scene::NamedOutput& named : outputs) {
        if (!named.output->holds_whole_frames() || !named.emitters.is_all()) continue;
        for (const FramePath& path : {named.path, named.final_path.value_or(named.path)}) {
            if (folder.holds(path.at(entry.frame), recipes.of_frame(named, entry.frame)))
                return folder / path.at(entry.frame);
        }
    }
    return std::nullopt;
}

/// A movie that is not known to be a part is taken for one of the whole shot.
std::filesystem::path movie_path(const Scene::NamedOutput& named, const Order& order, const OutputFolder& folder) {
    const std::filesystem::path path = named.path.at(0);
    const bool has_whole = folder.has(path) && !folder.record_of(path).is_part;
    return has_whole && !order.has_all_frames() ? partial_movie_path(named) : path;
}

}  // namespace

std::filesystem::path partial_movie_path(const Scene::NamedOutput& output) {
    std::filesystem::path path = output.path.at(0);
    return path.replace_extension(".part" + path.extension().string());
}

bool holds_whole_movie(const Scene::NamedOutput& output, const Order& order, const Recipes& recipes,
                       const OutputFolder& folder) {
    try {
        return folder.has(output.path.at(0)) &&
               folder.holds(output.path.at(0),
                            recipes.of_frames(output, FrameSelection(order.scene.world.clock.frames)));
    } catch (const std::runtime_error&) {  // The other frames' inputs need not be there.
        return false;
    }
}

std::filesystem::path file_of(const Scene::NamedOutput& output, int frame) {
    if (!output.output->is_one_file()) return output.path.at(frame);
    return std::filesystem::path(bookkeeping_folder) / "movies" / digest_of(output.path.text()) /
           fmt::format("{}.png", frame);
}

bool Agenda::check_file(const Order& order, const OutputFolder& folder, const std::filesystem::path& file,
                        const std::function<Digest()>& recipe) {
    if (!order.options.resumes) return false;
    const Standing standing = folder.standing(file, recipe());
    if (*file.begin() != bookkeeping_folder) ++found[standing];
    return standing == Standing::sound;
}

Agenda::Agenda(const Order& order, const Recipes& recipes, const OutputFolder& folder) {
    const std::vector<Scene::NamedOutput>& outputs = order.scene.outputs;
    const auto is_kept = std::bind_front(&Agenda::check_file, this, std::cref(order), std::cref(folder));
    std::vector<std::size_t> unfinished;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Scene::NamedOutput& named = outputs[i];
        if (!named.is_written || order.options.only_checkpoints) continue;
        if (named.output->is_one_file() && !order.options.defers_movies) {
            if (order.options.resumes && holds_whole_movie(named, order, recipes, folder)) {
                ++found[Standing::sound];
                continue;
            }
            const std::filesystem::path file = movie_path(named, order, folder);
            if (is_kept(file, [&] { return recipes.of_frames(named, order.frames); })) continue;
            movies.push_back({i, file});
        }
        unfinished.push_back(i);
        const auto index = named.index_path();
        if (index && !is_kept(*index, [&] { return recipes.of_output(named); })) indices.push_back(i);
    }
    for (const int frame : order.frames.list()) {
        Entry entry{frame, {}};
        std::ranges::copy_if(unfinished, std::back_inserter(entry.outputs), [&](std::size_t i) {
            return outputs[i].only_frame.value_or(frame) == frame &&
                   !is_kept(file_of(outputs[i], frame), [&] { return recipes.of_frame(outputs[i], frame); });
        });
        // A scene without outputs is run for its statistics.
        if (entry.outputs.empty() && !outputs.empty()) continue;
        if (order.replay) entry.cache = FileSequence(order.replay->cache).at(frame);
        if (!order.replay && order.options.resumes) entry.cache = own_cache(entry, order, recipes, folder);
        entries.push_back(std::move(entry));
    }
}

std::vector<std::string> Agenda::notes() const {
    std::vector<std::string> notes;
    for (const auto& [standing, count] : found) {
        const std::string files = counted(count, "file");
        if (standing == Standing::sound) notes.push_back(fmt::format("keeping {} from before", files));
        if (standing == Standing::outdated)
            notes.push_back(fmt::format("redoing {} made from other settings or inputs", files));
        if (standing == Standing::of_other_build)
            notes.push_back(fmt::format("redoing {} made by another build of mote; see --any-build", files));
        if (standing == Standing::damaged) notes.push_back(fmt::format("redoing {} whose checksum fails", files));
    }
    return notes;
}

}  // namespace mote
