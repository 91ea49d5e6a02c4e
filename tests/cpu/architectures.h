#pragma once

#include <string>
#include <vector>

namespace argot::cpu {

// The levels whose code this machine can run.
inline std::vector<std::string> RunnableArchitectures() {
  std::vector<std::string> levels = {"x86-64-v2"};
  if (__builtin_cpu_supports("avx2")) levels.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("avx512vl")) levels.emplace_back("x86-64-v4");
  return levels;
}

}  // namespace argot::cpu
