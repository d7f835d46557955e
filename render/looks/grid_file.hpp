#pragma once

#include "core/params/codec.hpp"
#include "core/runtime/fifo_cache.hpp"

namespace mote {

/// The settings and cache of the VDB file, or sequence of files, that a look draws instead of particles.
template <class Loaded>
class GridFile {
public:
    using Load = std::function<Loaded(const std::filesystem::path&, const std::string& grid)>;

    /// `loader` makes a Load from the scene's context. `others` are the keys that are errors when a file is given.
    void declare(Fields& fields, std::string_view help, Load (*loader)(const SceneContext&),
                 const std::vector<std::string_view>& others) {
        fields.add("file", file_, help);
        fields.add(
            "grid", grid_,
            "Its name in the file; by default `density` for fog and `surface` for a level set, or else the only one.");
        fields.rule([this, loader, others](const Fields::ParsedMap& parsed) {
            if (!parsed.has("file") && parsed.has("grid")) parsed.fail("grid", "needs a 'file'");
            if (!parsed.has("file")) return;
            for (const std::string_view key : others) {
                if (parsed.has(key)) parsed.fail(key, "only applies to particles, not to a 'file'");
            }
            load_ = loader(parsed.context.scene);
            path_at_ = parsed.context.scene.path_at;
            if (!is_sequence()) parsed.load("file", [&] { at(0); });
        });
    }

    explicit operator bool() const { return load_ != nullptr; }
    bool is_sequence() const { return path_at_(file_.path, 0) != path_at_(file_.path, 1); }

    std::shared_ptr<const Loaded> at(int frame) const {
        return loaded_.get(is_sequence() ? frame : 0, [&] { return load_(path_at_(file_.path, frame), grid_); });
    }

private:
    InputFile file_;
    std::string grid_;
    Load load_;
    decltype(SceneContext::path_at) path_at_;
    FifoCache<Loaded> loaded_{1};
};

}  // namespace mote
