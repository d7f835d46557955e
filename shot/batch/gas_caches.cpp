#include "shot/batch/gas_caches.hpp"

#include "core/error.hpp"
#include "shot/batch/output_folder.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {
namespace {

std::optional<std::filesystem::path> find_replayed_gas(const Job& job, const GasCache& needed, int frame) {
    const std::filesystem::path cache = job.replay->source->files().at(frame);
    if (job.scene.world.emitters.empty() && job.scene.world.gases.size() == 1 && cache.extension() == ".vdb")
        return cache;
    // The output folder is the nearest that has records. A cache from another program has none, and its gases are the
    // job's own.
    std::error_code ignored;
    std::filesystem::path folder = std::filesystem::absolute(cache).lexically_normal().parent_path();
    while (folder.has_relative_path() && !std::filesystem::exists(folder / metadata_folder, ignored))
        folder = folder.parent_path();
    if (!find_record(cache)) folder = job.folder;
    for (const Scene::NamedOutput& named : job.scene.omitted_outputs) {
        const std::filesystem::path file = folder / named.final_path.value_or(named.path).at(frame);
        if (holds_gas(named, needed) && std::filesystem::exists(file, ignored)) return file;
    }
    return std::nullopt;
}

}  // namespace

std::vector<GasCache> gases_drawn_by(const Scene& scene, std::span<const Scene::NamedOutput* const> outputs) {
    std::vector<GasCache> gases;
    for (const Scene::NamedOutput* const named : outputs) {
        const std::optional<AovSet> layers = named->output->layers();
        for (const RenderSetup::LookAssignment& applied : scene.render_setup.looks) {
            if (!layers || !applied.look->gas()) continue;
            auto own = std::ranges::find(gases, *applied.look->gas(), &GasCache::gas);
            if (own == gases.end()) own = gases.insert(own, {*applied.look->gas(), {}});
            own->grids.add(applied.look->attributes());
            if (scene.render_setup.attributes(*layers).has(GasGrid::velocity)) own->grids.add(GasGrid::velocity);
        }
    }
    return gases;
}

bool holds_gas(const Scene::NamedOutput& named, const GasCache& needed) {
    const auto lacks = [&](GasGrid grid) { return needed.grids.has(grid) && !named.output->attributes().has(grid); };
    return named.output->gas() == needed.gas && std::ranges::none_of(all_gas_grids, lacks);
}

std::vector<GasCache> find_replayed_gases(const Job& job, std::span<const Scene::NamedOutput* const> outputs,
                                          int frame) {
    std::vector<GasCache> gases = gases_drawn_by(job.scene, outputs);
    for (GasCache& gas : gases) {
        const std::optional<std::filesystem::path> file = find_replayed_gas(job, gas, frame);
        gas.file = file.value_or("");
        if (file) continue;
        std::vector<std::string_view> names;
        for (const GasGrid grid : all_gas_grids) {
            if (gas.grids.has(grid)) names.push_back(name_of(grid));
        }
        throw Error(
            "frame {}: gas '{}' has no cache beside {}; the scene needs a 'gas' output with {}, which 'mote run' then "
            "writes",
            frame, job.scene.world.gases[gas.gas].name, job.replay->source->files().given().string(),
            join_words(names, "and"));
    }
    return gases;
}

}  // namespace mote
