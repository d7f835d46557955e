#include "sim/gas/sources/ball_coverage.hpp"

#include <numeric>

#include "core/runtime/parallel_algorithms.hpp"
#include "sim/gas/gas_limits.hpp"

namespace mote {
namespace {

/// A ball of less than this many voxels' radius could slip between the cells' centres.
constexpr double min_resolved_radius = 0.8;

/// Paths are cut into straight pieces of about this many voxels.
constexpr double piece_length = 4;

/// A straight piece of a path, in the lattice's coordinates.
struct PathPiece {
    Vec3 from, to;
    Vec3f velocity;
    float radius;
    float inside,
        passed;  // For a small ball, the volume that it holds at `to`, and the volume that has passed through it.

    bool is_small() const { return radius < min_resolved_radius; }
    Bounds bounds() const { return Bounds{min(from, to), max(from, to)}.padded(is_small() ? 0.5 : radius); }
};

void add_pieces(const ParticlePath& path, std::optional<double> given_radius, const SourceStep& step, AirSampler& air,
                std::vector<PathPiece>& pieces) {
    const double begin = max(step.from, path.begin);
    const double end = min(step.to, min(path.end, path.death));
    const bool is_born = path.is_newborn && step.to > step.from && path.begin > step.from;
    if (end < begin - time_tolerance || (end <= begin && step.to > step.from && !is_born)) return;
    const double voxel_size = step.lattice.voxel_size();
    const auto place_at = [&](double time) { return step.lattice.pose.to_local(path.position_at(time)); };
    const Vec3 middle = place_at((begin + end) / 2);
    const double voxels = length(middle - place_at(begin)) + length(place_at(end) - middle);
    const int count = 1 + static_cast<int>(min(voxels / piece_length, 1e4));
    for (int i = 0; i < count; ++i) {
        const double first = lerp(begin, end, 1.0 * i / count);
        const double last = lerp(begin, end, (i + 1.0) / count);
        const double radius = given_radius.value_or(path.radius_at((first + last) / 2)) / voxel_size;
        PathPiece piece{place_at(first),
                        place_at(last),
                        path.velocity_at((first + last) / 2).as<float>(),
                        static_cast<float>(radius),
                        0,
                        0};
        if (!(radius > 0) || step.lattice.cells_in(piece.bounds()).is_empty()) continue;
        if (piece.is_small()) {
            const double volume = 4 * pi / 3 * radius * square(radius);
            const Vec3 relative =
                piece.to - piece.from - air.at(piece.from).as<double>() * ((last - first) / voxel_size);
            piece.passed =
                static_cast<float>(pi * square(radius) * length(relative) + (is_born && i == 0 ? volume : 0));
            piece.inside = i + 1 == count && !is_dead(path.death, step.to) ? static_cast<float>(volume) : 0;
        }
        pieces.push_back(piece);
    }
}

/// Draws pieces into one tile.
class PieceRasterizer {
public:
    PieceRasterizer(const SourceStep& step, const Vec3i& origin, bool keeps_velocity)
        : pose_(step.lattice.pose),
          obstacles_(step.obstacles, step.lattice.world_bounds(origin, tile_side)),
          first_centre_(origin.as<double>() + Vec3::all(0.5)),
          keeps_velocity_(keeps_velocity) {}

    void draw(const PathPiece& piece) {
        const Vec3f from = (piece.from - first_centre_).as<float>();
        const Vec3f to = (piece.to - first_centre_).as<float>();
        if (!piece.is_small()) return draw_capsule(from, to, piece);
        const int points = 1 + static_cast<int>(min(2 * length(to - from), 1e3F));
        for (int i = 0; i < points && piece.passed > 0; ++i)
            splat_volume(lerp(from, to, (static_cast<float>(i) + 0.5F) / static_cast<float>(points)),
                         piece.passed / static_cast<float>(points), piece, passed_);
        if (piece.inside > 0) splat_volume(to, piece.inside, piece, small_);
    }

    TileCoverage finish() {
        TileCoverage coverage;
        for (std::size_t i = 0; i < tile_cells; ++i) {
            if (large_[i] + small_[i] > 0) coverage.inside.write()[i] = min(large_[i] + small_[i], 1.0F);
            if (passed_[i] > 0) coverage.passed.write()[i] = passed_[i];
            for (int axis = 0; axis < 3 && weights_[i] > 0; ++axis)
                coverage.velocity[axis].write()[i] = momentum_[axis][i] / weights_[i];
        }
        return coverage;
    }

private:
    template <class Visit>
    static void for_each_within(const Vec3f& low, const Vec3f& high, Visit visit) {
        const auto index = [](const Vec3f& place) {
            return min(max(place + Vec3f::all(1), Vec3f{}), Vec3f::all(tile_side + 1)).as<int>();
        };
        for_each_cell(index(low), min(index(high), Vec3i::all(tile_side)) - Vec3i::all(1), visit);
    }

    void add_velocity(std::size_t index, float weight, const PathPiece& piece) {
        if (!keeps_velocity_) return;
        weights_[index] += weight;
        for (int axis = 0; axis < 3; ++axis) momentum_[axis][index] += weight * piece.velocity[axis];
    }

    /// The piece's end stands for all of it, since that is where the particle is when the obstacles stand as they do.
    bool can_reach(const PathPiece& piece, const Vec3i& cell) const {
        return obstacles_.is_empty() ||
               !obstacles_.block(pose_.to_world(piece.to), pose_.to_world(first_centre_ + cell.as<double>()));
    }

    /// Shares a volume among those of the eight nearest cells that it can reach.
    void splat_volume(const Vec3f& point, float volume, const PathPiece& piece, TileValues& values) {
        if (min_component(point) <= -1 || max_component(point) >= tile_side) return;
        const Vec3i low = (point + Vec3f::all(1)).as<int>() - Vec3i::all(1);
        std::array<std::pair<Vec3i, float>, 8> shares{};
        std::size_t count = 0;
        float total = 0;
        for_each_cell(low, low + Vec3i::all(1), [&](const Vec3i& cell) {
            const Vec3f tent = Vec3f::all(1) - abs(cell.as<float>() - point);
            if (!(tent.x * tent.y * tent.z > 0) || !can_reach(piece, cell)) return;
            shares[count++] = {cell, tent.x * tent.y * tent.z};
            total += tent.x * tent.y * tent.z;
        });
        for (const auto& [cell, share] : std::span(shares).first(count)) {
            if (tile_of(cell) != Vec3i{}) continue;
            values[SparseGrid::index_of(cell)] += volume * share / total;
            add_velocity(SparseGrid::index_of(cell), volume * share / total, piece);
        }
    }

    void draw_capsule(const Vec3f& from, const Vec3f& to, const PathPiece& piece) {
        // The edge is a ramp one voxel wide. That adds volume, which a slightly smaller radius takes back.
        const float reach = piece.radius - 1 / (14 * piece.radius) + 0.5F;
        const Vec3f along = (to - from) / max(length_squared(to - from), 1e-12F);
        for_each_within(min(from, to) - Vec3f::all(reach), max(from, to) + Vec3f::all(reach), [&](const Vec3i& cell) {
            const Vec3f centre = cell.as<float>();
            const float share =
                min(reach - length(centre - lerp(from, to, std::clamp(dot(centre - from, along), 0.0F, 1.0F))), 1.0F);
            if (share <= 0 || !can_reach(piece, cell)) return;
            large_[SparseGrid::index_of(cell)] = max(large_[SparseGrid::index_of(cell)], share);
            add_velocity(SparseGrid::index_of(cell), share, piece);
        });
    }

    TileValues large_{}, small_{}, passed_{}, weights_{};
    TileVectors momentum_{};
    const Pose& pose_;
    NearbyObstacles obstacles_;
    Vec3 first_centre_;
    bool keeps_velocity_;
};

struct BinnedPiece {
    TileKey tile;
    const PathPiece* piece;
};

Buffer<BinnedPiece> bin_pieces(std::span<const std::vector<PathPiece>> chunks, const GasLattice& lattice) {
    std::vector<double> counts(chunks.size() + 1);
    std::vector<double> largest(chunks.size() + 1);
    parallel_for(chunks.size(), [&](std::size_t chunk) {
        for (const PathPiece& piece : chunks[chunk]) {
            const double tiles = lattice.cells_in(piece.bounds()).tile_count();
            counts[chunk] += tiles;
            largest[chunk] = max(largest[chunk], tiles);
        }
    });
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0.0);
    require_room_for(max(std::ranges::max(largest) / 2, counts.back() * 2 * sizeof(BinnedPiece) / bytes_per_tile));
    Buffer<BinnedPiece> binned(static_cast<std::size_t>(counts.back()));
    parallel_for(chunks.size(), [&](std::size_t chunk) {
        auto next = static_cast<std::size_t>(counts[chunk]);
        for (const PathPiece& piece : chunks[chunk]) {
            const CellBox cells = lattice.cells_in(piece.bounds());
            for_each_cell(tile_of(cells.low), tile_of(cells.high - Vec3i::all(1)), [&](const Vec3i& tile) {
                binned[next++] = {key_of(tile), &piece};
            });
        }
    });
    parallel_stable_sort(binned, &BinnedPiece::tile);
    return binned;
}

}  // namespace

Coverage cover_paths(std::span<const std::span<const ParticlePath>> paths, std::optional<double> radius,
                     bool keeps_velocity, const SourceStep& step) {
    std::vector<std::vector<PathPiece>> chunks;
    for (const std::span<const ParticlePath> own : paths) {
        const auto pieces_of = [&](std::size_t begin, std::size_t end) {
            AirSampler air = step.air;
            std::vector<PathPiece> pieces;
            for (std::size_t i = begin; i < end; ++i) add_pieces(own[i], radius, step, air, pieces);
            return pieces;
        };
        std::ranges::move(parallel_map_chunks(own.size(), 1024, pieces_of), std::back_inserter(chunks));
    }
    const Buffer<BinnedPiece> binned = bin_pieces(chunks, step.lattice);
    const Buffer<std::size_t> firsts = parallel_map_if(
        binned.size(), [&](std::size_t i) { return i == 0 || binned[i].tile != binned[i - 1].tile; },
        [](std::size_t i) { return i; });
    require_room_for(static_cast<double>(firsts.size()));
    std::vector<TileCoverage> tiles(firsts.size());
    parallel_for(firsts.size(), [&](std::size_t index) {
        const TileKey tile = binned[firsts[index]].tile;
        PieceRasterizer rasterizer(step, tile_at(tile) * tile_side, keeps_velocity);
        for (std::size_t i = firsts[index]; i < binned.size() && binned[i].tile == tile; ++i)
            rasterizer.draw(*binned[i].piece);
        tiles[index] = rasterizer.finish();
    });
    Coverage coverage;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        if (tiles[i].inside || tiles[i].passed)
            coverage.emplace_hint(coverage.end(), binned[firsts[i]].tile, std::move(tiles[i]));
    }
    return coverage;
}

}  // namespace mote
