// The tree is built from the parser's events, because yaml-cpp's own nodes accept duplicate keys,
// ignore `<<`, and lose positions when copied.

#include "io/yaml/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <span>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "io/yaml/yaml_lines.hpp"

namespace mote {
namespace {

constexpr std::size_t max_nesting_depth = 64;

/// The total bytes that aliases may copy. Nested aliases can otherwise turn a few lines into gigabytes.
constexpr std::size_t alias_budget_bytes = std::size_t{256} << 20U;

std::size_t bytes_of(const Node& node) {
    std::size_t bytes = sizeof(Node) + node.text.size() + node.key.size();
    for (const Node& child : node.children) bytes += bytes_of(child);
    return bytes;
}

class YamlTreeBuilder : public YAML::EventHandler {
public:
    YamlTreeBuilder(const YamlLines& lines, std::shared_ptr<const SourceFile> source, Diagnostics& diagnostics)
        : lines_(lines), source_(std::move(source)), diagnostics_(diagnostics) {}

    Node take_root() { return std::exchange(root_, {}); }
    SourceLocation place(const YAML::Mark& mark) const { return {source_, mark.line + 1, mark.column + 1}; }

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        Node node = make(Node::Kind::null, mark);
        node.text = lines_.null_word_at(node.where);
        if (node.text.empty()) node.kind = Node::Kind::empty;
        // An empty value is marked at whatever follows it, so its key stands in.
        if (node.kind == Node::Kind::empty && !open_.empty() && open_.back().key) {
            node.where = open_.back().key.value_or(Node{}).where;
            node.text = lines_.comment_after(node.where);
        }
        add(std::move(node), anchor);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  const std::string& value) override {
        Node node = make(Node::Kind::scalar, mark);
        node.text = value;
        add(std::move(node), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) throw SceneError(place(mark), "this alias is inside the value that it names");
        aliased_bytes_ += bytes_of(found->second);
        if (aliased_bytes_ > alias_budget_bytes) throw SceneError(place(mark), "the aliases expand to too many values");
        add(found->second, YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Node::Kind::list, mark, anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Node::Kind::map, mark, anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    /// A list or map that is still being read.
    struct OpenCollection {
        Node node;
        YAML::anchor_t anchor;
        std::optional<Node> key{};               // A key that awaits its value.
        std::map<std::string, int> key_lines{};  // The line of each key read so far.
    };

    Node make(Node::Kind kind, const YAML::Mark& mark) const {
        Node node;
        node.kind = kind;
        node.where = place(mark);
        return node;
    }

    void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (open_.size() == max_nesting_depth)
            throw SceneError(place(mark), fmt::format("values are nested more than {} deep", max_nesting_depth));
        open_.push_back({make(kind, mark), anchor});
    }

    void close() {
        OpenCollection closed = std::move(open_.back());
        open_.pop_back();
        if (closed.key_lines.contains("<<")) resolve_merge_key(closed);
        add(std::move(closed.node), closed.anchor);
    }

    /// Puts in place of `<<` the entries of the maps that it names, unless they are there already.
    void resolve_merge_key(OpenCollection& map) {
        std::vector<Node> entries;
        for (Node& entry : map.node.children) {
            if (entry.key != "<<") {
                entries.push_back(std::move(entry));
                continue;
            }
            for (Node& merged : entry.is_list() ? std::span(entry.children) : std::span(&entry, 1)) {
                if (!merged.is_map())
                    throw SceneError(entry.key_where,
                                     fmt::format("'<<' needs a map or a list of maps, not {}", merged.describe()));
                for (Node& inherited : merged.children) {
                    if (map.key_lines.emplace(inherited.key, 0).second) entries.push_back(std::move(inherited));
                }
            }
        }
        map.node.children = std::move(entries);
    }

    void add(Node node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
        if (open_.empty()) {
            root_ = std::move(node);
        } else if (open_.back().node.is_list()) {
            open_.back().node.children.push_back(std::move(node));
        } else {
            add_to_map(open_.back(), std::move(node));
        }
    }

    void add_to_map(OpenCollection& map, Node node) {
        if (!map.key) {
            if (node.is_list() || node.is_map())
                throw SceneError(node.where, fmt::format("a key must be a word or a number, not {}", node.describe()));
            map.key = std::move(node);
            return;
        }
        node.key = std::move(map.key->text);
        node.key_where = map.key->where;
        map.key.reset();
        const auto [first, is_new] = map.key_lines.emplace(node.key, node.key_where.line);
        if (is_new) {
            map.node.children.push_back(std::move(node));
        } else {
            diagnostics_.add(node.key_where,
                             fmt::format("duplicate key '{}'; it is first given on line {}", node.key, first->second));
        }
    }

    const YamlLines& lines_;
    std::shared_ptr<const SourceFile> source_;
    Diagnostics& diagnostics_;
    std::vector<OpenCollection> open_;
    std::map<YAML::anchor_t, Node> anchors_;
    std::size_t aliased_bytes_ = 0;
    Node root_;
};

/// Rewrites the parser's commonest errors in words that say what to look for.
std::string explain(const std::string& complaint) {
    namespace messages = YAML::ErrorMsg;
    if (complaint == messages::END_OF_SEQ_FLOW) return "a ']' or a comma is missing here or before";
    if (complaint == messages::END_OF_MAP_FLOW) return "a '}' or a comma is missing here or before";
    if (complaint == messages::END_OF_MAP) return "this line is indented unlike its neighbours, or is no 'key: value'";
    if (complaint == messages::MAP_VALUE)
        return "unexpected ':'; check the indentation, and that the line before has a colon and a space after its key";
    if (complaint.starts_with(messages::INVALID_ESCAPE)) return complaint + "; write a path with / or in single quotes";
    return complaint;
}

}  // namespace

Node parse_yaml(const std::string& text, const std::shared_ptr<const SourceFile>& source, Diagnostics& diagnostics) {
    const YamlLines lines(text, source);
    YamlTreeBuilder builder(lines, source, diagnostics);
    std::istringstream stream(text);
    try {
        YAML::Parser parser(stream);
        parser.HandleNextDocument(builder);
        Node root = builder.take_root();
        // One empty document may follow a closing `---`. At a stray comma the parser finds them for ever.
        for (int extra = 0; parser.HandleNextDocument(builder); ++extra) {
            const Node more = builder.take_root();
            if (extra > 0 || more.kind != Node::Kind::empty)
                throw SceneError(more.where, "unexpected text; a scene is one YAML document");
        }
        if (!root.where.source) root.where.source = source;
        return root;
    } catch (const YAML::Exception& error) {
        lines.refuse_bracketed_color(source);
        throw SceneError(builder.place(error.mark), fmt::format("invalid YAML: {}", explain(error.msg)));
    }
}

}  // namespace mote
