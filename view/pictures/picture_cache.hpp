#pragma once

#include <map>

#include "view/controls.hpp"
#include "view/resources.hpp"
#include "view/sources/source.hpp"

namespace mote {

/// A finished picture. It may lose its layers to the memory budget, and can then be shown only as it was encoded.
struct Picture {
    std::uint64_t id;
    PictureRequest request;
    std::string key;  ///< The source's key for its frame.
    Rendering rendering;
    std::shared_ptr<const std::string> jpeg{};
    Display encoded_for{};

    bool is_encoded_for(const Display& display) const { return jpeg && encoded_for == display; }
    bool has_layer(std::string_view name) const { return rendering.layers && rendering.layers->find(name) != nullptr; }
    bool can_show(const Display& display) const { return is_encoded_for(display) || has_layer(display.layer); }
};
using PicturePtr = std::shared_ptr<Picture>;

/// The best picture of each frame through the shot's camera and through the free one, and those from before the last
/// change of the source. It has no lock of its own.
class PictureCache {
public:
    enum class Version { current, before };

    /// Returns null unless there is one that the controls can show.
    PicturePtr find(int frame, const Controls& controls, Version version = Version::current) const;
    std::vector<PicturePtr> all(const Controls& controls, Version version) const;
    PicturePtr with_id(std::uint64_t id) const;

    void add(const PicturePtr& picture);
    /// Sets aside the pictures that a new source has made out of date. If there are any, they replace those set aside
    /// before.
    void keep_up_to_date(const Source& source);
    /// Drops the pictures of any other free camera.
    void keep_free_camera(const FreeCamera& camera);
    /// Drops layers, and then whole pictures, until they fit. Those go first that playing would reach last.
    void fit(const MemoryBudget& budget, const Controls& controls);

private:
    /// The key is whether the camera is free, and the frame.
    using Pictures = std::map<std::pair<bool, int>, PicturePtr>;

    const Pictures& of(Version version) const { return version == Version::current ? current_ : before_; }

    Pictures current_, before_;
};

}  // namespace mote
