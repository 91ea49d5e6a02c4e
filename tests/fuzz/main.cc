// libFuzzer's entry points, for the parser that the first argument names. The second is a folder
// for the corpus, which this first fills with seeds from the files of FUZZ_SEEDS. libFuzzer's own
// flags follow.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "support/check.h"
#include "support/files.h"
#include "tests/fuzz/parsers.h"

namespace argot::tests {
namespace {

// Larger ones make every run slow, and reach no more code.
constexpr size_t kMaxSeedBytes = 8192;

const Parser* chosen = nullptr;

void Sow(const std::filesystem::path& corpus, std::string_view paths) {
  std::set<std::string> seeds;
  for (const std::string_view each : absl::StrSplit(paths, ' ', absl::SkipEmpty())) {
    const std::string path(each);
    const absl::StatusOr<std::string> text = ReadFile(path);
    ARGOT_CHECK(text.ok(), text.status().message());
    for (std::string& seed : chosen->seeds(path, *text)) {
      if (seed.size() <= kMaxSeedBytes) seeds.insert(std::move(seed));
    }
  }
  std::filesystem::create_directories(corpus);
  size_t written = 0;
  size_t accepted = 0;
  for (const std::string& seed : seeds) {
    const absl::Status status = WriteFile(corpus / absl::StrCat("seed-", written++), seed);
    ARGOT_CHECK(status.ok(), status.message());
    accepted += chosen->feed(seed) ? 1 : 0;
  }
  std::printf("%zu seeds, of which %zu are accepted\n", written, accepted);
  ARGOT_CHECK(accepted * 3 > written, "too few seeds get past the parser");
}

}  // namespace
}  // namespace argot::tests

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  namespace tests = argot::tests;
  const auto parsers = tests::Parsers();
  const auto found = std::ranges::find(parsers, *argc > 2 ? (*argv)[1] : "", &tests::Parser::name);
  if (found == parsers.end()) {
    std::fputs("usage: fuzz source|ir_text|portable_ir|npy FOLDER|FILE [FLAG...]\n", stderr);
    std::exit(2);
  }
  tests::chosen = &*found;
  const char* const seeds = std::getenv("FUZZ_SEEDS");
  if (seeds != nullptr && !std::filesystem::is_regular_file((*argv)[2])) {
    tests::Sow((*argv)[2], seeds);
  }
  (*argv)[1] = (*argv)[0];
  ++*argv;
  --*argc;
  return 0;
}

// An internal error is not caught, so it is a crash.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  argot::tests::chosen->feed({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
