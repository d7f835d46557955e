#pragma once

#include "io/alembic/alembic_writer.hpp"
#include "io/files/commit_queue.hpp"
#include "io/usd/usd_writer.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {

/// Writes the frames of a conversion: into a file each, with a stage if they are USD, or all into one Alembic file.
class ConversionTarget {
public:
    /// Throws Error if the extension is of no format that mote writes.
    ConversionTarget(const std::filesystem::path& path, WarningHandler warn);

    const FileSequence& files() const { return files_; }
    bool is_one_file() const { return extension_ == ".abc" && !files_.has_frames(); }
    bool holds_points() const { return extension_ != ".obj"; }
    bool holds_meshes() const;
    std::optional<std::filesystem::path> stage() const;

    void add(const PointTable& table, int frame);
    /// `vertices` gives the frame's number and rate, where the source has them.
    void add(const ShadedMesh& mesh, const PointTable& vertices, int frame);
    /// Puts all the files in place, and returns their number.
    std::size_t finish();

private:
    void note_frame(const PointTable& table);
    AlembicWriter& archive();

    FileSequence files_;
    std::string extension_;
    WarningHandler warn_;
    std::size_t file_count_ = 0;
    CommitQueue commits_;
    std::optional<StagedFile> archive_file_;
    std::optional<AlembicWriter> archive_;
    PointTable model_;  // This has no rows, only the columns and metadata for the USD stage.
    bool is_mesh_ = false, has_uvs_ = false;
};

}  // namespace mote
