// These outputs sample the metaballs on a grid, and write a volume or the mesh of its level set.

#include <algorithm>

#include "core/runtime/digest.hpp"
#include "io/alembic/alembic_writer.hpp"
#include "io/meshes/mesh_writer.hpp"
#include "io/vdb/vdb.hpp"
#include "render/cloth_mesh.hpp"
#include "shot/outputs/geometry_output.hpp"
#include "volumes/field_attributes.hpp"
#include "volumes/field_grids.hpp"
#include "volumes/metaball_mesher.hpp"

namespace mote {
namespace {

class MetaballOutput : public GeometryOutput {
public:
    void declare(Fields& fields) override {
        fields
            .add("voxel_size", given_size_, units::metres, {.low = 1e-5, .high = 1e5},
                 "At most the smallest radius, for every drop to show.")
            .is_required = needs_voxels();
        fields.rule([this](const Fields::ParsedMap& /*parsed*/) { voxel_size = given_size_.value_or(0); });
        metaballs.declare(fields);
    }

    AttributeSet attributes() const override {
        AttributeSet needed{Attribute::position, Attribute::radius};
        if (options.colors) needed.add(Attribute::color);
        if (options.velocities) needed.add(Attribute::velocity);
        if (options.can_recolor) needed.add_custom();
        return needed;
    }

    void bind(const BindContext& context) override {
        GeometryOutput::bind(context);
        if (metaballs.kernel == KernelType::liquid)
            std::ranges::copy_if(context.render_setup.obstacles, std::back_inserter(walls_),
                                 &RenderSetup::Obstacle::is_wall);
    }
    std::string loaded_identity() const override {
        std::vector<std::string> names;
        std::ranges::transform(walls_, std::back_inserter(names), &RenderSetup::Obstacle::name);
        return names.empty() ? "" : digest_of_all(names);
    }

    std::string_view memory_advice() const override { return "raise its 'voxel_size'"; }

protected:
    virtual bool needs_voxels() const { return true; }

    MetaballSet balls_of(const WriteContext& context) const {
        MetaballSet::Options with_walls = options;
        std::vector<const CollisionBody*> bodies;
        bodies.reserve(walls_.size());
        for (const RenderSetup::Obstacle& wall : walls_) bodies.push_back(&wall.animated_shape->body());
        with_walls.walls = bodies;
        MetaballSet balls(context.frame, EmitterSet(), metaballs, with_walls);
        if (context.frame.count > 0 && balls.largest_radius() < voxel_size / 2)
            context.warn(
                "the particles are less than a voxel wide, so many will not show; lower 'voxel_size' or raise "
                "'radius'");
        return balls;
    }

    double voxel_size = 0;
    MetaballSettings metaballs;
    MetaballSet::Options options;

private:
    std::optional<double> given_size_;
    std::vector<RenderSetup::Obstacle> walls_;
};

enum class GridName { surface, density, velocity, color, attributes };

constexpr auto choice_names(GridName /*tag*/) {
    return std::to_array<std::string_view>({"surface", "density", "velocity", "color", "attributes"});
}

class VolumeOutput : public MetaballOutput {
public:
    void declare(Fields& fields) override {
        MetaballOutput::declare(fields);
        fields.add("grids", grids_, "Which to write, in this order. `attributes` is a grid for each custom attribute.");
        fields.rule([this](const Fields::ParsedMap& parsed) {
            options = {.colors = wants(GridName::color),
                       .velocities = wants(GridName::velocity),
                       .can_recolor = wants(GridName::attributes)};
            if (grids_.empty()) parsed.fail("grids", "lists no grid");
            if (parsed.has("threshold") && !wants(GridName::surface))
                parsed.fail("threshold", "only applies to the 'surface' grid");
            if (metaballs.is_unlimited() && (wants(GridName::density) || has_attributes()))
                parsed.fail("support", "is unlimited, so the density would fill all space; set 'grids: [surface]'");
        });
    }

    std::vector<std::string_view> extensions() const override { return {".vdb"}; }

    void write(const WriteContext& context) const override {
        std::vector<AnyGrid> grids = make_grids(context);
        context.timings.charge(Phase::volume);
        write_vdb(std::move(grids), context.file);
    }

private:
    bool wants(GridName grid) const { return std::ranges::find(grids_, grid) != grids_.end(); }
    bool has_attributes() const { return options.colors || options.velocities || options.can_recolor; }

    std::vector<AnyGrid> make_grids(const WriteContext& context) const {
        MetaballSet balls = balls_of(context);
        const float threshold = balls.threshold();
        std::multimap<GridName, AnyGrid> made;
        if (has_attributes()) {
            const SampledField whole(balls, voxel_size, 0, std::numeric_limits<float>::infinity());
            if (options.velocities) made.emplace(GridName::velocity, make_attribute_grid(whole, Attribute::velocity));
            if (options.colors) made.emplace(GridName::color, make_attribute_grid(whole, Attribute::color));
            for (VectorGrid& grid : make_custom_grids(
                     whole, balls, options.can_recolor ? user_columns_of(context.frame) : AttributeTable())) {
                if (std::ranges::count(choice_names(GridName{}), grid.name) > 0) grid.name += "_attribute";
                made.emplace(GridName::attributes, std::move(grid));
            }
        }
        if (wants(GridName::density) || wants(GridName::surface)) {
            SampledField field = wants(GridName::density) ? SampledField(balls, voxel_size, 0, max(threshold, 1.0F))
                                                          : SampledField(balls, voxel_size, threshold, threshold);
            if (wants(GridName::surface)) made.emplace(GridName::surface, make_level_set(field));
            if (wants(GridName::density)) made.emplace(GridName::density, make_fog(std::move(field)));
        }
        std::vector<AnyGrid> grids;
        for (const GridName name : grids_) {
            while (made.contains(name)) grids.push_back(std::move(made.extract(made.lower_bound(name)).mapped()));
        }
        return grids;
    }

    std::vector<GridName> grids_{GridName::surface, GridName::density};
};

class MeshOutput : public MetaballOutput {
public:
    void declare(Fields& fields) override {
        MetaballOutput::declare(fields);
        mesher_.declare(fields);
    }

    std::vector<std::string_view> extensions() const override { return mesh_extensions(); }

    void bind(const BindContext& context) override {
        MetaballOutput::bind(context);
        holds_attributes_ = extension() != ".obj";
        options = {.colors = holds_attributes_, .velocities = holds_attributes_, .can_recolor = holds_attributes_};
        if (index_path(context.path))
            blank_.attributes = user_columns_of(blank_frame(context, MetaballOutput::attributes()));
        const Fields::ParsedMap& parsed = context.parsed;
        if (parsed.has("voxel_size")) return;
        topologies_ = parsed.context.scene.topologies;
        if (topologies_.size() < parsed.context.scene.emitter_names.size())
            throw ParseAborted();  // An emitter has already reported an error.
        if (!has_cloth(topologies_, context.emitters))
            parsed.fail("needs 'voxel_size', since it has no cloth to write");
        for (const char* key : {"kernel", "support", "threshold"}) {
            if (parsed.has(key))
                parsed.fail(key,
                            "only applies with a 'voxel_size'; without one, cloth is written as its own triangles");
        }
    }

    AttributeSet attributes() const override {
        AttributeSet needed = MetaballOutput::attributes();
        if (!topologies_.empty()) needed.add(ClothMesh::needed_attributes);
        return needed;
    }

    void write(const WriteContext& context) const override {
        const ShadedMesh mesh =
            topologies_.empty() ? mesher_.mesh_of(balls_of(context), voxel_size,
                                                  holds_attributes_ ? user_columns_of(context.frame) : AttributeTable())
                                : ShadedMesh(ClothMesh(context.frame, topologies_, {}));
        context.timings.charge(Phase::volume);
        if (context.alembic != nullptr) return context.alembic->add_mesh(mesh, context.frame.number, context.warn);
        write_mesh(mesh, context.frame.number, context.frame.fps, extension(), context.file, context.warn);
    }

private:
    bool needs_voxels() const override { return false; }
    UsdPrimToWrite usd_model() const override { return usd_mesh(blank_, !topologies_.empty(), ignore_warning); }

    MetaballMesher mesher_;
    ShadedMesh blank_;
    bool holds_attributes_ = false;
    ClothTopologies topologies_;  // This is empty unless the output writes cloth.
};

}  // namespace

TypeEntry<Output> volume_output_type() {
    return {"volume", "The particles as metaballs, in an OpenVDB `.vdb`.", make_default<Output, VolumeOutput>};
}

TypeEntry<Output> mesh_output_type() {
    return {"mesh",
            "The metaballs' closed surface or, without a `voxel_size`, the triangles of cloth; as `.ply`, `.obj`, "
            "`.usda` or `.usdc`, or one `.abc` for the shot.",
            make_default<Output, MeshOutput>};
}

}  // namespace mote
