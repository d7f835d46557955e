#include "io/files/checkpoint_file.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace mote {
namespace {

constexpr std::string_view checkpoint_magic = "MOTESEAL";
constexpr std::uint32_t checkpoint_format = 2;
constexpr std::size_t checkpoint_header_size = checkpoint_magic.size() + sizeof checkpoint_format + 2 * digest_size;
constexpr std::size_t checkpoint_buffer_size = std::size_t{1} << 18U;

struct SectionFooter {
    std::uint64_t content_size;
    std::uint32_t name_size, version;
};

class CheckpointWriter : public Archive {
public:
    explicit CheckpointWriter(StagedFile& file) : file_(file) {}

    bool is_loading() const override { return false; }
    void section(std::string_view name, std::uint32_t version, const SectionBody& body) override {
        const std::uint64_t start = file_.size();
        body(version);
        const std::uint64_t size = file_.size() + buffer_.size() - start;
        buffer_ += name;
        serialize_value(SectionFooter{size, static_cast<std::uint32_t>(name.size()), version});
        flush();
    }

private:
    void flush() {
        file_.append(buffer_);
        buffer_.clear();
    }

    void serialize_bytes(std::span<char> bytes) override {
        if (buffer_.size() + bytes.size() > checkpoint_buffer_size) flush();
        if (bytes.size() > checkpoint_buffer_size) return file_.append({bytes.data(), bytes.size()});
        buffer_.append(bytes.data(), bytes.size());
    }

    StagedFile& file_;
    std::string buffer_;
};

class CheckpointReader final : public Archive {
public:
    CheckpointReader(const RegularFile& file, bool has_sections)
        : file_(file), has_sections_(has_sections), end_(file.size() - digest_size) {
        while (has_sections && end_ > checkpoint_header_size) index_last_section();
    }

    bool is_loading() const override { return true; }
    bool has_sections() const override { return has_sections_; }

    void section(std::string_view name, std::uint32_t version, const SectionBody& body) override {
        if (!has_sections_) return body(1);
        const auto found = sections_.find(name);
        if (found == sections_.end()) throw Error("{}: has no section '{}'", file_.path().string(), name);
        const Section stored = sections_.extract(found).mapped();
        if (stored.version > version)
            throw Error("{}: its section '{}' is of version {}, but this mote reads up to version {}",
                        file_.path().string(), name, stored.version, version);
        seek(stored.begin);
        end_ = stored.end;
        body(stored.version);
        require_end();
    }

    /// Throws Error unless all that is stored has been read.
    void finish() const {
        require_end();
        if (!sections_.empty())
            throw Error("{}: has the section '{}', which this mote does not know", file_.path().string(),
                        sections_.begin()->first);
    }

private:
    struct Section {
        std::uint32_t version;
        std::size_t begin, end;
    };

    std::size_t position() const { return offset_ - unread_.size(); }

    void seek(std::size_t offset) {
        offset_ = offset;
        unread_ = {};
    }

    void require_end() const {
        if (position() != end_) throw Error("{}: holds more than it should", file_.path().string());
    }

    /// Moves the end back by that many bytes, and returns it.
    std::size_t retreat(std::uint64_t length) {
        if (length > end_ - checkpoint_header_size) throw Error("{}: holds less than it should", file_.path().string());
        return end_ -= length;
    }

    void index_last_section() {
        SectionFooter footer{};
        file_.read(retreat(sizeof footer), std::span(reinterpret_cast<char*>(&footer), sizeof footer));
        const std::size_t content_end = retreat(footer.name_size);
        std::string name(footer.name_size, '\0');
        file_.read(content_end, name);
        sections_[name] = {footer.version, retreat(footer.content_size), content_end};
    }

    void serialize_bytes(std::span<char> bytes) override {
        while (!bytes.empty()) {
            if (unread_.empty()) refill();
            const std::size_t count = unread_.copy(bytes.data(), bytes.size());
            unread_.remove_prefix(count);
            bytes = bytes.subspan(count);
        }
    }

    void refill() {
        if (offset_ == end_) throw Error("{}: holds less than it should", file_.path().string());
        buffer_.resize(std::min(checkpoint_buffer_size, end_ - offset_));
        file_.read(offset_, buffer_);
        offset_ += buffer_.size();
        unread_ = buffer_;
    }

    const RegularFile& file_;
    bool has_sections_;
    std::map<std::string, Section, std::less<>> sections_;  // These are not yet read.
    std::size_t offset_ = checkpoint_header_size, end_;
    std::string buffer_;
    std::string_view unread_;
};

}  // namespace

void write_checkpoint_file(const Digest& cache_key, const Serializer& serializer, StagedFile& file) {
    const std::string_view version(reinterpret_cast<const char*>(&checkpoint_format), sizeof checkpoint_format);
    file.append(fmt::format("{}{}{}{}", checkpoint_magic, version, build_digest(), cache_key));
    CheckpointWriter writer(file);
    serializer(writer);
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
    std::memcpy(&format_, &header[checkpoint_magic.size()], sizeof format_);
    if (format_ > checkpoint_format)
        throw Error("{}: is of version {}, but this mote reads up to version {}", path.string(), format_,
                    checkpoint_format);
    build_ = header.substr(checkpoint_header_size - 2 * digest_size, digest_size);
    cache_key_ = header.substr(checkpoint_header_size - digest_size);
}

void CheckpointFile::restore(const Serializer& serializer) const {
    CheckpointReader reader(file_, format_ > 1);
    serializer(reader);
    reader.finish();
}

}  // namespace mote
