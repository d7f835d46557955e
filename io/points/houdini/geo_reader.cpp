// Reads the points of Houdini's JSON geometry.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/houdini/bgeo.hpp"
#include "io/points/houdini/geo_tree.hpp"
#include "io/points/readers.hpp"

namespace mote {
namespace {

std::size_t count_in(const GeoValue& value, std::string_view what, std::size_t least, std::size_t most) {
    if (!(value.number >= static_cast<double>(least) && value.number <= static_cast<double>(most)))
        throw Error("has a {} of {}, which must be from {} to {}", what, value.number, least, most);
    return static_cast<std::size_t>(value.number);
}

void require_values(const GeoValue& data, std::size_t needed, std::size_t points) {
    if (data.number_count() != needed)
        throw Error("has {} values, where its {} points need {}", data.number_count(), points, needed);
}

/// Attribute values stored in pages of points. Within a page each sub-vector of `packing` stands alone, and has one
/// value for the whole page if it is flagged as constant there.
class PagedValues {
public:
    PagedValues(const GeoValue& values, std::size_t width, std::size_t count)
        : data_(values.at("rawpagedata")),
          flags_(values.find("constantpageflags")),
          page_size_(count_in(values.at("pagesize"), "page size", 1, 1024)),
          width_(width),
          count_(count) {
        if (const GeoValue* const packing = values.find("packing")) {
            for (const GeoValue& part : packing->items) parts_.push_back(count_in(part, "packing", 1, width));
        }
        if (parts_.empty()) parts_ = {width};
        if (std::reduce(parts_.begin(), parts_.end()) != width) throw Error("has a packing of the wrong size");
        if (count / page_size_ > data_.number_count()) require_values(data_, count * width, count);
        std::size_t needed = 0;
        for_each_run([&](const PageRun& run) { needed += run.width * (run.is_constant ? 1 : run.points); });
        require_values(data_, needed, count);
    }

    /// Returns the values as one tuple a point, in their stored type.
    StridedView unpack(PointTable& table) const {
        const StridedView source = data_.numbers();
        if (parts_.size() == 1 && data_.number_count() == count_ * width_) return source;
        const std::size_t size = source.stride;
        char* const out = table.allocate<char>(width_ * size).data();
        const char* in = source.data;
        for_each_run([&](const PageRun& run) {
            for (std::size_t i = 0; i < run.points; ++i) {
                std::memcpy(out + ((run.first + i) * width_ + run.offset) * size, in, run.width * size);
                if (!run.is_constant || i + 1 == run.points) in += run.width * size;
            }
        });
        return {out, size, source.type, source.is_big_endian};
    }

private:
    struct PageRun {
        std::size_t first, points, offset, width;
        bool is_constant;
    };

    void for_each_run(const std::function<void(const PageRun&)>& visit) const {
        for (std::size_t page = 0; page * page_size_ < count_; ++page) {
            PageRun run{page * page_size_, std::min(page_size_, count_ - page * page_size_), 0, 0, false};
            for (std::size_t part = 0; part < parts_.size(); ++part, run.offset += run.width) {
                run.width = parts_[part];
                run.is_constant = flags_ != nullptr && part < flags_->items.size() &&
                                  page < flags_->items[part].items.size() &&
                                  flags_->items[part].items[page].number != 0;
                visit(run);
            }
        }
    }

    const GeoValue& data_;
    const GeoValue* flags_;
    std::size_t page_size_, width_, count_;
    std::vector<std::size_t> parts_;
};

std::vector<StridedView> components_of(const GeoValue& values, PointTable& table) {
    const std::size_t width = count_in(values.at("size"), "size", 1, PointTable::max_components);
    const GeoValue* const arrays = values.find("arrays");
    const GeoValue* const plain = arrays != nullptr ? arrays : values.find("tuples");
    if (plain != nullptr) require_values(*plain, table.count * width, table.count);
    const StridedView all = plain != nullptr ? plain->numbers() : PagedValues(values, width, table.count).unpack(table);

    // Text, and short runs in binary, come as doubles whatever their storage.
    const std::string_view storage = values.at("storage").text;
    std::vector<StridedView> components;
    for (std::size_t i = 0; i < width; ++i) {
        StridedView numbers =
            table.count == 0 ? all : (arrays != nullptr ? all.strided(1, i * table.count) : all.strided(width, i));
        if (storage == "fpreal32" || storage == "fpreal16") {
            if (numbers.type != ScalarType::float32) numbers = table.copy_as<float>(numbers);
        } else if (storage == "int64") {
            numbers = table.copy_as<std::int64_t>(numbers);
        } else if (storage != "fpreal64") {
            numbers = table.copy_as<std::int32_t>(numbers);
        }
        components.push_back(numbers);
    }
    return components;
}

}  // namespace

void add_geo_attributes(const GeoValue* list, std::size_t file_size, PointTable& table) {
    if (list == nullptr) return;
    for (const GeoValue& attribute : list->items) {
        if (attribute.items.size() != 2) throw Error("has an attribute without a definition and values");
        const std::string_view name = attribute.items[0].at("name").text;
        const std::string_view type = attribute.items[0].at("type").text;
        const GeoValue& data = attribute.items[1];
        if (type != "numeric" && type != "string") {
            table.skipped.push_back(fmt::format("the {} attribute {}", printable(type), in_quotes(name)));
            continue;
        }
        with_error_prefix(fmt::format("attribute {}", in_quotes(name)), [&] {
            Column& column = table.add(name, components_of(data.at(type == "string" ? "indices" : "values"), table));
            if (type != "string") return;
            column.strings.emplace();
            std::size_t bytes = 0;
            for (const GeoValue& word : data.at("strings").items) {
                bytes += word.text.size();
                if (bytes > file_size) throw Error("repeats its strings");
                column.strings->emplace_back(word.text);
            }
        });
    }
}

PointTable parse_houdini_json(std::string_view bytes) {
    const auto tree = std::make_shared<const GeoTree>(bytes, GeoTree::Parts::points);
    const GeoValue& root = tree->root();
    PointTable table;
    table.storage.push_back(tree);
    table.format = bytes.starts_with('\x7f') ? "Houdini binary JSON" : "Houdini JSON";
    table.count = count_in(root.at("pointcount"), "point count", 0, PointTable::max_points);

    const GeoValue& attributes = root.at("attributes");
    add_geo_attributes(attributes.find("pointattributes"), bytes.size(), table);
    PointTable details;
    details.count = 1;
    add_geo_attributes(attributes.find("globalattributes"), bytes.size(), details);
    apply_detail_attributes(details, table);
    if (const GeoValue* const primitives = root.find("primitivecount"); primitives != nullptr && primitives->number > 0)
        table.skipped.emplace_back("its primitives");
    if (root.find("pointgroups") != nullptr) table.skipped.emplace_back("its groups");

    for (Column& column : table.columns) {
        if (column.name == "P" && column.width() == 4) column.components.pop_back();  // Drops the homogeneous weight.
    }
    adopt_standard_names(table, NamingScheme::houdini);
    return table;
}

}  // namespace mote
