#include "render/volumes/marcher.hpp"

#include <algorithm>
#include <cstring>

#include "core/kernel.hpp"
#include "render/volumes/lamp_falloff.hpp"

namespace mote {
namespace {

/// A ray ends where less than this is left of it.
constexpr float opaque = 2e-4F;

constexpr int most_buckets = 512;

/// (1 − e^−τ) / τ
Float8 mean_transmittance(Float8 depths) {
    Float8 means = 1 / (1 + depths * (0.5F + depths * (1.0F / 12)));
    for (unsigned thick = lane_bits(depths >= 0.5F); thick != 0;) {
        const int i = take_lane(thick);
        means[i] = static_cast<float>((1 - portable::exp(-depths[i])) / depths[i]);
    }
    return means;
}

Float8 two_from(const MediumCursor::Run& values, std::size_t first) {
    Float8 both;
    std::memcpy(&both, &values[first], sizeof both);
    return both;
}

/// One medium along a run of steps.
struct Strand {
    MediumCursor cursor;
    Float4 scale{};  ///< From its values to colour and optical depth, over a step.
    MediumCursor::Run values{};
    Float4 light{};       ///< Of the whole run, as it reaches the ray's origin.
    bool is_met = false;  ///< Otherwise the run passes it by, and its values are not set.
    std::optional<LampFalloff> falloff{};
};

struct Dimming {
    std::array<float, run_length> weights;  ///< The share of each step's light that reaches the origin.
    std::array<float, run_length> clears;   ///< And of what lies behind it.
};

/// For a ray of which `clear` is left.
MOTE_KERNEL void dim_run(std::span<Strand> strands, float clear, Dimming& dimming) {
    for (std::size_t first = 0; first < run_length; first += 8) {
        Float8 depths{};
        for (const Strand& strand : strands) {
            if (!strand.is_met) continue;
            const auto densities = [&](std::size_t i) {
                return __builtin_shufflevector(two_from(strand.values, i), two_from(strand.values, i + 2), 3, 7, 11, 15,
                                               3, 7, 11, 15);
            };
            depths += __builtin_shufflevector(densities(first), densities(first + 4), 0, 1, 2, 3, 12, 13, 14, 15) *
                      strand.scale[3];
        }
        const Float8 means = mean_transmittance(depths);
        // A running product in three strides.
        const Float8 ones = broadcast(1.0F);
        Float8 kept = 1 - means * depths;
        kept *= __builtin_shufflevector(ones, kept, 0, 8, 9, 10, 11, 12, 13, 14);
        kept *= __builtin_shufflevector(ones, kept, 0, 1, 8, 9, 10, 11, 12, 13);
        kept *= __builtin_shufflevector(ones, kept, 0, 1, 2, 3, 8, 9, 10, 11);
        const Float8 weights = __builtin_shufflevector(ones, kept, 0, 8, 9, 10, 11, 12, 13, 14) * clear * means;
        const Float8 clears = kept * clear;
        std::memcpy(&dimming.weights[first], &weights, sizeof weights);
        std::memcpy(&dimming.clears[first], &clears, sizeof clears);
        clear = clears[7] > opaque ? clears[7] : 0;
    }
    for (Strand& strand : strands) {
        if (!strand.is_met) continue;
        const auto two = [&](std::size_t i) {
            return two_from(strand.values, i) * joined(splat(dimming.weights[i]), splat(dimming.weights[i + 1]));
        };
        Float8 sum{};
        for (std::size_t i = 0; i < run_length; i += 8) sum += (two(i) + two(i + 2)) + (two(i + 4) + two(i + 6));
        strand.light = (low_half(sum) + high_half(sum)) * strand.scale;
    }
}

/// One ray through all the media, in even steps.
class Walk {
public:
    /// `spread` is the angle that the ray stands for.
    void begin(std::span<const Medium> media, const Vec3& origin, const Vec3& step, double spread) {
        const auto metres = static_cast<float>(length(step));
        strands_.resize(media.size());
        for (std::size_t i = 0; i < media.size(); ++i) {
            strands_[i].cursor = {media[i], origin, step};
            strands_[i].scale = Float4{1, 1, 1, static_cast<float>(media[i].optics.extinction)} * metres;
            strands_[i].falloff.reset();
            if (media[i].lamp && strands_[i].cursor.next() != MediumCursor::done)
                strands_[i].falloff.emplace(*media[i].lamp, media[i].optics.anisotropy, origin, step, spread);
        }
        dimming_.clears.back() = 1;
    }

    int next() const {
        int least = MediumCursor::done;
        for (const Strand& strand : strands_) least = lesser(least, strand.cursor.next());
        return dimming_.clears.back() > opaque ? least : MediumCursor::done;
    }
    const MediumCursor& cursor(std::size_t medium) const { return strands_[medium].cursor; }

    /// Takes a run of steps from k on, but none from `end` on.
    void take(int k, int end) {
        for (Strand& strand : strands_) {
            strand.is_met = strand.cursor.next() - k < run_length;
            if (!strand.is_met) continue;
            strand.cursor.take(k, strand.values);
            if (end - k < run_length) std::fill(strand.values.begin() + (end - k), strand.values.end(), Float4{});
            for (int i = 0; strand.falloff && i < run_length; ++i) {
                if (strand.values[i][3] > 0) strand.values[i] *= strand.falloff->mean_over_step(k + i);
            }
        }
        dim_run(strands_, dimming_.clears.back(), dimming_);
    }

    /// Colour and alpha as they reach the ray's origin, from some steps of that run.
    Float4 light(std::size_t medium, int from = 0, int to = run_length) const {
        const Strand& strand = strands_[medium];
        if (!strand.is_met) return Float4{};
        if (to - from == run_length) return strand.light;
        Float4 sum{};
        for (int i = from; i < to; ++i) sum += strand.values[i] * dimming_.weights[i];
        return sum * strand.scale;
    }
    float clear_after(int step) const { return dimming_.clears[step]; }

private:
    std::vector<Strand> strands_;
    Dimming dimming_{};
};

double finest_voxel(std::span<const Medium> media) {
    return std::ranges::min_element(media, {}, &Medium::voxel_size)->voxel_size();
}

/// Spreads evenly over any few neighbouring pixels (Jimenez 2014, interleaved gradient noise).
double dither(int x, int y) {
    const double phase = 0.06711056 * x + 0.00583715 * y;
    const double scaled = 52.9829189 * (phase - std::floor(phase));
    return scaled - std::floor(scaled);
}

/// A pixel's rays all step through the same depths, so what they find adds up by depth.
class PixelMarcher {
public:
    PixelMarcher(const Stage& stage, bool is_alone, DeepTile& deep)
        : stage_(stage),
          view_(stage.exposure.centre()),
          deep_(deep),
          media_(stage.media.size()),
          voxel_(finest_voxel(stage.media)),
          buckets_(most_buckets * media_) {
        const bool blurs = stage.exposure.has_aperture() || stage.exposure.camera_moves();
        rays_ = greater(1, stage.settings.samples / (blurs ? 4 : 16));
        Bounds all;
        for (const Medium& medium : stage.media) all.add(medium.bounds());
        const double middle = dot(all.centre() - view_.position, view_.forward);
        const double half = dot(all.size() / 2, abs(view_.forward));
        near_ = greater(0.0, middle - half);
        range_ = middle + half - near_;
        buckets_used_ = is_alone ? 1 : most_buckets;
    }

    void march(int x, int y, std::size_t place) {
        // More rays can each take longer steps, since they fall between one another's.
        step_ = voxel_ * (rays_ >= 4 ? 2 : 1) * dot(view_.ray_through(x + 0.5, y + 0.5).direction, view_.forward);
        first_step_ = static_cast<int>(lesser(near_ / step_, 2e9));
        steps_per_bucket_ = 1 + static_cast<int>(lesser(greater(range_, 0.0) / step_ / buckets_used_, 1e9));
        const DeepTile::Range solids = deep_.solid_ranges[place];
        const double limit = solids.end > solids.begin ? deep_.solids[solids.end - 1].depth / step_ + 1 : infinity;
        low_ = most_buckets;
        high_ = -1;
        for (int number = 0; number < rays_; ++number) {
            PixelSampler sampler(x, y, number);
            const Ray ray = camera_ray(stage_.exposure, x, y, rays_, sampler);
            const Vec3 step = ray.direction * (step_ / greater(dot(ray.direction, view_.forward), 1e-3));
            follow(ray.origin + step * ((number + dither(x, y)) / rays_), step, limit);
        }
        const auto begin = static_cast<std::uint32_t>(deep_.slabs.size());
        add_slabs();
        deep_.slab_ranges[place] = {begin, static_cast<std::uint32_t>(deep_.slabs.size())};
    }

private:
    void follow(const Vec3& origin, const Vec3& step, double limit) {
        walk_.begin(stage_.media, origin, step, 1 / view_.focal);
        const int end = static_cast<int>(lesser<double>(limit, MediumCursor::done));
        for (int k = walk_.next(); k < end; k = walk_.next()) {
            walk_.take(k, end);
            for (int from = 0, to = 0; from < run_length; from = to) {
                const int past = greater(k + from - first_step_, 0);
                const int bucket = buckets_used_ == 1 ? 0 : lesser(past / steps_per_bucket_, most_buckets - 1);
                to = buckets_used_ == 1 ? run_length
                                        : lesser(from + steps_per_bucket_ - past % steps_per_bucket_, run_length);
                for (std::size_t medium = 0; medium < media_; ++medium)
                    buckets_[static_cast<std::size_t>(bucket) * media_ + medium] += walk_.light(medium, from, to);
                low_ = lesser(low_, bucket);
                high_ = greater(high_, bucket);
            }
        }
    }

    void add_slabs() {
        float clear = 1;
        for (int bucket = low_; bucket <= high_; ++bucket) {
            const auto colors = std::span(buckets_).subspan(static_cast<std::size_t>(bucket) * media_, media_);
            const auto depth = [&](int edge) {
                return static_cast<float>((first_step_ + 1.0 * edge * steps_per_bucket_) * step_);
            };
            float alpha = 0;
            for (Float4& color : colors) alpha += (color /= static_cast<float>(rays_))[3];
            for (std::size_t medium = 0; medium < media_; ++medium) {
                const Float4 color = std::exchange(colors[medium], Float4{});
                if (color[0] + color[1] + color[2] + color[3] > 0)
                    deep_.slabs.push_back({color, depth(bucket), greater(depth(bucket + 1), depth(bucket) * 1.000001F),
                                           clear, alpha, stage_.media[medium].plane});
            }
            clear -= alpha;
        }
    }

    const Stage& stage_;
    const View& view_;
    DeepTile& deep_;
    std::size_t media_;
    double voxel_;
    std::vector<Float4> buckets_;
    int rays_ = 1;
    int buckets_used_ = 1;
    double near_ = 0;  // The depths of all the media.
    double range_ = 0;
    Walk walk_;
    // Of the present pixel.
    double step_ = 0;
    int first_step_ = 0;
    int steps_per_bucket_ = 1;
    int low_ = 0;
    int high_ = 0;
};

}  // namespace

void march_media(const Stage& stage, const Tile& tile, bool is_alone, DeepTile& deep) {
    PixelMarcher marcher(stage, is_alone, deep);
    tile.for_each_pixel([&](int x, int y) { marcher.march(x, y, tile.place_of(x, y)); });
}

void mark_media(const Stage& stage, const Tile& tile, DataLayers& layers) {
    const View& view = stage.exposure.centre();
    const double step = finest_voxel(stage.media);
    Walk walk;
    tile.for_each_pixel([&](int x, int y) {
        const Ray ray = view.ray_through(x + 0.5, y + 0.5);
        walk.begin(stage.media, ray.origin, ray.direction * step, 1 / view.focal);
        float strongest = 0;
        Vec3 velocity{};
        float before = 1;
        for (int k = walk.next(); k != MediumCursor::done; k = walk.next()) {
            walk.take(k, MediumCursor::done);
            int i = 0;
            for (; i < run_length; before = walk.clear_after(i++)) {
                for (std::size_t medium = 0; medium < stage.media.size(); ++medium) {
                    const float alpha = walk.light(medium, i, i + 1)[3];
                    if (alpha > strongest) velocity = walk.cursor(medium).velocity(k + i);
                    strongest = greater(strongest, alpha);
                }
                if (walk.clear_after(i) <= 0.5F) break;
            }
            if (i == run_length) continue;
            const Vec3 point = ray.at(step * (k + i - 0.5 + (before - 0.5) / (before - walk.clear_after(i))));
            return layers.offer(x, y,
                                {static_cast<float>(dot(point - view.position, view.forward)),
                                 stage.exposure.motion_of(point, velocity),
                                 {}});
        }
    });
}

Float4 march_coarsely(std::span<const Medium> media, const Ray& ray, double distance, double jitter) {
    thread_local Walk walk;
    const double step = 6 * finest_voxel(media);
    constexpr double spread = 0.005;
    walk.begin(media, ray.at(step * jitter), ray.direction * step, spread);
    const int end = static_cast<int>(lesser<double>(std::ceil(distance / step - jitter), MediumCursor::done));
    Float4 sum{};
    for (int k = walk.next(); k < end; k = walk.next()) {
        walk.take(k, end);
        for (std::size_t medium = 0; medium < media.size(); ++medium) sum += walk.light(medium);
    }
    return sum;
}

}  // namespace mote
