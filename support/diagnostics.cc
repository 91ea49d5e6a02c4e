#include "support/diagnostics.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "support/source.h"

namespace argot {
namespace {

constexpr size_t kMaxExcerpt = 160;
constexpr int kMaxTrail = 8;

bool IsWordByte(char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool IsContinuationByte(char c) { return (c & 0xC0) == 0x80; }

class Renderer {
 public:
  Renderer(const SourceManager& sources, bool color) : sources_(sources), color_(color) {}

  std::string Run(const Diagnostic& diagnostic) && {
    const std::string origin =
        diagnostic.origin.empty() ? "" : absl::StrCat("[", diagnostic.origin, "] ");
    Message(diagnostic.severity, diagnostic.loc, origin + diagnostic.message);
    Excerpt(diagnostic.loc);
    Trail(diagnostic.loc);
    for (const Diagnostic::Remark& note : diagnostic.notes) {
      Message(Severity::kNote, note.loc, note.message);
    }
    return std::move(out_);
  }

 private:
  void Paint(std::string_view code, std::string_view text) {
    if (color_) {
      absl::StrAppend(&out_, "\033[", code, "m", text, "\033[0m");
    } else {
      out_ += text;
    }
  }

  void Message(Severity severity, SourceLoc loc, std::string_view text) {
    const Position at = sources_.Resolve(loc);
    if (at.file != nullptr) Paint("1", absl::StrCat(at.path, ":", at.line, ":", at.column, ": "));
    const char* code = severity == Severity::kError     ? "1;31"
                       : severity == Severity::kWarning ? "1;35"
                                                        : "1;36";
    Paint(code, absl::StrCat(SeverityName(severity), ":"));
    absl::StrAppend(&out_, " ", text, "\n");
  }

  void Excerpt(SourceLoc loc) {
    const Position at = sources_.Resolve(loc);
    if (at.file == nullptr) return;
    std::string_view line = at.line_text;
    size_t column = std::min<size_t>(at.column - 1, line.size());
    if (column > kMaxExcerpt) {
      line.remove_prefix(column - kMaxExcerpt / 2);
      column = kMaxExcerpt / 2;
    }
    line = line.substr(0, column + kMaxExcerpt);

    std::string shown(line);
    // Control bytes from the source must not reach the terminal.
    std::ranges::replace_if(shown, [](char c) { return c != '\t' && absl::ascii_iscntrl(c); }, '?');
    const std::string number = absl::StrCat(absl::Dec(at.line, absl::kSpacePad5));
    absl::StrAppend(&out_, number, " | ", shown, "\n", std::string(number.size(), ' '), " | ");
    for (const char c : line.substr(0, column)) {
      if (!IsContinuationByte(c)) out_ += c == '\t' ? '\t' : ' ';
    }
    const std::string_view rest = line.substr(column);
    const size_t word = std::ranges::find_if_not(rest, IsWordByte) - rest.begin();
    Paint("1;32", "^" + std::string(std::max<size_t>(word, 1) - 1, '~'));
    out_ += '\n';
  }

  void Trail(SourceLoc loc) {
    int shown = 0;
    for (const Expansion* step = sources_.ExpansionOf(loc); step != nullptr && shown < kMaxTrail;
         step = sources_.ExpansionOf(step->use), ++shown) {
      Message(Severity::kNote, step->spelling, absl::StrCat("from the macro '", step->macro, "'"));
    }
    shown = 0;
    for (const SourceFile* file = sources_.FileOf(loc);
         file != nullptr && file->included_from && shown < kMaxTrail;
         file = sources_.FileOf(file->included_from), ++shown) {
      Message(Severity::kNote, file->included_from, "included from here");
    }
  }

  const SourceManager& sources_;
  bool color_;
  std::string out_;
};

}  // namespace

std::string_view SeverityName(Severity severity) {
  constexpr std::string_view kNames[] = {"note", "remark", "warning", "error"};
  return kNames[static_cast<int>(severity)];
}

Diagnostic& Diagnostics::Report(Severity severity, SourceLoc loc, std::string message) {
  return Add(
      {.severity = severity, .loc = loc, .message = std::move(message), .origin = {}, .notes = {}});
}

Diagnostic& Diagnostics::Add(Diagnostic diagnostic) {
  if (diagnostic.severity == Severity::kError) ++error_count_;
  return all_.emplace_back(std::move(diagnostic));
}

std::string Render(const Diagnostic& diagnostic, const SourceManager& sources, bool color) {
  return Renderer(sources, color).Run(diagnostic);
}

std::string Render(const Diagnostics& diagnostics, const SourceManager& sources, bool color) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) text += Render(diagnostic, sources, color);
  return text;
}

}  // namespace argot
