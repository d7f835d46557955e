#include "core/error.hpp"
#include "io/vdb/parallel_write_grid.hpp"
#include "io/vdb/vdb.hpp"

namespace mote {
namespace {

openvdb::math::Transform::Ptr transform_of(const Pose& pose) {
    openvdb::Mat4d matrix = openvdb::Mat4d::identity();
    const std::array rows{pose.x_axis * pose.scale.x, pose.y_axis * pose.scale.y, pose.z_axis * pose.scale.z,
                          pose.position};
    for (int row = 0; row < 4; ++row) {
        for (int axis = 0; axis < 3; ++axis) matrix(row, axis) = rows[row][axis];
    }
    return openvdb::math::Transform::createLinearTransform(matrix);
}

/// `fill(index, values)` gives the values of one of the gas's leaves.
template <class Grid, class Fill>
typename Grid::Ptr make_gas_grid(const GasGrids& gas, GasGrid name, const typename Grid::ValueType& background,
                                 Fill fill) {
    using Leaf = typename Grid::TreeType::LeafNodeType;
    const auto grid = Grid::create(background);
    grid->setName(std::string(name_of(name)));
    grid->setTransform(transform_of(gas.placement));
    std::vector<std::unique_ptr<Leaf>> leaves(gas.origins.size());
    parallel_for(leaves.size(), [&](std::size_t index) {
        const Vec3i& origin = gas.origins[index];
        leaves[index] = std::make_unique<Leaf>(openvdb::Coord(origin.x, origin.y, origin.z), background, true);
        fill(index, leaves[index]->buffer().data());
        for (openvdb::Index i = 0, count = gas.is_solved[index].all() ? 0 : Leaf::SIZE; i < count; ++i)
            leaves[index]->setActiveState(i, gas.is_solved[index][i]);
    });
    for (auto& leaf : leaves) grid->tree().addLeaf(leaf.release());
    return std::make_shared<ParallelWriteGrid<Grid>>(*grid);
}

/// Calls `copy(index, values)` for each leaf. The first grid decides the gas's leaves, and any other must have the
/// same.
template <class Grid, class Prepare, class Copy>
void read_gas_grid(const openvdb::GridBase& stored, bool is_first, GasGrids& gas, Prepare prepare, Copy copy) {
    const auto* const grid = dynamic_cast<const Grid*>(&stored);
    if (grid == nullptr || grid->transform() != *transform_of(gas.placement))
        throw Error("does not lie on the voxels of the scene's gas");
    std::vector<const typename Grid::TreeType::LeafNodeType*> leaves;
    grid->constTree().getNodes(leaves);
    std::ranges::sort(leaves, {}, [](const auto* leaf) { return leaf->origin(); });
    std::vector<Vec3i> origins;
    origins.reserve(leaves.size());
    for (const auto* const leaf : leaves)
        origins.push_back({leaf->origin().x(), leaf->origin().y(), leaf->origin().z()});
    if (!is_first && origins != gas.origins) throw Error("has other voxels than the file's other grids");
    gas.origins = std::move(origins);
    prepare(leaves.size());
    parallel_for(leaves.size(), [&](std::size_t index) { copy(index, leaves[index]->buffer().data()); });
}

}  // namespace

void write_gas(const GasGrids& gas, std::span<const GasGrid> grids, double speed, StagedFile& file) {
    initialize_openvdb();
    openvdb::GridCPtrVec converted;
    for (const GasGrid name : grids) {
        if (name == GasGrid::velocity) {
            const auto grid = make_gas_grid<openvdb::Vec3SGrid>(
                gas, name, openvdb::Vec3s(0), [&](std::size_t index, openvdb::Vec3s* values) {
                    std::ranges::transform(gas.velocity[index], values, [&](const Vec3f& own) {
                        return openvdb::Vec3s(own.x, own.y, own.z) * static_cast<float>(speed);
                    });
                });
            grid->setVectorType(openvdb::VEC_CONTRAVARIANT_RELATIVE);
            converted.emplace_back(grid);
            continue;
        }
        const auto grid =
            make_gas_grid<openvdb::FloatGrid>(gas, name, gas.background(name), [&](std::size_t index, float* values) {
                std::ranges::copy(gas.scalar(name).leaves[index].values, values);
            });
        grid->setGridClass(openvdb::GRID_FOG_VOLUME);
        converted.emplace_back(grid);
    }
    write_grids(converted, file, true);
}

void read_gas(const std::filesystem::path& path, AttributeSet wanted, double speed, GasGrids& gas) {
    const VdbFile file(path);
    bool is_first = true;
    for (const GasGrid name : all_gas_grids) {
        if (!wanted.has(name)) continue;
        const bool is_vector = name == GasGrid::velocity;
        const auto stored = file.read(
            choose_grid(file.layout(), is_vector ? GridKind::vector : GridKind::fog, std::string(name_of(name)), path)
                .front());
        const auto copy_vectors = [&](std::size_t index, const openvdb::Vec3s* values) {
            const auto factor = static_cast<float>(speed > 0 ? 1 / speed : 0);
            for (Vec3f& own : gas.velocity[index]) own = std::bit_cast<Vec3f>(*values++) * factor;
        };
        const auto copy_scalars = [&](std::size_t index, const float* values) {
            SparseGrid::Leaf& leaf = gas.scalar(name).leaves[index];
            leaf.origin = gas.origins[index];
            for (float& own : leaf.values) own = max(*values++, 0.0F);
            if (!std::ranges::all_of(leaf.values, [](float value) { return std::isfinite(value); }))
                throw Error("holds a value that is not finite");
        };
        try {
            if (is_vector)
                read_gas_grid<openvdb::Vec3SGrid>(
                    *stored, is_first, gas, [&](std::size_t count) { gas.velocity.resize(count); }, copy_vectors);
            if (!is_vector)
                read_gas_grid<openvdb::FloatGrid>(
                    *stored, is_first, gas, [&](std::size_t count) { gas.scalar(name).leaves.resize(count); },
                    copy_scalars);
        } catch (const Error& error) {
            throw Error("{}: grid '{}' {}", path.string(), name_of(name), error.what());
        }
        is_first = false;
    }
}

}  // namespace mote
