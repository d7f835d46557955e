#include "core/runtime/digest.hpp"

#include <fmt/core.h>
#include <link.h>
#include <xxhash.h>

#include <cstring>

#include "core/error.hpp"

namespace mote {
namespace {

std::string_view build_id_among(std::string_view notes, std::size_t alignment) {
    const auto aligned = [&](std::size_t size) { return (size + alignment - 1) / alignment * alignment; };
    for (ElfW(Nhdr) note{}; notes.size() >= sizeof note;) {
        std::memcpy(&note, notes.data(), sizeof note);
        const std::size_t start = aligned(sizeof note + note.n_namesz);
        if (note.n_type == NT_GNU_BUILD_ID) return notes.substr(start, note.n_descsz);
        notes.remove_prefix(std::min(notes.size(), aligned(start + note.n_descsz)));
    }
    return {};
}

Digest read_build_id() {
    std::string_view id;
    const auto search = [](dl_phdr_info* program, std::size_t /*size*/, void* result) {
        std::string_view& found = *static_cast<std::string_view*>(result);
        for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
            if (segment.p_type != PT_NOTE || !found.empty()) continue;
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
            const auto* const notes = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
            found = build_id_among({notes, segment.p_memsz}, segment.p_align);
        }
        return 1;  // Stops after the first object, which is the program itself.
    };
    dl_iterate_phdr(search, &id);
    if (id.empty()) throw Error("this program was linked without --build-id");
    return digest_of(id);
}

}  // namespace

Digest digest_of(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Digest digest_of_all(const std::vector<std::string>& parts) {
    std::string joined;
    for (const std::string& part : parts) joined.append(std::to_string(part.size())).append(":").append(part);
    return digest_of(joined);
}

const Digest& build_digest() {
    static const Digest build = read_build_id();
    return build;
}

}  // namespace mote
