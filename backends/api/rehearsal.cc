#include "backends/api/rehearsal.h"

#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace argot::backend {
namespace {

template <typename... Arguments>
void Drop(void* /*context*/, Arguments... /*arguments*/) {}

}  // namespace

Rehearsal::Rehearsal(const Host& real)
    : real_(real),
      table_{.struct_size = sizeof(ArgotHost),
             .context = this,
             .diagnose = Drop,
             .resolve_location = Resolve,
             .begin_phase = Drop,
             .end_phase = Drop,
             .add_artifact = Drop,
             .add_remark = Drop,
             .add_metric = Drop,
             .add_listing = Drop} {}

uint32_t Rehearsal::Resolve(void* self, ArgotLocation location, ArgotPosition* position) {
  Rehearsal& rehearsal = *static_cast<Rehearsal*>(self);
  const std::optional<Position> real = rehearsal.real_.Resolve(location);
  if (!real) return 0;
  auto& numbers = rehearsal.numbers_;
  position->file = ToC("source");
  position->line =
      numbers.try_emplace({std::string(real->file), real->line}, numbers.size() + 1).first->second;
  position->column = real->column;
  rehearsal.locations_.try_emplace({position->line, position->column}, location);
  return 1;
}

ArgotLocation Rehearsal::LocationOf(uint32_t line, uint32_t column) const {
  auto found = locations_.find({line, column});
  if (found == locations_.end()) found = locations_.lower_bound({line, 0});
  return found != locations_.end() && found->first.first == line ? found->second : 0;
}

Listing Rehearsal::Read(std::string_view text,
                        absl::FunctionRef<ListingLine(std::string_view)> classify) const {
  Listing listing;
  ArgotLocation current = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const ListingLine what = classify(line);
    if (what.kind == ListingLine::kMark) current = LocationOf(what.line, what.column);
    if (what.kind == ListingLine::kMark || what.kind == ListingLine::kNoise) continue;
    if (line.empty() && (listing.text.empty() || listing.text.ends_with("\n\n"))) continue;
    absl::StrAppend(&listing.text, line, "\n");
    listing.lines.push_back(what.kind == ListingLine::kCode ? current : 0);
  }
  return listing;
}

ListingLine MarkOf(std::string_view directive) {
  const std::vector<std::string_view> words =
      absl::StrSplit(directive, absl::ByAnyChar(" \t,"), absl::SkipEmpty());
  ListingLine mark{ListingLine::kMark};
  const bool is_whole = words.size() >= 4 && absl::SimpleAtoi(words[2], &mark.line) &&
                        absl::SimpleAtoi(words[3], &mark.column);
  return is_whole ? mark : ListingLine{ListingLine::kMark};
}

}  // namespace argot::backend
