// How a kernel is named and takes its arguments: what the writer and the device must agree on.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opencl {

inline constexpr char kFormat[] = "opencl-c";

// A kernel has one argument, the address of a block that holds its parameters in order. Each is a
// block of uniforms, or a Buffer for each buffer, and starts at a multiple of 16 bytes.
struct Buffer {
  uint64_t address;
  uint64_t size;
};

inline uint64_t SlotSize(uint64_t bytes) { return (bytes + 15) / 16 * 16; }

// A name of the source's may hold anything, so all but letters and digits are written in hex.
inline std::string Identifier(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  for (const unsigned char c : name) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')) {
      result += static_cast<char>(c);
    } else {
      result += {'_', kDigits[c / 16], kDigits[c % 16]};
    }
  }
  return result;
}

inline std::string KernelName(std::string_view entry_point) {
  return "kernel_" + Identifier(entry_point);
}

}  // namespace opencl
