// Sums a million floats. Each launch reduces the last one's sums, which stay on the device.

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/example.h"
#include "support/status_macros.h"

namespace argot::examples {
namespace {

absl::StatusOr<std::string> Run(Runner& kernel) {
  constexpr uint32_t kCount = 1'000'003, kGroupSize = 256;
  const std::vector<float> values = RandomFloats(kCount, 1);

  auto sums = kernel.Bind("values", values);
  for (uint32_t count = kCount; count > 1;) {
    const uint32_t groups = (count + kGroupSize - 1) / kGroupSize;
    kernel.Bind("values", sums);
    sums = kernel.Bind("sums", std::vector<float>(groups));
    kernel.Launch(count);
    count = groups;
  }

  const std::vector<float> total = Download<float>(*sums);
  const double expected[] = {std::accumulate(values.begin(), values.end(), 0.0)};
  ARGOT_RETURN_IF_ERROR(CheckClose(total, expected, 1e-5));
  return absl::StrCat("the sum of ", kCount, " floats is right: ", total[0]);
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/reduction.slang",
                                       argot::examples::Run);
}
