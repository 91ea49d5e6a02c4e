// A matrix product, tiled through groupshared memory.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/example.h"
#include "support/status_macros.h"

namespace argot::examples {
namespace {

absl::StatusOr<std::string> Run(Runner& kernel) {
  // None is a whole number of tiles.
  constexpr uint32_t kRows = 150, kColumns = 201, kDepth = 99;
  const std::vector<float> a = RandomFloats(kRows * kDepth, 1);
  const std::vector<float> b = RandomFloats(kDepth * kColumns, 2);

  kernel.Set("rows", kRows);
  kernel.Set("columns", kColumns);
  kernel.Set("depth", kDepth);
  kernel.Bind("a", a);
  kernel.Bind("b", b);
  const auto c = kernel.Bind("c", std::vector<float>(kRows * kColumns));
  kernel.Launch(kColumns, kRows);

  std::vector<double> expected(kRows * kColumns);
  for (uint32_t i = 0; i < expected.size(); ++i) {
    for (uint32_t k = 0; k < kDepth; ++k) {
      expected[i] += double{a[i / kColumns * kDepth + k]} * b[k * kColumns + i % kColumns];
    }
  }
  ARGOT_RETURN_IF_ERROR(CheckClose(Download<float>(*c), expected, 1e-5));
  return absl::StrCat("the ", kRows, " by ", kColumns, " product is right");
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/matmul.slang", argot::examples::Run);
}
