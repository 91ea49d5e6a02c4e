#pragma once

#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "backends/cpu/codegen/address.h"
#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/look_ahead.h"
#include "backends/cpu/codegen/memory.h"
#include "backends/cpu/codegen/prefetch.h"
#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

inline constexpr char kBarrierFunction[] = "argot.barrier";

// Emits the instructions of one variant that are not control flow, and keeps their values.
class ValueEmitter {
 public:
  ValueEmitter(Kernel& kernel, const Variant& variant, WaveBuilder& b);

  // `mask` may be empty only if the instruction is pure.
  void Emit(ir::InstId id, llvm::Value* mask);

  // Says what loop the code that follows is in. Gives the old setting.
  LoopKind set_loop(LoopKind loop) { return std::exchange(loop_, loop); }
  Prefetcher& prefetcher() { return prefetcher_; }

  // For a pointer, one leaf with its address.
  Parts Get(ir::Value value);
  Parts Get(std::span<const ir::Value> values);
  Lanes GetScalar(ir::Value value) { return Get(value)[0]; }
  // Deals `parts` out to `values`, which are parameters or results.
  void Bind(std::span<const ir::InstId> values, std::span<const Lanes> parts);

 private:
  ir::TypeId TypeOf(ir::Value value) const { return module_.TypeOf(function_, value); }
  const ir::Type& PointeeOf(ir::Value value) const { return types_[types_[TypeOf(value)].element]; }

  void AppendConstant(ir::ConstantId id, Parts& parts);
  Parts LoadResources(ir::GlobalId global, ir::TypeId type, const Lanes& index, llvm::Value* mask);
  Parts Compute(ir::InstId id, llvm::Value* mask);
  Parts Elementwise(ir::InstId id);
  Lanes Component(ir::Op op, ir::TypeKind from, ir::TypeKind to, Shape shape,
                  std::span<const Lanes> operands);
  Parts ExtractAt(ir::InstId id, llvm::Value* mask);
  Parts Call(ir::InstId id, llvm::Value* mask);
  void Synchronize(ir::InstId id);

  // In pointers.cc.
  Pointer GetPointer(ir::Value value);
  Pointer ComputePointer(ir::InstId id);
  Pointer NewVariable(ir::InstId id);
  Pointer IntoBuffer(ir::InstId id);
  Lanes GetIndex(ir::Value value);

  Kernel& kernel_;
  const ir::Module& module_;
  const ir::TypeTable& types_;
  const ir::Function& function_;
  const Variant& variant_;
  WaveBuilder& b_;
  Prefetcher prefetcher_{kernel_, function_, b_};
  LookAhead look_ahead_{module_, function_, b_};
  IdVector<ir::InstId, Parts> values_;
  IdVector<ir::InstId, bool> is_used_;
  LoopKind loop_ = LoopKind::kNone;
  absl::flat_hash_map<ir::InstId, Pointer> pointers_;
};

}  // namespace argot::cpu
