#pragma once

#include "core/animation/file_camera.hpp"
#include "io/alembic/alembic_archive.hpp"
#include "io/meshes/polygons.hpp"
#include "io/points/point_table.hpp"
#include "io/scenes/affine.hpp"

namespace mote {

/// The properties of one object's schema, and what AbcGeom takes them to mean.
struct AlembicSchema {
    const AlembicArchive& archive;
    AlembicProperties properties;

    const AlembicProperty* find(std::string_view name) const { return find_property(properties, name); }
    /// Returns the times of a property that changes, and otherwise an empty range.
    TimeRange motion_of(std::string_view name) const;

    Affine local_transform(double seconds) const;
    bool inherits_transform(double seconds) const;

    Lens lens(double seconds) const;

    Polygons faces(double seconds) const;
    SampledVertices vertices() const;
    /// Whether the faces, or the points' number or ids, change.
    bool changes_topology() const;
    PointTable points(std::size_t sample) const;
};

/// mote's own marks in its files: the names of the emitters, and ids that only stand in for none.
inline constexpr std::string_view alembic_emitter_names = "emitter_names";
inline constexpr std::string_view alembic_placeholder_tag = "mote_placeholder";

}  // namespace mote
