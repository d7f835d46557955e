#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/math/portable_math.hpp"
#include "core/params/diagnostics.hpp"

namespace mote {

struct Bitmap;
struct CameraTrack;
struct Frame;
struct PlacedGrid;
struct SparseGrid;
struct TriangleMesh;
struct ClothTopology;
class MeshSequence;
class VectorField;

/// The cloth topology of each emitter, or null for one that is not cloth.
using ClothTopologies = std::vector<std::shared_ptr<const ClothTopology>>;

/// The numbers that a setting accepts; for a vector or a colour, each component.
struct Range {
    double low = -largest_float;
    double high = largest_float;
    bool excludes_low = false;

    bool contains(double value) const { return (excludes_low ? value > low : value >= low) && value <= high; }
    /// Describes the range, such as "above 0" or "from 0 to 1"; the text is empty for any number.
    std::string describe() const;
};

inline constexpr Range any_number;
inline constexpr Range non_negative{.low = 0};
inline constexpr Range positive{.low = 0, .excludes_low = true};
inline constexpr Range zero_to_one{.low = 0, .high = 1};

/// The scene-wide state and the file loaders that parsing a setting may need.
struct SceneContext {
    Diagnostics& diagnostics;
    Clock clock{};
    std::vector<std::string> emitter_names{};
    std::vector<std::string> collider_names{};
    ClothTopologies topologies{};                      ///< One for each emitter read so far.
    std::vector<std::filesystem::path> named_files{};  ///< The input files named so far; some may be sequences.
    std::vector<std::string> file_warnings{};  ///< The loaders' warnings, held until they get their setting's location.
    /// The loaders throw Error. The caller supplies them, because settings open no files themselves.
    std::function<std::shared_ptr<const MeshSequence>(const std::filesystem::path&)> load_mesh{};
    std::function<std::shared_ptr<const MeshSequence>(const std::filesystem::path&, const std::string& grid)>
        load_level_set{};
    std::function<PlacedGrid(const std::filesystem::path&, const std::string& grid)> load_fog{};
    std::function<Bitmap(const std::filesystem::path&)> load_bitmap{};
    std::function<CameraTrack(const std::filesystem::path&)> load_camera_track{};
    /// Returns the path for a frame, given a name that may hold `####`.
    std::function<std::filesystem::path(const std::filesystem::path&, int frame)> path_at{};
    /// Returns the scene's frames, and those around them that a sequence has files for. Throws if the sequence lacks
    /// one of the scene's.
    std::function<FrameRange(const std::filesystem::path&)> frames_of_sequence{};
    std::function<std::shared_ptr<const Frame>(const std::filesystem::path&)> load_points{};
    std::function<std::shared_ptr<const VectorField>(const std::filesystem::path&, const std::string& grid)>
        load_vector_field{};
    std::function<TriangleMesh(SparseGrid)> mesh_level_set{};

    bool is_sequence_pattern(const std::filesystem::path& name) const { return path_at(name, 0) != path_at(name, 1); }
};

/// Thrown to abandon a value whose error is already in the diagnostics. Its neighbours are still read.
struct ParseAborted : std::exception {};

/// The name and the valid range of the setting being parsed, with access to the scene.
struct ParseContext {
    SceneContext& scene;
    std::string owner{};  ///< Such as "emitter 'sparks'"; empty at the top of the scene.
    std::string key{};    ///< Such as "fill.spacing"; empty for the owner itself.
    Range range{};

    ParseContext child(std::string_view name, const Range& child_range) const;
    ParseContext with_range(const Range& other) const { return {scene, owner, key, other}; }

    /// Names the setting for messages, such as "'fill.spacing' in emitter 'sparks'".
    std::string subject() const;

    /// Reports "<subject> <message>" and throws ParseAborted.
    [[noreturn]] void fail(const SourceLocation& where, std::string_view message) const;
    /// Fails with "must be <expected>, not <the node>".
    [[noreturn]] void fail_expecting(const Node& node, std::string_view expected) const;
};

/// Runs `read`, and returns false if it threw ParseAborted.
bool try_parse(const std::function<void()>& read);

}  // namespace mote
