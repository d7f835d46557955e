#include "core/grids/gas_grids.hpp"
#include "core/params/part_references.hpp"
#include "render/looks/grid_file.hpp"
#include "render/looks/look.hpp"
#include "render/media/fire_medium.hpp"
#include "render/media/medium_builders.hpp"

namespace mote {
namespace {

std::shared_ptr<const PlacedGrid> load_fog(AssetResolver& assets, const std::filesystem::path& path,
                                           const std::string& name, const Placement& /*placement*/) {
    std::shared_ptr<const PlacedGrid> grid = assets.fog(path, name);
    check_grid_size(*grid, path.string());
    return grid;
}

class VolumeLook : public Look {
public:
    VolumeLook() = default;
    VolumeLook(std::size_t gas, double scale)
        : extinction_(10 / scale), color_(Color::grey(0.7)), blackbody_(10 / scale), gas_(GasReference{gas}) {}

    void declare(Fields& fields) override {
        fields.add("extinction", extinction_, units::per_metre, non_negative, "At density 1.");
        fields.add("color", color_, units::none, non_negative,
                   "The share of the stopped light that it scatters, times the particles' colours, up to 1.");
        fields.add("emission", emission_, units::per_metre, non_negative,
                   "Radiance per metre at density 1, times the particles' colours.");
        fields.add("blackbody", blackbody_, units::per_metre, non_negative,
                   "Makes a gas, or a file with a `temperature` grid, glow. Radiance per metre is this × density × the "
                   "colour `{kelvin: T}` × (T / 1500)⁴, fading out from 900 K down to 700 K.");
        fields.add("temperature_scale", temperature_scale_, units::none, positive,
                   "Multiplies the temperature, to give the T of `blackbody`.");
        fields.add("anisotropy", anisotropy_, units::none, {.low = -0.99, .high = 0.99},
                   "Above 0 it scatters mostly onward, and glows against the light.");
        fields.add("voxel_size", voxel_size_, units::metres, {.low = 1e-5, .high = 1e5},
                   "By default about a pixel, or coarser for large or many particles.");
        metaballs_.declare_kernel(fields);
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (metaballs_.kernel == KernelType::liquid)
                parsed.fail("kernel", "cannot be 'liquid' for smoke; use a 'surface' look");
        });
        fields.add("gas", gas_,
                   "A [gas](gases.md) to draw instead of particles. `grid` may then be `density`, `fuel` or `flame`.");
        file_.declare(fields, "A VDB fog volume to draw instead of particles; with `####`, one a frame.",
                      {"kernel", "support", "voxel_size", "emitters"});
        fields.add("velocity_grid", velocity_grid_,
                   "The grid of the `file` that blurs it; by default `vel`, `velocity` or `v`, if there is one.");
        fields.add("velocity_scale", velocity_scale_, units::none, non_negative,
                   "Takes that grid's values to metres a second; 0 leaves the file or the gas sharp.");
        fields.on_load([this](const Fields::LoadContext& loading) {
            if (loading.has("velocity_grid") && !file_.is_sequence())
                loading.open("velocity_grid", [&] { velocity_at(0); });
            if (burns() && file_ && !file_.is_sequence()) loading.open("blackbody", [&] { temperature_at(0); });
        });
        fields.rule([this](const Fields::ParsedMap& parsed) {
            if (parsed.has("velocity_grid") && !parsed.has("file")) parsed.fail("velocity_grid", "needs a 'file'");
            for (const char* key : {"velocity_scale", "blackbody"}) {
                if (parsed.has(key) && !parsed.has("file") && !gas_) parsed.fail(key, "needs a 'file' or a 'gas'");
            }
            if (parsed.has("temperature_scale") && !parsed.has("blackbody"))
                parsed.fail("temperature_scale", "needs 'blackbody'");
            if (gas_) read_gas_grid(parsed);
            if (metaballs_.is_unlimited()) parsed.fail("support", "is unlimited, so the volume would fill all space");
        });
    }

    bool needs_light() const override {
        return !burns() && !emission_.varies() && emission_.at(0) == Color::grey(0) && color_.at(0) != Color::grey(0);
    }
    Shading shading() const override { return Shading::volume; }

    std::optional<std::size_t> gas() const override { return gas_ ? std::optional(gas_->index) : std::nullopt; }
    AttributeSet attributes() const override {
        AttributeSet grids;
        if (gas_) grids.add(gas_grid_);
        if (gas_ && burns()) grids.add(GasGrid::temperature);
        return file_ || gas_
                   ? grids
                   : AttributeSet{Attribute::position, Attribute::radius, Attribute::color, Attribute::opacity};
    }
    bool reads_sequence() const override { return file_ && file_.is_sequence(); }
    void check(int frame) const override {
        if (file_.at(frame) && !velocity_grid_.empty()) velocity_at(frame);
        if (file_.at(frame) && burns()) temperature_at(frame);
    }

    void add_to(RenderScene& scene, const EmitterSet& emitters, const MatteSource& matte) const override {
        const double time = scene.frame.time;
        Media media;
        if (gas_) media = media_of_gas(scene);
        if (file_) media = media_of_file(scene);
        if (!gas_ && !file_) media.smoke = make_particle_medium(scene, emitters, metaballs_, voxel_size_);
        media.smoke.coefficients = {extinction_.at(time), color_.at(time).rgb, emission_.at(time).rgb,
                                    anisotropy_.at(time)};
        media.fire.coefficients = {0, {}, Vec3::all(blackbody_.at(time))};
        for (Medium* const medium : {&media.smoke, &media.fire}) {
            medium->matte = matte;
            if (!medium->bricks.empty()) scene.media.push_back(std::move(*medium));
        }
    }

private:
    /// The glow of the hot voxels is a medium of its own, which stops no light.
    struct Media {
        Medium smoke, fire;
    };

    bool burns() const { return blackbody_.varies() || blackbody_.at(0) > 0; }

    void read_gas_grid(const Fields::ParsedMap& parsed) {
        for (const char* key : {"file", "kernel", "support", "voxel_size", "emitters"}) {
            if (parsed.has(key)) parsed.fail(key, "does not apply to a 'gas'");
        }
        if (!parsed.has("grid")) return;
        const auto names = std::to_array<std::string_view>({"density", "fuel", "flame"});
        gas_grid_ = std::array{GasGrid::density, GasGrid::fuel, GasGrid::flame}.at(
            read_choice(*parsed.map.find("grid"), parsed.context.child("grid", any_number), names));
    }

    std::shared_ptr<const PlacedGrid> temperature_at(int frame) const {
        return *temperatures_.get(file_.is_sequence() ? frame : 0,
                                  [&] { return file_.assets().fog(*file_.path_at(frame), "temperature"); });
    }

    std::shared_ptr<const VectorField> velocity_at(int frame) const {
        return *velocities_.get(file_.is_sequence() ? frame : 0,
                                [&] { return file_.assets().fog_velocity(*file_.path_at(frame), velocity_grid_); });
    }

    static bool needs_flow(const RenderScene& scene) { return scene.shutter.half_shutter() > 0 || scene.layers.motion; }

    /// `temperature` and `velocity` may be null.
    Media media_of_grids(const RenderScene& scene, const PlacedGrid& density, const PlacedGrid* temperature,
                         const VectorField* velocity, const Placement& placement) const {
        const double time = scene.frame.time;
        Media media;
        if (temperature != nullptr && blackbody_.at(time) > 0)
            media.fire = make_fire_medium(density, *temperature, temperature_scale_.at(time));
        if (temperature == nullptr || extinction_.at(time) > 0 || emission_.at(time) != Color::grey(0))
            media.smoke = make_grid_medium(density);
        // A placement that jumps leaves no streak.
        constexpr double instant = 1e-4;
        const Pose before = placement.at(time - (placement.jumps() ? 0 : instant));
        const Pose after = placement.at(time + (placement.jumps() ? 0 : instant));
        for (Medium* const medium : {&media.smoke, &media.fire}) {
            const Pose grid_pose = medium->placement;
            medium->placement = placement.at(time).to_world(grid_pose);
            if (medium->bricks.empty() || !needs_flow(scene) || (velocity == nullptr && !placement.moves())) continue;
            add_flow(
                *medium, velocity, grid_pose, velocity_scale_,
                [&](const Vec3& point) { return (after.to_world(point) - before.to_world(point)) / (2 * instant); },
                scene.shutter.half_shutter());
        }
        return media;
    }

    Media media_of_file(const RenderScene& scene) const {
        const int frame = scene.frame.number;
        const auto grid = file_.at(frame);
        if (!grid || (*grid)->leaves.empty()) return {};
        const auto velocity = needs_flow(scene) && velocity_scale_ > 0 ? velocity_at(frame) : nullptr;
        return media_of_grids(scene, **grid, burns() ? temperature_at(frame).get() : nullptr, velocity.get(),
                              file_.placement());
    }

    Media media_of_gas(const RenderScene& scene) const {
        const GasGrids& gas = *scene.frame.gases.at(gas_->index);
        check_grid_size(gas.scalar(gas_grid_), "the gas");
        const GasVelocityField velocity(gas);
        return media_of_grids(scene, gas.scalar(gas_grid_), burns() ? &gas.scalar(GasGrid::temperature) : nullptr,
                              velocity_scale_ > 0 ? &velocity : nullptr, {});
    }

    Animated<double> extinction_ = 1.0;
    Animated<Color> color_ = Color::grey(1);
    Animated<Color> emission_;
    Animated<double> blackbody_;
    Animated<double> temperature_scale_ = 1.0;
    Animated<double> anisotropy_;
    std::optional<GasReference> gas_;
    GasGrid gas_grid_ = GasGrid::density;
    std::optional<double> voxel_size_;
    MetaballSettings metaballs_;
    GridFile<std::shared_ptr<const PlacedGrid>> file_{load_fog};
    std::string velocity_grid_;
    double velocity_scale_ = 1;
    FifoCache<std::shared_ptr<const VectorField>> velocities_{1};
    FifoCache<std::shared_ptr<const PlacedGrid>> temperatures_{1};
};

}  // namespace

TypeEntry<Look> volume_look_type() {
    return {"volume", "Smoke and fire: the ray-marched density, lit and self-shadowed.",
            make_default<Look, VolumeLook>};
}

std::shared_ptr<Look> make_default_gas_look(std::size_t gas, double scale) {
    return std::make_shared<VolumeLook>(gas, scale);
}

}  // namespace mote
