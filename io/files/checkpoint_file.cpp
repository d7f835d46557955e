#include "io/files/checkpoint_file.hpp"

#include <algorithm>
#include <cstring>

namespace mote {
namespace {

constexpr std::string_view checkpoint_magic = "MOTESEAL";
constexpr std::size_t checkpoint_header_size = checkpoint_magic.size() + sizeof Archive::version + 2 * digest_size;
constexpr std::size_t checkpoint_buffer_size = std::size_t{1} << 18U;

class CheckpointWriter : public Archive {
public:
    explicit CheckpointWriter(StagedFile& file) : file_(file) {}

    bool is_loading() const override { return false; }
    void flush() {
        file_.append(buffer_);
        buffer_.clear();
    }

private:
    void serialize_bytes(std::span<char> bytes) override {
        if (buffer_.size() + bytes.size() > checkpoint_buffer_size) flush();
        if (bytes.size() > checkpoint_buffer_size) return file_.append({bytes.data(), bytes.size()});
        buffer_.append(bytes.data(), bytes.size());
    }

    StagedFile& file_;
    std::string buffer_;
};

class CheckpointReader : public Archive {
public:
    explicit CheckpointReader(const RegularFile& file) : file_(file), end_(file.size() - digest_size) {}

    bool is_loading() const override { return true; }
    bool is_at_end() const { return offset_ == end_ && waiting_.empty(); }

private:
    void serialize_bytes(std::span<char> bytes) override {
        while (!bytes.empty()) {
            if (waiting_.empty()) refill();
            const std::size_t count = waiting_.copy(bytes.data(), bytes.size());
            waiting_.remove_prefix(count);
            bytes = bytes.subspan(count);
        }
    }

    void refill() {
        if (offset_ == end_) throw Error("{}: holds less than it should", file_.path().string());
        buffer_.resize(std::min(checkpoint_buffer_size, end_ - offset_));
        file_.read(offset_, buffer_);
        offset_ += buffer_.size();
        waiting_ = buffer_;
    }

    const RegularFile& file_;
    std::size_t offset_ = checkpoint_header_size, end_;
    std::string buffer_;
    std::string_view waiting_;
};

}  // namespace

void write_checkpoint_file(const Digest& cache_key, const Serializer& serializer, StagedFile& file) {
    const std::string_view version(reinterpret_cast<const char*>(&Archive::version), sizeof Archive::version);
    file.append(fmt::format("{}{}{}{}", checkpoint_magic, version, build_digest(), cache_key));
    CheckpointWriter writer(file);
    serializer(writer);
    writer.flush();
    file.append(digest_of_file(file.temporary()));
}

CheckpointFile::CheckpointFile(const std::filesystem::path& path) : file_(path) {
    const auto damaged = [&] { return Error("{}: is damaged", path.string()); };
    if (file_.size() < checkpoint_header_size + digest_size) throw damaged();
    std::string header(checkpoint_header_size, '\0');
    Digest checksum(digest_size, '\0');
    file_.read(0, header);
    file_.read(file_.size() - digest_size, checksum);
    if (!header.starts_with(checkpoint_magic) || checksum != file_.digest(file_.size() - digest_size)) throw damaged();
    std::uint32_t version = 0;
    std::memcpy(&version, &header[checkpoint_magic.size()], sizeof version);
    if (version > Archive::version)
        throw Error("{}: is of version {}, but this mote reads up to version {}", path.string(), version,
                    Archive::version);
    build_ = header.substr(checkpoint_header_size - 2 * digest_size, digest_size);
    cache_key_ = header.substr(checkpoint_header_size - digest_size);
}

void CheckpointFile::restore(const Serializer& serializer) const {
    CheckpointReader reader(file_);
    serializer(reader);
    if (!reader.is_at_end()) throw Error("{}: holds more than it should", file_.path().string());
}

}  // namespace mote
