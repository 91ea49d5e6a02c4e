#include "backends/llvm/simt/testing/codegen.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <regex>
#include <set>

#include "absl/strings/str_cat.h"
#include "support/check.h"
#include "support/files.h"

namespace argot::simt::testing {
namespace {

template <typename T>
T Require(absl::StatusOr<T> result) {
  ARGOT_CHECK(result.ok(), result.status().message());
  return *std::move(result);
}

}  // namespace

const std::vector<tests::KernelCase>& AllCases() {
  static const auto* const kCases = [] {
    auto* cases = new std::vector<tests::KernelCase>;
    const std::filesystem::directory_iterator folder("backends/llvm/simt/testdata");
    for (const auto& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
      for (const auto& test : Require(tests::ParseKernelCases(path, Require(ReadFile(path))))) {
        cases->push_back(test);
      }
    }
    ARGOT_CHECK(!cases->empty());
    return cases;
  }();
  return *kCases;
}

tests::KernelCase Case(std::string_view name) {
  const auto found =
      std::ranges::find_if(AllCases(), [&](const auto& test) { return test.name.ends_with(name); });
  ARGOT_CHECK(found != AllCases().end(), name);
  return *found;
}

tests::KernelCase FromText(std::string ir) { return {.path = "k.ir", .source = std::move(ir)}; }

tests::KernelCase FromSlang(std::string source) {
  return {.path = "k.slang", .source = std::move(source)};
}

std::string Generate(const tests::KernelCase& test, const compiler::Target& target) {
  return Require(tests::Compile(test, target)).artifact.bytes;
}

std::string Refusal(const tests::KernelCase& test, const compiler::Target& target) {
  const absl::Status status = tests::Compile(test, target).status();
  ARGOT_CHECK(!status.ok(), "it compiled");
  return std::string(status.message());
}

std::string RunTool(std::string_view command, std::string_view input) {
  // NOLINTBEGIN(concurrency-mt-unsafe,cert-env33-c,bugprone-command-processor): a test's own
  // command.
  const std::string folder = std::getenv("TEST_TMPDIR");
  ARGOT_CHECK(WriteFile(folder + "/in", input).ok());
  const int status = std::system(absl::StrCat(R"(IN="$TEST_TMPDIR/in" OUT="$TEST_TMPDIR/out"; ()",
                                              command, R"() >"$TEST_TMPDIR/log" 2>&1)")
                                     .c_str());
  // NOLINTEND(concurrency-mt-unsafe,cert-env33-c,bugprone-command-processor)
  std::string log = Require(ReadFile(folder + "/log"));
  ARGOT_CHECK(status == 0, log);
  return log;
}

int Count(std::string_view text, std::string_view part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

std::vector<uint64_t> Numbers(const std::string& text, const std::string& pattern) {
  std::vector<uint64_t> numbers;
  const std::regex expression(pattern);
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end;
       ++match) {
    numbers.push_back(std::stoull((*match)[1], nullptr, 0));
  }
  return numbers;
}

}  // namespace argot::simt::testing
