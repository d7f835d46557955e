#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/alembic/alembic_array_store.hpp"
#include "io/alembic/alembic_part.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// Writes an Alembic file of one object, points or a mesh, a frame at a time. Frames must come in rising order.
class AlembicWriter {
public:
    explicit AlembicWriter(StagedFile& file) : out_(file) {}
    /// Writes an AlembicPart whose arrays go straight into `whole`, which lies beside it under `arrays_name`.
    AlembicWriter(StagedFile& file, AlembicWriter& whole, std::string arrays_name)
        : out_(file), store_(&whole.own_store_), arrays_name_(std::move(arrays_name)) {}

    /// `warn` is told of whatever the format cannot hold.
    void add_points(const PointTable& table, int frame, const WarningHandler& warn);
    void add_mesh(const ShadedMesh& mesh, int frame, const WarningHandler& warn);
    /// Adds the frame of a part. Either way the file gets the same bytes; `adopt_frame` is for a part whose arrays have
    /// just gone into it.
    void copy_frame(const AlembicPart& part, int frame);
    void adopt_frame(const AlembicPart& part, int frame);
    void finish(const FrameRate& fps);

private:
    using Place = std::function<OgawaRef(const AlembicPart::Reference&)>;

    void begin_frame(int frame);
    void add_bounds(const Bounds& bounds);
    void add_vertices(const PointTable& table, const WarningHandler& warn);
    void add_arrays(const AttributeTable& table, std::span<const AlembicArray> arrays);
    void add_part(const AlembicPart& part, int frame, const Place& place);
    AlembicTracks::Track* track_for(const std::string& parent, const AlembicProperty& property, bool is_empty);

    OgawaWriter out_;
    AlembicTracks tracks_{out_};
    AlembicArrayStore own_store_{out_};
    AlembicArrayStore* store_ = &own_store_;
    std::string arrays_name_;
    bool is_mesh_ = false;
};

}  // namespace mote
