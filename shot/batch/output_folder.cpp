#include "shot/batch/output_folder.hpp"

#include "io/files/input_file.hpp"

namespace mote {

bool OutputFolder::has(const std::filesystem::path& file) const {
    std::error_code ignored;
    return std::filesystem::exists(path_ / file, ignored);
}

FileStatus OutputFolder::status(const std::filesystem::path& file, const Digest& cache_key) const {
    if (!has(file)) return FileStatus::missing;
    const FileRecord record = record_of(file);
    if (record.cache_key != cache_key) return FileStatus::outdated;
    if (!accepts(record.build)) return FileStatus::other_build;
    try {
        return digest_of_file(path_ / file) == record.content ? FileStatus::up_to_date : FileStatus::damaged;
    } catch (const Error&) {
        return FileStatus::damaged;
    }
}

std::unique_ptr<StagedFile> OutputFolder::stage(const std::filesystem::path& file) const {
    auto staged = std::make_unique<StagedFile>(path_ / file, staging());
    if (*file.begin() != metadata_folder) staged->sync_while_writing();
    return staged;
}

std::uint64_t OutputFolder::publish(const std::filesystem::path& file, FileRecord record,
                                    std::unique_ptr<StagedFile> staged) const {
    const std::uint64_t size = staged->size();
    record.build = build_digest();
    record.content = digest_of_file(staged->temporary());
    record.file = file;
    auto staged_record = std::make_unique<StagedFile>(record_path(path_, file), staging());
    staged_record->write(record.text());
    if (*file.begin() == metadata_folder) {
        staged_record->commit_without_sync();
        staged->commit_without_sync();
    } else {
        commits_.add(std::move(staged), std::move(staged_record));
    }
    return size;
}

void OutputFolder::remove(const std::filesystem::path& file) const {
    std::error_code ignored;
    std::filesystem::remove(path_ / file, ignored);
    std::filesystem::remove(record_path(path_, file), ignored);
}

}  // namespace mote
