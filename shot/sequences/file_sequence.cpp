#include "shot/sequences/file_sequence.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/error.hpp"

namespace mote {

namespace fs = std::filesystem;

FileSequence::FileSequence(const fs::path& path) : given_(path) {
    fs::path rest;
    std::error_code ignored;
    for (const fs::path& part : path) (rest.empty() && fs::exists(folder_ / part, ignored) ? folder_ : rest) /= part;
    pattern_ = FramePath(rest.string());
}

std::vector<int> FileSequence::frames_if_any() const {
    const fs::path lead = fs::path(".") / folder_ / pattern_.before_frame_number();
    const std::string prefix = lead.filename().string();
    std::set<int> found;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(lead.parent_path(), error)) {
        const std::string name = entry.path().filename().string();
        // What follows the number may be digits too, so every length is tried.
        for (std::size_t end = prefix.size() + 1; name.starts_with(prefix) && end <= name.size(); ++end) {
            int frame = 0;
            const auto [stop, failure] = std::from_chars(&name[prefix.size()], name.data() + end, frame);
            std::error_code ignored;
            if (failure == std::errc() && stop == name.data() + end &&
                fs::exists(fs::symlink_status(at(frame), ignored)))
                found.insert(frame);
        }
    }
    return {found.begin(), found.end()};
}

std::vector<int> FileSequence::frames() const {
    std::vector<int> found = frames_if_any();
    if (!found.empty()) return found;
    std::error_code error;
    const fs::directory_iterator trial((fs::path(".") / folder_ / pattern_.before_frame_number()).parent_path(), error);
    throw Error("{}: no file matches{}", given_.string(),
                error ? ": " + error.message() : "; each # stands for one digit of the frame number");
}

std::string describe_frames(const std::vector<int>& rising) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < rising.size(); first = ++last) {
        if (text.size() > 200) return text + ", ...";
        while (last + 1 < rising.size() && rising[last + 1] == rising[last] + 1) ++last;
        text += fmt::format("{}{}", first > 0 ? ", " : "", rising[first]);
        if (last > first) text += fmt::format("-{}", rising[last]);
    }
    return text;
}

}  // namespace mote
