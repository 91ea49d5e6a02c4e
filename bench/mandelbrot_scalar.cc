#include "bench/mandelbrot_scalar.h"

namespace argot::bench {
namespace {

template <typename Real>
[[gnu::always_inline]] inline void Draw(View view, std::span<uint32_t> counts) {
  for (uint32_t y = 0; y < view.height; ++y) {
    for (uint32_t x = 0; x < view.width; ++x) {
      const Real cr = view.left + static_cast<Real>(x) * view.step;
      const Real ci = view.top + static_cast<Real>(y) * view.step;
      Real zr = cr;
      Real zi = ci;
      uint32_t count = 0;
      for (; count < view.limit; ++count) {
        if (zr * zr + zi * zi > 4) break;
        const Real next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
      }
      counts[y * view.width + x] = count;
    }
  }
}

[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] void DrawFloats(
    const View& view, std::span<uint32_t> counts) {
  Draw<float>(view, counts);
}

}  // namespace

void ScalarMandelbrot(const View& view, std::span<uint32_t> counts) { DrawFloats(view, counts); }

void ReferenceMandelbrot(const View& view, std::span<uint32_t> counts) {
  Draw<double>(view, counts);
}

}  // namespace argot::bench
