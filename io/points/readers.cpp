#include "io/points/readers.hpp"

#include "io/files/compression.hpp"
#include "io/files/file_format.hpp"

namespace mote {
namespace {

PointTable parse_unpacked(std::string_view bytes) {
    switch (sniff_format(bytes)) {
        case FileFormat::ply: return parse_ply_points(bytes);
        case FileFormat::classic_bgeo: return parse_classic_bgeo(bytes);
        case FileFormat::houdini_json: return parse_houdini_json(bytes);
        case FileFormat::prt1: return parse_prt1(bytes);
        case FileFormat::prt2: return parse_prt2(bytes);
        case FileFormat::usda_frame: return parse_usda(bytes);
        case FileFormat::csv: return parse_csv(bytes);
        default: throw not_a_cache_error(bytes);
    }
}

}  // namespace

PointTable parse_points(const SharedBytes& bytes) {
    const bool is_gzipped = sniff_format(bytes.view()) == FileFormat::gzip;
    const SharedBytes unpacked = is_gzipped ? gunzip(bytes.view()) : bytes;
    PointTable table = parse_unpacked(unpacked.view());
    table.retain(unpacked);
    if (is_gzipped) table.format += ", gzipped";
    if (table.find("position") == nullptr) {
        if (table.count > 0) throw Error("has no position: x, y and z, or P, or Position");
        table.add("position", StridedView{}, 3).is_standard = true;
    }
    return table;
}

}  // namespace mote
