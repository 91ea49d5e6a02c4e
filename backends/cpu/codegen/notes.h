// What a thread keeps as it goes through its groups. The notes are on its stack, and
// in registers wherever LLVM can see every use.
#pragma once

#include <cstdint>

#include "backends/cpu/codegen/kernel.h"
#include "llvm/IR/IRBuilder.h"

namespace argot::cpu {

class Notes {
 public:
  // A store streams if its address has none of these bits.
  static constexpr uint32_t kUnstreamedBits = 0;
  // Then comes a block of these for each buffer that is prefetched.
  enum StreamField : uint8_t {
    kCursor,       // What to fetch next.
    kStep,         // How far that moves for each line that is loaded.
    kLines,        // How many this group has loaded.
    kEnd,          // Where its latest load ended.
    kPreviousEnd,  // Where the last one of the group before did.
    kStreamFields
  };
  static uint32_t OfStream(uint32_t stream) { return 1 + stream * kStreamFields; }

  // Last, for each value that a group's waves have in common, what it was at the last barrier and
  // what it will be at the next.
  static constexpr uint32_t kNextCommon = 1;
  static uint32_t OfCommon(const Kernel& kernel, uint32_t value) {
    return OfStream(kernel.stream_count()) + 2 * value;
  }

  Notes(llvm::IRBuilder<>& b, llvm::Value* words) : b_(b), words_(words) {}

  llvm::Value* Get(uint32_t word) const { return b_.CreateLoad(b_.getInt64Ty(), Place(word)); }
  void Set(uint32_t word, llvm::Value* value) const { b_.CreateStore(value, Place(word)); }
  void Add(uint32_t word, llvm::Value* more) const { Set(word, b_.CreateAdd(Get(word), more)); }

  llvm::Value* Place(uint32_t word) const {
    return b_.CreateConstGEP1_32(b_.getInt64Ty(), words_, word);
  }

 private:
  llvm::IRBuilder<>& b_;
  llvm::Value* words_;
};

}  // namespace argot::cpu
