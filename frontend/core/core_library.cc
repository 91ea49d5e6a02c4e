#include "frontend/core/core_library.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "frontend/core/text.h"
#include "frontend/lex/lexer.h"

namespace argot::frontend {
namespace {

bool IsWordByte(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// A declaration ends with the first line that closes it at the left margin: one that starts with
// `}`, or starts a declaration and ends with `;` or `}`. So the library indents all other lines,
// but for attributes, comments and the `{` of a body.
std::string_view TakeDeclaration(std::string_view& text) {
  size_t begin = 0;
  bool has_begun = false;
  bool is_open = false;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find('\n', at), text.size());
    const std::string_view line = text.substr(at, end - at);
    at = end + 1;
    if (!has_begun && (line.empty() || line.starts_with("//"))) {
      begin = at;
      continue;
    }
    has_begun = true;
    const bool ends = is_open ? line.starts_with('}') : line.ends_with(';') || line.ends_with('}');
    is_open |= line.ends_with('{');
    if (!ends) continue;
    const std::string_view declaration = text.substr(begin, end - begin);
    text.remove_prefix(std::min(at, text.size()));
    return declaration;
  }
  return text = {};
}

struct Heading {
  std::string_view name;
  bool is_type = false;
};

// The name after a keyword that declares a type, or else the last one before `(`, `=` or `[`.
Heading ReadHeading(std::string_view text) {
  Heading heading;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (depth == 0 && !heading.name.empty() && (c == '(' || c == '=' || c == '[' || c == ';'))
      break;
    depth += c == '[' || c == '<' ? 1 : c == ']' || c == '>' ? -1 : 0;
    if (depth != 0 || !IsWordByte(c)) continue;
    size_t end = std::ranges::find_if_not(text.substr(at), IsWordByte) - text.begin();
    if (text.substr(at, end - at) == "operator")
      return {text.substr(at, text.find_first_of(" (", end) - at)};
    const std::string_view word = text.substr(at, end - at);
    if (heading.is_type) return {word, true};
    heading = {word, word == "struct" || word == "interface" || word == "enum" ||
                         word == "typealias" || word == "extension"};
    at = end - 1;
  }
  return heading;
}

}  // namespace

CoreLibrary::CoreLibrary(const ParseContext& context, SourceManager& sources)
    : context_(context),
      sources_(sources),
      file_(sources.AddView("<built-in>", CoreText(), {}, /*is_builtin=*/true)) {
  entries_.reserve(512);
  for (std::string_view rest = file_.text; !rest.empty();) {
    const std::string_view declaration = TakeDeclaration(rest);
    if (declaration.empty()) break;
    const auto [name, is_type] = ReadHeading(declaration);
    Entry& entry = entries_[name];
    entry.declarations.push_back(declaration);
    entry.is_type |= is_type;
  }
}

std::vector<Decl*> CoreLibrary::Take(Name name) {
  const auto entry = entries_.find(name->text);
  if (entry == entries_.end()) return {};
  std::vector<Decl*> decls;
  for (const std::string_view text : std::exchange(entry->second.declarations, {})) {
    Decl file{.kind = DeclKind::kFile, .loc = {}};
    ParseFile(Lex(text, file_.LocAt(text.data() - file_.text.data()), context_.names, sources_),
              context_, file);
    decls.insert(decls.end(), file.members.begin(), file.members.end());
  }
  return decls;
}

bool CoreLibrary::DeclaresType(Name name) const {
  const auto entry = entries_.find(name->text);
  return entry != entries_.end() && entry->second.is_type;
}

std::vector<std::string_view> CoreLibrary::Names() const {
  std::vector<std::string_view> names;
  for (const auto& [name, entry] : entries_) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace argot::frontend
