// Runs the cases of kernel files (see kernel_case.h) on one target, unoptimized and optimized, and
// compares each run with the unoptimized interpreter. kernel_test.bzl gives its arguments.

#include <gtest/gtest.h>

#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tests/harness/harness.h"

namespace argot::tests {
namespace {

constexpr uint32_t kLevels[] = {0, 2};

struct Settings {
  compiler::Target target;
  bool compile_only = false;
  uint32_t wave_size = 0;
  uint32_t device_wave_size = 0;
};

class KernelTest : public testing::Test {
 public:
  KernelTest(KernelCase test, Settings settings)
      : test_(std::move(test)), settings_(std::move(settings)) {}

  void TestBody() override {
    if (const std::string* reason = ForTarget(test_.skips)) GTEST_SKIP() << *reason;
    if (const std::string* text = ForTarget(test_.errors)) {
      const absl::Status status = Compile(test_, settings_.target).status();
      EXPECT_TRUE(absl::IsInvalidArgument(status) &&
                  status.message().find(*text) != std::string_view::npos)
          << "expected an error with \"" << *text << "\", got " << status;
      return;
    }
    const absl::Status status = settings_.compile_only ? CompileAtEachLevel() : RunAtEachLevel();
    EXPECT_TRUE(status.ok()) << status.message();
  }

 private:
  const std::string* ForTarget(const KernelCase::Pairs& list) const {
    for (const auto& [target, text] : list) {
      if (target == "*" || target == settings_.target.name) return &text;
    }
    return nullptr;
  }

  KernelCase AtLevel(uint32_t level) const {
    KernelCase test = test_;
    test.options.optimization = level;
    if (test.options.wave_size == 0) test.options.wave_size = settings_.wave_size;
    return test;
  }

  static absl::Status During(std::string_view target, uint32_t level, const absl::Status& status) {
    return {status.code(), absl::StrCat(target, " at -O", level, ": ", status.message())};
  }

  absl::Status CompileAtEachLevel() const {
    for (const uint32_t level : kLevels) {
      const absl::Status status = Compile(AtLevel(level), settings_.target).status();
      ARGOT_RETURN_IF_ERROR(During(settings_.target.name, level, status));
    }
    return absl::OkStatus();
  }

  absl::Status RunAndCompare(uint32_t level, const Buffers& expected) const {
    ARGOT_ASSIGN_OR_RETURN(const Buffers actual, tests::Run(AtLevel(level), settings_.target.name));
    ARGOT_RETURN_IF_ERROR(CheckExpectations(test_, actual));
    return Compare(test_, actual, expected);
  }

  absl::Status RunAtEachLevel() const {
    KernelCase oracle = AtLevel(0);
    if (oracle.options.wave_size == 0) oracle.options.wave_size = settings_.device_wave_size;
    const absl::StatusOr<Buffers> expected = tests::Run(oracle, "interpreter");
    ARGOT_RETURN_IF_ERROR(During("the oracle", 0, expected.status()));
    if (expected->empty()) return absl::InvalidArgumentError("the case binds no buffer");
    ARGOT_RETURN_IF_ERROR(During("the oracle", 0, CheckExpectations(test_, *expected)));
    for (const uint32_t level : kLevels) {
      if (level == 0 && settings_.target.name == "interpreter") continue;
      ARGOT_RETURN_IF_ERROR(During(settings_.target.name, level, RunAndCompare(level, *expected)));
    }
    return absl::OkStatus();
  }

  KernelCase test_;
  Settings settings_;
};

absl::StatusOr<uint32_t> AskWaveSize(std::string_view target) {
  const KernelCase probe = {.path = "wave_size.slang",
                            .source = R"(RWStructuredBuffer<uint> lanes;
                                [numthreads(128, 1, 1)] void main() { lanes[0] = WaveActiveSum(1); })",
                            .binds = {{"lanes", "zeros:1"}}};
  ARGOT_ASSIGN_OR_RETURN(const Buffers buffers, Run(probe, target));
  uint32_t lanes = 0;
  std::memcpy(&lanes, buffers.at("lanes").bytes.data(), sizeof(lanes));
  return lanes;
}

// Flags apply to the files that follow them.
absl::Status Register(std::span<char*> arguments) {
  Settings settings;
  for (std::string_view argument : arguments) {
    if (absl::ConsumePrefix(&argument, "--target=")) {
      settings.target.name = argument;
    } else if (absl::ConsumePrefix(&argument, "--compile-for=")) {
      settings.compile_only = true;
      settings.target.architecture = argument;
    } else if (absl::ConsumePrefix(&argument, "--wave-size=")) {
      if (!absl::SimpleAtoi(argument, &settings.wave_size)) {
        return absl::InvalidArgumentError("bad --wave-size");
      }
    } else if (argument == "--ask-wave-size") {
      ARGOT_ASSIGN_OR_RETURN(settings.device_wave_size, AskWaveSize(settings.target.name));
    } else if (absl::ConsumePrefix(&argument, "--device-wave-size=")) {
      if (!absl::SimpleAtoi(argument, &settings.device_wave_size)) {
        return absl::InvalidArgumentError("bad --device-wave-size");
      }
    } else {
      const std::string path(argument);
      ARGOT_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
      ARGOT_ASSIGN_OR_RETURN(const std::vector<KernelCase> cases, ParseKernelCases(path, text));
      for (const KernelCase& test : cases) {
        testing::RegisterTest(settings.target.name.c_str(), test.name.c_str(), nullptr, nullptr,
                              path.c_str(), 1, [=] { return new KernelTest(test, settings); });
      }
    }
  }
  if (testing::UnitTest::GetInstance()->total_test_count() != 0) return absl::OkStatus();
  return absl::InvalidArgumentError("no kernel files");
}

}  // namespace
}  // namespace argot::tests

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const absl::Status status = argot::tests::Register({argv + 1, argv + argc});
  if (status.ok()) return RUN_ALL_TESTS();
  std::fprintf(stderr, "error: %s\n", status.ToString().c_str());
  return 1;
}
