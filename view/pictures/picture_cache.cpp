#include "view/pictures/picture_cache.hpp"

#include <algorithm>

namespace mote {
namespace {

bool suits(const Picture& picture, const Controls& controls) {
    return picture.request.camera == controls.camera && picture.can_show(controls.display);
}

}  // namespace

PicturePtr PictureCache::find(int frame, const Controls& controls, Version version) const {
    const auto found = of(version).find({controls.camera.has_value(), frame});
    return found != of(version).end() && suits(*found->second, controls) ? found->second : nullptr;
}

std::vector<PicturePtr> PictureCache::all(const Controls& controls, Version version) const {
    std::vector<PicturePtr> pictures;
    for (const auto& [slot, picture] : of(version)) {
        if (suits(*picture, controls)) pictures.push_back(picture);
    }
    return pictures;
}

PicturePtr PictureCache::with_id(std::uint64_t id) const {
    for (const Pictures* pictures : {&current_, &before_}) {
        for (const auto& [slot, picture] : *pictures) {
            if (picture->id == id) return picture;
        }
    }
    return nullptr;
}

void PictureCache::add(const PicturePtr& picture) {
    current_[{picture->request.camera.has_value(), picture->request.frame}] = picture;
}

void PictureCache::keep_up_to_date(const Source& source) {
    Pictures outdated;
    for (const auto& [slot, picture] : current_) {
        if (picture->key != source.key_of(picture->request.frame) ||
            !std::ranges::binary_search(source.outline().frames, slot.second))
            outdated[slot] = picture;
    }
    for (const auto& [slot, picture] : outdated) current_.erase(slot);
    if (!outdated.empty()) before_ = std::move(outdated);
}

void PictureCache::keep_free_camera(const FreeCamera& camera) {
    for (Pictures* pictures : {&current_, &before_})
        std::erase_if(*pictures,
                      [&](const auto& entry) { return entry.first.first && entry.second->request.camera != camera; });
}

void PictureCache::fit(const MemoryBudget& budget, const Controls& controls) {
    // The lesser is kept longer.
    struct Rank {
        bool may_drop, is_old, is_other_view, is_behind_playhead;
        int frame;

        auto operator<=>(const Rank&) const = default;
    };
    struct Entry {
        Rank rank;
        Picture* picture;
    };
    const int playhead = controls.frame.value_or(0);
    std::vector<Entry> entries;
    for (const Pictures* pictures : {&current_, &before_}) {
        for (const auto& [slot, picture] : *pictures) {
            const bool is_other_view = picture->request.camera != controls.camera;
            entries.push_back({{slot.second != playhead || is_other_view, pictures == &before_, is_other_view,
                                slot.second < playhead, slot.second},
                               picture.get()});
        }
    }
    std::ranges::sort(entries, {}, &Entry::rank);
    double layer_bytes = 0;
    double jpeg_bytes = 0;
    for (const auto& [rank, picture] : entries) {
        layer_bytes += picture->rendering.layers ? picture->rendering.layers->bytes() : 0;
        jpeg_bytes += picture->jpeg ? static_cast<double>(picture->jpeg->size()) : 0;
        if (!rank.may_drop) continue;
        if (layer_bytes > budget.for_layers() || jpeg_bytes > budget.for_jpegs()) picture->rendering.layers.reset();
        if (jpeg_bytes > budget.for_jpegs()) picture->jpeg.reset();
    }
    for (Pictures* pictures : {&current_, &before_})
        std::erase_if(*pictures,
                      [](const auto& entry) { return !entry.second->jpeg && !entry.second->rendering.layers; });
}

}  // namespace mote
