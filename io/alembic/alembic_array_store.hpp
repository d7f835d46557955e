#pragma once

#include <map>

#include "io/alembic/alembic_tracks.hpp"
#include "io/points/writers.hpp"

namespace mote {

/// One property's values for a frame, as columns of a table.
struct AlembicArray {
    std::string parent;
    AlembicProperty property;
    StoredColumn stored;
    bool is_doubled = false;
};

/// Writes the large samples of an Alembic file, in parallel. One that repeats the frame before is not written again.
class AlembicArrayStore {
public:
    /// A sample's key is made from the digests of such chunks. A streamed table's windows hold a whole number of them.
    static constexpr std::size_t rows_per_chunk = std::size_t{1} << 14U;

    explicit AlembicArrayStore(OgawaWriter& out) : out_(out) {}

    void begin_frame() { before_ = std::exchange(current_, {}); }
    std::vector<AlembicTracks::Sample> add(const AttributeTable& table, std::span<const AlembicArray> arrays);

private:
    struct Stored {
        AlembicTracks::Sample sample;
        std::string metadata;
        std::vector<Digest> chunks;
    };
    using Frame = std::map<std::pair<std::string, std::string>, Stored>;

    std::vector<const Stored*> find_repeats(const AttributeTable& table, std::span<const AlembicArray> arrays) const;

    OgawaWriter& out_;
    Frame before_, current_;
};

/// Returns the key of an array from the digests of its chunks.
std::string alembic_array_key(std::vector<Digest> chunks, const std::string& metadata);

}  // namespace mote
