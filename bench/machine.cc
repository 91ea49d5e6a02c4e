#include "bench/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace argot::bench {
namespace {

// What follows the colon, if there is one, in the first line that starts with `key`.
std::string Lookup(const char* path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const size_t colon = line.find(": ");
    return colon == std::string::npos ? line : line.substr(colon + 2);
  }
  return "unknown";
}

template <int kLanes>
[[gnu::always_inline]] inline void MultiplyAdd(double operations) {
  // Enough to hide the latency on any processor, and few enough for its registers.
  constexpr int kChains = 12;
  using Vector [[gnu::vector_size(kLanes * sizeof(float))]] = float;
  volatile float opaque = 0.5F;
  const Vector half = Vector{} + opaque;
  std::array<Vector, kChains> chains = {};
  for (Vector& chain : chains) chain += opaque;
  for (auto left = static_cast<int64_t>(operations / (2 * kLanes * kChains)); left > 0; --left) {
    for (Vector& chain : chains) chain = chain * half + half;
  }
  for (const Vector& chain : chains) {
    for (int lane = 0; lane < kLanes; ++lane) opaque = chain[lane];
  }
}

[[gnu::target("avx512f"), clang::min_vector_width(512)]] void With512Bits(double operations) {
  MultiplyAdd<16>(operations);
}
[[gnu::target("avx2,fma")]] void With256Bits(double operations) { MultiplyAdd<8>(operations); }

}  // namespace

std::string MachineBanner() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  utsname system = {};
  uname(&system);
  double load = 0;
  getloadavg(&load, 1);
  const char* vectors = __builtin_cpu_supports("avx512f") ? "AVX-512"
                        : __builtin_cpu_supports("avx2")  ? "AVX2"
                                                          : "SSE";
  return absl::StrFormat(
      "%s (family %s, model %s), %s, %d processors at %s MHz, governor %s\n"
      "%s %s, load %.2f, %s free; C++ by clang %d.%d.%d\n",
      Lookup("/proc/cpuinfo", "model name"), Lookup("/proc/cpuinfo", "cpu family"),
      Lookup("/proc/cpuinfo", "model\t"), vectors, CPU_COUNT(&allowed),
      Lookup("/proc/cpuinfo", "cpu MHz"),
      Lookup("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"), system.sysname,
      system.release, load, absl::StripAsciiWhitespace(Lookup("/proc/meminfo", "MemAvailable")),
      __clang_major__, __clang_minor__, __clang_patchlevel__);
}

void DoArithmetic(double operations) {
  if (__builtin_cpu_supports("avx512f")) return With512Bits(operations);
  if (__builtin_cpu_supports("avx2")) return With256Bits(operations);
  MultiplyAdd<4>(operations);
}

}  // namespace argot::bench
