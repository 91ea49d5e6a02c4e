// Compares random kernels with the interpreter. ARGOT_TEST_SEEDS=FIRST:END runs other seeds.
#include <gtest/gtest.h>

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "tests/cpu/architectures.h"
#include "tests/cpu/random_kernel.h"
#include "tests/harness/harness.h"

namespace argot::cpu {
namespace {

absl::Status Check(uint32_t seed, const std::string& architecture) {
  tests::KernelCase test = RandomKernel(seed);
  test.options.optimization = 0;
  const absl::StatusOr<tests::Buffers> expected = tests::Run(test, "interpreter");
  if (!expected.ok()) return expected.status();

  test.options.optimization = seed % 3;
  test.options.debug_lines = seed % 5 == 0;
  const absl::StatusOr<compiler::Program> program =
      tests::Compile(test, {.name = "cpu",
                            .architecture = architecture,
                            .settings = {{"lanes", std::to_string(test.options.wave_size)}},
                            .for_runtime = true});
  if (!program.ok()) return program.status();
  // Where AVX-512 can't run, it must at least compile.
  if (seed % 4 == 0 && !__builtin_cpu_supports("x86-64-v4")) {
    const absl::Status status = tests::Compile(test, {"cpu", "x86-64-v4"}).status();
    if (!status.ok()) return status;
  }
  const absl::StatusOr<tests::Buffers> actual = tests::Run(test, *program);
  return actual.ok() ? tests::Compare(test, *actual, *expected) : actual.status();
}

class RandomKernels : public LevelTest {};
ARGOT_FOR_EACH_LEVEL(RandomKernels);

TEST_P(RandomKernels, AgreeWithTheInterpreter) {
  uint32_t first = 20 * (GetParam() - 2);
  uint32_t end = first + 20;
  if (const char* seeds = std::getenv("ARGOT_TEST_SEEDS")) {
    const std::pair<std::string, std::string> range = absl::StrSplit(seeds, ':');
    ASSERT_TRUE(absl::SimpleAtoi(range.first, &first) && absl::SimpleAtoi(range.second, &end));
  }
  for (uint32_t seed = first; seed < end; ++seed) {
    const absl::Status status = Check(seed, architecture());
    ASSERT_TRUE(status.ok()) << "seed " << seed << ": " << status.message() << "\n"
                             << RandomKernel(seed).source;
  }
}

}  // namespace
}  // namespace argot::cpu
