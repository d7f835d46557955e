#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "core/math/quaternion.hpp"
#include "io/points/writers.hpp"

namespace mote {

/// An array attribute that is to be written from a column.
struct UsdArray {
    std::shared_ptr<const AttributeTable> table;  ///< Holds the column.
    StoredColumn stored;
    std::string type, name;
    std::size_t tuple_size = 1;
    std::string interpolation{};  ///< Empty if the attribute takes none.
};

/// A prim that is to be written. It may view the mesh that it was made from.
struct UsdPrimToWrite {
    std::string type, name;
    std::string uniforms{};  ///< Lines that the frames and the stage share.
    std::optional<Bounds> extent{};
    std::vector<UsdArray> arrays{};
    /// If true, the arrays never change, and the stage holds their values too.
    bool is_constant = false;
    std::vector<UsdPrimToWrite> children{};
};

UsdPrimToWrite usd_particles(const PointTable& table, const WarningHandler& warn);
UsdPrimToWrite usd_mesh(const ShadedMesh& mesh, bool has_uvs, const WarningHandler& warn);

/// One of the meshes that an instancer copies.
struct UsdPrototype {
    TriangleMesh mesh;
    bool deforms;
};

/// The table's radii scale the instances. `orientations` and `choices` have an item for each row.
UsdPrimToWrite usd_instancer(const PointTable& table, std::span<const Quaternion> orientations,
                             std::span<const std::int32_t> choices, std::span<const UsdPrototype> prototypes,
                             const WarningHandler& warn);

/// Writes a layer with one time sample, as .usda or .usdc.
void write_usd_frame(const UsdPrimToWrite& prim, int frame, const std::optional<FrameRate>& fps,
                     std::string_view extension, StagedFile& file);

/// One frame's file, as a value clip of a USD stage.
struct UsdClip {
    int frame;
    std::string path;  ///< The path relative to the stage's folder.
};

/// Returns the text of a USD stage that plays frames as value clips. They have the attributes of `model`.
std::string usd_stage_text(const UsdPrimToWrite& model, const std::optional<FrameRate>& fps,
                           std::span<const UsdClip> clips, std::string_view own_name);

/// Returns text as USD quotes it.
std::string usd_string(std::string_view text);

}  // namespace mote
