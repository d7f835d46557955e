#include "io/vdb/vdb_contents.hpp"

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/vdb/vdb_file.hpp"

namespace mote {
namespace {

template <class T>
Vec3 parts_of(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
        return {static_cast<double>(value), 0, 0};
    } else {
        return Vector3<typename T::value_type>{value.x(), value.y(), value.z()}.template as<double>();
    }
}

template <class Grid>
class TypedVoxelGrid : public VoxelGrid {
public:
    explicit TypedVoxelGrid(typename Grid::ConstPtr grid) : grid_(std::move(grid)) {
        name = grid_->getName();
        value_type = grid_->valueType();
        grid_class = openvdb::GridBase::gridClassToString(grid_->getGridClass());
        width = std::is_arithmetic_v<typename Grid::ValueType> ? 1 : 3;
        background = parts_of(grid_->background());
        voxel_size = parts_of(grid_->voxelSize());
        active_voxels = grid_->activeVoxelCount();
        if (active_voxels == 0) return;
        const openvdb::BBoxd box = grid_->transform().indexToWorld(grid_->evalActiveVoxelBoundingBox());
        bounds = {parts_of(box.min()), parts_of(box.max())};
    }

    std::vector<Vec3i> roots() const override {
        std::vector<Vec3i> origins;
        for (auto cell = grid_->tree().root().cbeginChildAll(); cell; ++cell)
            origins.push_back({cell.getCoord().x(), cell.getCoord().y(), cell.getCoord().z()});
        return origins;
    }

    std::optional<Value> constant_over(const Vec3i& origin, std::size_t level) const override {
        const openvdb::Coord voxel(origin.x, origin.y, origin.z);
        if (grid_->tree().getValueDepth(voxel) > static_cast<int>(level)) return std::nullopt;
        return Value{parts_of(grid_->tree().getValue(voxel)), grid_->tree().isValueOn(voxel)};
    }

    void read_leaf(const Vec3i& origin, std::span<Value, 512> values) const override {
        const auto* const leaf = grid_->tree().probeConstLeaf({origin.x, origin.y, origin.z});
        if (leaf == nullptr) return std::fill(values.begin(), values.end(), *constant_over(origin, 2));
        for (openvdb::Index i = 0; i < values.size(); ++i)
            values[i] = {parts_of(leaf->getValue(i)), leaf->isValueOn(i)};
    }

    Vec3 world_position(const Vec3& index) const override {
        return parts_of(grid_->indexToWorld(openvdb::Vec3d(index.x, index.y, index.z)));
    }

private:
    typename Grid::ConstPtr grid_;
};

template <class Grid, class... Others>
std::shared_ptr<VoxelGrid> voxels_of(const openvdb::GridBase::ConstPtr& any) {
    if (auto grid = openvdb::gridConstPtrCast<Grid>(any))
        return std::make_shared<TypedVoxelGrid<Grid>>(std::move(grid));
    if constexpr (sizeof...(Others) > 0) return voxels_of<Others...>(any);
    throw Error("grid {} holds values of type {}, which mote does not read", in_quotes(any->getName()),
                any->valueType());
}

}  // namespace

VdbContents read_vdb_contents(const std::filesystem::path& path) {
    const VdbFile file(path);
    VdbContents contents;
    for (std::size_t i = 0; i < file.layout().grids.size(); ++i) {
        const VdbLayout::Grid& entry = file.layout().grids[i];
        if (entry.value_type.empty()) {
            contents.skipped.push_back(
                fmt::format("the grid {}, which is a {}", in_quotes(entry.name), printable(entry.tree_type)));
            continue;
        }
        const openvdb::GridBase::Ptr grid = file.read(i);
        with_error_prefix(path.string(), [&] {
            if (entry.is_point_grid()) return contents.points.push_back({grid->getName(), *points_of(*grid)});
            using namespace openvdb;
            const std::shared_ptr<VoxelGrid> voxels = voxels_of<FloatGrid, Vec3SGrid, DoubleGrid, Vec3DGrid, Int32Grid,
                                                                Int64Grid, Vec3IGrid, BoolGrid, MaskGrid>(grid);
            if (entry.value_type == "half") voxels->value_type = entry.value_type;
            contents.grids.push_back(voxels);
        });
    }
    if (const std::size_t count = file.layout().unreachable_grids; count > 0)
        contents.skipped.push_back(fmt::format("the {} after that", pluralize(count, "grid")));
    return contents;
}

bool has_only_point_grids(const std::filesystem::path& path) {
    const VdbFile file(path);
    return !file.layout().grids.empty() && std::ranges::all_of(file.layout().grids, &VdbLayout::Grid::is_point_grid);
}

}  // namespace mote
