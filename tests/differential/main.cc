// Compares random programs on each target and after each pass with the unoptimized interpreter, and
// reduces those that differ.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/differential/choices.h"
#include "tests/differential/judge.h"
#include "tests/differential/random_program.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::tests {
namespace {

using tools::Exit;

constexpr uint32_t kLevels = 4;

struct Flags {
  std::string targets = "passes,cpu,spirv,ptx,amdgpu";
  uint32_t first = 0;
  uint32_t count = 100;
  bool one_level = false;
  bool is_small = false;
  bool reduces = false;
  bool prints = false;
};

void Say(std::string_view text) { tools::PrintToStdout(text).IgnoreError(); }

// The smallest program found that fails in the same way, and its verdict.
std::string Reduced(const Choices& choices, bool is_small, const Setup& setup,
                    absl::Status verdict) {
  std::string source;
  std::map<std::string, bool> tried;
  Reduce(choices, [&](Choices& candidate) {
    Chooser chooser(candidate);
    const std::string text = RandomProgram(chooser, is_small);
    const auto [known, is_new] = tried.try_emplace(text);
    if (is_new) {
      const absl::Status status = Judge(text, setup);
      known->second = status.code() == verdict.code();
      if (known->second && (source.empty() || text.size() <= source.size())) {
        source = text;
        verdict = status;
      }
    }
    candidate = Choices(chooser.made());
    return known->second;
  });
  return absl::StrCat("Reduced, it gives: ", verdict.message(), "\n", source);
}

// Gives whether all agree.
bool Try(uint32_t seed, const Flags& flags) {
  Chooser chooser(seed);
  const std::string source = RandomProgram(chooser, flags.is_small);
  if (flags.prints) Say(source);
  bool agree = true;
  for (const std::string_view target : absl::StrSplit(flags.targets, ',', absl::SkipEmpty())) {
    for (uint32_t level = 0; level < kLevels; ++level) {
      if (flags.one_level && level != seed % kLevels) continue;
      const Setup setup{std::string(target), level, seed / kLevels};
      const absl::Status verdict = Judge(source, setup);
      if (verdict.ok()) continue;
      agree = false;
      Say(absl::StrCat("FAILED seed ", seed, ", ", target, " at -O", level, " (variant ",
                       setup.variant, "): ", verdict.ToString(), "\n"));
      if (flags.reduces) Say(Reduced(chooser.made(), flags.is_small, setup, verdict));
      break;
    }
  }
  return agree;
}

Exit Main(int argc, char** argv) {
  Flags flags;
  tools::CommandLine command_line("differential", "Compares random programs across targets.");
  command_line.Value("-targets", "LIST",
                     "Backends, `passes` or `planted`. The default is " + flags.targets + ".",
                     flags.targets);
  command_line.Number("-first", "The first seed.", 0, UINT32_MAX / 2, flags.first);
  command_line.Number("-count", "The number of programs. The default is 100.", 1, UINT32_MAX / 2,
                      flags.count);
  command_line.Switch("-one-level", "Give each program one of -O0 to -O3, not all.",
                      flags.one_level);
  command_line.Switch("-small", "Make programs of about 50 lines, not 200.", flags.is_small);
  command_line.Switch("-reduce", "Shrink each program that fails, and print it.", flags.reduces);
  command_line.Switch("-print", "Print each program.", flags.prints);
  if (!command_line.Parse(argc, argv)) return Exit::kSuccess;

  uint32_t agreed = 0;
  for (uint32_t i = 0; i < flags.count; ++i) agreed += Try(flags.first + i, flags) ? 1 : 0;
  Say(absl::StrCat(agreed, " of ", flags.count, " programs agree on ", flags.targets, "\n"));
  return agreed == flags.count ? Exit::kSuccess : Exit::kBadInput;
}

}  // namespace
}  // namespace argot::tests

int main(int argc, char** argv) {
  return argot::tools::RunTool("differential", [&] { return argot::tests::Main(argc, argv); });
}
