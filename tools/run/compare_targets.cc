#include "tools/run/compare_targets.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "support/status_macros.h"
#include "tools/run/child.h"
#include "tools/run/same_output.h"

namespace argot::tools {
namespace {

absl::StatusOr<Outcome> RunApart(absl::FunctionRef<absl::StatusOr<Outcome>()> run) {
  const auto flattened = [&]() -> absl::StatusOr<std::vector<std::string>> {
    ARGOT_ASSIGN_OR_RETURN(Outcome outcome, run());
    std::vector<std::string> strings = {std::move(outcome.printed)};
    for (auto& [name, npy] : outcome.arrays) {
      strings.push_back(std::move(name));
      strings.push_back(std::move(npy));
    }
    return strings;
  };
  ARGOT_ASSIGN_OR_RETURN(std::vector<std::string> strings, RunInChild(flattened));
  Outcome outcome{std::move(strings[0]), {}};
  for (size_t i = 1; i < strings.size(); i += 2) {
    outcome.arrays.push_back({std::move(strings[i]), std::move(strings[i + 1])});
  }
  return outcome;
}

absl::Status CheckSameText(std::string_view text, std::string_view expected) {
  if (text == expected) return absl::OkStatus();
  const size_t at = std::ranges::mismatch(text, expected).in1 - text.begin();
  const size_t start = text.substr(0, at).rfind('\n') + 1;
  const auto line = [&](std::string_view all) {
    return absl::Utf8SafeCEscape(all.substr(start, all.find('\n', start) - start));
  };
  return absl::DataLossError(absl::StrCat("line ", std::ranges::count(text.substr(0, at), '\n') + 1,
                                          " is \"", line(text), "\" against \"", line(expected),
                                          "\""));
}

// Gives whether they agree, and adds a line to `details` for each array.
bool Agree(const Outcome& outcome, const Outcome& reference, double tolerance,
           std::string& details) {
  bool agree = true;
  for (size_t i = 0; i < reference.arrays.size(); ++i) {
    const absl::StatusOr<std::string> verdict =
        CheckSameOutput(outcome.arrays[i].npy, reference.arrays[i].npy, tolerance);
    absl::StrAppend(&details, "  ", reference.arrays[i].name, ": ",
                    verdict.ok() ? *verdict : verdict.status().message(), "\n");
    agree &= verdict.ok();
  }
  const absl::Status printed = CheckSameText(outcome.printed, reference.printed);
  if (!printed.ok()) absl::StrAppend(&details, "  printed text: ", printed.message(), "\n");
  return agree && printed.ok();
}

}  // namespace

absl::Status CompareTargets(std::span<const std::string> targets, double tolerance,
                            absl::FunctionRef<absl::StatusOr<Outcome>(const std::string&)> run,
                            absl::FunctionRef<absl::Status(std::string_view)> say) {
  ARGOT_ASSIGN_OR_RETURN(const Outcome reference, RunApart([&] { return run(targets[0]); }));
  if (reference.arrays.empty() && reference.printed.empty()) {
    return absl::InvalidArgumentError("there is nothing to compare: bind what the kernel writes");
  }
  ARGOT_RETURN_IF_ERROR(say(absl::StrCat(reference.printed, targets[0], ": the reference\n")));
  std::vector<std::string_view> dissenters;
  size_t compared = 0;
  for (const std::string& target : targets.subspan(1)) {
    const absl::StatusOr<Outcome> outcome = RunApart([&] { return run(target); });
    const std::string_view problem = outcome.status().message();
    if (absl::IsUnavailable(outcome.status())) {
      ARGOT_RETURN_IF_ERROR(say(absl::StrCat(target, ": skipped: ", problem, "\n")));
      continue;
    }
    ++compared;
    std::string details;
    const bool agrees = outcome.ok() && Agree(*outcome, reference, tolerance, details);
    if (!agrees) dissenters.push_back(target);
    ARGOT_RETURN_IF_ERROR(
        say(outcome.ok() ? absl::StrCat(target, agrees ? ": agrees\n" : ": DIFFERS\n", details)
                         : absl::StrCat(target, ": FAILED: ", problem, "\n")));
  }
  if (compared == 0) return absl::UnavailableError("no other target can run here");
  if (dissenters.empty()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the results of ", targets[0], " are not those of ",
                                          absl::StrJoin(dissenters, ", ")));
}

}  // namespace argot::tools
