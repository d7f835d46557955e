#pragma once

#include "io/usd/usd_writer.hpp"
#include "shot/outputs/output.hpp"

namespace mote {

/// An output of points, metaballs or instances. As Alembic without a frame number, its frames are joined into one file.
/// As USD, they get a stage that plays them.
class GeometryOutput : public StatelessOutput {
public:
    void bind(const BindContext& context) override;

    bool is_single_file() const override { return extension() == ".abc" && !path_.has_frame_number(); }
    void join(std::span<const int> frames, const PartReader& read_part, StagedFile& file) const override;
    bool is_part_intact(const std::filesystem::path& part) const override;
    std::size_t frames_in(const std::filesystem::path& file) const override;

    std::optional<std::filesystem::path> index_path(const FramePath& frames) const override;
    void write_index(const FramePath& frames, StagedFile& file) const override;
    void check_prerequisites() const override;

protected:
    std::string extension() const { return path_.extension(); }
    const Clock& clock() const { return clock_; }
    /// Returns a frame without particles that has these attributes, and the emitters' custom ones that `is_wanted`.
    static Frame blank_frame(const BindContext& context, AttributeSet attributes,
                             const std::function<bool(const std::string&)>& is_wanted = {});
    /// Returns the prim of a frame without particles, from which the stage declares its attributes.
    virtual UsdPrimToWrite usd_model() const { return {}; }

private:
    FramePath path_;
    Clock clock_;
};

/// Stands for a warning that each frame gives anyway.
inline void ignore_warning(const std::string& /*message*/) {}

}  // namespace mote
