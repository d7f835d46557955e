#pragma once

#include "io/alembic/alembic_writer.hpp"
#include "shot/batch/output_folder.hpp"

namespace mote {

/// An Alembic cache that a run writes whole and in order, so that each frame's arrays go straight into the staged file.
/// The frames' parts then only refer to them, through a second link to that file. The link outlasts a kill, after which
/// the parts are kept and joined like any others.
class GrowingCache {
public:
    /// Returns null where the file system cannot make the link.
    static std::unique_ptr<GrowingCache> start(const OutputFolder& folder, const std::filesystem::path& file,
                                               const std::filesystem::path& parts_folder);
    GrowingCache(std::unique_ptr<StagedFile> file, std::filesystem::path link);
    ~GrowingCache();
    GrowingCache(const GrowingCache&) = delete;
    GrowingCache& operator=(const GrowingCache&) = delete;

    bool has_reached(int frame) const { return last_frame_ >= frame; }
    /// Writes `part` with the frame that `add` gives to a writer. After a failure the cache cannot go on.
    void add_frame(int frame, const FrameRate& fps, StagedFile& part, const std::function<void(AlembicWriter&)>& add);
    /// Returns the whole cache, ready to be committed.
    std::unique_ptr<StagedFile> finish(const FrameRate& fps);

private:
    std::unique_ptr<StagedFile> file_;
    std::filesystem::path link_;
    AlembicWriter writer_;
    std::optional<int> last_frame_;
};

/// Removes the arrays of former growing caches that no part in the folder refers to. Those that are linked elsewhere
/// too stay, since a run may be writing them, unless they are `own`.
void remove_unused_arrays(const std::filesystem::path& parts_folder, const std::filesystem::path& own = {});

}  // namespace mote
