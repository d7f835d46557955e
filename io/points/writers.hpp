#pragma once

#include <span>

#include "io/files/staged_file.hpp"
#include "io/points/attribute_names.hpp"

namespace mote {

/// What a format can store.
struct FormatCapabilities {
    std::string_view format;
    NamingScheme naming;
    bool supports_text = true;
    bool supports_float64 = true;
    bool supports_int64 = true;
    /// What a name may be: any text, a word without spaces, or an identifier as in C.
    enum class Names { any, words, identifiers } names = Names::identifiers;
    std::size_t max_name_length = 255;
};

/// A column, or in a flat format one of its components, as it is to be stored.
struct StoredColumn {
    std::string name;
    ScalarType type;  ///< int32, int64, float32 or float64.
    std::span<const StridedView> components;
    const Column* column;

    std::size_t component_in_column(std::size_t i) const {
        return static_cast<std::size_t>(&components[i] - column->components.data());
    }
};

/// Chooses each column's name and type in a format, with the position first. `warn` is told of whatever is lost or
/// renamed.
std::vector<StoredColumn> stored_columns_for(const PointTable& table, const FormatCapabilities& capabilities,
                                             const WarningHandler& warn);

/// Interleaves columns into rows of packed binary values.
class RowPacker {
public:
    RowPacker(std::span<const StoredColumn> stored_columns, bool is_big_endian);

    std::size_t row_bytes() const { return row_bytes_; }
    void pack(std::size_t begin, std::size_t end, char* out) const;
    /// Packs and writes a cache-sized chunk at a time, so the file is never in memory whole.
    void append_to(StagedFile& file, std::size_t count) const;

private:
    std::span<const StoredColumn> stored_columns_;
    bool is_big_endian_;
    std::size_t row_bytes_ = 0;
};

/// Appends the shortest text that reads back as the same value of that type.
void append_number(std::string& text, const StridedView& numbers, std::size_t row, ScalarType type);

inline constexpr FormatCapabilities ply_capabilities{.format = "PLY",
                                                     .naming = NamingScheme::flat,
                                                     .supports_text = false,
                                                     .supports_int64 = false,
                                                     .names = FormatCapabilities::Names::words};
/// Returns the lines of a PLY header that declare these columns.
std::string ply_properties(std::span<const StoredColumn> stored_columns);

void write_ply(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_bgeo(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_usda(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_usdc(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_alembic(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_compressed_bgeo(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_prt(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_vdb_points(const PointTable& table, StagedFile& file, const WarningHandler& warn);
void write_csv(const PointTable& table, StagedFile& file, const WarningHandler& warn);

}  // namespace mote
