#pragma once

#include <deque>

#include "core/animation/clock.hpp"
#include "io/alembic/alembic_archive.hpp"

namespace mote {

/// Collects the samples of one object's properties as they are written, and ends the archive with their headers.
class AlembicTracks {
public:
    /// A sample that is in the file. The default has no values.
    struct Sample {
        OgawaRef data = ogawa_data_flag;
        std::string key{};
        std::uint64_t size = 0;
        OgawaRef dimensions = ogawa_data_flag;  ///< Only an array of text needs them.
    };
    /// A property of the schema, or of the compound `parent` in it.
    struct Track {
        std::string parent;
        AlembicProperty property;
        std::vector<Sample> samples{};
    };

    explicit AlembicTracks(OgawaWriter& out) : out_(out) {}

    void begin_frame(int frame) { frames_.push_back(frame); }
    /// Returns the track of a property, with an empty sample for each frame before this one that lacks any. Throws
    /// Error if the property has had values of another type.
    Track& track(const std::string& parent, const AlembicProperty& property);
    bool has(std::string_view parent, std::string_view name) const;
    /// Writes a small sample, unless it repeats the last.
    void add(Track& track, std::string_view values);

    /// Writes the object under a transform of the same name. `schema` is such as AbcGeom_Points_v1.
    void finish(std::string_view name, std::string_view schema, const FrameRate& fps, std::string_view more_metadata);

private:
    /// A compound property that is being put together.
    struct Compound {
        std::vector<OgawaRef> groups;
        std::string headers;
    };

    void add_property(Track& track, Compound& compound);
    OgawaRef add_compound(Compound compound);
    void add_to_compound(std::string_view name, std::string_view metadata, Compound inner, Compound& outer);
    std::string samplings(const FrameRate& fps) const;

    OgawaWriter& out_;
    std::vector<int> frames_;
    std::deque<Track> tracks_;
};

/// Returns the key of a sample, which readers compare to see whether it has changed.
std::string alembic_key_of(const Digest& digest);

}  // namespace mote
