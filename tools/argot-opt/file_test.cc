// Runs files of IR test cases, or with `--update` rewrites their expectations. A case is:
//
//   === what it shows
//   run: PASS...          Optional, and holds for the rest of the file. `remarks` prints those.
//   IR text
//   ---
//   the diagnostics, then the module that results unless there was an error
//
// Every module must survive the text and portable forms, and one with entry points must do the
// same on the interpreter after each pass.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ir/portable/decode.h"
#include "ir/portable/encode.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "support/check.h"
#include "tools/argot-opt/named_passes.h"

namespace argot::opt {
namespace {

struct Case {
  std::string head;  // As written, up to the `---`.
  std::string name;
  std::vector<std::string> passes;
  std::string input;
  std::string expected;
};

struct TestFile {
  std::string preamble;
  std::vector<Case> cases;
};

TestFile Split(std::istream& stream) {
  TestFile file;
  std::vector<std::string> passes;
  bool in_expected = false;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with("=== ")) {
      file.cases.push_back({line + "\n", line.substr(4), passes, "", ""});
      in_expected = false;
      continue;
    }
    Case* current = file.cases.empty() ? nullptr : &file.cases.back();
    if (current != nullptr && (in_expected || line == "---")) {
      if (std::exchange(in_expected, true)) absl::StrAppend(&current->expected, line, "\n");
      continue;
    }
    absl::StrAppend(current != nullptr ? &current->head : &file.preamble, line, "\n");
    if (std::string_view rest = line; absl::ConsumePrefix(&rest, "run:")) {
      passes = absl::StrSplit(rest, ' ', absl::SkipEmpty());
      if (current != nullptr) current->passes = passes;
    } else if (current != nullptr) {
      absl::StrAppend(&current->input, line, "\n");
    }
  }
  return file;
}

// The portable form may reorder declarations.
std::vector<std::string> SortedLines(std::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::ranges::sort(lines);
  return lines;
}

void CheckRoundTrips(const ir::Module& module) {
  const std::string text = ir::Print(module);
  ARGOT_CHECK(ir::Print(ir::ParseOrThrow(text)) == text, text);
  std::string error;
  const std::optional<ir::Module> decoded = ir::Decode(ir::Encode(module), error);
  if (!decoded) ARGOT_UNREACHABLE(error);
  ARGOT_CHECK(SortedLines(ir::Print(*decoded)) == SortedLines(text), ir::Print(*decoded));
}

std::string RunCase(const Case& test) {
  SourceManager sources;
  Diagnostics diagnostics;
  std::optional<ir::Module> module = ir::Parse(sources.AddView("case", test.input), diagnostics);
  if (!module) return Render(diagnostics, sources);
  CheckRoundTrips(*module);

  PhaseTimer timer;
  passes::Remarks remarks(std::ranges::count(test.passes, "remarks") != 0);
  for (const std::string& name : test.passes) {
    if (name == "remarks") continue;
    const NamedPass* pass = FindPass(name);
    ARGOT_CHECK(pass != nullptr, name);
    RunChecked(*pass, *module, {diagnostics, timer, remarks});
    if (diagnostics.has_errors()) return Render(diagnostics, sources);
  }
  CheckRoundTrips(*module);
  std::string output = Render(diagnostics, sources);
  for (const passes::Remark& remark : remarks.all()) {
    absl::StrAppend(&output, "// line ", sources.Resolve(remark.loc).line, ": ", remark.message,
                    "\n");
  }
  return output + ir::Print(*module);
}

// Gives the number of cases that failed.
int RunFile(const std::string& path, bool update) {
  std::ifstream stream(path);
  const TestFile file = Split(stream);
  if (file.cases.empty()) {
    std::cout << "FAILED " << path << ": no cases\n";
    return 1;
  }
  int failures = 0;
  std::string updated = file.preamble;
  for (const Case& test : file.cases) {
    const std::string_view expected = absl::StripTrailingAsciiWhitespace(test.expected);
    std::string actual(expected);
    std::string problem;
    try {
      actual = absl::StripTrailingAsciiWhitespace(RunCase(test));
      if (!update && actual != expected)
        problem = absl::StrCat(expected, "\n--- but got:\n", actual);
    } catch (const InternalError& error) {
      problem = error.what();
    }
    if (!problem.empty()) {
      std::cout << "FAILED " << path << ": " << test.name << '\n' << problem << "\n\n";
      ++failures;
    }
    absl::StrAppend(&updated, absl::StripTrailingAsciiWhitespace(test.head), "\n---\n", actual,
                    &test == &file.cases.back() ? "\n" : "\n\n");
  }
  if (update) std::ofstream(path) << updated;
  std::cout << path << ": " << file.cases.size() - failures << " of " << file.cases.size() << '\n';
  return failures;
}

}  // namespace
}  // namespace argot::opt

int main(int argc, char** argv) {
  std::vector<std::string> paths(argv + 1, argv + argc);
  const bool update = std::erase(paths, "--update") != 0;
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  int failures = paths.empty() ? 1 : 0;
  for (const std::string& path : paths) {
    const bool in_checkout = update && workspace != nullptr;
    failures +=
        argot::opt::RunFile(in_checkout ? absl::StrCat(workspace, "/", path) : path, update);
  }
  if (failures != 0 && !update) {
    std::cout << "To accept the new output: tools/bazel run THIS_TEST -- --update\n";
  }
  return failures == 0 ? 0 : 1;
}
