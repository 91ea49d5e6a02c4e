#pragma once

#include <cstdint>
#include <span>

namespace argot::bench {

// As in mandelbrot.slang.
struct View {
  float left, top, step;
  uint32_t width, height, limit;
};

// The kernel's loop in plain C++, at -O3 and for the best of x86-64's levels that runs here.
void ScalarMandelbrot(const View& view, std::span<uint32_t> counts);
// The same in float64.
void ReferenceMandelbrot(const View& view, std::span<uint32_t> counts);

}  // namespace argot::bench
