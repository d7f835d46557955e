#include "shot/batch/file_record.hpp"

#include <fstream>
#include <iomanip>
#include <sstream>

#include "io/files/staged_file.hpp"

namespace mote {

std::string FileRecord::text() const {
    std::ostringstream out;
    out << cache_key << '\n' << build << '\n' << content << '\n';
    if (shot)
        out << shot->digest << ' ' << shot->particles << ' ' << shot->whole_simulation << ' ' << shot->frames.first
            << ' ' << shot->frames.last << ' ' << is_partial << ' ' << shot->scene << ' ' << file << '\n';
    return out.str();
}

FileRecord FileRecord::read(const std::filesystem::path& record) {
    FileRecord known;
    ShotVersion version;
    std::ifstream in(record);
    in >> known.cache_key >> known.build >> known.content;
    in >> version.digest >> version.particles >> version.whole_simulation >> version.frames.first >>
        version.frames.last >> known.is_partial >> version.scene >> known.file;
    if (in) known.shot = std::move(version);
    return known;
}

std::filesystem::path records_folder(const std::filesystem::path& output_folder) {
    return output_folder / metadata_folder / "made";
}

std::filesystem::path record_path(const std::filesystem::path& output_folder, const std::filesystem::path& file) {
    return records_folder(output_folder) / digest_of(file.lexically_normal().string());
}

std::optional<FileRecord> find_record(const std::filesystem::path& file) {
    const std::filesystem::path whole = std::filesystem::absolute(file).lexically_normal();
    for (std::filesystem::path folder = whole; folder.has_relative_path();) {
        folder = folder.parent_path();
        for (const std::filesystem::path& name : {whole.lexically_relative(folder), whole}) {
            FileRecord record = FileRecord::read(record_path(folder, name));
            if (!record.cache_key.empty()) return record;
        }
    }
    return std::nullopt;
}

}  // namespace mote
