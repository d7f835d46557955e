#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/params/node.hpp"

namespace mote {

/// The lines of a YAML source, which supply what the parser's events omit, such as comments.
class YamlLines {
public:
    /// Throws Error for a tab indent, a non-breaking space or an unclosed quote, which the parser would misread or
    /// report far from their place. The text must outlive this.
    YamlLines(std::string_view text, const std::shared_ptr<const SourceFile>& source);

    /// Returns the word that spells null at `where`, such as `~`; empty if there is none.
    std::string_view null_word_at(const SourceLocation& where) const;

    /// Returns the first word of the comment that follows `where` on its line.
    std::string_view comment_after(const SourceLocation& where) const;
    /// Throws SceneError for an unquoted `#ff8800` inside brackets, where it comments out the closing bracket.
    void refuse_bracketed_color(const std::shared_ptr<const SourceFile>& source) const;

private:
    std::string_view rest_of_line(const SourceLocation& where) const;

    std::vector<std::string_view> lines_;
};

}  // namespace mote
