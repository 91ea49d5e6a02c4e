#pragma once

#include <cstdint>
#include <span>

#include "backends/cpu/codegen/address.h"

// Loads and stores. A lane that is off, or whose address is not valid, writes nothing, and reads
// nothing outside the thread's own memory but perhaps the first element of its buffer. `mask` is
// never empty.
namespace argot::cpu {

// How an access is made in all but rare waves, from best to worst.
enum class Access : uint8_t {
  kScalar,
  kVector,     // Whole vectors, shuffled if the stride is not one.
  kScattered,  // A gather, a scatter or a loop over the lanes.
};

struct Loaded {
  Parts parts;
  Access access = Access::kScalar;
  // If it took whole vectors from a buffer, where the first of them were.
  llvm::Value* span_start = nullptr;
  uint64_t span_bytes = 0;
};

Loaded EmitLoad(WaveBuilder& b, const Pointer& pointer, std::span<const Leaf> leaves,
                llvm::Value* mask);

// Where lanes write to one address, the highest wins.
Access EmitStore(WaveBuilder& b, const Pointer& pointer, std::span<const Leaf> leaves,
                 std::span<const Lanes> parts, llvm::Value* mask);

// Lets LLVM move and repeat a load from memory that doesn't change during a launch.
llvm::LoadInst* MarkInvariant(llvm::LoadInst* load);

}  // namespace argot::cpu
