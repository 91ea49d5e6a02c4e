// Runs kernel files (see tests/harness/kernel_case.h) as `argot-run -check` does. A line that ends
// in `// finds: TEXT` must have an error or a note that holds TEXT, and no other line may have one.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "runtime/interpreter_backend.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tests/harness/harness.h"

namespace argot::tests {
namespace {

// The other folders' kernels test what an index out of range gives, and one of them what becomes of
// a barrier after a return. They have no other mistake.
bool IsOnPurpose(std::string_view name, std::string_view message) {
  if (name.starts_with("mistakes.")) return false;
  return message.starts_with("out of range") ||
         (message.starts_with("divergent barrier") && absl::StrContains(name, "returned"));
}

class CheckTest : public testing::Test {
 public:
  explicit CheckTest(KernelCase test) : test_(std::move(test)) {}

  void TestBody() override {
    backend::Loader loader;
    ASSERT_TRUE(loader.Add(runtime::InterpreterBackend()).ok());
    test_.options.optimization = 0;
    PhaseTimer timer;
    compiler::Compilation compilation(loader, test_.options, timer);
    test_.path.ends_with(".ir") ? compilation.CheckIr(test_.path, test_.source)
                                : compilation.CheckSource(test_.path, test_.source);
    const compiler::Target target{.name = "interpreter", .for_runtime = true};
    const std::optional<compiler::Program> program = std::move(compilation.Build({&target, 1})[0]);
    ASSERT_TRUE(program) << Render(compilation.diagnostics(), compilation.sources());

    runtime::CheckedLaunches checked;
    const absl::StatusOr<Buffers> buffers = tests::Run(test_, *program);
    ASSERT_TRUE(buffers.ok()) << buffers.status();
    EXPECT_EQ(CheckExpectations(test_, *buffers), absl::OkStatus());
    ExpectMarked(checked.findings(), compilation.sources());
  }

 private:
  void ExpectMarked(const Diagnostics& findings, const SourceManager& sources) const {
    std::map<uint32_t, std::string> found;
    for (const Diagnostic& finding : findings.all()) {
      if (IsOnPurpose(test_.name, finding.message)) continue;
      absl::StrAppend(&found[sources.Resolve(finding.loc).line], finding.message, "\n");
      for (const Diagnostic::Remark& note : finding.notes) {
        absl::StrAppend(&found[sources.Resolve(note.loc).line], note.message, "\n");
      }
    }
    uint32_t number = 0;
    for (const std::string_view line : absl::StrSplit(test_.source, '\n')) {
      const std::vector<std::string_view> parts = absl::StrSplit(line, "// finds: ");
      ++number;
      if (parts.size() == 1) continue;
      EXPECT_TRUE(absl::StrContains(found[number], parts[1]))
          << "line " << number << " should find: " << parts[1] << "\nbut finds: " << found[number];
      found.erase(number);
    }
    for (const auto& [line, text] : found) {
      ADD_FAILURE() << test_.name << ", line " << line << " finds: " << text;
    }
  }

  KernelCase test_;
};

absl::Status Register(const std::string& path) {
  ARGOT_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  ARGOT_ASSIGN_OR_RETURN(const std::vector<KernelCase> cases, ParseKernelCases(path, text));
  for (const KernelCase& test : cases) {
    const auto is_refused = [](const auto& error) {
      return error.first == "*" || error.first == "interpreter";
    };
    if (std::ranges::any_of(test.errors, is_refused)) continue;
    testing::RegisterTest("Check", test.name.c_str(), nullptr, nullptr, path.c_str(), 1,
                          [=] { return new CheckTest(test); });
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace argot::tests

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  absl::Status status = argc > 1 ? absl::OkStatus() : absl::InvalidArgumentError("no kernel files");
  for (int i = 1; i < argc; ++i) status.Update(argot::tests::Register(argv[i]));
  if (status.ok()) return RUN_ALL_TESTS();
  std::fprintf(stderr, "error: %s\n", status.ToString().c_str());
  return 1;
}
