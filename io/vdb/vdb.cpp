#include "io/vdb/vdb.hpp"

#include <openvdb/io/Archive.h>
#include <openvdb/openvdb.h>

#include <algorithm>

#include "core/runtime/parallel_algorithms.hpp"
#include "io/vdb/parallel_write_grid.hpp"
#include "io/vdb/vdb_checksum.hpp"
#include "io/vdb/vdb_file.hpp"

namespace mote {
namespace {

using VdbLeaf = openvdb::FloatTree::LeafNodeType;

/// io::File reports success on a full disk, and io::Stream leaves out the offsets that let a reader load one grid
/// alone. This writes them to a stream that the caller can check.
class SeekableArchive : public openvdb::io::Archive {
public:
    void write_to(std::ostream& stream, const openvdb::GridCPtrVec& grids) const {
        openvdb::MetaMap metadata;
        metadata.insertMeta("creator", openvdb::StringMetadata("mote"));
        write(stream, grids, true, metadata);
    }
};

openvdb::Coord coord_of(const Vec3i& voxel) { return {voxel.x, voxel.y, voxel.z}; }

std::unique_ptr<VdbLeaf> convert_leaf(const SparseGrid::Leaf& source, const SparseGrid& grid) {
    auto leaf = std::make_unique<VdbLeaf>(coord_of(source.origin));
    std::ranges::copy(source.values, leaf->buffer().data());
    for (openvdb::Index i = 0; i < VdbLeaf::SIZE; ++i) {
        const float value = source.values[i];
        leaf->setActiveState(i, grid.kind == SparseGrid::Kind::fog ? value > 0 : std::abs(value) < grid.background);
    }
    return leaf;
}

template <class Grid>
typename Grid::Ptr convert_attribute_grid(const VectorGrid& source) {
    using Leaf = typename Grid::TreeType::LeafNodeType;
    constexpr bool is_scalar = std::is_same_v<Grid, openvdb::FloatGrid>;
    auto grid = Grid::create();
    grid->setName(source.name);
    if (!is_scalar)
        grid->setVectorType(source.is_velocity ? openvdb::VEC_CONTRAVARIANT_RELATIVE : openvdb::VEC_INVARIANT);
    grid->setTransform(openvdb::math::Transform::createLinearTransform(source.voxel_size));
    std::vector<std::unique_ptr<Leaf>> leaves(source.leaves.size());
    parallel_for(leaves.size(), [&](std::size_t index) {
        const VectorGrid::Leaf& own = source.leaves[index];
        leaves[index] = std::make_unique<Leaf>(coord_of(own.origin));
        for (openvdb::Index i = 0; i < VdbLeaf::SIZE; ++i) {
            if (!own.is_active[i]) continue;
            if constexpr (is_scalar) {
                leaves[index]->setValueOn(i, own.values[i].x);
            } else {
                leaves[index]->setValueOn(i, {own.values[i].x, own.values[i].y, own.values[i].z});
            }
        }
    });
    for (auto& leaf : leaves) grid->tree().addLeaf(leaf.release());
    return std::make_shared<ParallelWriteGrid<Grid>>(*grid);
}

}  // namespace

openvdb::FloatGrid::Ptr convert_grid(SparseGrid& source) {
    const bool is_fog = source.kind == SparseGrid::Kind::fog;
    auto grid = openvdb::FloatGrid::create(source.background);
    grid->setName(source.name);
    grid->setGridClass(is_fog ? openvdb::GRID_FOG_VOLUME : openvdb::GRID_LEVEL_SET);
    grid->setTransform(openvdb::math::Transform::createLinearTransform(source.voxel_size));

    openvdb::FloatTree& tree = grid->tree();
    for (const SparseGrid::Tile& tile : source.tiles) {
        tree.sparseFill(openvdb::CoordBBox::createCube(coord_of(tile.origin), tile.side),
                        is_fog ? 1.0F : -source.background, is_fog);
    }
    std::vector<std::unique_ptr<VdbLeaf>> leaves(source.leaves.size());
    parallel_for(leaves.size(), [&](std::size_t i) {
        leaves[i] = convert_leaf(*source.leaves[i], source);
        source.leaves[i].reset();
    });
    for (auto& leaf : leaves) tree.addLeaf(leaf.release());
    return grid;
}

void write_vdb(std::vector<AnyGrid> grids, StagedFile& file) {
    initialize_openvdb();
    openvdb::GridCPtrVec converted;
    for (AnyGrid& grid : grids) {
        if (auto* const scalars = std::get_if<SparseGrid>(&grid))
            converted.emplace_back(std::make_shared<ParallelWriteGrid<openvdb::FloatGrid>>(*convert_grid(*scalars)));
        const auto* const values = std::get_if<VectorGrid>(&grid);
        if (values != nullptr && values->is_scalar)
            converted.emplace_back(convert_attribute_grid<openvdb::FloatGrid>(*values));
        if (values != nullptr && !values->is_scalar)
            converted.emplace_back(convert_attribute_grid<openvdb::Vec3SGrid>(*values));
    }
    write_grids(converted, file);
}

void write_grids(const openvdb::GridCPtrVec& grids, StagedFile& file, bool is_dense) {
    SeekableArchive archive;
    if (is_dense) archive.setCompression(archive.compression() & ~openvdb::io::COMPRESS_ACTIVE_MASK);
    file.write_as_stream([&](std::iostream& stream) {
        archive.write_to(stream, grids);
        add_vdb_checksum(stream);
    });
}

}  // namespace mote
