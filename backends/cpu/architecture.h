#pragma once

#include <string>
#include <string_view>

namespace argot::cpu {

// What the code generator asks of a processor. Whatever is missing, it does lane by lane.
struct Capabilities {
  // These are of 32- and 64-bit elements.
  bool masked_memory = false;
  bool gather = false;  // One that is worth using.
  bool scatter = false;

  bool mask_registers = false;
  bool fma = false;
  bool half_conversions = false;
  unsigned vector_bits = 128;
};

struct Architecture {
  std::string triple;
  std::string processor;
  std::string features;  // In LLVM's syntax, on top of the processor's own.
  Capabilities capabilities;
};

inline constexpr std::string_view kDefaultArchitecture = "x86-64-v3";
inline constexpr std::string_view kNativeArchitecture = "native";

// `name` is a level such as x86-64-v3, a processor that LLVM knows, or "native". Throws a
// backend::Error for any other, and for one older than x86-64-v2.
Architecture FindArchitecture(std::string_view name);

}  // namespace argot::cpu
