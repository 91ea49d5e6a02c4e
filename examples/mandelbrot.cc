// Draws the Mandelbrot set, and writes it to mandelbrot.png.

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/example.h"
#include "examples/picture.h"
#include "support/status_macros.h"

namespace argot::examples {
namespace {

constexpr uint32_t kWidth = 900, kHeight = 600, kMaxSteps = 200;
constexpr std::array<float, 2> kCorner = {-2.4F, -1.2F};
constexpr float kPixelSize = 0.004F;

uint32_t StepsToEscape(uint32_t column, uint32_t row) {
  const float cx = kCorner[0] + static_cast<float>(column) * kPixelSize;
  const float cy = kCorner[1] + static_cast<float>(row) * kPixelSize;
  uint32_t count = 0;
  for (float x = 0, y = 0; count < kMaxSteps && x * x + y * y <= 4; ++count) {
    const float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return count;
}

std::vector<uint8_t> Colours(const std::vector<uint32_t>& steps) {
  std::vector<uint8_t> pixels;
  for (const uint32_t count : steps) {
    const double heat = count == kMaxSteps ? 0 : std::sqrt(static_cast<double>(count) / kMaxSteps);
    for (const double channel : {heat * heat * 3, heat * 1.5, std::sqrt(heat)}) {
      pixels.push_back(static_cast<uint8_t>(255 * std::fmin(channel, 1)));
    }
  }
  return pixels;
}

absl::StatusOr<std::string> Run(Runner& kernel) {
  kernel.Set("corner", kCorner);
  kernel.Set("pixelSize", kPixelSize);
  kernel.Set("maxSteps", kMaxSteps);
  kernel.Set("size", std::array{kWidth, kHeight});
  const auto buffer = kernel.Bind("steps", std::vector<uint32_t>(kWidth * kHeight));
  kernel.Launch(kWidth, kHeight);

  // A target may fuse a multiply and an add, which changes the chaotic points on the boundary.
  const std::vector<uint32_t> steps = Download<uint32_t>(*buffer);
  size_t same = 0;
  for (uint32_t i = 0; i < steps.size(); ++i) {
    if (steps[i] == StepsToEscape(i % kWidth, i / kWidth)) ++same;
  }
  const std::string summary = absl::StrCat(same, " of ", steps.size(), " pixels match C++");
  if (same < steps.size() * 995 / 1000) return absl::DataLossError("only " + summary);

  ARGOT_ASSIGN_OR_RETURN(const std::string path,
                         WritePicture("mandelbrot.png", kWidth, Colours(steps)));
  return absl::StrCat(summary, "; wrote ", path);
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/mandelbrot.slang",
                                       argot::examples::Run);
}
