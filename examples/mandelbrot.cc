// Draws the Mandelbrot set, and writes it to mandelbrot.png.

#include <png.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/example.h"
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

absl::Status WritePicture(const std::string& path, const std::vector<uint32_t>& steps) {
  std::vector<uint8_t> pixels;
  for (const uint32_t count : steps) {
    const double heat = count == kMaxSteps ? 0 : std::sqrt(static_cast<double>(count) / kMaxSteps);
    for (const double channel : {heat * heat * 3, heat * 1.5, std::sqrt(heat)}) {
      pixels.push_back(static_cast<uint8_t>(255 * std::fmin(channel, 1)));
    }
  }
  png_image image{
      .version = PNG_IMAGE_VERSION, .width = kWidth, .height = kHeight, .format = PNG_FORMAT_RGB};
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) != 0) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(absl::StrCat("cannot write ", path, ": ", image.message));
}

// Bazel runs programs and tests in a folder of its own, and says where their files should go.
std::filesystem::path OutputFolder() {
  for (const char* variable : {"BUILD_WORKING_DIRECTORY", "TEST_UNDECLARED_OUTPUTS_DIR"}) {
    if (const char* folder = std::getenv(variable)) return folder;
  }
  return {};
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

  const std::string path = OutputFolder() / "mandelbrot.png";
  ARGOT_RETURN_IF_ERROR(WritePicture(path, steps));
  return absl::StrCat(summary, "; wrote ", path);
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/mandelbrot.slang",
                                       argot::examples::Run);
}
