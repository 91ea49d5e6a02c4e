// Fits soft ellipses to a picture by gradient descent. fit_picture.png shows the picture, the first
// guess and the result.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "examples/example.h"
#include "examples/picture.h"
#include "support/status_macros.h"

namespace argot::examples {
namespace {

using Colour = std::array<float, 3>;
using Image = std::vector<Colour>;

constexpr uint32_t kShapes = 48, kNumbers = 9;  // As in the kernel.
constexpr uint32_t kFitSize = 64, kShownSize = 256;
constexpr int kSteps = 200;
constexpr std::array<float, kNumbers> kRates = {0.01F, 0.01F, 0.05F, 0.05F, 0.05F,
                                                0.02F, 0.02F, 0.02F, 0.2F};

// A sun that sets behind two hills.
Colour Scene(float x, float y) {
  if (y > 0.8F + 0.07F * std::cos(5 * x)) return {0.08F, 0.2F, 0.15F};
  if (y > 0.62F + 0.1F * std::sin(7 * x)) return {0.3F, 0.25F, 0.45F};
  if (std::hypot(x - 0.35F, y - 0.4F) < 0.15F) return {1, 0.92F, 0.55F};
  return {0.25F + 1.05F * y, 0.35F + 0.3F * y, 0.75F - 0.6F * y};
}

Image Draw(uint32_t size) {
  Image image;
  const auto centre = [&](uint32_t at) { return (static_cast<float>(at) + 0.5F) / size; };
  for (uint32_t i = 0; i < size * size; ++i)
    image.push_back(Scene(centre(i % size), centre(i / size)));
  return image;
}

// Grey circles at random, the largest at the back.
std::vector<float> FirstGuess() {
  std::vector<float> shapes = RandomFloats(kShapes * kNumbers, 1);
  for (uint32_t i = 0; i < kShapes; ++i) {
    float* shape = &shapes[i * kNumbers];
    shape[2] = shape[3] = 1.2F + 1.5F * static_cast<float>(i) / kShapes;
    std::fill_n(shape + 5, 3, shape[5]);
  }
  return shapes;
}

Image Paint(Runner& kernel, const std::vector<float>& shapes) {
  kernel.Set("learns", uint32_t{0});
  kernel.Set("size", kShownSize);
  kernel.Bind("shapes", shapes);
  const auto painted = kernel.Bind("painted", Image(kShownSize * kShownSize));
  kernel.Launch(kShownSize, kShownSize);
  return Download<Colour>(*painted);
}

// By Adam, with steps that shrink to nothing.
void Fit(Runner& kernel, std::vector<float>& shapes) {
  kernel.Set("learns", uint32_t{1});
  kernel.Set("size", kFitSize);
  kernel.Bind("wanted", Draw(kFitSize));
  std::vector<float> mean(shapes.size()), square(shapes.size());
  for (int step = 0; step < kSteps; ++step) {
    kernel.Bind("shapes", shapes);
    const auto buffer = kernel.Bind("gradient", std::vector<float>(shapes.size()));
    kernel.Launch(kFitSize, kFitSize);
    const std::vector<float> gradient = Download<float>(*buffer);
    const float pace = 1 - static_cast<float>(step) / kSteps;
    for (size_t i = 0; i < shapes.size(); ++i) {
      mean[i] = std::lerp(mean[i], gradient[i], 0.1F);
      square[i] = std::lerp(square[i], gradient[i] * gradient[i], 0.02F);
      shapes[i] -= pace * kRates[i % kNumbers] * mean[i] / (std::sqrt(square[i]) + 1e-6F);
    }
  }
}

// The peak signal-to-noise ratio.
double Decibels(const Image& image, const Image& wanted) {
  double sum = 0;
  for (size_t i = 0; i < image.size(); ++i) {
    for (size_t c = 0; c < 3; ++c) sum += std::pow(image[i][c] - wanted[i][c], 2);
  }
  return -10 * std::log10(sum / (3.0 * static_cast<double>(image.size())));
}

absl::StatusOr<std::string> Run(Runner& kernel) {
  std::vector<float> shapes = FirstGuess();
  const Image wanted = Draw(kShownSize);
  const Image before = Paint(kernel, shapes);
  Fit(kernel, shapes);
  const Image after = Paint(kernel, shapes);
  const std::string summary =
      absl::StrFormat("from %.1f dB to %.1f dB in %d steps", Decibels(before, wanted),
                      Decibels(after, wanted), kSteps);
  if (!(Decibels(after, wanted) > 27)) return absl::DataLossError("only " + summary);

  std::vector<uint8_t> pixels;
  for (uint32_t row = 0; row < kShownSize; ++row) {
    for (const Image* image : {&wanted, &before, &after}) {
      for (const Colour& colour : std::span(*image).subspan(row * kShownSize, kShownSize)) {
        for (const float channel : colour)
          pixels.push_back(static_cast<uint8_t>(255 * std::clamp(channel, 0.0F, 1.0F)));
      }
    }
  }
  ARGOT_ASSIGN_OR_RETURN(const std::string path,
                         WritePicture("fit_picture.png", 3 * kShownSize, pixels));
  return summary + "; wrote " + path;
}

}  // namespace
}  // namespace argot::examples

int main(int argc, char** argv) {
  return argot::examples::RunOnTargets(argc, argv, "examples/fit_picture.slang",
                                       argot::examples::Run);
}
