#include "io/files/file_format.hpp"

#include <algorithm>
#include <array>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/prt.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

using namespace std::string_view_literals;

constexpr auto signatures = std::to_array<std::pair<std::string_view, FileFormat>>({
    {"ply\n", FileFormat::ply},
    {"ply\r", FileFormat::ply},
    {"ply ", FileFormat::ply},
    {"BgeoV", FileFormat::classic_bgeo},
    {"\x7fNSJb", FileFormat::houdini_json},
    {"\177bJSN", FileFormat::houdini_json},
    {"scf1", FileFormat::houdini_blosc},
    {"Ogawa", FileFormat::alembic},
    {"#usda", FileFormat::usd},
    {"PXR-USDC", FileFormat::usd},
    {prt1_magic, FileFormat::prt1},
    {prt2_magic, FileFormat::prt2},
    {"\x1f\x8b", FileFormat::gzip},
    {" BDV", FileFormat::vdb},
    {"\x76\x2f\x31\x01", FileFormat::exr},
    {"\x89PNG", FileFormat::png},
    {"\xff\xd8\xff", FileFormat::jpeg},
    {"#?", FileFormat::hdr},
});

constexpr auto format_extensions = std::to_array<std::pair<std::string_view, FileFormat>>({
    {".ply", FileFormat::ply},
    {".bgeo", FileFormat::classic_bgeo},
    {".bhclassic", FileFormat::classic_bgeo},
    {".geo", FileFormat::houdini_json},
    {".prt", FileFormat::prt1},
    {".usda", FileFormat::usd},
    {".usd", FileFormat::usd},
    {".usdc", FileFormat::usd},
    {".usdz", FileFormat::usd},
    {".abc", FileFormat::alembic},
    {".bgeo.sc", FileFormat::houdini_blosc},
    {".geo.sc", FileFormat::houdini_blosc},
    {".csv", FileFormat::csv},
    {".vdb", FileFormat::vdb},
    {".exr", FileFormat::exr},
    {".png", FileFormat::png},
    {".jpg", FileFormat::jpeg},
    {".jpeg", FileFormat::jpeg},
    {".hdr", FileFormat::hdr},
    {".mp4", FileFormat::movie},
    {".xyz", FileFormat::scan},
    {".pts", FileFormat::scan},
    {".asc", FileFormat::scan},
    {".obj", FileFormat::obj},
    {".stl", FileFormat::stl},
    {".gltf", FileFormat::gltf},
    {".glb", FileFormat::gltf},
});

struct ForeignFormat {
    std::string_view signature;
    std::string_view extension;  // Identifies a format that has no signature.
    std::string_view name, advice;
};

constexpr std::string_view partio_advice = "convert it to .bgeo with Partio's partconvert";
constexpr std::string_view houdini_advice = "save it from Houdini as .bgeo.sc, or convert it with gconvert";
constexpr std::string_view export_advice = "export its points as .abc, .bgeo.sc, .ply or .prt";
constexpr std::string_view cloud_tool_advice = "export it as .ply, as CloudCompare can";
constexpr std::string_view unpack_advice = "unpack it first";

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"PGEOMETRY", "", "classic Houdini geometry as text", houdini_advice},
    {"\x9e\x02\0\0"sv, "", "a Maya PDB cache", partio_advice},
    {"PDC ", "", "a Maya PDC cache", partio_advice},
    {"ATTRIBUTES", "", "a Maya PDA cache", partio_advice},
    {"FOR4", "", "a Maya nCache", partio_advice},
    {"FOR8", "", "a Maya nCache", export_advice},
    {"\xda\xba\xfa\0"sv, "", "a RealFlow .bin cache", partio_advice},
    {"", ".ptc", "a RenderMan point cloud", partio_advice},
    {"\x89HDF", "", "an HDF5 file", export_advice},
    {"Kaydara FBX", "", "an FBX file", export_advice},
    {"BPHYSICS", "", "a Blender point cache", export_advice},
    {"", ".bif", "a Bifrost cache", export_advice},
    {"NanoVDB", "", "a NanoVDB file", "convert it to .vdb with nanovdb_convert"},
    {"# vtk DataFile", "", "a VTK file", "export it as .ply or .csv, as ParaView can"},
    {"", ".vtu", "a VTK file", "export it as .ply or .csv, as ParaView can"},
    {"LASF", "", "a LAS scan", cloud_tool_advice},
    {"ASTM-E57", "", "an E57 scan", cloud_tool_advice},
    {"# .PCD", "", "a PCL point cloud", cloud_tool_advice},
    {"", ".xlsx", "an Excel workbook", "save it as CSV"},
    {"\xd0\xcf\x11\xe0", "", "an Excel workbook", "save it as CSV"},
    {"", ".ods", "an OpenDocument spreadsheet", "save it as CSV"},
    {"II*\0"sv, "", "a TIFF image", "convert it to .exr or .png"},
    {"PK\3\4", "", "a ZIP archive", unpack_advice},
    {"BZh", "", "compressed by bzip2", unpack_advice},
    {"\xfd\067zXZ", "", "compressed by xz or LZMA", unpack_advice},
    {"\x28\xb5\x2f\xfd", "", "compressed by Zstandard", unpack_advice},
    {"version https://git-lfs", "", "a Git LFS pointer", "fetch the file itself with git lfs pull"},
});

constexpr std::string_view known_formats =
    "mote reads points from PLY, Houdini's geometry, PRT, VDB and CSV; meshes from OBJ, PLY, STL and Houdini's "
    "geometry; both from Alembic, USD and glTF; and images from EXR, PNG, JPEG and HDR";

bool is_houdini_text(std::string_view start) {
    start = trimmed(start);
    if (!start.starts_with('[')) return false;
    start = trimmed(start.substr(1));
    return start.starts_with("\"fileversion\"") || start.starts_with("\"pointcount\"") ||
           start.starts_with("\"hasindex\"");
}

}  // namespace

FileFormat sniff_format(std::string_view start) {
    const std::string_view text = start.substr(start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (const auto& [signature, format] : signatures) {
        if ((format == FileFormat::ply ? text : start).starts_with(signature)) return format;
    }
    if (start.size() > 8 && start.substr(4).starts_with("ftyp")) return FileFormat::movie;
    if (is_houdini_text(text)) return FileFormat::houdini_json;
    return has_csv_header(start.substr(0, sniff_bytes)) ? FileFormat::csv : FileFormat::unknown;
}

std::string extension_of(const std::filesystem::path& name) {
    const std::string last = lower_case(name.extension().string());
    return last == ".sc" ? lower_case(name.stem().extension().string()) + last : last;
}

FileFormat format_of_name(const std::filesystem::path& name) {
    const std::string extension = extension_of(name);
    for (const auto& [known, format] : format_extensions) {
        if (known == extension) return format;
    }
    return FileFormat::unknown;
}

FileKind kind_of_format(FileFormat format) {
    switch (format) {
        case FileFormat::obj:
        case FileFormat::stl: return FileKind::mesh;
        case FileFormat::alembic:
        case FileFormat::usd:
        case FileFormat::gltf: return FileKind::scene;
        case FileFormat::vdb: return FileKind::volume;
        case FileFormat::exr:
        case FileFormat::png:
        case FileFormat::jpeg:
        case FileFormat::hdr: return FileKind::image;
        case FileFormat::movie: return FileKind::movie;
        case FileFormat::gzip:
        case FileFormat::unknown: return FileKind::other;
        default: return FileKind::points;
    }
}

Error not_a_cache_error(std::string_view start, const std::filesystem::path& name) {
    if (start.empty()) return Error("is empty, so it is truncated or was never written");
    const FileFormat format = sniff_format(start);
    if (const FileKind kind = kind_of_format(format); kind == FileKind::image || kind == FileKind::movie)
        return {"is {}, not a point cache", kind == FileKind::movie ? "a movie" : "an image"};
    if (format == FileFormat::vdb || format == FileFormat::gzip || is_scene_format(format))
        return {"is gzipped; {}", unpack_advice};

    const std::string extension = lower_case(name.extension().string());
    const auto* foreign = std::ranges::find_if(foreign_formats, [&](const ForeignFormat& known) {
        return known.signature.empty() ? known.extension == extension : start.starts_with(known.signature);
    });
    if (foreign != foreign_formats.end()) return {"is {}; {}. {}", foreign->name, foreign->advice, known_formats};
    if (kind_of_format(format_of_name(name)) == FileKind::mesh) return Error("is a mesh, not a point cache");
    if (extension == ".csv" || extension == ".tsv" || extension == ".txt") {
        decode_start(start);  // Throws a better message if the file is not text.
        return {"has no header line that names columns x, y and z, split by commas, tabs, semicolons or spaces. {}",
                known_formats};
    }
    return {"is not in a known format, or is truncated. {}", known_formats};
}

}  // namespace mote
