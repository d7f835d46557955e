#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/alembic/alembic_tracks.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// Writes an Alembic file of one object, points or a mesh, a frame at a time. Frames must come in rising order.
class AlembicWriter {
public:
    explicit AlembicWriter(StagedFile& file) : out_(file) {}

    /// `warn` is told of whatever the format cannot hold.
    void add_points(const PointTable& table, int frame, const WarningHandler& warn);
    void add_mesh(const ShadedMesh& mesh, int frame, const WarningHandler& warn);
    /// Copies the frame from a file that this class wrote with that frame alone.
    void copy_frame(const std::filesystem::path& file, int frame);
    void finish(const FrameRate& fps);

private:
    struct Array;

    void add_bounds(const Bounds& bounds);
    void add_vertices(const PointTable& table, const WarningHandler& warn);
    void add_arrays(const AttributeTable& table, std::span<const Array> arrays);
    void copy_sample(const AlembicArchive& archive, const std::string& parent, const AlembicProperty& property);

    OgawaWriter out_;
    AlembicTracks tracks_{out_};
    bool is_mesh_ = false;
};

}  // namespace mote
