#include "shot/tools/conversion_target.hpp"

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/files/file_format.hpp"
#include "io/meshes/mesh_writer.hpp"
#include "io/points/point_file.hpp"
#include "shot/outputs/geometry_output.hpp"
#include "shot/outputs/usd_stage.hpp"

namespace mote {

ConversionTarget::ConversionTarget(const std::filesystem::path& path, WarningHandler warn)
    : files_(path), extension_(extension_of(path)), warn_(std::move(warn)) {
    const std::vector<std::string_view> known = point_extensions();
    if (std::ranges::count(known, extension_) == 0 && !holds_meshes())
        throw Error("{}: must end in {}", path.string(), join_words(known));
}

bool ConversionTarget::holds_meshes() const { return std::ranges::count(mesh_extensions(), extension_) > 0; }

std::optional<std::filesystem::path> ConversionTarget::stage() const {
    const std::optional<std::filesystem::path> own = usd_stage_path(files_.pattern());
    return own ? std::optional(files_.folder() / *own) : std::nullopt;
}

AlembicWriter& ConversionTarget::archive() {
    return archive_ ? *archive_ : archive_.emplace(archive_file_.emplace(files_.given()));
}

// A USD stage must declare every attribute that any frame has. Empty frames may lack attributes, or their types.
void ConversionTarget::note_frame(const PointTable& table) {
    if (!table.fps && is_scene_format(format_of_name(files_.given())))
        warn_(fmt::format("has no frame rate, so {} will take 24; --fps sets it",
                          extension_ == ".abc" ? "Alembic" : "USD"));
    if (table.fps) model_.fps = table.fps;
    if (!table.emitter_names.empty()) model_.emitter_names = table.emitter_names;
    for (const Column& column : table.columns) {
        const auto known = std::ranges::find(model_.columns, column.name, &Column::name);
        if (known == model_.columns.end()) {
            model_.columns.push_back(column);
        } else if (table.count > 0) {
            *known = column;
        }
    }
}

void ConversionTarget::add(const PointTable& table, int frame) {
    note_frame(table);
    if (is_one_file()) return archive().add_points(table, table.frame.value_or(1), warn_);
    auto file = std::make_unique<StagedFile>(files_.at(frame));
    write_points(table, extension_, *file, warn_);
    commits_.add(std::move(file));
    ++file_count_;
}

void ConversionTarget::add(const ShadedMesh& mesh, const PointTable& vertices, int frame) {
    PointTable described = vertices;
    static_cast<AttributeTable&>(described) = mesh.attributes;
    note_frame(described);
    is_mesh_ = true;
    has_uvs_ = has_uvs_ || !mesh.uvs.empty();
    if (is_one_file()) return archive().add_mesh(mesh, vertices.frame.value_or(1), warn_);
    auto file = std::make_unique<StagedFile>(files_.at(frame));
    write_mesh(mesh, vertices.frame.value_or(1), vertices.fps.value_or(FrameRate{}), extension_, *file, warn_);
    commits_.add(std::move(file));
    ++file_count_;
}

std::size_t ConversionTarget::finish() {
    commits_.flush();
    if (archive_) {
        archive_->finish(model_.fps.value_or(FrameRate{}));
        archive_file_->commit();
        return 1;
    }
    if (!stage()) return file_count_;
    StagedFile file(*stage());
    const ShadedMesh blank{{}, {}, {}, model_};
    write_usd_stage(is_mesh_ ? usd_mesh(blank, has_uvs_, ignore_warning) : usd_particles(model_, ignore_warning),
                    model_.fps, files_.pattern(), files_.frames(), file);
    file.commit();
    return file_count_ + 1;
}

}  // namespace mote
