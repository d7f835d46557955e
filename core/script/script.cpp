#include "core/script/script.hpp"

#include "core/params/effect_scope.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

bool is_white_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

/// Finds where a byte of a YAML scalar was written. Indenting, folding and quoting change only white space and add
/// signs, so the other characters are matched in order.
SourceLocation locate_in_scalar(const SourceLocation& start, std::string_view scalar, std::size_t offset) {
    const std::string_view line = start.written();
    if (line.empty()) return start;
    const std::string_view source(line.begin(), start.source->text.data() + start.source->text.size());
    std::size_t at = 0;
    if (source[0] == '&') at = source.find_first_not_of(" \t\r\n", source.find_first_of(" \t\r\n"));
    if (at >= source.size()) return start;
    const char style = source[at];
    if (style == '|' || style == '>') at = source.find('\n', at);
    if (style == '"' || style == '\'') ++at;

    for (std::size_t i = 0; i <= offset && i < scalar.size(); ++i) {
        if (is_white_space(scalar[i])) continue;
        while (at < source.size() && source[at] != scalar[i])
            at += style == '"' && source.substr(at, 1) == "\\" && source.substr(at + 1, 1) != "\"" ? 2 : 1;
        if (at >= source.size()) return start;
        if (i < offset) ++at;
    }
    const std::string_view before = source.substr(0, at);
    const auto lines = static_cast<int>(std::ranges::count(before, '\n'));
    return {start.source, start.line + lines,
            static_cast<int>(lines == 0 ? start.column + at : at - before.rfind('\n'))};
}

[[noreturn]] void abort_with(const Diagnostic& diagnostic, const ParseContext& context) {
    context.scene.diagnostics.add(diagnostic.where, diagnostic.message);
    throw ParseAborted();
}

std::size_t find_named_collider(const Node& name, const Token& token, const ParseContext& context) {
    const std::vector<std::string>& names = context.scene.collider_names;
    // An effect's particles meet the colliders of the scenes round it as well as their own.
    for (std::string prefix = prefix_of(name);; prefix.resize(prefix.rfind('/', prefix.size() - 2) + 1)) {
        if (const auto found = std::ranges::find(names, prefix + name.text); found != names.end())
            return static_cast<std::size_t>(found - names.begin());
        if (prefix.empty()) break;
    }
    throw ScriptError(token.offset,
                      fmt::format("{} names no collider{}", in_quotes(name.text),
                                  suggestion(name.text, std::vector<std::string_view>(names.begin(), names.end()))));
}

/// Resolves the names in quotes now, since files and events must be known before anything is compiled.
void resolve_references(Script& script, const Node& node, const ParseContext& context) {
    const std::vector<Token> tokens = tokenize(script.text);
    for (std::size_t i = 2; i < tokens.size(); ++i) {
        if (tokens[i].kind != Token::Kind::text || !tokens[i - 1].is("(")) continue;
        Node name = node;
        name.text = tokens[i].spelling;
        name.where = script.diagnose(tokens[i].offset, "").where;
        Script::Reference& reference = script.references.emplace_back(Script::Reference{tokens[i].offset});
        reference.is_emitter = tokens[i - 2].is("emit");
        if (reference.is_emitter) reference.index = read_emitter_index(name, context);
        if (tokens[i - 2].is("distance")) reference.index = find_named_collider(name, tokens[i], context);
        if (tokens[i - 2].is("texture")) reference.file = Codec<InputFile>::read(name, context);
    }
}

}  // namespace

Diagnostic Script::diagnose(std::size_t offset, std::string_view message) const {
    const std::string column = where.source && where.source->has_lines ? "" : fmt::format(" at column {}", offset + 1);
    return {locate_in_scalar(where, text, offset), fmt::format("{}{}: {}", subject, column, message)};
}

void Script::compile(const ScriptScope& scope) {
    const auto link = [&](const Token& name) {
        return static_cast<std::uint32_t>(std::ranges::find(references, name.offset, &Reference::offset) -
                                          references.begin());
    };
    try {
        if (*this) program = std::make_shared<const Program>(compile_script(text, scope, link));
    } catch (const ScriptError& error) {
        throw SceneError({diagnose(error.offset, error.what())});
    }
}

Script Codec<Script>::read(const Node& node, const ParseContext& context) {
    if (!node.is_scalar()) context.fail_expecting(node, "a script; put it in quotes, or on lines of its own after |");
    Script script{node.text, context.subject(), node.where, placement_of(node), {}, {}};
    try {
        resolve_references(script, node, context);
    } catch (const ScriptError& error) {
        abort_with(script.diagnose(error.offset, error.what()), context);
    }
    return script;
}

void Codec<Script>::load(Script& script, const Node& /*node*/, const ParseContext& context,
                         const AssetResolverPtr& assets) {
    for (Script::Reference& reference : script.references) {
        try {
            if (!reference.file.path.empty()) reference.texture = assets->bitmap(reference.file.path);
        } catch (const Error& error) {
            abort_with(script.diagnose(reference.offset, error.what()), context);
        }
        for (const std::string& warning : assets->take_warnings())
            context.scene.diagnostics.warn(script.diagnose(reference.offset, "").where, warning);
    }
}

std::string Codec<Script>::show(const Script& value) { return value.text; }
Schema Codec<Script>::schema(const Range& range) { return schema::any_of({schema::text(), schema::number(range)}); }

}  // namespace mote
