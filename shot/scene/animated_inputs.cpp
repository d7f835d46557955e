#include "shot/scene/animated_inputs.hpp"

#include <algorithm>

#include "core/runtime/parallel.hpp"
#include "io/files/file_format.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/points/point_file.hpp"
#include "shot/scene/assets.hpp"

namespace mote {
namespace {

/// Each division of a frame costs a hierarchy, so a frame has at most this many, with at most this many triangles in
/// all.
constexpr std::size_t max_divisions = 32;
constexpr std::size_t max_triangles_in_frame = 600'000;
/// How far before and after the shot a file's motion is followed, for a preroll and for a long shutter.
constexpr double frames_before_shot = 100'000, frames_after_shot = 100;

MeshSource::Vertices as_floats(std::span<const Vec3> vertices) {
    MeshSource::Vertices floats(vertices.size());
    std::ranges::transform(vertices, floats.begin(), &Vec3::as<float>);
    return floats;
}

class SceneMeshSource : public MeshSource {
public:
    SceneMeshSource(ObjectSelection selection, SequenceTiming clocks, ObjectChoice choice)
        : selection_(std::move(selection)), clocks_(std::move(clocks)), choice_(std::move(choice)) {
        const Clock& shot = clocks_.shot;
        const auto frame_of = [&](double seconds) {
            return std::clamp(shot.frames.first + (seconds - seconds_at(shot.frames.first)) * shot.fps.per_second(),
                              shot.frames.first - frames_before_shot, shot.last_simulated_frame() + frames_after_shot);
        };
        timing_ = {{frame_before(frame_of(selection_.motion().first)), frame_after(frame_of(selection_.motion().last))},
                   1,
                   selection_.changes_topology()};
    }

    void divide_frames(std::size_t triangles) {
        const auto most =
            static_cast<int>(std::clamp<std::size_t>(max_triangles_in_frame / triangles, 1, max_divisions));
        timing_.divisions = divisions_needed(selection_, clocks_.shot.duration_of(1), most);
        if (timing_.changes_topology) timing_.divisions += timing_.divisions % 2;
    }

    Timing timing() const override { return timing_; }
    TriangleMesh mesh_at(int frame) const override { return mote::mesh_at(selection_, seconds_at(frame)); }
    Vertices vertices_at(double frame, int faces_frame) const override {
        return as_floats(mote::vertices_at(selection_, seconds_at(frame), seconds_at(faces_frame)));
    }

private:
    double seconds_at(double frame) const { return file_seconds_at(clocks_, choice_, clocks_.shot.time_of(frame)); }

    ObjectSelection selection_;
    SequenceTiming clocks_;
    ObjectChoice choice_;
    Timing timing_;
};

/// A mesh in each of some numbered files. Colliders need it to change course only on the shot's frames, so files that
/// fall between those are resampled.
class MeshFileSource : public MeshSource {
public:
    MeshFileSource(InputFile file, const FrameRange& range, std::string object)
        : file_(std::move(file)), range_(range), object_(std::move(object)) {
        const SequenceTiming& clocks = file_.timing;
        const int last =
            min(frame_after(clocks.frame_of(range.last)), frame_after(clocks.shot.last_simulated_frame() + 1));
        timing_.frames =
            clocks.is_shifted() ? FrameRange{min(frame_before(clocks.frame_of(range.first)), last), last} : range;
    }

    TriangleMesh read(int number) const {
        const std::filesystem::path path = path_at(file_.path, number);
        if (object_.empty()) return read_mesh_unchecked(path);
        const ObjectSelection meshes(open_scene_file(path), object_, ObjectSelection::Use::mesh);
        return mote::mesh_at(meshes, meshes.start());
    }

    void check_files(const TriangleMesh& model) {
        for (int number = range_.first; number <= range_.last; ++number) {
            if (!read(number).has_topology_of(model)) timing_ = {timing_.frames, 2, true};
        }
    }

    Timing timing() const override { return timing_; }
    TriangleMesh mesh_at(int frame) const override { return *mesh_of(frame_before(place_of(frame) + 0.5)); }

    Vertices vertices_at(double frame, int faces_frame) const override {
        const double place = place_of(frame);
        const auto before = mesh_of(frame_before(place));
        const auto after = mesh_of(frame_after(place));
        const int anchor = frame_before(place_of(faces_frame) + 0.5);
        const auto own = timing_.changes_topology ? mesh_of(anchor) : before;
        if (!before->has_topology_of(*own) || !after->has_topology_of(*own))
            return along_velocities(*own, anchor, file_.timing.own.duration_of(place - anchor));
        Vertices vertices = as_floats(before->vertices);
        const auto fraction = static_cast<float>(place - frame_before(place));
        for (std::size_t i = 0; i < vertices.size() && before != after; ++i)
            vertices[i] += (after->vertices[i].as<float>() - vertices[i]) * fraction;
        return vertices;
    }

private:
    double place_of(double frame) const {
        return std::clamp<double>(file_.timing.file_at(file_.timing.shot.time_of(frame)), range_.first, range_.last);
    }
    std::shared_ptr<const TriangleMesh> mesh_of(int number) const {
        return meshes_.get(number, [&] { return read(number); });
    }

    Vertices along_velocities(const TriangleMesh& mesh, int number, double seconds) const {
        Vertices vertices = as_floats(mesh.vertices);
        const std::filesystem::path path = path_at(file_.path, number);
        if (kind_of_format(format_of_name(path)) == FileKind::mesh) return vertices;
        const PointTable table = read_points(path);
        const Column* const velocity = table.count == vertices.size() ? table.find("velocity") : nullptr;
        for (std::size_t i = 0; velocity != nullptr && i < vertices.size(); ++i) {
            if (const Vec3f move = (velocity->vector_at(i) * seconds).as<float>(); is_finite(move.as<double>()))
                vertices[i] += move;
        }
        return vertices;
    }

    InputFile file_;
    FrameRange range_;
    std::string object_;
    Timing timing_;
    FifoCache<TriangleMesh> meshes_{3};
};

/// A mesh may grow from nothing, but its faces can only be triangulated on a frame where they have an area. This looks
/// from `start` onward, and then before it.
TriangleMesh first_with_area(const FrameRange& range, int start, const std::string& name,
                             const std::function<TriangleMesh(int)>& read) {
    const int first = std::clamp(start, range.first, range.last) - range.first;
    for (int i = 0; i < range.count(); ++i) {
        if (TriangleMesh mesh = read(range.first + (first + i) % range.count()); mesh.has_area()) return mesh;
    }
    throw Error("{}: holds no faces with an area, nor does any other frame", name);
}

}  // namespace

int frame_before(double frame) {
    constexpr double rounding = 1e-6;
    return static_cast<int>(std::clamp(std::floor(frame + rounding), -1e9, 1e9));
}

double file_seconds_at(const SequenceTiming& timing, const ObjectChoice& choice, double time) {
    return timing.own.duration_of(timing.file_at(time)) + choice.time_offset.seconds;
}

std::shared_ptr<const MeshSequence> make_scene_mesh(ObjectSelection meshes, const SequenceTiming& timing,
                                                    const ObjectChoice& choice) {
    const std::string name = meshes.file().name;
    if (!meshes.motion().varies()) {
        TriangleMesh mesh = mesh_at(meshes, file_seconds_at(timing, choice, 0));
        if (!mesh.has_area()) throw Error("{}: holds no faces{}", name, mesh.triangles.empty() ? "" : " with an area");
        return std::make_shared<const MeshSequence>(std::move(mesh));
    }
    auto source = std::make_unique<SceneMeshSource>(std::move(meshes), timing, choice);
    TriangleMesh model = first_with_area(source->timing().frames, timing.shot.frames.first, name,
                                         [&](int frame) { return source->mesh_at(frame); });
    source->divide_frames(model.triangles.size());
    return std::make_shared<const MeshSequence>(std::move(model), std::move(source), timing.shot);
}

std::shared_ptr<const MeshSequence> make_point_paths(ObjectSelection points, const SequenceTiming& timing,
                                                     const ObjectChoice& choice) {
    if (!points.motion().varies() || points.changes_topology() || points.has(ObjectKind::instances)) return nullptr;
    const double seconds = file_seconds_at(timing, choice, timing.delay);
    TriangleMesh model{vertices_at(points, seconds, seconds), {}};
    if (model.vertices.empty()) return nullptr;
    auto source = std::make_unique<SceneMeshSource>(std::move(points), timing, choice);
    source->divide_frames(model.vertices.size());
    return std::make_shared<const MeshSequence>(std::move(model), std::move(source), timing.shot);
}

FileCamera make_file_camera(ObjectSelection camera, const SequenceTiming& timing, const ObjectChoice& choice) {
    const bool moves = camera.motion().varies();
    camera_at(camera, file_seconds_at(timing, choice, 0));
    return {[camera = std::move(camera), timing, choice](double time) {
                return camera_at(camera, file_seconds_at(timing, choice, time));
            },
            moves};
}

std::shared_ptr<const MeshSequence> make_mesh_sequence(const InputFile& file, const FrameRange& range,
                                                       const std::string& object) {
    auto source = std::make_unique<MeshFileSource>(file, range, object);
    const int start = std::clamp(file.timing.own.frames.first, range.first, range.last);
    TriangleMesh model = first_with_area(range, start, path_at(file.path, start).string(),
                                         [&](int number) { return source->read(number); });
    source->check_files(model);
    return std::make_shared<const MeshSequence>(std::move(model), std::move(source), file.timing.shot);
}

}  // namespace mote
