#include <openvdb/io/Stream.h>

#include <fstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/vdb.hpp"
#include "io/vdb_grids.hpp"

namespace mote {
namespace {

/// With the stream's exceptions on, a truncated file fails at once instead of allocating for garbage.
openvdb::GridPtrVecPtr read_grids(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw unreadable_file(path);
    try {
        openvdb::initialize();
        file.exceptions(std::ios::failbit | std::ios::badbit);
        return openvdb::io::Stream(file, false).getGrids();
    } catch (const std::ios::failure&) {
        throw Error("{}: is truncated, or not a VDB file", path.string());
    } catch (const std::exception& error) {
        throw Error("{}: is not a readable VDB file: {}", path.string(), error.what());
    }
}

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

}  // namespace

openvdb::GridBase::Ptr read_grid(const std::filesystem::path& path, const std::string& name, std::string_view kind,
                                 const std::function<bool(const openvdb::GridBase&)>& suits) {
    const openvdb::GridPtrVecPtr grids = read_grids(path);
    std::vector<std::string> names;
    for (const openvdb::GridBase::Ptr& grid : *grids) {
        if (!suits(*grid)) continue;
        names.push_back(grid->getName());
        if (name.empty() || names.back() == name) return grid;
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

}  // namespace mote
