#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// A scene file, or one `--set`.
struct SourceFile {
    std::string name;
    std::filesystem::path folder;  ///< What the input files that it names are relative to.
    bool has_lines = true;
    std::string text{};  ///< For excerpts.
};

struct SourceLocation {
    std::shared_ptr<const SourceFile> source;
    int line = 0;  ///< From 1; 0 for the source as a whole.
    int column = 0;

    /// "shot.yaml:12:5"
    std::string text() const;
    /// The source from here to the end of the line, if it is kept.
    std::string_view written() const;
};

/// A value of a scene, with the place where it was written.
struct Node {
    enum class Kind { empty, null, scalar, list, map };

    Kind kind = Kind::empty;
    SourceLocation where;
    std::string text;            ///< A scalar's; for an empty value, the first word of a comment in its place.
    std::vector<Node> children;  ///< A list's items or a map's values, in the order written.
    std::string key;             ///< In the parent map.
    SourceLocation key_where;
    bool is_implied = false;  ///< A default that placing or delaying the scene has written in.

    bool is_scalar() const { return kind == Kind::scalar; }
    bool is_list() const { return kind == Kind::list; }
    bool is_map() const { return kind == Kind::map; }
    bool is_empty_or_null() const { return kind == Kind::empty || kind == Kind::null; }
    /// `color: #ff0000`, which YAML reads as an empty value and a comment.
    bool is_unquoted_color() const { return kind == Kind::empty && text.size() > 1; }

    /// A map's value, or null.
    const Node* find(std::string_view name) const;
    Node* find(std::string_view name);

    /// A map in this node's place, whose one entry is this node: the long form of a short one.
    Node wrap_in_map(std::string_view name) const;

    /// For messages: "'abc'", "a list of 2".
    std::string describe() const;
};

}  // namespace mote
