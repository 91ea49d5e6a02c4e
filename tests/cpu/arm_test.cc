// Runs code for Arm under qemu, and compares it with the interpreter. ARGOT_TEST_KERNELS=A:B adds
// files of kernel cases, of which it runs those that take nothing but buffers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "backends/cpu/launch/features.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tests/cpu/random_kernel.h"
#include "tests/harness/harness.h"

namespace argot::cpu {
namespace {

using absl::StrCat;
using testing::ContainsRegex;
using testing::Not;

constexpr uint64_t kSve = uint64_t{1} << 35;
constexpr uint64_t kSve256 = kSve | uint64_t{1} << ARGOT_CPU_SVE_256;
constexpr uint64_t kSve512 = kSve256 | uint64_t{1} << ARGOT_CPU_SVE_512;

struct Machine {
  const char* options;  // For qemu's -cpu.
  uint64_t best;        // What the best version for it has of kSve512.
};
constexpr Machine kMachines[] = {{"cortex-a53", 0},
                                 {"max,sve-default-vector-length=16", kSve},
                                 {"max,sve-default-vector-length=32", kSve256},
                                 {"max,sve-default-vector-length=64", kSve512},
                                 {"max,sve-default-vector-length=256", kSve512}};

// Runs `command` with the paths that Bazel gives in the environment.
absl::Status Shell(const std::string& command) {
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  if (status == 0) return absl::OkStatus();
  return absl::AbortedError(StrCat(command, " ended with ", WEXITSTATUS(status)));
}

std::string TemporaryFile(std::string_view name) {
  return StrCat(std::getenv("TEST_TMPDIR"), "/", name);
}

void AppendWord(std::string& bytes, uint64_t word) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof(word));
}

// A kernel, linked with the runner, and its input.
class ArmProgram {
 public:
  static absl::StatusOr<ArmProgram> Build(const tests::KernelCase& test,
                                          const std::string& architectures) {
    ARGOT_ASSIGN_OR_RETURN(
        const compiler::Program program,
        tests::Compile(test, {.name = "cpu", .architecture = architectures, .for_runtime = true}));
    ARGOT_ASSIGN_OR_RETURN(const auto* entry, program.reflection.FindEntryPoint(test.entry));
    ArmProgram result;
    tests::KernelCase idle = test;
    idle.dispatch = {0, 0, 0};
    ARGOT_ASSIGN_OR_RETURN(result.before_, tests::Run(idle, "interpreter"));
    ARGOT_ASSIGN_OR_RETURN(result.expected_, tests::Run(test, "interpreter"));

    std::string input;
    for (const uint32_t count : test.dispatch) AppendWord(input, count);
    AppendWord(input, entry->uses.size());
    for (const compiler::Reflection::Use& use : entry->uses) {
      const ir::Global& parameter = program.reflection.parameters[use.parameter];
      if (program.reflection.types.kind(parameter.type) != ir::TypeKind::kBuffer ||
          !result.before_.contains(parameter.name) || program.reflection.uses_pointers) {
        return absl::UnimplementedError("the runner takes only buffers");
      }
      const std::string& bytes =
          result.before_.at(result.order_.emplace_back(parameter.name)).bytes;
      AppendWord(input, bytes.size());
      input += bytes;
    }
    ARGOT_RETURN_IF_ERROR(WriteFile(TemporaryFile("input"), input));
    ARGOT_RETURN_IF_ERROR(WriteFile(TemporaryFile("kernel.o"), program.artifact.bytes));
    ARGOT_RETURN_IF_ERROR(Shell(StrCat(
        R"("$LLD" --threads=1 "$RUNNER" "$TEST_TMPDIR/kernel.o" -o "$TEST_TMPDIR/program")",
        entry->name == "main" ? "" : " --defsym=argot_kernel_main=argot_kernel_" + entry->name)));
    return result;
  }

  // Gives the features of the version that ran.
  absl::StatusOr<uint64_t> Check(const tests::KernelCase& test, const Machine& machine) const {
    ARGOT_RETURN_IF_ERROR(
        Shell(StrCat(R"("$QEMU" -cpu )", machine.options,
                     R"( "$TEST_TMPDIR/program" <"$TEST_TMPDIR/input" >"$TEST_TMPDIR/output")")));
    ARGOT_ASSIGN_OR_RETURN(const std::string output, ReadFile(TemporaryFile("output")));
    uint64_t features = 0;
    size_t at = output.copy(reinterpret_cast<char*>(&features), sizeof(features));
    tests::Buffers actual = before_;
    for (const std::string& name : order_) {
      std::string& bytes = actual.at(name).bytes;
      bytes = output.substr(at, bytes.size());
      at += bytes.size();
    }
    ARGOT_RETURN_IF_ERROR(tests::Compare(test, actual, expected_));
    return features;
  }

 private:
  tests::Buffers before_, expected_;
  std::vector<std::string> order_;
};

std::vector<tests::KernelCase> CasesIn(const std::string& path) {
  return tests::ParseKernelCases(path, ReadFile(path).value()).value();
}

// One object has every version, and each machine must pick its own.
void CheckEverywhere(const tests::KernelCase& test, const absl::StatusOr<ArmProgram>& program) {
  ASSERT_TRUE(program.ok()) << test.name << ": " << program.status();
  for (const Machine& machine : kMachines) {
    const absl::StatusOr<uint64_t> features = program->Check(test, machine);
    ASSERT_TRUE(features.ok()) << test.name << " on " << machine.options << ": "
                               << features.status();
    EXPECT_EQ(*features & kSve512, machine.best) << machine.options;
  }
}

TEST(Arm, AgreesWithTheInterpreterAtEachVectorLength) {
  for (const char* path : {"tests/cpu/arm/kernels.slang", "tests/cpu/shapes.slang"}) {
    for (const tests::KernelCase& test : CasesIn(path))
      CheckEverywhere(test, ArmProgram::Build(test, "neon,sve"));
  }
  const char* more = std::getenv("ARGOT_TEST_KERNELS");
  for (const std::string_view path :
       absl::StrSplit(more == nullptr ? "" : more, ':', absl::SkipEmpty())) {
    for (tests::KernelCase& test : CasesIn(std::string(path))) {
      if (test.options.wave_size == 0) test.options.wave_size = 32;
      const absl::StatusOr<ArmProgram> program = ArmProgram::Build(test, "neon,sve");
      if (test.errors.empty() && !absl::IsUnimplemented(program.status()))
        CheckEverywhere(test, program);
    }
  }
}

TEST(Arm, RunsRandomKernels) {
  for (uint32_t seed = 0; seed < 4; ++seed) {
    tests::KernelCase test = RandomKernel(seed);
    test.name = StrCat("seed ", seed);
    CheckEverywhere(test, ArmProgram::Build(test, "neon,sve"));
  }
}

TEST(Arm, FindsNoVersionForAProcessorThatLacksAFeature) {
  const tests::KernelCase test = CasesIn("tests/cpu/arm/kernels.slang")[0];
  const absl::StatusOr<ArmProgram> program = ArmProgram::Build(test, "neoverse-v2");
  ASSERT_TRUE(program.ok()) << program.status();
  EXPECT_THAT(program->Check(test, kMachines[0]).status().message(),
              testing::EndsWith("ended with 3"));
  EXPECT_TRUE(program->Check(test, kMachines[1]).ok());
}

TEST(Arm, UsesSveOnlyWhereAsked) {
  const tests::KernelCase saxpy = CasesIn("tests/cpu/arm/kernels.slang")[0];
  const auto code = [&](const char* architecture) {
    return tests::Compile(saxpy, {"cpu", architecture, "assembly"}).value().artifact.bytes;
  };
  EXPECT_THAT(code("neon"),
              AllOf(ContainsRegex("fmul\tv[0-9]+\\.4s"), Not(ContainsRegex("z[0-9]+\\.s"))));
  const std::string sve = code("sve");
  for (const std::string_view bits : {"128", "256", "512"}) {
    const size_t start = sve.find(StrCat("\nmain.sve_", bits, ":"));
    ASSERT_NE(start, std::string::npos) << bits;
    const std::string function = sve.substr(start, sve.find(".Lfunc_end", start) - start);
    EXPECT_THAT(function, ContainsRegex("st1w\t\\{ z[0-9]+\\.s \\}, p")) << bits;
    if (bits != "128") EXPECT_THAT(function, ContainsRegex("fmul\tz[0-9]+\\.s")) << bits;
  }
}

}  // namespace
}  // namespace argot::cpu
