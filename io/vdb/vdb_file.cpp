// Reads a VDB file's grids, with their leaves decompressed on all threads.

#include "io/vdb/vdb_file.hpp"

#include <openvdb/io/Archive.h>
#include <openvdb/io/DelayedLoadMetadata.h>
#include <openvdb/io/GridDescriptor.h>
#include <openvdb/points/AttributeArray.h>

#include <mutex>

#include "core/error.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"

namespace mote {
namespace {

/// A stream over bytes in memory, with its exceptions on, so that a truncated file fails where it ends.
class MemoryStream : private std::streambuf, public std::istream {
public:
    explicit MemoryStream(std::span<char> bytes) : std::istream(this), bytes_(bytes) {
        setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
        exceptions(failbit | badbit);
    }
    /// Opens the same bytes at `place`, with the settings that OpenVDB keeps in the stream but without its leaf count.
    MemoryStream(const MemoryStream& other, std::streampos place) : MemoryStream(other.bytes_) {
        copyfmt(other);
        openvdb::io::clearStreamMetadataPtr(*this);
        seekg(place);
    }

private:
    std::streampos seekoff(std::streamoff offset, seekdir from, openmode /*which*/) override {
        const std::streamoff base = from == cur ? gptr() - eback() : (from == end ? std::ssize(bytes_) : 0);
        if (offset < -base || offset > std::ssize(bytes_) - base) return -1;
        setg(eback(), eback() + base + offset, egptr());
        return base + offset;
    }
    std::streampos seekpos(std::streampos place, openmode which) override { return seekoff(place, beg, which); }

    std::span<char> bytes_;
};

/// A grid that reads its leaves on all threads, from where the file's layout says that they begin.
template <class Grid>
class ParallelReadGrid : public Grid {
public:
    explicit ParallelReadGrid(std::vector<std::size_t> chunk_offsets) : chunk_offsets_(std::move(chunk_offsets)) {}

    using Grid::readBuffers;
    void readBuffers(std::istream& stream) override {
        if (chunk_offsets_.empty()) return Grid::readBuffers(stream);
        constexpr std::size_t chunk = VdbLayout::leaves_per_chunk;
        std::vector<typename Grid::TreeType::LeafNodeType*> leaves;
        this->tree().getNodes(leaves);
        parallel_chunks(leaves.size(), chunk, [&](std::size_t begin, std::size_t end) {
            MemoryStream part(dynamic_cast<MemoryStream&>(stream),
                              static_cast<std::streamoff>(chunk_offsets_.at(begin / chunk)));
            for (std::size_t i = begin; i < end; ++i) leaves[i]->readBuffers(part, this->saveFloatAsHalf());
        });
    }

private:
    std::vector<std::size_t> chunk_offsets_;
};

/// OpenVDB has grids of halves only from version 13 on. A tree of 16-bit integers reads their bits.
using HalfBitsGrid = openvdb::Grid<openvdb::tree::Tree4<std::int16_t, 5, 4, 3>::Type>;

openvdb::GridBase::Ptr floats_of(const HalfBitsGrid& halves) {
    const auto value_of = [&](std::int16_t bits, bool is_active) {
        // The inside of a level set is stored as "minus the background", which has been worked out on integers.
        const bool is_negated = !is_active && bits != 0 && bits == -halves.background();
        const std::int16_t own = is_negated ? halves.background() : bits;
        return (is_negated ? -1.0F : 1.0F) *
               StridedView{reinterpret_cast<const char*>(&own), 0, ScalarType::float16}.at<float>(0);
    };
    const auto floats = openvdb::FloatGrid::create(static_cast<const openvdb::GridBase&>(halves));
    floats->tree().root().setBackground(value_of(halves.background(), true), false);
    auto voxels = floats->getAccessor();
    for (auto cell = halves.cbeginValueAll(); cell; ++cell) {
        const float value = value_of(*cell, cell.isValueOn());
        if (!cell.isVoxelValue()) {
            if (cell.isValueOn() || *cell != halves.background())
                voxels.addTile(cell.getLevel(), cell.getCoord(), value, cell.isValueOn());
        } else if (cell.isValueOn()) {
            voxels.setValueOn(cell.getCoord(), value);
        } else {
            voxels.setValueOff(cell.getCoord(), value);
        }
    }
    return floats;
}

openvdb::GridBase::Ptr empty_grid(const VdbLayout::Grid& entry) {
    if (entry.value_type == "float") return std::make_shared<ParallelReadGrid<openvdb::FloatGrid>>(entry.chunk_offsets);
    if (entry.value_type == "vec3s") return std::make_shared<ParallelReadGrid<openvdb::Vec3SGrid>>(entry.chunk_offsets);
    if (entry.value_type == "half") return HalfBitsGrid::create();
    return openvdb::GridBase::createGrid(entry.tree_type);
}

/// Reads a single grid, which OpenVDB allows only a subclass of Archive to do.
class GridArchive : public openvdb::io::Archive {
public:
    static openvdb::GridBase::Ptr read(std::span<char> bytes, const VdbLayout& layout, const VdbLayout::Grid& entry) {
        MemoryStream stream(bytes);
        auto settings = std::make_shared<openvdb::io::StreamMetadata>();
        openvdb::io::setStreamMetadataPtr(stream, settings, false);
        openvdb::io::setVersion(stream, {layout.library_major, layout.library_minor}, layout.file_version);
        openvdb::io::setDataCompression(stream, layout.compression);
        stream.seekg(static_cast<std::streamoff>(entry.offset));

        openvdb::io::GridDescriptor descriptor(entry.unique_name, entry.tree_type, entry.is_stored_as_half);
        if (entry.tree_owner) descriptor.setInstanceParentName(layout.grids[*entry.tree_owner].unique_name);
        openvdb::GridBase::Ptr grid = empty_grid(entry);
        grid->setSaveFloatAsHalf(entry.is_stored_as_half);
        readGrid(grid, descriptor, stream);
        if (entry.tree_owner) grid->setTree(read(bytes, layout, layout.grids[*entry.tree_owner])->baseTreePtr());
        return grid;
    }
};

}  // namespace

void initialize_openvdb() {
    static std::once_flag once;
    std::call_once(once, [] {
        openvdb::initialize();
        // Blender's liquid caches have an attribute of this type, which OpenVDB does not know by itself.
        openvdb::points::TypedAttributeArray<std::int32_t, openvdb::points::TruncateCodec>::registerType();
        // This metadata holds lengths of its own, and serves only to read a file lazily. Unregistered, it is skipped.
        openvdb::io::DelayedLoadMetadata::unregisterType();
    });
}

VdbFile::VdbFile(const std::filesystem::path& path)
    : name_(path.string()),
      bytes_(read_bytes(path)),
      layout_(with_error_prefix(name_, [&] { return VdbLayout(bytes_.view()); })) {}

openvdb::GridBase::Ptr VdbFile::read(std::size_t index) const {
    const VdbLayout::Grid& entry = layout_.grids[index];
    try {
        initialize_openvdb();
        openvdb::GridBase::Ptr grid;
        run_isolated([&] { grid = GridArchive::read(bytes_.as<char>(), layout_, entry); });
        return entry.value_type == "half" ? floats_of(dynamic_cast<const HalfBitsGrid&>(*grid)) : grid;
    } catch (const Interrupted&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Error("{}: needs more than {}", name_, describe_memory_limit());
    } catch (const std::ios::failure&) {
        throw Error("{}: is truncated", name_);
    } catch (const std::exception& error) {
        throw Error("{}: grid {} is damaged, or of a kind that mote does not read: {}", name_, in_quotes(entry.name),
                    printable(error.what()));
    }
}

}  // namespace mote
