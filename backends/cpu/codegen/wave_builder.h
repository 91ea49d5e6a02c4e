#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "backends/cpu/analysis/shape.h"
#include "backends/cpu/architecture.h"
#include "ir/types.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"

namespace argot::cpu {

inline constexpr uint64_t kLineBytes = 64;  // Of a cache.

// Marks an alloca that holds nothing from one IR instruction to the next.
inline constexpr char kTemporaryTag[] = "argot.temporary";

// Marks a branch to a copy of some code for waves with all lanes on, or else to one for any wave.
inline constexpr char kFullWaveTag[] = "argot.full_wave";

// A function's attribute that holds the label of its Architecture.
inline constexpr char kVersionAttribute[] = "argot-version";

// One scalar in each lane of a wave.
struct Lanes {
  static Lanes Uniform(llvm::Value* scalar) { return {Shape::Uniform(), scalar}; }
  static Lanes Varying(llvm::Value* vector) { return {Shape::Varying(), nullptr, vector}; }
  // `value` is lane 0's if `shape` is exact, and otherwise the vector.
  static Lanes Of(Shape shape, llvm::Value* value) {
    return shape.is_exact() ? Lanes{shape, value} : Varying(value);
  }

  Shape shape_in_row() const { return shape.is_varying() ? in_row : shape; }

  Shape shape;
  llvm::Value* first = nullptr;  // Lane 0's, active or not. Null if it is varying.
  llvm::Value* all = nullptr;    // The vector. May be null if the shape is exact.
  llvm::Value* guard = nullptr;  // If it is guarded, whether this wave has the stride.
  // If it is varying, its likely shape among the lanes of one row. Whoever relies on it tests it.
  Shape in_row = Shape::Varying();
};

// The leaves of a value.
using Parts = llvm::SmallVector<Lanes, 2>;
using Values = llvm::SmallVector<llvm::Value*, 4>;

// A branch that takes its first side in all but a few waves.
struct Guard {
  llvm::WeakVH branch;
  llvm::WeakTrackingVH enough;  // Implies its condition, and may be cheaper.
};

// Builds one function's code for a whole wave. A mask is a vector of i1.
class WaveBuilder : public llvm::IRBuilder<> {
 public:
  WaveBuilder(llvm::Function& function, uint32_t lanes, const Capabilities& capabilities,
              uint32_t row_lanes = 0);

  uint32_t lanes() const { return lanes_; }
  uint32_t row_lanes() const { return row_lanes_; }  // As in WavePlan.
  const Capabilities& capabilities() const { return capabilities_; }
  llvm::Function& function() const { return function_; }

  // ---- Types and values ----

  llvm::Type* LeafType(ir::TypeKind kind);
  llvm::VectorType* VectorOf(llvm::Type* scalar) const;
  // The type of what Lanes::Of takes.
  llvm::Type* CarrierType(Shape shape, ir::TypeKind kind);
  // What Lanes::Of takes, for a shape that says no more than that of `value`.
  llvm::Value* Carrier(Shape shape, const Lanes& value);

  llvm::Value* Splat(llvm::Value* scalar) { return CreateVectorSplat(lanes_, scalar); }
  // 0, stride, 2 * stride and so on.
  llvm::Constant* Steps(llvm::Type* integer, int64_t stride = 1) const;
  llvm::Value* Vector(const Lanes& value);
  // What the last lane holds if `value` has its stride.
  llvm::Value* Last(const Lanes& value);
  Lanes LaneNumbers() { return {Shape::Strided(1), getInt32(0)}; }

  // Visits the lanes of a vector of i32 in order, each as an i64.
  void Unpack(llvm::Value* vector, absl::FunctionRef<void(uint32_t lane, llvm::Value*)> visit);

  // ---- Masks and conditions. Constants fold, so that a full wave pays for no test. ----

  llvm::Constant* AllOn() { return llvm::Constant::getAllOnesValue(VectorOf(getInt1Ty())); }
  llvm::Value* Both(llvm::Value* a, llvm::Value* b);
  llvm::Value* Blend(llvm::Value* condition, llvm::Value* then, llvm::Value* otherwise);
  llvm::Value* Bits(llvm::Value* mask);
  llvm::Value* Any(llvm::Value* mask) { return CreateIsNotNull(Bits(mask)); }
  llvm::Value* All(llvm::Value* mask);
  // `mask` is not empty.
  llvm::Value* InLowestLane(const Lanes& value, llvm::Value* mask);
  llvm::Value* InHighestLane(const Lanes& value, llvm::Value* mask);

  // ---- Control flow ----

  llvm::BasicBlock* NewBlock() { return llvm::BasicBlock::Create(Context, "", &function_); }
  // Goes on in `block`, which is placed after the code so far.
  void Enter(llvm::BasicBlock* block);
  // Branches on the scalar `condition`, and merges what the two sides give.
  Values Choose(llvm::Value* condition, absl::FunctionRef<Values()> usual,
                absl::FunctionRef<Values()> rare);
  // Likewise, as a guard that MergeGuards may join to its neighbours.
  Values Guarded(llvm::Value* condition, llvm::Value* enough, absl::FunctionRef<Values()> usual,
                 absl::FunctionRef<Values()> rare);
  const std::vector<Guard>& guards() const { return guards_; }
  void When(llvm::Value* condition, absl::FunctionRef<void()> usual);
  // Runs `body` for each i32 from 0 up to `count`, which is at least 1, by `step`.
  void Count(llvm::Value* count, uint32_t step, absl::FunctionRef<void(llvm::Value*)> body);
  // A scalar loop over the active lanes, upward. `mask` is not empty.
  void ForEachLane(llvm::Value* mask, absl::FunctionRef<void(llvm::Value* lane)> body);
  void ForbidUnrolling(llvm::Instruction* back_edge);

  void Prefetch(llvm::Value* address);

  // ---- Stack ----

  llvm::AllocaInst* Allocate(llvm::Type* type);
  // Room for a vector. Each call gives another, until ReleaseTemporaries.
  llvm::Value* Temporary();
  void ReleaseTemporaries() { temporaries_in_use_ = 0; }

 private:
  llvm::Function& function_;
  uint32_t lanes_;
  uint32_t row_lanes_;
  Capabilities capabilities_;
  std::vector<llvm::AllocaInst*> temporaries_;
  size_t temporaries_in_use_ = 0;
  std::vector<Guard> guards_;
};

// Lets a scalar loop read or write single lanes of a value. Make it before the loop.
class LaneArray {
 public:
  LaneArray(WaveBuilder& b, const Lanes& value);
  // One to write to, which starts as zeros.
  static LaneArray Zeros(WaveBuilder& b, llvm::Type* scalar);

  llvm::Value* Get(llvm::Value* lane) const;
  void Set(llvm::Value* lane, llvm::Value* scalar) const;
  llvm::Value* Vector() const;

 private:
  WaveBuilder* b_;
  Lanes value_;
  llvm::Value* memory_ = nullptr;
};

}  // namespace argot::cpu
