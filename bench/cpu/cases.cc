#include "bench/cpu/cases.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "absl/strings/str_format.h"

namespace argot::bench::cpu {
namespace {

constexpr uint32_t kMillion = 1 << 20;

std::mt19937& Random() {
  static std::mt19937 random(std::random_device{}());
  return random;
}

Words RandomWords(size_t count) {
  Words words(count);
  std::ranges::generate(words, [] { return static_cast<uint32_t>(Random()()); });
  return words;
}

uint32_t RandomFloat(float low, float high) {
  return std::bit_cast<uint32_t>(std::uniform_real_distribution(low, high)(Random()));
}

Words RandomFloats(size_t count, float low = 0, float high = 1) {
  Words words(count);
  std::ranges::generate(words, [=] { return RandomFloat(low, high); });
  return words;
}

double Real(uint32_t word) { return std::bit_cast<float>(word); }

std::vector<double> Reals(const Problem::Buffer& buffer) {
  std::vector<double> reals(buffer.contents.size());
  std::ranges::transform(buffer.contents, reals.begin(), Real);
  return reals;
}

Step Blocks(const char* name, uint32_t groups, uint32_t group_size) {
  return {name, {groups, 1, 1}, {group_size, 1, 1}, static_cast<int>(groups)};
}

Step Picture(const char* name, uint32_t n, uint32_t side) {
  return {name, {n / side, n / side, 1}, {side, side, 1}, static_cast<int>(n)};
}

Problem Pointwise() {
  constexpr uint32_t n = 4 * kMillion;
  Problem p = {.n = n,
               .buffers = {{"a", RandomFloats(n)}, {"b", RandomFloats(n)}, {"result", Words(n)}},
               .steps = {Blocks("pointwise", n / 256, 256)},
               .tolerance = 1e-6,
               .bytes = 12.0 * n};
  const std::vector<double> a = Reals(p.buffers[0]), b = Reals(p.buffers[1]);
  for (uint32_t i = 0; i < n; ++i) p.expected.push_back(std::sqrt(a[i] * b[i] + a[i]));
  return p;
}

Problem Heatmap() {
  constexpr uint32_t n = 2048;
  Problem p = {.n = n,
               .buffers = {{"field", RandomFloats(n * n)}, {"result", Words(3 * n * n)}},
               .steps = {Picture("heatmap", n, 16)},
               .tolerance = 1e-6,
               .bytes = 16.0 * n * n};
  for (const double value : Reals(p.buffers[0])) {
    for (const double peak : {3, 2, 1}) {
      p.expected.push_back(std::clamp(1.5 - std::abs(4 * value - peak), 0.0, 1.0));
    }
  }
  return p;
}

// The usual picture of the whole set, moved by a random part of a pixel.
Problem Mandelbrot() {
  constexpr uint32_t n = 1024;
  constexpr float kPixel = 2.5F / n;
  const Words view = {RandomFloat(-2, -2 + kPixel), RandomFloat(-1.25F, -1.25F + kPixel),
                      std::bit_cast<uint32_t>(kPixel)};
  Problem p = {.n = n,
               .buffers = {{"view", view}, {"result", Words(n * n)}},
               .steps = {Picture("mandelbrot", n, 8)},
               .least_agreement = 0.99};
  for (uint32_t y = 0; y < n; ++y) {
    for (uint32_t x = 0; x < n; ++x) {
      const double cr = Real(view[0]) + x * Real(view[2]), ci = Real(view[1]) + y * Real(view[2]);
      int count = 0;
      for (double zr = cr, zi = ci; count < 256 && zr * zr + zi * zi <= 4; ++count) {
        const double next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
      }
      p.expected.push_back(count);
      p.operations += 8 * count;
    }
  }
  return p;
}

Problem BlackScholes() {
  constexpr uint32_t n = kMillion;
  constexpr double kRate = 0.02, kVolatility = 0.3;
  Problem p = {.n = n,
               .buffers = {{"spot", RandomFloats(n, 5, 30)},
                           {"strike", RandomFloats(n, 1, 100)},
                           {"years", RandomFloats(n, 0.25F, 10)},
                           {"result", Words(n)}},
               .steps = {Blocks("black_scholes", n / 256, 256)},
               .tolerance = 5e-5,
               // 50 as written, and 20 for each of the three exponentials and the logarithm.
               .operations = 130.0 * n};
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  for (uint32_t i = 0; i < n; ++i) {
    const double s = Real(p.buffers[0].contents[i]), x = Real(p.buffers[1].contents[i]);
    const double t = Real(p.buffers[2].contents[i]), spread = kVolatility * std::sqrt(t);
    const double d = (std::log(s / x) + (kRate + kVolatility * kVolatility / 2) * t) / spread;
    p.expected.push_back(s * normal(d) - x * std::exp(-kRate * t) * normal(d - spread));
  }
  return p;
}

Problem Nbody() {
  constexpr uint32_t n = 4096;
  Problem p = {.n = n,
               .buffers = {{"bodies", RandomFloats(4 * n)}, {"result", Words(3 * n)}},
               .steps = {Blocks("nbody", n / 64, 64)},
               .tolerance = 1e-4,
               .operations = 20.0 * n * n};
  for (uint32_t i = 0; i < n; ++i) p.buffers[0].contents[4 * i + 3] = RandomFloat(0, 2.0F / n);
  const std::vector<double> bodies = Reals(p.buffers[0]);
  p.expected.resize(3 * n);
  for (uint32_t i = 0; i < n; ++i) {
    for (uint32_t j = 0; j < n; ++j) {
      std::array<double, 3> d = {};
      for (int k = 0; k < 3; ++k) d[k] = bodies[4 * j + k] - bodies[4 * i + k];
      const double square = std::inner_product(d.begin(), d.end(), d.begin(), 0.01);
      const double weight = bodies[4 * j + 3] / (square * std::sqrt(square));
      for (int k = 0; k < 3; ++k) p.expected[3 * i + k] += d[k] * weight;
    }
  }
  return p;
}

Problem Stencil() {
  constexpr uint32_t n = 224;
  Problem p = {.n = n,
               .buffers = {{"grid", RandomFloats(n * n * n)}, {"result", Words(n * n * n)}},
               .steps = {{"stencil", {n / 32, n / 4, n / 2}, {32, 4, 2}, n}},
               .tolerance = 1e-6,
               .bytes = 8.0 * n * n * n};
  const std::vector<double> grid = Reals(p.buffers[0]);
  p.expected.resize(grid.size());
  const auto is_edge = [](uint32_t position) { return position == 0 || position == n - 1; };
  for (uint32_t i = 0; i < grid.size(); ++i) {
    if (is_edge(i % n) || is_edge(i / n % n) || is_edge(i / n / n)) continue;
    p.expected[i] = 0.4 * grid[i];
    for (const uint32_t step : {1U, n, n * n})
      p.expected[i] += 0.1 * (grid[i - step] + grid[i + step]);
  }
  return p;
}

using Point = std::array<double, 3>;
constexpr double kFar = 1e30;

double Dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

double Enter(const Point& origin, const Point& direction, const double* sphere) {
  const Point to = {sphere[0] - origin[0], sphere[1] - origin[1], sphere[2] - origin[2]};
  const double along = Dot(to, direction);
  const double inside = along * along - (Dot(to, to) - sphere[3] * sphere[3]);
  return inside > 0 && along > std::sqrt(inside) ? along - std::sqrt(inside) : kFar;
}

// Adds to `operations` those of the tests that show a ray to miss a sphere.
double Shade(std::span<const double> scene, Point ray, double& operations) {
  constexpr Point kLight = {0.48, 0.64, -0.6};
  const double length = std::sqrt(Dot(ray, ray));
  for (double& component : ray) component /= length;
  double nearest = kFar;
  const double* hit = nullptr;
  for (size_t i = 0; i < scene.size(); i += 4, operations += 7) {
    if (const double t = Enter({}, ray, &scene[i]); t < nearest) {
      nearest = t;
      hit = &scene[i];
    }
  }
  if (hit == nullptr) return 0;
  Point normal = {}, above = {};
  for (int k = 0; k < 3; ++k) {
    normal[k] = (ray[k] * nearest - hit[k]) / hit[3];
    above[k] = ray[k] * nearest + 0.01 * normal[k];
  }
  double lit = std::max(Dot(normal, kLight), 0.0);
  for (size_t i = 0; i < scene.size() && lit > 0; i += 4, operations += 16) {
    if (Enter(above, kLight, &scene[i]) < kFar) lit = 0;
  }
  return 0.1 + lit;
}

Problem Spheres() {
  constexpr uint32_t n = 1024;
  Words scene;
  for (int i = 0; i < 64; ++i) {
    scene.insert(scene.end(), {RandomFloat(-4, 4), RandomFloat(-4, 4), RandomFloat(7, 12),
                               RandomFloat(0.3F, 0.9F)});
  }
  Problem p = {.n = n,
               .buffers = {{"scene", scene}, {"result", Words(n * n)}},
               .steps = {Picture("spheres", n, 8)},
               .tolerance = 1e-3,
               .least_agreement = 0.995};
  const std::vector<double> spheres = Reals(p.buffers[0]);
  for (uint32_t y = 0; y < n; ++y) {
    for (uint32_t x = 0; x < n; ++x) {
      p.expected.push_back(Shade(spheres, {1.0 * x / n - 0.5, 1.0 * y / n - 0.5, 1}, p.operations));
    }
  }
  return p;
}

Problem Matmul() {
  constexpr uint32_t n = 640, kTiles = n / 32;
  Problem p = {.n = n,
               .buffers = {{"a", RandomFloats(n * n, -1, 1)},
                           {"b", RandomFloats(n * n, -1, 1)},
                           {"result", Words(n * n)}},
               .steps = {{"matmul", {kTiles, kTiles, 1}, {32, 8, 1}, kTiles * kTiles}},
               .tolerance = 1e-4,
               .operations = 2.0 * n * n * n};
  const std::vector<double> a = Reals(p.buffers[0]), b = Reals(p.buffers[1]);
  p.expected.resize(n * n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t k = 0; k < n; ++k) {
      for (size_t j = 0; j < n; ++j) p.expected[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
  return p;
}

Problem Reduction() {
  constexpr uint32_t n = 16 * kMillion;
  Problem p = {.n = n,
               .buffers = {{"numbers", RandomFloats(n)}, {"result", Words(n / 2048)}},
               .steps = {Blocks("reduction", n / 2048, 256)},
               .expected = std::vector<double>(n / 2048),
               .tolerance = 1e-5,
               .bytes = 4.0 * n};
  for (uint32_t i = 0; i < n; ++i) p.expected[i / 2048] += Real(p.buffers[0].contents[i]);
  return p;
}

Problem PrefixSum() {
  constexpr uint32_t n = 8 * kMillion;
  Problem p = {
      .n = n,
      .buffers = {{"numbers", RandomWords(n)}, {"totals", Words(n / 2048)}, {"result", Words(n)}},
      .steps = {Blocks("prefix_totals", n / 2048, 128), Blocks("prefix_offsets", 1, 128),
                Blocks("prefix_scan", n / 2048, 128)},
      .bytes = 12.0 * n};
  double sum = 0;
  for (uint32_t& number : p.buffers[0].contents) {
    number %= 256;
    p.expected.push_back(sum);
    sum += number;
  }
  return p;
}

Problem Histogram() {
  constexpr uint32_t n = 8 * kMillion;
  Problem p = {.n = n,
               .buffers = {{"numbers", RandomWords(n)}, {"result", Words(256)}},
               .steps = {Blocks("histogram", n / 16384, 256)},
               .expected = std::vector<double>(256),
               .bytes = 4.0 * n};
  for (const uint32_t number : p.buffers[0].contents) ++p.expected[number >> 24];
  return p;
}

Problem RadixPass() {
  constexpr uint32_t n = 4 * kMillion, kBlocks = n / 4096;
  Problem p = {
      .n = n,
      .buffers = {{"keys", RandomWords(n)}, {"counts", Words(kBlocks * 256)}, {"result", Words(n)}},
      .steps = {Blocks("radix_count", kBlocks, 256), Blocks("radix_offsets", 1, 256),
                Blocks("radix_scatter", kBlocks, 128)},
      .bytes = 12.0 * n};
  std::array<Words, 256> by_digit;
  for (const uint32_t key : p.buffers[0].contents) by_digit[key % 256].push_back(key);
  for (const Words& keys : by_digit) p.expected.insert(p.expected.end(), keys.begin(), keys.end());
  return p;
}

Problem Empty() {
  return {.n = 1, .buffers = {{"result", {7}}}, .steps = {Blocks("empty", 1, 64)}, .expected = {7}};
}

}  // namespace

absl::Status Problem::Check(std::span<const uint32_t> result) const {
  size_t wrong = 0;
  std::string first;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double actual = tolerance == 0 ? result[i] : Real(result[i]);
    if (std::abs(actual - expected[i]) <= tolerance * std::max(std::abs(expected[i]), 1.0))
      continue;
    if (wrong++ == 0)
      first = absl::StrFormat("element %d is %.9g, not %.9g", i, actual, expected[i]);
  }
  if (static_cast<double>(wrong) <= (1 - least_agreement) * static_cast<double>(expected.size())) {
    return absl::OkStatus();
  }
  return absl::DataLossError(absl::StrFormat("%d results are wrong: %s", wrong, first));
}

std::span<const Case> Cases() {
  static constexpr Case kCases[] = {
      {"pointwise", Pointwise},
      {"heatmap", Heatmap},
      {"mandelbrot", Mandelbrot},
      {"black_scholes", BlackScholes},
      {"nbody", Nbody},
      {"stencil", Stencil},
      {"spheres", Spheres},
      {"matmul", Matmul, true},
      {"reduction", Reduction, true},
      {"prefix_sum", PrefixSum, true},
      {"histogram", Histogram, true},
      {"radix_pass", RadixPass, true},
  };
  return kCases;
}

Case EmptyCase() { return {"empty", Empty}; }

}  // namespace argot::bench::cpu
