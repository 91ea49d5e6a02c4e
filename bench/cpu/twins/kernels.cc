// The kernels as one would write them in C++ with OpenMP. Each takes its case's buffers, its size,
// and a range of items, which are rows or blocks. The benchmark compiles this for the machine that
// it runs on.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

#define KERNEL(name)                                                                       \
  extern "C" void name(void** buffers, [[maybe_unused]] int n, [[maybe_unused]] int first, \
                       [[maybe_unused]] int end)
#define BUFFER(type, name, index) auto* __restrict name = static_cast<type*>(buffers[index])

namespace {

// Enough lanes to hide the latency of a loop that each runs on its own.
constexpr int kLanes = 32;
using LaneFloats = std::array<float, kLanes>;

constexpr float kFar = 1e30F;

[[gnu::always_inline]] inline float Ramp(float v, float peak) {
  return std::min(std::max(1.5F - std::abs(4 * v - peak), 0.0F), 1.0F);
}

[[gnu::always_inline]] inline float Normal(float x) {
  const float k = 1 / (1 + 0.2316419F * std::abs(x));
  const float p =
      k * (0.31938153F +
           k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * std::exp(-0.5F * x * x) * p;
  return x > 0 ? 1 - tail : tail;
}

[[gnu::always_inline]] inline float Enter(float x, float y, float z, float dx, float dy, float dz,
                                          const float* sphere) {
  const float to_x = sphere[0] - x, to_y = sphere[1] - y, to_z = sphere[2] - z;
  const float along = to_x * dx + to_y * dy + to_z * dz;
  const float inside =
      along * along - (to_x * to_x + to_y * to_y + to_z * to_z - sphere[3] * sphere[3]);
  const float t = along - std::sqrt(inside);
  return inside > 0 && t > 0 ? t : kFar;
}

}  // namespace

KERNEL(pointwise) {
  BUFFER(float, a, 0);
  BUFFER(float, b, 1);
  BUFFER(float, result, 2);
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) result[i] = std::sqrt(a[i] * b[i] + a[i]);
}

KERNEL(heatmap) {
  BUFFER(float, field, 0);
  BUFFER(float, result, 1);
#pragma omp parallel for simd
  for (int64_t i = 0; i < int64_t{n} * n; ++i) {
    const float v = field[i];
    result[3 * i] = Ramp(v, 3);
    result[3 * i + 1] = Ramp(v, 2);
    result[3 * i + 2] = Ramp(v, 1);
  }
}

KERNEL(mandelbrot) {
  BUFFER(float, view, 0);
  BUFFER(int, result, 1);
#pragma omp parallel for schedule(dynamic)
  for (int y = first; y < end; ++y) {
    const float ci = view[1] + static_cast<float>(y) * view[2];
    for (int x = 0; x < n; x += kLanes) {
      LaneFloats cr, zr, zi;
      std::array<int, kLanes> counts = {};
      for (int i = 0; i < kLanes; ++i) {
        zr[i] = cr[i] = view[0] + static_cast<float>(x + i) * view[2];
        zi[i] = ci;
      }
      for (int step = 0, near = 1; step < 256 && near != 0; ++step) {
        near = 0;
#pragma omp simd reduction(| : near)
        for (int i = 0; i < kLanes; ++i) {
          // A point that has left never comes back.
          const int stays = zr[i] * zr[i] + zi[i] * zi[i] <= 4 ? -1 : 0;
          const float next = zr[i] * zr[i] - zi[i] * zi[i] + cr[i];
          zi[i] = 2 * zr[i] * zi[i] + ci;
          zr[i] = next;
          counts[i] -= stays;
          near |= stays;
        }
      }
      std::ranges::copy(counts, result + y * n + x);
    }
  }
}

KERNEL(black_scholes) {
  BUFFER(float, spot, 0);
  BUFFER(float, strike, 1);
  BUFFER(float, years, 2);
  BUFFER(float, result, 3);
  constexpr float kRate = 0.02F, kVolatility = 0.3F;
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float s = spot[i], x = strike[i], t = years[i];
    const float spread = kVolatility * std::sqrt(t);
    const float d = (std::log(s / x) + (kRate + 0.5F * kVolatility * kVolatility) * t) / spread;
    result[i] = s * Normal(d) - x * std::exp(-kRate * t) * Normal(d - spread);
  }
}

KERNEL(nbody) {
  BUFFER(float, bodies, 0);
  BUFFER(float, result, 1);
#pragma omp parallel for
  for (int start = 0; start < n; start += kLanes) {
    std::array<LaneFloats, 3> here, pull = {};
    for (int i = 0; i < 3 * kLanes; ++i) here[i % 3][i / 3] = bodies[4 * (start + i / 3) + i % 3];
    for (const float* other = bodies; other != bodies + 4 * n; other += 4) {
#pragma omp simd
      for (int i = 0; i < kLanes; ++i) {
        const float dx = other[0] - here[0][i], dy = other[1] - here[1][i],
                    dz = other[2] - here[2][i];
        const float inverse = 1 / std::sqrt(0.01F + dx * dx + dy * dy + dz * dz);
        const float weight = other[3] * inverse * (inverse * inverse);
        pull[0][i] += dx * weight;
        pull[1][i] += dy * weight;
        pull[2][i] += dz * weight;
      }
    }
    for (int i = 0; i < 3 * kLanes; ++i) result[3 * start + i] = pull[i % 3][i / 3];
  }
}

KERNEL(stencil) {
  BUFFER(float, grid, 0);
  BUFFER(float, result, 1);
#pragma omp parallel for
  for (int z = 1; z < n - 1; ++z) {
    for (int y = 1; y < n - 1; ++y) {
      const float* row = grid + (z * n + y) * n;
      float* to = result + (z * n + y) * n;
#pragma omp simd
      for (int x = 1; x < n - 1; ++x) {
        const float around =
            row[x - 1] + row[x + 1] + row[x - n] + row[x + n] + row[x - n * n] + row[x + n * n];
        to[x] = 0.4F * row[x] + 0.1F * around;
      }
    }
  }
}

KERNEL(spheres) {
  BUFFER(float, scene, 0);
  BUFFER(float, result, 1);
  const float step = 1 / static_cast<float>(n);
#pragma omp parallel for schedule(dynamic)
  for (int row = first; row < end; ++row) {
    for (int column = 0; column < n; column += kLanes) {
      LaneFloats x, y, z, nearest, lit;
      std::array<int, kLanes> hit = {};
#pragma omp simd
      for (int i = 0; i < kLanes; ++i) {
        const float u = static_cast<float>(column + i) * step - 0.5F;
        const float v = static_cast<float>(row) * step - 0.5F;
        z[i] = 1 / std::sqrt(u * u + v * v + 1);
        x[i] = u * z[i];
        y[i] = v * z[i];
        nearest[i] = kFar;
      }
      for (int sphere = 0; sphere < 64; ++sphere) {
#pragma omp simd
        for (int i = 0; i < kLanes; ++i) {
          const float t = Enter(0, 0, 0, x[i], y[i], z[i], scene + 4 * sphere);
          hit[i] = t < nearest[i] ? sphere : hit[i];
          nearest[i] = std::min(t, nearest[i]);
        }
      }
      int any_lit = 0;
#pragma omp simd reduction(| : any_lit)
      for (int i = 0; i < kLanes; ++i) {
        const float* sphere = scene + 4 * hit[i];
        const float inverse = 1 / sphere[3];
        const float nx = (x[i] * nearest[i] - sphere[0]) * inverse;
        const float ny = (y[i] * nearest[i] - sphere[1]) * inverse;
        const float nz = (z[i] * nearest[i] - sphere[2]) * inverse;
        x[i] = x[i] * nearest[i] + 0.01F * nx;
        y[i] = y[i] * nearest[i] + 0.01F * ny;
        z[i] = z[i] * nearest[i] + 0.01F * nz;
        lit[i] = nearest[i] < kFar ? 0.48F * nx + 0.64F * ny - 0.6F * nz : 0;
        any_lit |= lit[i] > 0 ? 1 : 0;
      }
      for (int sphere = 0; sphere < 64 && any_lit != 0; ++sphere) {
        any_lit = 0;
#pragma omp simd reduction(| : any_lit)
        for (int i = 0; i < kLanes; ++i) {
          const float t = Enter(x[i], y[i], z[i], 0.48F, 0.64F, -0.6F, scene + 4 * sphere);
          lit[i] = t < kFar ? 0 : lit[i];
          any_lit |= lit[i] > 0 ? 1 : 0;
        }
      }
      for (int i = 0; i < kLanes; ++i) {
        result[row * n + column + i] = nearest[i] < kFar ? 0.1F + std::max(lit[i], 0.0F) : 0;
      }
    }
  }
}

KERNEL(matmul) {
  BUFFER(float, a, 0);
  BUFFER(float, b, 1);
  BUFFER(float, result, 2);
#pragma omp parallel for
  for (int tile = first; tile < end; ++tile) {
    const int top = tile / (n / 32) * 32, left = tile % (n / 32) * 32;
    alignas(64) float tile_a[32][32], tile_b[32][32], sums[32][32] = {};
    for (int start = 0; start < n; start += 32) {
      for (int row = 0; row < 32; ++row) {
        std::copy_n(a + (top + row) * n + start, 32, tile_a[row]);
        std::copy_n(b + (start + row) * n + left, 32, tile_b[row]);
      }
      for (int row = 0; row < 32; row += 4) {
#pragma omp simd simdlen(16)
        for (int x = 0; x < 32; ++x) {
          float s0 = sums[row][x], s1 = sums[row + 1][x], s2 = sums[row + 2][x],
                s3 = sums[row + 3][x];
#pragma unroll
          for (int k = 0; k < 32; ++k) {
            s0 += tile_a[row][k] * tile_b[k][x];
            s1 += tile_a[row + 1][k] * tile_b[k][x];
            s2 += tile_a[row + 2][k] * tile_b[k][x];
            s3 += tile_a[row + 3][k] * tile_b[k][x];
          }
          sums[row][x] = s0;
          sums[row + 1][x] = s1;
          sums[row + 2][x] = s2;
          sums[row + 3][x] = s3;
        }
      }
    }
    for (int row = 0; row < 32; ++row) std::copy_n(sums[row], 32, result + (top + row) * n + left);
  }
}

KERNEL(reduction) {
  BUFFER(float, numbers, 0);
  BUFFER(float, result, 1);
#pragma omp parallel for
  for (int block = first; block < end; ++block) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < 2048; ++i) sum += numbers[block * 2048 + i];
    result[block] = sum;
  }
}

KERNEL(prefix_totals) {
  BUFFER(uint32_t, numbers, 0);
  BUFFER(uint32_t, totals, 1);
#pragma omp parallel for
  for (int block = first; block < end; ++block) {
    totals[block] = std::reduce(numbers + block * 2048, numbers + (block + 1) * 2048, 0U);
  }
}

KERNEL(prefix_offsets) {
  BUFFER(uint32_t, totals, 1);
  std::exclusive_scan(totals, totals + n / 2048, totals, 0U);
}

KERNEL(prefix_scan) {
  BUFFER(uint32_t, numbers, 0);
  BUFFER(uint32_t, totals, 1);
  BUFFER(uint32_t, result, 2);
#pragma omp parallel for
  for (int block = first; block < end; ++block) {
    const uint32_t* from = numbers + block * 2048;
    std::exclusive_scan(from, from + 2048, result + block * 2048, totals[block]);
  }
}

KERNEL(histogram) {
  BUFFER(uint32_t, numbers, 0);
  BUFFER(uint32_t, result, 1);
#pragma omp parallel for
  for (int block = first; block < end; ++block) {
    std::array<uint32_t, 256> bins = {};
    for (int i = 0; i < 16384; ++i) ++bins[numbers[block * 16384 + i] >> 24];
    for (int i = 0; i < 256; ++i) {
#pragma omp atomic
      result[i] += bins[i];
    }
  }
}

KERNEL(radix_count) {
  BUFFER(uint32_t, keys, 0);
  BUFFER(uint32_t, counts, 1);
#pragma omp parallel for
  for (int block = first; block < end; ++block) {
    std::array<uint32_t, 256> bins = {};
    for (int i = 0; i < 4096; ++i) ++bins[keys[block * 4096 + i] & 255];
    std::ranges::copy(bins, counts + block * 256);
  }
}

KERNEL(radix_offsets) {
  BUFFER(uint32_t, counts, 1);
  std::array<uint32_t, 256> before = {};
  for (int block = 0; block < n / 4096; ++block) {
    for (int digit = 0; digit < 256; ++digit) before[digit] += counts[block * 256 + digit];
  }
  std::exclusive_scan(before.begin(), before.end(), before.begin(), 0U);
  for (int block = 0; block < n / 4096; ++block) {
    for (int digit = 0; digit < 256; ++digit) {
      const uint32_t count = counts[block * 256 + digit];
      counts[block * 256 + digit] = before[digit];
      before[digit] += count;
    }
  }
}

KERNEL(radix_scatter) {
  BUFFER(uint32_t, keys, 0);
  BUFFER(uint32_t, counts, 1);
  BUFFER(uint32_t, result, 2);
#pragma omp parallel for
  for (int block = first; block < end; ++block) {
    std::array<uint32_t, 256> next;
    std::copy_n(counts + block * 256, 256, next.begin());
    for (int i = 0; i < 4096; ++i) {
      const uint32_t key = keys[block * 4096 + i];
      result[next[key & 255]++] = key;
    }
  }
}
