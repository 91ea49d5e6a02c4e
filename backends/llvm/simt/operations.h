#pragma once

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "backends/llvm/simt/context.h"

namespace argot::simt {

// The values of one function, and every instruction of it that is not control flow.
class Operations {
 public:
  Operations(Context& context, const ir::Function& function);

  void Bind(ir::InstId id, llvm::Value* value);
  // A buffer's value, or a pointer to a block of uniforms or to an array of buffers.
  void BindParameter(ir::GlobalId id, llvm::Value* value) { parameters_[id] = value; }
  llvm::Value* Get(ir::Value value) { return PlaceOf(value).pointer; }
  // The same, cast to the one LLVM type that all values of its type have between functions.
  llvm::Value* GetForCall(ir::Value value);

  void Emit(ir::InstId id, Lanes lanes);
  llvm::Value* LocalIndex();

 private:
  ir::TypeId TypeOf(ir::Value value) const { return c_.module.TypeOf(f_, value); }
  ir::TypeKind KindOf(ir::Value value) const { return types_.ScalarKind(TypeOf(value)); }
  llvm::Value* Operand(ir::InstId id, uint32_t index) { return Get(f_.operand(id, index)); }
  Place PlaceOf(ir::Value value);

  llvm::Value* Compute(ir::InstId id, Lanes lanes);
  llvm::Value* Elementwise(ir::InstId id);
  llvm::Value* Maths(ir::Op op, ir::TypeKind kind, llvm::ArrayRef<llvm::Value*> operands);
  llvm::Value* Call(ir::InstId id, Lanes lanes);
  llvm::Value* Construct(ir::InstId id);
  llvm::Value* Extract(ir::InstId id);
  llvm::Value* Insert(ir::InstId id);
  llvm::Value* ExtractAt(ir::InstId id);
  void Store(ir::InstId id);
  Place Pointer(ir::InstId id);
  Place InBuffer(ir::InstId id);
  Place Element(Place whole, ir::TypeId type, ir::Value index, bool clamps);
  llvm::Value* Atomic(ir::InstId id);
  void Fence(llvm::AtomicOrdering ordering, std::string_view scope);
  void Synchronize(ir::InstId id, Lanes lanes);
  llvm::Value* LocalId(uint32_t axis);
  llvm::Value* LaneIndex();
  llvm::Value* Position(ir::Op op, uint32_t axis);
  llvm::Value* Wave(ir::InstId id, Lanes lanes);

  Context& c_;
  const ir::Function& f_;
  const ir::TypeTable& types_;
  llvm::IRBuilder<>& b_;
  Memory& memory_;
  IdVector<ir::InstId, Place> values_;  // Only a pointer's has facts beside its value.
  absl::flat_hash_map<ir::GlobalId, llvm::Value*> parameters_;
};

}  // namespace argot::simt
