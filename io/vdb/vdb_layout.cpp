#include "io/vdb/vdb_layout.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/runtime/text.hpp"
#include "io/files/byte_reader.hpp"
#include "io/vdb/vdb_checksum.hpp"

namespace mote {
namespace {

constexpr std::size_t uuid_size = 36;

// Versions of the format.
constexpr std::uint32_t oldest_version = 220;
constexpr std::uint32_t version_with_node_masks = 222;

// Flags of a grid's compression.
constexpr std::uint32_t compress_zip = 1;
constexpr std::uint32_t compress_active_mask = 2;
constexpr std::uint32_t compress_blosc = 4;

struct VdbValueType {
    std::string_view name;
    std::size_t size;
    std::size_t size_as_half = 0;  ///< 0 for a type that is never saved as half.
};

constexpr auto value_types = std::to_array<VdbValueType>({{"float", 4, 2},
                                                          {"double", 8, 2},
                                                          {"half", 2},
                                                          {"vec3s", 12, 6},
                                                          {"vec3d", 24, 6},
                                                          {"vec3i", 12},
                                                          {"int32", 4},
                                                          {"int64", 8},
                                                          {"bool", 1},
                                                          {"mask", 1},
                                                          {"ptdataidx32", 4}});

void require(bool holds, std::string_view part) {
    if (!holds) throw Error("is damaged in {}", part);
}

std::string_view take_string(ByteReader& in) { return in.take_bytes(in.take<std::uint32_t>()); }

/// Consumes a metadata map, and returns its string entries.
std::map<std::string_view, std::string_view> take_metadata(ByteReader& in) {
    static const std::map<std::string_view, std::size_t> fixed_sizes{
        {"bool", 1},   {"float", 4},  {"double", 8}, {"int32", 4},  {"int64", 8},  {"vec2i", 8},
        {"vec2s", 8},  {"vec2d", 16}, {"vec3i", 12}, {"vec3s", 12}, {"vec3d", 24}, {"vec4i", 16},
        {"vec4s", 16}, {"vec4d", 32}, {"mat4s", 64}, {"mat4d", 128}};
    std::map<std::string_view, std::string_view> texts;
    for (auto left = in.take<std::uint32_t>(); left > 0; --left) {
        const std::string_view name = take_string(in);
        const std::string_view type = take_string(in);
        const std::string_view value = take_string(in);
        require(!fixed_sizes.contains(type) || fixed_sizes.at(type) == value.size(), "its metadata");
        if (type == "string") texts[name] = value;
    }
    return texts;
}

void skip_transform(ByteReader& in) {
    static const std::map<std::string_view, std::size_t> sizes{
        {"AffineMap", 128},       {"UnitaryMap", 128},        {"ScaleMap", 120},
        {"UniformScaleMap", 120}, {"ScaleTranslateMap", 144}, {"UniformScaleTranslateMap", 144},
        {"TranslationMap", 24}};
    std::string_view type = take_string(in);
    if (type == "NonlinearFrustumMap") {
        in.take_bytes(64);
        type = take_string(in);
    }
    require(sizes.contains(type), "a grid's transform");
    in.take_bytes(sizes.at(type));
}

/// Checks the sizes in a Blosc block's header, because Blosc itself trusts them.
void check_blosc(std::string_view block, std::size_t least_unpacked, std::size_t most_unpacked) {
    ByteReader header(block);
    header.take_bytes(4);
    const std::size_t unpacked = header.take<std::uint32_t>();
    header.take_bytes(4);
    require(unpacked >= least_unpacked && unpacked <= most_unpacked && header.take<std::uint32_t>() == block.size(),
            "a compressed block");
}

std::size_t count_bits(std::string_view mask) {
    std::size_t count = 0;
    for (ByteReader words(mask); !words.rest().empty();) count += std::popcount(words.take<std::uint64_t>());
    return count;
}

/// Passes over the buffers of a grid of points, which are stored in several passes over all its leaves.
class PointBufferScanner {
public:
    PointBufferScanner(ByteReader& in, std::size_t leaves) : in_(in), leaves_(leaves) {}

    void skip() {
        const std::size_t passes = in_.take<std::uint16_t>();
        if (leaves_ == 0) return;
        in_.take_bytes(leaves_, sizeof(std::uint16_t));
        take_descriptions();
        require(passes == 2 * attributes_.size() + 4, part);
        for (std::vector<Array>& arrays : attributes_) take_page_headers(arrays);
        for (std::size_t leaf = 0; leaf < leaves_; ++leaf) {
            in_.take_bytes(64);
            constexpr std::size_t unpacked = 512 * sizeof(std::uint32_t);
            const auto size = in_.take<std::uint16_t>();
            size == 0xFFFF ? static_cast<void>(in_.take_bytes(unpacked))
                           : check_blosc(in_.take_bytes(size), unpacked, unpacked);
        }
        for (const std::vector<Array>& arrays : attributes_)
            std::ranges::for_each(arrays, [&](const Array& array) { take_data(array); });
    }

private:
    static constexpr std::string_view part = "its points";

    struct Array {
        std::uint64_t bytes;
        bool is_uniform, is_paged;
        /// The sizes of the page that begins with this array, if one does. A stored size below 0 marks an uncompressed
        /// page.
        std::int32_t page_stored = 0, page_unpacked = 0;
    };

    /// Returns the number of attributes.
    std::size_t take_descriptor() {
        const auto count = in_.take<std::uint64_t>();
        for (std::uint64_t i = 0; i < count; ++i) {
            take_string(in_);
            take_string(in_);
        }
        const auto take_names = [&](std::uint64_t names, std::uint64_t places) {
            for (; names > 0; --names) {
                take_string(in_);
                require(in_.take<std::uint64_t>() < places, part);
            }
        };
        take_names(count, count);
        take_names(in_.take<std::uint64_t>(), 8 * count);
        take_metadata(in_);
        return count;
    }

    void take_descriptions() {
        bool is_shared = false;
        std::size_t count = 0;
        for (std::size_t leaf = 0; leaf < leaves_; ++leaf) {
            if (!is_shared) {
                const auto header = in_.take<std::uint8_t>();
                count = take_descriptor();
                is_shared = (header & 1U) != 0;
                if ((header & 2U) != 0) in_.take_bytes(in_.take<std::uint64_t>());
            }
            attributes_.resize(std::max(attributes_.size(), count));
            for (std::size_t i = 0; i < count; ++i) attributes_[i].push_back(take_array_header());
        }
    }

    Array take_array_header() {
        constexpr unsigned constant_stride = 8;
        constexpr unsigned strided = 1;
        constexpr unsigned uniform = 2;
        constexpr unsigned paged = 8;
        // The stored length includes the next three fields.
        const std::uint64_t bytes = in_.take<std::uint64_t>() - 6;
        const auto flags = in_.take<std::uint8_t>();
        const auto storage = in_.take<std::uint8_t>();
        const std::uint64_t points = in_.take<std::uint32_t>();
        const std::uint64_t stride = (storage & strided) != 0 ? in_.take<std::uint32_t>() : 1;
        const Array array{bytes, (storage & uniform) != 0, (storage & paged) != 0};
        const std::uint64_t values = array.is_uniform ? 1 : ((flags & constant_stride) != 0 ? points * stride : stride);
        require(bytes < 1U << 31U && (!array.is_paged || (values > 0 && bytes >= values && bytes % values == 0)), part);
        return array;
    }

    void take_page_headers(std::vector<Array>& arrays) {
        std::int64_t room = 0;
        for (Array& array : arrays) {
            if (!array.is_paged) continue;
            if (room == 0) {
                array.page_stored = in_.take<std::int32_t>();
                room = array.page_stored > 0 ? in_.take<std::int32_t>() : -std::int64_t{array.page_stored};
                array.page_unpacked = static_cast<std::int32_t>(room);
            }
            room -= static_cast<std::int64_t>(array.bytes);
            require(room >= 0, part);
        }
        require(room == 0, part);
    }

    void take_data(const Array& array) {
        // OpenVDB pads what it compresses to at least 128 bytes.
        const auto unpacked = static_cast<std::size_t>(array.page_unpacked);
        if (array.page_stored > 0) {
            check_blosc(in_.take_bytes(static_cast<std::size_t>(array.page_stored)), unpacked,
                        std::max<std::size_t>(unpacked, 128));
        } else {
            in_.take_bytes(array.is_paged ? unpacked : array.bytes + (array.is_uniform ? 0 : 1));
        }
    }

    ByteReader& in_;
    std::size_t leaves_;
    std::vector<std::vector<Array>> attributes_;  // Indexed by attribute, then by leaf.
};

/// Passes over one grid's tree: a root, nodes of 32³ and 16³, and leaves of 8³.
class TreeScanner {
public:
    TreeScanner(ByteReader& in, const VdbValueType& type, std::uint32_t compression, VdbLayout::Grid& grid)
        : in_(in), type_(type), compression_(compression), grid_(grid) {}

    void scan() {
        require(in_.take<std::uint32_t>() == 1, "a grid's tree");
        const std::string_view background = in_.take_bytes(type_.size);
        const bool has_background = background.find_first_not_of('\0') != std::string_view::npos;
        // OpenVDB asserts that a grid of points has none.
        require(!has_background || !grid_.is_point_grid(), "a grid's tree");
        grid_.has_positive_background = has_background && static_cast<signed char>(background.back()) >= 0;
        const auto tiles = in_.take<std::uint32_t>();
        const auto children = in_.take<std::uint32_t>();
        in_.take_bytes(tiles, 13 + type_.size);
        std::optional<std::array<std::int32_t, 3>> last;
        for (std::uint32_t child = 0; child < children; ++child) {
            // OpenVDB reads the leaves in the order of these origins.
            const std::array origin{in_.take<std::int32_t>(), in_.take<std::int32_t>(), in_.take<std::int32_t>()};
            require(origin > last && (origin[0] | origin[1] | origin[2]) % 4096 == 0, "a grid's tree");
            last = origin;
            scan_node(std::size_t{32} * 32 * 32);
        }

        if (grid_.is_point_grid()) return PointBufferScanner(in_, leaves_).skip();
        if (type_.size == 1) return static_cast<void>(in_.take_bytes(leaves_, type_.name == "bool" ? 140 : 76));
        for (std::size_t leaf = 0; leaf < leaves_; ++leaf) skip_values(in_.take_bytes(64));
    }

private:
    void scan_node(std::size_t slots) {
        const std::size_t children = count_bits(in_.take_bytes(slots / 8));
        skip_values(in_.take_bytes(slots / 8));
        if (slots > 4096) {
            for (std::size_t child = 0; child < children; ++child) scan_node(4096);
        } else {
            in_.take_bytes(children, 64);
            leaves_ += children;
        }
    }

    /// A node's values begin with a code for how its inactive ones are stored: 2, 4 and 5 have values of their own, 3
    /// to 5 a mask that picks between two, and 6 means that all values follow.
    void skip_values(std::string_view active_mask) {
        const auto code = in_.take<std::uint8_t>();
        require(code <= 6, "a grid's values");
        in_.take_bytes(code == 5 ? 2 : (code == 2 || code == 4 ? 1 : 0), type_.size);
        if (code >= 3 && code <= 5) in_.take_bytes(active_mask.size());

        const std::size_t count =
            (compression_ & compress_active_mask) != 0 && code != 6 ? count_bits(active_mask) : 8 * active_mask.size();
        const bool is_halved = grid_.is_stored_as_half && type_.size_as_half > 0;
        const std::size_t bytes = count * (is_halved ? type_.size_as_half : type_.size);
        if ((compression_ & (compress_zip | compress_blosc)) == 0 || (is_halved && count == 0))
            return static_cast<void>(in_.take_bytes(bytes));
        // A length that is not above 0 is that of values which would not compress.
        const auto stored = in_.take<std::int64_t>();
        require(stored > 0 || stored == -static_cast<std::int64_t>(bytes), "a grid's values");
        const std::string_view block = in_.take_bytes(stored > 0 ? static_cast<std::size_t>(stored) : bytes);
        if (stored > 0 && (compression_ & compress_blosc) != 0) check_blosc(block, bytes, bytes);
    }

    ByteReader& in_;
    const VdbValueType& type_;
    std::uint32_t compression_;
    VdbLayout::Grid& grid_;
    std::size_t leaves_ = 0;
};

/// Reads a descriptor, up to the offsets that end it.
VdbLayout::Grid take_descriptor(ByteReader& in, std::span<const VdbLayout::Grid> earlier) {
    constexpr std::string_view half_suffix = "_HalfFloat";
    VdbLayout::Grid grid;
    grid.unique_name = take_string(in);
    grid.name = grid.unique_name.substr(0, grid.unique_name.find('\x1e'));
    std::string_view type = take_string(in);
    grid.is_stored_as_half = type.ends_with(half_suffix);
    grid.tree_type = type.substr(0, type.size() - (grid.is_stored_as_half ? half_suffix.size() : 0));
    for (const VdbValueType& known : value_types) {
        if (grid.tree_type == fmt::format("Tree_{}_5_4_3", known.name)) grid.value_type = known.name;
    }
    if (const std::string_view owner = take_string(in); !owner.empty()) {
        const auto found = std::ranges::find(earlier, owner, &VdbLayout::Grid::unique_name);
        require(found != earlier.end() && found->tree_type == grid.tree_type && !found->tree_owner, "an instance");
        grid.tree_owner = static_cast<std::size_t>(found - earlier.begin());
        grid.has_positive_background = found->has_positive_background;
    }
    return grid;
}

}  // namespace

VdbLayout::VdbLayout(std::string_view bytes) {
    ByteReader in(bytes);
    if (!bytes.starts_with(" BDV")) throw Error("is not a VDB file");
    in.take_bytes(8);
    file_version = in.take<std::uint32_t>();
    library_major = in.take<std::uint32_t>();
    library_minor = in.take<std::uint32_t>();
    const bool has_offsets = in.take<std::uint8_t>() != 0;
    if (fails_vdb_checksum(bytes)) throw Error("is truncated or damaged: it fails the checksum that mote gave it");
    if (file_version < oldest_version)
        throw Error("is of version {} of the VDB format, which is too old", file_version);
    const bool is_old = file_version < version_with_node_masks;
    if (is_old && in.take<std::uint8_t>() != 0) compression = compress_zip;
    in.take_bytes(uuid_size);
    take_metadata(in);

    for (auto left = in.take<std::uint32_t>(); left > 0; --left) {
        Grid& grid = grids.emplace_back(take_descriptor(in, grids));
        in.take_bytes(16);
        const auto end = in.take<std::uint64_t>();
        grid.offset = bytes.size() - in.rest().size();
        const std::uint32_t own_compression = is_old ? compression : in.take<std::uint32_t>();
        grid.grid_class = take_metadata(in)["class"];
        skip_transform(in);

        const auto* const type = std::ranges::find(value_types, grid.value_type, &VdbValueType::name);
        const bool can_scan = type != value_types.end() && !is_old;
        if (can_scan && !grid.tree_owner) TreeScanner(in, *type, own_compression, grid).scan();
        const std::size_t reached = bytes.size() - in.rest().size();
        if (has_offsets) {
            require(can_scan ? end == reached : end >= reached, "the length of a grid");
            in.take_bytes(end - reached);
        } else if (!can_scan && !grid.tree_owner) {
            unreachable_grids = left - 1;
            return;
        }
    }
}

}  // namespace mote
