#include "io/points/readers.hpp"

#include "io/files/compression.hpp"
#include "io/files/file_format.hpp"
#include "io/points/houdini/blosc_stream.hpp"

namespace mote {
namespace {

PointTable parse_unpacked(std::string_view bytes) {
    switch (sniff_format(bytes)) {
        case FileFormat::ply: return parse_ply_points(bytes);
        case FileFormat::classic_bgeo: return parse_classic_bgeo(bytes);
        case FileFormat::houdini_json: return parse_houdini_json(bytes);
        case FileFormat::prt1: return parse_prt1(bytes);
        case FileFormat::prt2: return parse_prt2(bytes);
        case FileFormat::csv: return parse_csv(bytes);
        default: throw not_a_cache_error(bytes);
    }
}

}  // namespace

SharedBytes unpacked(const SharedBytes& bytes) {
    const FileFormat format = sniff_format(bytes.view().substr(0, signature_bytes));
    if (format == FileFormat::houdini_blosc) return unpack_blosc_stream(bytes.view());
    return format == FileFormat::gzip ? gunzip(bytes.view()) : bytes;
}

PointTable parse_points(const SharedBytes& bytes) {
    const SharedBytes plain = unpacked(bytes);
    PointTable table = parse_unpacked(plain.view());
    table.retain(plain);
    if (plain.data() != bytes.data())
        table.format += bytes.view().starts_with(blosc_stream_magic) ? ", compressed by Blosc" : ", gzipped";
    if (table.find("position") == nullptr) {
        if (table.count > 0) throw Error("has no position: x, y and z, or P, or Position");
        table.add("position", StridedView{}, 3).is_standard = true;
    }
    return table;
}

}  // namespace mote
