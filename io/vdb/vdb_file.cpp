// Reads a VDB file's grids one at a time, from bytes whose layout has been checked.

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
    explicit MemoryStream(std::span<char> bytes) : std::istream(this) {
        setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
        exceptions(failbit | badbit);
    }

private:
    std::streampos seekoff(std::streamoff offset, seekdir from, openmode /*which*/) override {
        const std::streamoff size = egptr() - eback();
        const std::streamoff base = from == cur ? gptr() - eback() : (from == end ? size : 0);
        if (offset < -base || offset > size - base) return -1;
        setg(eback(), eback() + base + offset, egptr());
        return base + offset;
    }
    std::streampos seekpos(std::streampos place, openmode which) override { return seekoff(place, beg, which); }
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
