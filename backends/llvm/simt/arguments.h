#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// How a kernel is named and takes its arguments: what the code generator and the device driver
// must agree on.
namespace argot::simt {

// A buffer is its 64-bit address, then its size in bytes.
inline constexpr uint64_t kHandleBytes = 16;
// Drivers take 4,096 bytes, and HIP adds 256 of its own.
inline constexpr uint64_t kMaxArgumentBytes = 4096 - 256;

// One parameter's bytes: a buffer, an array of buffers, or a block of uniforms.
struct Slot {
  static Slot Buffer() { return {.size = kHandleBytes, .align = 8, .is_buffer = true}; }
  static Slot Block(uint64_t size);

  uint64_t size = 0;
  uint32_t align = 1;
  bool is_buffer = false;

  // Set by LayOutArguments.
  bool overflows = false;
  uint64_t offset = 0;  // In the arguments, or in the overflow block.
};

// The arguments are the slots in order, each aligned. If they don't all fit, the largest go to a
// block in device memory instead, whose address is then the last argument.
struct ArgumentLayout {
  std::vector<Slot> slots;
  uint64_t size = 0;
  uint64_t overflow_size = 0;
  uint64_t overflow_address_offset = 0;
};

ArgumentLayout LayOutArguments(std::vector<Slot> slots);

// What a kernel assumes of the address of a buffer whose elements are `stride` bytes apart. It is
// what lets a float4 load in one instruction.
uint32_t BufferAlignment(uint64_t stride);

// An entry point's name, with the bytes that an assembler would refuse written as `$` and two hex
// digits.
std::string SymbolName(std::string_view name);

}  // namespace argot::simt
