// Reading a VDB file's grids, with their leaves decompressed on all threads.

#include <openvdb/io/Stream.h>

#include <mutex>

#include "core/error.hpp"
#include "core/interruption.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "io/input_file.hpp"
#include "io/vdb_grids.hpp"

namespace mote {
namespace {

/// A stream over bytes in memory, with its exceptions on, so that a truncated file fails where it ends.
class MemoryStream : private std::streambuf, public std::istream {
public:
    explicit MemoryStream(std::span<char> bytes) : std::istream(this), bytes_(bytes) {
        setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
        exceptions(failbit | badbit);
    }
    /// Of the same bytes, with the settings that OpenVDB keeps in the stream but without its count of leaves.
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

/// Takes the place of `Grid` in OpenVDB's register. It skims the leaves for where they begin, and then shares them out.
template <class Grid>
class QuickToRead : public Grid {
public:
    static void take_over() {
        openvdb::GridBase::unregisterGrid(Grid::gridType());
        openvdb::GridBase::registerGrid(Grid::gridType(),
                                        []() -> openvdb::GridBase::Ptr { return std::make_shared<QuickToRead>(); });
    }

    using Grid::readBuffers;
    void readBuffers(std::istream& stream) override {
        auto* const memory = dynamic_cast<MemoryStream*>(&stream);
        if (memory == nullptr || openvdb::io::getFormatVersion(stream) < oldest_skimmed)
            return Grid::readBuffers(stream);
        constexpr std::size_t leaves_per_task = 32;
        std::vector<Leaf*> leaves;
        this->tree().getNodes(leaves);

        std::vector<std::streampos> starts;
        MemoryStream skimmer(*memory, stream.tellg());
        for (std::size_t i = 0; i < leaves.size(); ++i) {
            if (i % leaves_per_task == 0) starts.push_back(skimmer.tellg());
            typename Leaf::NodeMaskType mask;
            mask.load(skimmer);
            openvdb::io::readCompressedValues<typename Grid::ValueType>(skimmer, nullptr, Leaf::SIZE, mask,
                                                                        this->saveFloatAsHalf());
        }
        stream.seekg(skimmer.tellg());
        parallel_chunks(leaves.size(), leaves_per_task, [&](std::size_t begin, std::size_t end) {
            MemoryStream part(*memory, starts[begin / leaves_per_task]);
            for (std::size_t i = begin; i < end; ++i) leaves[i]->readBuffers(part, this->saveFloatAsHalf());
        });
    }

private:
    using Leaf = typename Grid::TreeType::LeafNodeType;
    static constexpr std::uint32_t oldest_skimmed = 222;  // Before that version of the format, a leaf held more.
};

}  // namespace

void start_openvdb() {
    static std::once_flag once;
    std::call_once(once, [] {
        openvdb::initialize();
        QuickToRead<openvdb::FloatGrid>::take_over();
        QuickToRead<openvdb::Vec3SGrid>::take_over();
    });
}

openvdb::GridPtrVecPtr read_grids(const std::filesystem::path& path) {
    const Bytes bytes = read_bytes(path);
    try {
        start_openvdb();
        MemoryStream stream(bytes.as<char>());
        openvdb::GridPtrVecPtr grids;
        in_isolation([&] { grids = openvdb::io::Stream(stream, false).getGrids(); });
        return grids;
    } catch (const Stopped&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Error("{}: needs more than {}, or is damaged", path.string(), describe_memory_limit());
    } catch (const std::ios::failure&) {
        throw Error("{}: is truncated, or not a VDB file", path.string());
    } catch (const std::exception& error) {
        throw Error("{}: is not a readable VDB file: {}", path.string(), error.what());
    }
}

}  // namespace mote
