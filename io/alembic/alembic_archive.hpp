#pragma once

#include <limits>

#include "core/particles/strided_view.hpp"
#include "io/alembic/ogawa.hpp"
#include "io/scenes/sample_times.hpp"

namespace mote {

/// Alembic's types of plain data, in the order of their codes.
enum class AlembicPod {
    boolean,
    uint8,
    int8,
    uint16,
    int16,
    uint32,
    int32,
    uint64,
    int64,
    float16,
    float32,
    float64,
    string,
    wide_string
};

/// Each sample's data starts with a digest of this many bytes.
inline constexpr std::size_t alembic_key_size = 16;
/// The length of the cycle that marks a time sampling as a plain list.
inline constexpr double alembic_acyclic = std::numeric_limits<double>::max() / 32;

/// The flags and fields in the first word of a property's header.
namespace alembic_header {
inline constexpr std::uint32_t has_sampling = 0x100, has_changed_range = 0x200, is_homogeneous = 0x400,
                               is_constant = 0x800;
inline constexpr std::uint32_t width_shift = 2, pod_shift = 4, extent_shift = 12, metadata_shift = 20;
/// The index of metadata that stands in the header itself.
inline constexpr std::uint32_t own_metadata = 0xFF;
}  // namespace alembic_header

/// Returns a value from metadata of the form `key=value;key=value`, or an empty one.
std::string_view alembic_tag(std::string_view metadata, std::string_view key);

/// A property: a list of samples, or a compound of further properties.
struct AlembicProperty {
    enum class Kind { compound, scalar, array };

    std::string name, metadata;
    Kind kind = Kind::compound;
    AlembicPod pod = AlembicPod::uint8;
    std::uint32_t extent = 1;  ///< The numbers in each element.
    /// Samples before the first that changes, and after the last, are stored once.
    std::uint32_t samples = 0, first_changed = 0, last_changed = 0;
    std::uint32_t sampling = 0;
    OgawaRef group = 0;

    bool is_constant() const { return first_changed == 0 && last_changed == 0; }
    std::string_view tag(std::string_view key) const { return alembic_tag(metadata, key); }
};

using AlembicProperties = std::vector<AlembicProperty>;
/// Returns null if there is none of that name.
const AlembicProperty* find_property(const AlembicProperties& properties, std::string_view name);

/// An object's header.
struct AlembicObject {
    std::string name, metadata;
    OgawaRef group = 0;
};

/// The numbers of one sample, in their stored type.
struct AlembicNumbers {
    SharedBytes bytes;
    StridedView view;
    std::size_t size = 0;

    template <LoadableScalar T = double>
    std::vector<T> as() const {
        std::vector<T> values(size);
        view.load<T>(0, values);
        return values;
    }
};

/// The objects, properties and samples of an Alembic file, with no regard to what they mean.
class AlembicArchive {
public:
    explicit AlembicArchive(ByteSource source);

    const OgawaReader& ogawa() const { return ogawa_; }
    const std::string& metadata() const { return top_.metadata; }
    const AlembicObject& top() const { return top_; }
    /// Returns the samples a second of the first time sampling that is even, apart from the default one.
    std::optional<double> even_rate() const;

    std::vector<AlembicObject> children(const AlembicObject& object) const;
    AlembicProperties properties(const AlembicObject& object) const;
    /// Returns none if the property is null, or is no compound.
    AlembicProperties properties(const AlembicProperty* compound) const;

    /// The result must not outlive the archive.
    SampleTimes times(const AlembicProperty& property) const;
    /// Returns where a sample's key and values lie. The extent is empty for a sample without values.
    ByteSource::Extent sample(const AlembicProperty& property, std::size_t index) const;
    AlembicNumbers numbers(const AlembicProperty& property, std::size_t index) const;
    /// Returns the sample that is nearest to a time, or no numbers if the property is null.
    AlembicNumbers numbers_at(const AlembicProperty* property, double seconds) const;
    std::vector<std::string> strings(const AlembicProperty& property, std::size_t index) const;

private:
    /// Times that repeat with a period, or are all listed.
    struct Sampling {
        double period;
        std::vector<double> times;
    };

    AlembicProperties properties_in(OgawaRef group) const;
    std::string shared_metadata(std::uint32_t index) const;

    OgawaReader ogawa_;
    AlembicObject top_;
    std::vector<Sampling> samplings_;
    std::vector<std::string> shared_metadata_{""};
};

}  // namespace mote
