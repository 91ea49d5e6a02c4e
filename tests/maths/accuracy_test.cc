// Measures the maths library's error against the C library's long doubles, and prints the worst
// that it finds. $SAMPLES says how many random arguments each function gets.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "support/files.h"
#include "tests/harness/harness.h"

namespace argot::tests {
namespace {

using Wide = long double;

struct Function {
  const char* opcode;
  double max_ulp;
  Wide (*unary)(Wide) = nullptr;
  Wide (*binary)(Wide, Wide) = nullptr;
};

constexpr Function kFunctions[] = {
    {"rsqrt", 1.5, [](Wide x) { return 1 / std::sqrt(x); }},
    {"exp", 1.5, expl},
    {"exp2", 1.5, exp2l},
    {"log", 1.5, logl},
    {"log2", 1.5, log2l},
    {"pow", 1.5, nullptr, powl},
    {"sin", 2.5, sinl},
    {"cos", 2.5, cosl},
    {"tan", 4, tanl},
    {"asin", 2.5, asinl},
    {"acos", 1.5, acosl},
    {"atan", 2, atanl},
    {"atan2", 2, nullptr, atan2l},
    {"sinh", 2, sinhl},
    {"cosh", 2, coshl},
    {"tanh", 2, tanhl},
    {"asinh", 2, asinhl},
    {"acosh", 2.5, acoshl},
    {"atanh", 2.5, atanhl},
    {"rem", 0, nullptr, fmodl},
};

constexpr uint32_t kGroupSize = 64;

// Infinite unless NaN, infinities and the signs of zeros are exactly right.
template <typename T>
double UlpError(T got, Wide exact) {
  using Limits = std::numeric_limits<T>;
  const auto nearest = static_cast<T>(exact);
  if (std::isnan(got) && std::isnan(nearest)) return 0;
  if (!std::isfinite(got) || !std::isfinite(nearest) || exact == 0) {
    return got == nearest && std::signbit(got) == std::signbit(nearest) ? 0 : HUGE_VAL;
  }
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(got - exact), Limits::digits - 1 - exponent));
}

template <typename T>
T RandomArgument(std::mt19937_64& random) {
  const auto between = [&](double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(random()), -64);
  };
  switch (random() % 8) {
    case 0: {
      const uint64_t bits = random();
      T any = 0;
      std::memcpy(&any, &bits, sizeof(T));
      return std::isnan(any) ? 0 : any;
    }
    case 1:
      return between(-1, 1);
    case 2:
      return between(-10, 10);
    case 3:
      return between(-800, 800);
    case 4:
      return std::exp2(between(-30, 30));
    case 5:
      return 1 + std::ldexp(between(-1, 1), -static_cast<int>(random() % 30));
    case 6:  // Where reducing an angle cancels most.
      return std::numbers::pi_v<Wide> / 2 * std::floor(std::exp2(between(0, 25)));
    default:
      return std::round(between(-40, 40));
  }
}

// Pairs: each two edge values, then random ones.
template <typename T>
std::vector<T> Arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> edges;
  for (const T x : {T{0}, T{0.5}, T{1}, T{2}, T{3}, T{1e10}, Limits::denorm_min(), Limits::min(),
                    Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    edges.insert(edges.end(), {x, -x});
  }
  std::vector<T> pairs;
  for (const T x : edges) {
    for (const T y : edges) pairs.insert(pairs.end(), {x, y});
  }
  const char* samples = std::getenv("SAMPLES");
  const size_t count = ir::AlignUp(
      pairs.size() / 2 + (samples != nullptr ? std::stoul(samples) : 20000), kGroupSize);
  std::mt19937_64 random(1);
  while (pairs.size() < 2 * count) {
    const T x = RandomArgument<T>(random);
    T y = RandomArgument<T>(random);
    // A power near either end of the range magnifies the error of the logarithm.
    if (random() % 4 == 0) y = std::fmod(y, T{1}) * Limits::max_exponent / std::log2(std::abs(x));
    pairs.insert(pairs.end(), {x, y});
  }
  return pairs;
}

std::string Kernel(std::string_view type) {
  std::string text = absl::Substitute(R"(
    resource @in: buffer<$0x2>
    resource @out: rw_buffer<array<$0, $1>> binding 1
    entry @main group_size($2)
    func @main() {
      %i = global_id.x
      %from = buffer_element @in, %i
      %pair = load %from
      %x = extract %pair, 0
      %y = extract %pair, 1
      %to = buffer_element @out, %i
)",
                                      type, std::size(kFunctions), kGroupSize);
  for (const Function& f : kFunctions) {
    absl::SubstituteAndAppend(&text,
                              "%$0 = $0 %x$1\n%to_$0 = element_ptr %to, $2\nstore %to_$0, %$0\n",
                              f.opcode, f.binary != nullptr ? ", %y" : "", &f - kFunctions);
  }
  return text + "}";
}

template <typename T>
void Measure(std::string_view type, uint32_t fp_mode) {
  const std::vector<T> pairs = Arguments<T>();
  const uint32_t count = pairs.size() / 2;
  const std::string path = testing::TempDir() + "arguments.bin";
  ASSERT_TRUE(
      WriteFile(path, {reinterpret_cast<const char*>(pairs.data()), pairs.size() * sizeof(T)})
          .ok());
  KernelCase test = {.path = "accuracy.ir",
                     .source = Kernel(type),
                     .dispatch = {count / kGroupSize, 1, 1},
                     .binds = {{"in", path}, {"out", absl::StrCat("zeros:", count)}}};
  test.options.fp_mode = fp_mode;
  const absl::StatusOr<Buffers> buffers = Run(test, "cpu");
  ASSERT_TRUE(buffers.ok()) << buffers.status();
  std::vector<T> results(count * std::size(kFunctions));
  std::memcpy(results.data(), buffers->at("out").bytes.data(), results.size() * sizeof(T));

  for (const Function& f : kFunctions) {
    double worst = 0;
    size_t where = 0;
    for (size_t i = 0; i < count; ++i) {
      const Wide exact =
          f.binary != nullptr ? f.binary(pairs[2 * i], pairs[2 * i + 1]) : f.unary(pairs[2 * i]);
      const double error = UlpError(results[i * std::size(kFunctions) + (&f - kFunctions)], exact);
      if (error > worst) where = i;
      worst = std::max(worst, error);
    }
    std::printf("%-6s %.2f\n", f.opcode, worst);
    EXPECT_LE(worst, f.max_ulp) << f.opcode << " of " << std::hexfloat << pairs[2 * where] << ", "
                                << pairs[2 * where + 1];
  }
}

TEST(Accuracy, Floats) { Measure<float>("f32", ARGOT_FP_PRECISE); }
TEST(Accuracy, ContractedFloats) { Measure<float>("f32", ARGOT_FP_DEFAULT); }
TEST(Accuracy, Doubles) { Measure<double>("f64", ARGOT_FP_PRECISE); }
TEST(Accuracy, ContractedDoubles) { Measure<double>("f64", ARGOT_FP_DEFAULT); }

}  // namespace
}  // namespace argot::tests
