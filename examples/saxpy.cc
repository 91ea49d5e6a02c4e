// y += a * x, on a million floats.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/example.h"
#include "support/status_macros.h"

namespace argot::examples {
namespace {

absl::StatusOr<std::string> Run(Runner& kernel) {
  constexpr uint32_t kCount = 1'000'003;  // Not a whole number of groups.
  constexpr float kScale = 2.5;
  const std::vector<float> x = RandomFloats(kCount, 1);
  const std::vector<float> y = RandomFloats(kCount, 2);

  kernel.Set("a", kScale);
  kernel.Bind("x", x);
  const auto result = kernel.Bind("y", y);
  kernel.Launch(kCount);

  std::vector<double> expected(kCount);
  for (uint32_t i = 0; i < kCount; ++i) expected[i] = double{kScale} * x[i] + y[i];
  ARGOT_RETURN_IF_ERROR(CheckClose(Download<float>(*result), expected, 1e-6));
  return absl::StrCat("all ", kCount, " elements are right");
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/saxpy.slang", argot::examples::Run);
}
