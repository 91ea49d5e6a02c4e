#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace argot::cpu {

// What the code generator asks of a processor. Whatever is missing, it does lane by lane.
struct Capabilities {
  // These are of 32- and 64-bit elements.
  bool masked_memory = false;
  bool gather = false;  // One that is worth using.
  bool scatter = false;
  bool slow_masked_stores = false;

  bool mask_registers = false;
  bool fma = false;
  bool half_conversions = false;
  bool streaming_stores = false;
  // Its vectors may be longer than `vector_bits`, and LLVM masks an access only if it fills one.
  bool is_scalable = false;
  unsigned vector_bits = 128;
};

// What one version of the code is made for.
struct Architecture {
  std::string name;   // As -arch and ARGOT_CPU_ARCH spell it.
  std::string label;  // For symbols. The versions of one name differ in it.
  std::string triple;
  std::string baseline;       // The processor whose instructions it starts from.
  std::string tuning;         // The processor whose timings it is scheduled for.
  std::string features;       // In LLVM's syntax.
  uint64_t feature_bits = 0;  // As launch/features.h numbers them.
  Capabilities capabilities;
};

inline constexpr std::string_view kDefaultArchitecture = "x86-64-v3";
inline constexpr std::string_view kNativeArchitecture = "native";

// The versions for a list of names with commas between, the best first. A name is a level such as
// x86-64-v3, neon, sve, a processor that LLVM knows, or native. Throws a backend::Error for any
// other, for one older than x86-64-v2, and for a mix of x86 and Arm.
std::vector<Architecture> FindArchitectures(std::string_view names);

}  // namespace argot::cpu
