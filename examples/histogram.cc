// Counts the bytes of a buffer with atomics.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/example.h"

namespace argot::examples {
namespace {

absl::StatusOr<std::string> Run(Runner& kernel) {
  constexpr uint32_t kBytes = 1'000'001, kWords = (kBytes + 3) / 4, kBins = 256;
  const std::vector<float> numbers = RandomFloats(kBytes, 1);
  std::vector<uint8_t> bytes(4 * kWords);
  std::vector<uint32_t> expected(kBins);
  for (uint32_t i = 0; i < kBytes; ++i) {
    // Squaring crowds the low bins, so that invocations contend for them.
    bytes[i] = static_cast<uint8_t>(numbers[i] * numbers[i] * kBins);
    ++expected[bytes[i]];
  }

  kernel.Set("byteCount", kBytes);
  kernel.Bind("bytes", bytes);
  const auto bins = kernel.Bind("bins", std::vector<uint32_t>(kBins));
  kernel.Launch(kWords);

  if (Download<uint32_t>(*bins) != expected) return absl::DataLossError("the counts are wrong");
  return absl::StrCat("all ", kBins, " counts of ", kBytes, " bytes are right");
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/histogram.hlsl", argot::examples::Run);
}
