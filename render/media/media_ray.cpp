#include "render/media/media_ray.hpp"

#include <bit>

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

/// A ray ends where its transmittance falls below this.
constexpr float min_transmittance = 2e-4F;

/// Under a stride, samples are not jittered, so a medium gets this many times those that it would get alone.
constexpr double stride_margin = 4;

/// Returns (1 − e^−τ) / τ, the mean transmittance within a step of optical depth τ.
Float8 mean_transmittance(Float8 depths) {
    Float8 means = 1 / (1 + depths * (0.5F + depths * (1.0F / 12)));
    for (unsigned thick = movemask(depths >= 0.5F); thick != 0;) {
        const int i = pop_lowest_lane(thick);
        means[i] = static_cast<float>((1 - portable::exp(-depths[i])) / depths[i]);
    }
    return means;
}

Float8 load_pair(const MediumCursor::StepBatch& values, std::size_t first) {
    return load_packet<Float8>(&values[first]);
}

/// Integrates a batch of steps. `transmittance` is the ray's at the start of the batch.
MOTE_KERNEL void integrate_batch(std::span<MediaRay::Track> tracks, float transmittance,
                                 MediaRay::BatchTransmittance& attenuation) {
    for (std::size_t first = 0; first < steps_per_batch; first += 8) {
        Float8 depths{};
        for (const MediaRay::Track& track : tracks) {
            if (!track.is_active) continue;
            const auto densities = [&](std::size_t i) {
                return __builtin_shufflevector(load_pair(track.values, i), load_pair(track.values, i + 2), 3, 7, 11, 15,
                                               3, 7, 11, 15);
            };
            depths += __builtin_shufflevector(densities(first), densities(first + 4), 0, 1, 2, 3, 12, 13, 14, 15) *
                      track.scale[3];
        }
        const Float8 means = mean_transmittance(depths);
        // Three shifted multiplications give the prefix product of the eight lanes.
        const Float8 ones = broadcast(1.0F);
        Float8 kept = 1 - means * depths;
        kept *= __builtin_shufflevector(ones, kept, 0, 8, 9, 10, 11, 12, 13, 14);
        kept *= __builtin_shufflevector(ones, kept, 0, 1, 8, 9, 10, 11, 12, 13);
        kept *= __builtin_shufflevector(ones, kept, 0, 1, 2, 3, 8, 9, 10, 11);
        const Float8 weights = __builtin_shufflevector(ones, kept, 0, 8, 9, 10, 11, 12, 13, 14) * transmittance * means;
        const Float8 transmittances = kept * transmittance;
        store_packet(&attenuation.weights[first], weights);
        store_packet(&attenuation.transmittances[first], transmittances);
        transmittance = transmittances[7] > min_transmittance ? transmittances[7] : 0;
    }
    for (MediaRay::Track& track : tracks) {
        if (!track.is_active) continue;
        const auto two = [&](std::size_t i) {
            return load_pair(track.values, i) *
                   concat(splat(attenuation.weights[i]), splat(attenuation.weights[i + 1]));
        };
        Float8 sum{};
        for (std::size_t i = 0; i < steps_per_batch; i += 8) sum += (two(i) + two(i + 2)) + (two(i + 4) + two(i + 6));
        track.radiance = (low_half(sum) + high_half(sum)) * track.scale;
    }
}

}  // namespace

void MediaRay::begin(std::span<const Medium> media, const Vec3& origin, const Vec3& step, double spread, float time,
                     const MediumShading& shading) {
    shading_ = shading;
    origin_ = origin;
    step_ = step;
    spread_ = spread;
    time_ = time;
    tracks_.resize(media.size());
    for (std::size_t i = 0; i < media.size(); ++i) tracks_[i].medium = &media[i];
    start_cursors(0, 1);
    attenuation_.transmittances.back() = 1;

    max_stride_ = 1;
    if (media.size() < 2) return;
    const double finest = finest_voxel(media);
    for (Track& track : tracks_) {
        const double steps =
            min(track.medium->voxel_size() / (stride_margin * finest), track.medium->max_step / length(step));
        track.max_stride = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(steps, 1.0, 0x1p20))));
        track.first = track.cursor.first();
        track.last = track.cursor.last();
        max_stride_ = max(max_stride_, track.max_stride);
    }
}

void MediaRay::start_cursors(int first, int stride) {
    first_ = first;
    stride_ = stride;
    const Vec3 origin = origin_ + step_ * (first + (stride - 1) / 2.0);
    const Vec3 step = step_ * static_cast<double>(stride);
    const auto metres = static_cast<float>(length(step));
    for (Track& track : tracks_) {
        const Medium& medium = *track.medium;
        track.cursor = {medium, origin, step, time_};
        track.scale = Float4{1, 1, 1, static_cast<float>(medium.coefficients.extinction)} * metres;
        track.falloff.reset();
        if (medium.light && track.cursor.next() != MediumCursor::done)
            track.falloff.emplace(*medium.light, medium.coefficients.anisotropy, origin, step, spread_);
    }
}

int MediaRay::next() const {
    if (!(attenuation_.transmittances.back() > min_transmittance)) return MediumCursor::done;
    const auto step_of = [&](std::int64_t sample) { return first_ + sample * stride_; };
    const std::int64_t reached = step_of(std::int64_t{batch_} + steps_per_batch);
    std::int64_t least = MediumCursor::done;
    for (const Track& track : tracks_) {
        least = min(least, step_of(track.cursor.next()));
        // A cursor may step over a medium that is too fine for its stride.
        if (track.max_stride < stride_ && track.last >= reached)
            least = min(least, max<std::int64_t>(track.first, reached));
    }
    return static_cast<int>(least);
}

/// Returns the longest stride at which a batch meets no medium that is too fine for it, and does not pass `end`.
int MediaRay::stride_at(int k, int end) const {
    int stride = max_stride_;
    for (; stride > 1; stride /= 2) {
        const std::int64_t beyond = std::int64_t{k} + std::int64_t{steps_per_batch} * stride;
        const auto is_too_fine = [&](const Track& track) {
            return track.max_stride < stride && track.first < beyond && track.last >= k;
        };
        if (beyond <= end && std::ranges::none_of(tracks_, is_too_fine)) break;
    }
    return stride;
}

void MediaRay::sample_batch(int k, int end) {
    if (const int stride = stride_at(k, end); stride != stride_ || (stride > 1 && (k - first_) % stride != 0))
        start_cursors(k, stride);
    batch_ = stride_ > 1 ? (k - first_) / stride_ : k - first_;
    for (Track& track : tracks_) {
        track.is_active = track.cursor.next() - batch_ < steps_per_batch;
        if (!track.is_active) continue;
        track.cursor.sample_batch(batch_, track.values);
        if (end - k < steps_per_batch) std::fill(track.values.begin() + (end - k), track.values.end(), Float4{});
        if (track.medium->is_baked) continue;
        const MediumCoefficients& coefficients = track.medium->coefficients;
        const Float4 emission = shading_.glows ? with_alpha(coefficients.emission.as<float>(), 0) : Float4{};
        const Float4 light = with_alpha(shading_.light * static_cast<float>(coefficients.extinction), 1);
        for (Float4& value : track.values) value = value * emission + track.medium->scattering_of(value) * light;
    }
    for (Track& track : tracks_) {
        for (int i = 0; track.is_active && track.falloff && i < steps_per_batch; ++i) {
            if (max_component(rgb_of(track.values[i])) > 0)
                track.values[i] *= track.falloff->mean_over_step(batch_ + i, track.values[i][3], optical_depth(i));
        }
    }
    integrate_batch(tracks_, attenuation_.transmittances.back(), attenuation_);
}

float MediaRay::optical_depth(int step) const {
    float depth = 0;
    for (const Track& track : tracks_) depth += track.is_active ? track.values[step][3] * track.scale[3] : 0;
    return depth;
}

double finest_voxel(std::span<const Medium> media) {
    return std::ranges::min_element(media, {}, &Medium::voxel_size)->voxel_size();
}

Float4 march_secondary_ray(std::span<const Medium> media, const Ray& ray, double distance, double jitter) {
    thread_local MediaRay media_ray;
    const double step = 6 * finest_voxel(media);
    constexpr double spread = 0.005;
    media_ray.begin(media, ray.at(step * jitter), ray.direction * step, spread);
    const int end = static_cast<int>(min<double>(std::ceil(distance / step - jitter), MediumCursor::done));
    Float4 sum{};
    for (int k = media_ray.next(); k < end; k = media_ray.next()) {
        media_ray.sample_batch(k, end);
        for (std::size_t medium = 0; medium < media.size(); ++medium) sum += media_ray.radiance(medium);
    }
    return sum;
}

}  // namespace mote
