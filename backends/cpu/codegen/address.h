// Pointers stay symbolic until they are used. Then their parts' shapes say whether one address
// serves the wave, or one and a stride, or whether each lane needs its own.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/cpu/analysis/leaves.h"
#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

struct Index {
  // What happens at or past the limit.
  enum Policy : uint8_t { kTrusted, kClamped, kChecked };

  bool is_uniform() const { return value.shape.is_uniform() && limit.shape.is_uniform(); }

  Lanes value;     // An unsigned i32 or i64.
  uint64_t scale;  // In bytes.
  Lanes limit;     // An i64 below 2^63; not zero if the index is clamped.
  Policy policy;
};

// base + offset + the sum of the scaled indices.
struct Pointer {
  bool is_uniform() const;
  // Whether only this thread uses the memory, and all of it is there.
  bool is_own() const {
    return space == ir::AddressSpace::kFunction || space == ir::AddressSpace::kGroup;
  }

  ir::AddressSpace space = ir::AddressSpace::kFunction;
  Lanes base = {};
  uint64_t offset = 0;
  llvm::SmallVector<Index, 1> indices = {};
  // The memory has a copy for each lane, with the copies of each scalar side by side.
  bool is_per_lane = false;
  // Other threads' writes must be seen.
  bool is_coherent = false;
  // The kernel never reads the memory, so what it writes may bypass the caches.
  bool is_output = false;
};

// The pointer to each lane's own copy of `leaf`, or the common one. It is not per-lane.
Pointer PointerToLeaf(WaveBuilder& b, const Pointer& pointer, const Leaf& leaf);

// The value of `pointer`, to pass to a function or to make an integer of.
Lanes Flatten(WaveBuilder& b, const Pointer& pointer);

// A scalar, or a vector with an element for each lane.
struct Address {
  llvm::Value* pointer;
  llvm::Value* is_valid;  // No checked index is out of range.
};

Address UniformAddress(WaveBuilder& b, const Pointer& pointer);
Address VectorAddress(WaveBuilder& b, const Pointer& pointer);

// Lane i's address is first + i * stride, and is valid, in the waves where `holds` is true.
struct StridedAddress {
  llvm::Value* first;
  llvm::Value* holds;
  llvm::Value* enough;  // With all lanes on, it implies `holds`, and may be the same in every wave.
};
// In bytes. Nothing if a part of the pointer is varying.
std::optional<int64_t> StrideOf(const Pointer& pointer);
StridedAddress AddressWithStride(WaveBuilder& b, const Pointer& pointer);

// The lanes' addresses as 32-bit numbers of units from a uniform base, which are quicker to compute
// and to use than whole ones.
struct NarrowOffsets {
  // Of one of the offsets.
  llvm::Value* At(WaveBuilder& b, llvm::Value* offset) const {
    return b.CreateGEP(unit, base, b.CreateZExt(offset, b.getInt64Ty()));
  }

  llvm::Value* fits;  // A scalar. If it is false, the rest means nothing.
  llvm::Type* unit;
  llvm::Value* base;
  llvm::Value* offsets;
  llvm::Value* is_valid;
};
// `unit` is in bytes.
bool HasNarrowOffsets(const Pointer& pointer, uint32_t unit);
NarrowOffsets OffsetsOf(WaveBuilder& b, const Pointer& pointer, uint32_t unit);

// Runs `body` in a scalar loop, for each active lane whose address is valid.
void ForEachAddress(WaveBuilder& b, const Pointer& pointer, llvm::Value* mask,
                    absl::FunctionRef<void(llvm::Value* lane, llvm::Value* address)> body);
// The same, with more code for a wave whose lanes are all on and valid.
void ForEachAddressQuickly(WaveBuilder& b, const Pointer& pointer, uint32_t unit, llvm::Value* mask,
                           absl::FunctionRef<void(llvm::Value* lane, llvm::Value* address)> body);

}  // namespace argot::cpu
