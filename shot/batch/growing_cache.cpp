#include "shot/batch/growing_cache.hpp"

#include <vector>

#include "io/files/staging.hpp"

namespace mote {
namespace {

constexpr std::string_view arrays_extension = ".arrays";

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, std::string_view extension) {
    std::vector<std::filesystem::path> files = entries_of(folder);
    std::erase_if(files, [&](const std::filesystem::path& file) { return file.extension() != extension; });
    return files;
}

}  // namespace

void remove_unused_arrays(const std::filesystem::path& parts_folder, const std::filesystem::path& own) {
    std::error_code ignored;
    std::vector<std::filesystem::path> unused = files_in(parts_folder, arrays_extension);
    std::erase_if(
        unused, [&](const auto& file) { return file != own && std::filesystem::hard_link_count(file, ignored) != 1; });
    for (const std::filesystem::path& part : files_in(parts_folder, ".abc")) {
        if (unused.empty()) return;
        try {
            std::erase(unused, parts_folder / AlembicPart(part).arrays_name());
        } catch (const std::exception&) {
            return;  // A part that cannot be read just now may need any of them.
        }
    }
    for (const std::filesystem::path& file : unused) std::filesystem::remove(file, ignored);
}

std::unique_ptr<GrowingCache> GrowingCache::start(const OutputFolder& folder, const std::filesystem::path& file,
                                                  const std::filesystem::path& parts_folder) {
    std::unique_ptr<StagedFile> staged = folder.stage(file);
    remove_unused_arrays(folder / parts_folder);
    const std::filesystem::path link =
        folder / parts_folder / staged->temporary().filename().replace_extension(arrays_extension);
    std::error_code error;
    std::filesystem::create_directories(link.parent_path(), error);
    std::filesystem::create_hard_link(staged->temporary(), link, error);
    return error ? nullptr : std::make_unique<GrowingCache>(std::move(staged), link);
}

GrowingCache::GrowingCache(std::unique_ptr<StagedFile> file, std::filesystem::path link)
    : file_(std::move(file)), link_(std::move(link)), writer_(*file_) {}

GrowingCache::~GrowingCache() {
    try {
        remove_unused_arrays(link_.parent_path(), link_);
    } catch (const std::bad_alloc&) {  // The next run removes them.
    }
}

void GrowingCache::add_frame(int frame, const FrameRate& fps, StagedFile& part,
                             const std::function<void(AlembicWriter&)>& add) {
    AlembicWriter writer(part, writer_, link_.filename().string());
    add(writer);
    writer.finish(fps);
    writer_.adopt_frame(AlembicPart(part.temporary()), frame);
    last_frame_ = frame;
}

std::unique_ptr<StagedFile> GrowingCache::finish(const FrameRate& fps) {
    writer_.finish(fps);
    return std::move(file_);
}

}  // namespace mote
