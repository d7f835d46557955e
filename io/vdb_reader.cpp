#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/vdb.hpp"
#include "io/vdb_grids.hpp"

namespace mote {
namespace {

template <class Grid>
class GridField : public VectorField {
public:
    explicit GridField(typename Grid::ConstPtr grid) : grid_(std::move(grid)) {}

    void sample(const Vec3Lanes& position, LaneRange lanes, Vec3Lanes& value) const override {
        const Accessor voxels = grid_->getConstUnsafeAccessor();
        const bool is_staggered = grid_->getGridClass() == openvdb::GRID_STAGGERED;
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
            const openvdb::Vec3d index =
                grid_->worldToIndex(openvdb::Vec3d(position.x[i], position.y[i], position.z[i]));
            const Vec3 at{index.x(), index.y(), index.z()};
            // A staggered grid holds each component half a voxel down its own axis.
            value.set(i, is_staggered ? Vec3{interpolate(voxels, at + Vec3{0.5, 0, 0}).x,
                                             interpolate(voxels, at + Vec3{0, 0.5, 0}).y,
                                             interpolate(voxels, at + Vec3{0, 0, 0.5}).z}
                                      : interpolate(voxels, at));
        }
    }

private:
    using Accessor = typename Grid::ConstUnsafeAccessor;

    static Vec3 interpolate(const Accessor& voxels, const Vec3& index) {
        const Vec3 at = max(min(index, Vec3::all(1e9)), Vec3::all(-1e9));  // Far outside, yet still an int.
        const Vec3 corner{std::floor(at.x), std::floor(at.y), std::floor(at.z)};
        const Vec3i low = corner.as<int>();
        const Vec3 share = at - corner;
        const auto voxel = [&](int x, int y, int z) {
            const auto& stored = voxels.getValue(openvdb::Coord(low.x + x, low.y + y, low.z + z));
            return Vec3{stored.x(), stored.y(), stored.z()};
        };
        const auto along_z = [&](int x, int y) { return mix(voxel(x, y, 0), voxel(x, y, 1), share.z); };
        const auto along_y = [&](int x) { return mix(along_z(x, 0), along_z(x, 1), share.y); };
        return mix(along_y(0), along_y(1), share.x);
    }

    typename Grid::ConstPtr grid_;
};

Pose placement_of(const openvdb::math::Transform& transform) {
    const auto world = [&](double x, double y, double z) {
        const openvdb::Vec3d point = transform.indexToWorld(openvdb::Vec3d(x, y, z));
        return Vec3{point.x(), point.y(), point.z()};
    };
    const Vec3 origin = world(0, 0, 0);
    const std::array axes{world(1, 0, 0) - origin, world(0, 1, 0) - origin, world(0, 0, 1) - origin};
    const Pose pose{origin,
                    normalized(axes[0]),
                    normalized(axes[1]),
                    normalized(axes[2]),
                    {length(axes[0]), length(axes[1]), length(axes[2])}};
    if (!transform.isLinear() || !(std::abs(dot(cross(pose.x_axis, pose.y_axis), pose.z_axis)) > 1 - 1e-6))
        throw Error("is sheared or a frustum; resample it onto box-shaped voxels");
    return pose;
}

template <class Grid>
PlacedGrid place_fog(Grid& grid) {
    const auto voxels = static_cast<double>(grid.tree().activeVoxelCount());
    if (40 * voxels > memory_limit())
        throw Error("has {:.3g} voxels, too many for {}", voxels, describe_memory_limit());
    grid.tree().voxelizeActiveTiles();
    std::vector<const typename Grid::TreeType::LeafNodeType*> leaves;
    grid.constTree().getNodes(leaves);
    PlacedGrid placed{placement_of(grid.transform()), Buffer<SparseGrid::Leaf>(leaves.size())};
    parallel_for(leaves.size(), [&](std::size_t index) {
        const auto* const leaf = leaves[index];
        SparseGrid::Leaf& own = placed.leaves[index];
        own.origin = {leaf->origin().x(), leaf->origin().y(), leaf->origin().z()};
        const auto* const values = leaf->buffer().data();
        for (openvdb::Index i = 0; i < SparseGrid::leaf_voxels; ++i) {
            const auto value = static_cast<float>(leaf->isValueOn(i) ? values[i] : 0);
            if (!std::isfinite(value)) throw Error("holds a value that is not finite");
            own.values[i] = greater(value, 0.0F);
        }
    });
    return placed;
}

}  // namespace

openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, const std::string& name, std::string_view kind,
                                 const std::function<bool(const openvdb::GridBase&)>& suits) {
    const openvdb::GridPtrVecPtr grids = read_grids(path);
    std::vector<std::string> names;
    for (const openvdb::GridBase::Ptr& grid : *grids) {
        if (!suits(*grid)) continue;
        names.push_back(grid->getName().empty() ? "no 'grid', as it has no name" : grid->getName());
        if (name.empty() || grid->getName() == name) return grid;
    }
    if (names.empty()) throw Error("{}: holds no {}", path.string(), kind);
    throw Error("{}: has no {} '{}'{}", path.string(), kind, name,
                suggestion(name, std::vector<std::string_view>(names.begin(), names.end())));
}

std::shared_ptr<const VectorField> read_vector_field(const std::filesystem::path& path, const std::string& grid_name) {
    const openvdb::GridBase::Ptr grid = read_grid(path, grid_name, "vector grid", [](const openvdb::GridBase& any) {
        return any.isType<openvdb::Vec3SGrid>() || any.isType<openvdb::Vec3DGrid>();
    });
    if (const auto single = openvdb::gridPtrCast<openvdb::Vec3SGrid>(grid))
        return std::make_shared<GridField<openvdb::Vec3SGrid>>(single);
    return std::make_shared<GridField<openvdb::Vec3DGrid>>(openvdb::gridPtrCast<openvdb::Vec3DGrid>(grid));
}

PlacedGrid read_fog(const std::filesystem::path& path, const std::string& grid_name) {
    const openvdb::GridBase::Ptr grid = read_grid(path, grid_name, "fog volume", [](const openvdb::GridBase& any) {
        return any.getGridClass() != openvdb::GRID_LEVEL_SET &&
               (any.isType<openvdb::FloatGrid>() || any.isType<openvdb::DoubleGrid>());
    });
    try {
        const auto single = openvdb::gridPtrCast<openvdb::FloatGrid>(grid);
        return single ? place_fog(*single) : place_fog(*openvdb::gridPtrCast<openvdb::DoubleGrid>(grid));
    } catch (const Error& error) {
        throw Error("{}: grid '{}' {}", path.string(), grid->getName(), error.what());
    }
}

}  // namespace mote
