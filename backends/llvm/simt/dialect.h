#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "backends/llvm/unit.h"
#include "ir/module.h"

namespace llvm {
class Argument;
class AtomicRMWInst;
class Function;
class IRBuilderBase;
class Type;
class Value;
}  // namespace llvm

namespace argot::simt {

// Both machines number these address spaces alike.
inline constexpr uint32_t kGenericSpace = 0;
inline constexpr uint32_t kGlobalSpace = 1;
inline constexpr uint32_t kSharedSpace = 3;

struct Traits {
  llvmgen::Machine machine;
  uint32_t wave_size = 0;  // For entry points that don't state one.
  std::vector<uint32_t> wave_sizes;
  std::array<uint32_t, 3> max_group_size;
  uint32_t max_group_invocations = 0;
  uint64_t max_group_bytes = 0;
  uint64_t max_invocation_bytes = 0;

  uint32_t kernel_convention = 0;
  uint32_t table_space = 0;     // Of constants and of the overflow block.
  uint32_t argument_space = 0;  // Of a block that is passed by value.
  std::string_view group_scope;
  std::string_view device_scope;
  // Lanes run independently, so each wave operation names those that take part. Otherwise they run
  // in step, and the machine knows which are active.
  bool needs_member_mask = false;
  std::string_view maths_library;  // Bitcode.
};

// All that differs between the GPUs that LLVM compiles for. A `mask` is an integer with a bit for
// each lane of the wave, set if it is active; the methods that only need it where
// Traits::needs_member_mask is set may get null elsewhere.
class Dialect {
 public:
  using Builder = llvm::IRBuilderBase;

  virtual ~Dialect() = default;

  virtual const Traits& traits() const = 0;
  virtual llvmgen::Machine MachineFor(uint32_t /*wave_size*/) const { return traits().machine; }

  virtual void PrepareKernel(llvm::Function& kernel, const ir::EntryPoint& entry) const = 0;
  // Marks a pointer argument as standing for the `block` that the launch passes by value.
  virtual void PassByValue(llvm::Argument& argument, llvm::Type* block) const = 0;
  // Runs once the maths library, if the module needs it, has been linked in.
  virtual void FinishModule(llvm::Module& /*module*/, uint32_t /*wave_size*/) const {}
  // Runs once the module has been optimized.
  virtual void PrepareForCodegen(llvmgen::Unit& /*unit*/) const {}

  virtual llvm::Value* LocalId(Builder& b, uint32_t axis) const = 0;
  virtual llvm::Value* GroupId(Builder& b, uint32_t axis) const = 0;
  virtual llvm::Value* GroupCount(Builder& b, uint32_t axis) const = 0;
  virtual llvm::Value* LaneIndex(Builder& b, uint32_t wave_size) const = 0;

  // `is_whole` says that each wave arrives with all the lanes that it began with.
  virtual void Barrier(Builder& b, bool orders_memory, bool is_whole) const = 0;
  virtual void WaveBarrier(Builder& b, llvm::Value* mask) const = 0;
  // Marks a point where lanes rejoin, which the optimizer can neither duplicate nor bypass.
  virtual void Rejoin(Builder& /*b*/) const {}
  virtual llvm::Value* Ballot(Builder& b, llvm::Value* mask, llvm::Value* truth,
                              uint32_t wave_size) const = 0;
  // These move 32-bit words.
  virtual llvm::Value* First(Builder& b, llvm::Value* mask, llvm::Value* word) const = 0;
  virtual llvm::Value* Shuffle(Builder& b, llvm::Value* mask, llvm::Value* word,
                               llvm::Value* lane) const = 0;
  // With every lane active, and `lane` the caller's: the word of the lane `distance` below, or
  // anything if there is none; and that of the lane whose index differs in `bit`.
  virtual llvm::Value* ShiftUp(Builder& b, llvm::Value* word, llvm::Value* lane,
                               uint32_t distance) const = 0;
  virtual llvm::Value* Exchange(Builder& b, llvm::Value* word, llvm::Value* lane,
                                uint32_t bit) const = 0;
  // A reduction of 32-bit integers in one instruction, or null if the machine has none.
  virtual llvm::Value* Reduce(Builder& /*b*/, llvm::Value* /*mask*/, ir::Reduction /*reduction*/,
                              bool /*is_signed*/, llvm::Value* /*word*/) const {
    return nullptr;
  }

  virtual void AnnotateAtomic(llvm::AtomicRMWInst& /*atomic*/) const {}
  // The maths library's function of floats or doubles, by its name in C (or `rsqrt`).
  virtual std::string MathsFunction(std::string_view name, ir::TypeKind kind,
                                    bool may_approximate) const = 0;
};

}  // namespace argot::simt
