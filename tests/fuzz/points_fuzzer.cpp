// Every point format that mote parses itself, told apart by content as in use.

#include <cstdint>

#include "core/error.hpp"
#include "io/points/coordinates.hpp"
#include "io/points/readers.hpp"
#include "io/points/writers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace mote;
    try {
        const SharedBytes bytes = SharedBytes::copy_of({reinterpret_cast<const char*>(data), size});
        const bool is_scan = size > 0 && data[0] >= '0' && data[0] <= '9';
        const PointTable table = to_scene_coordinates(is_scan ? parse_scan(bytes.view()) : parse_points(bytes));
        if (table.count > 20000) return 0;
        // The columns are views, so only reading them all shows one that is out of bounds.
        const std::vector<StoredColumn> stored_columns =
            stored_columns_for(table, {"any", NamingScheme::flat}, [](const std::string& /*text*/) {});
        const RowPacker packer(stored_columns, true);
        std::string row(packer.row_bytes(), '\0');
        for (std::size_t i = 0; i < table.count; ++i) packer.pack(i, i + 1, row.data());
        if (const auto rows = rows_by_id(table)) bounds_of(gather_rows(table, *rows));
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
