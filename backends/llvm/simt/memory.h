#pragma once

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "backends/llvm/simt/dialect.h"
#include "ir/module.h"
#include "llvm/IR/IRBuilder.h"

namespace argot::simt {

// A pointer, and what is known about the memory behind it.
struct Place {
  llvm::Value* pointer = nullptr;
  llvm::Align align = {};
  bool is_invariant = false;  // Nothing writes it during the launch.
  bool is_volatile = false;
};

// How the IR's types and constants look in LLVM, and how values move to and from memory.
//
// Memory is addressed in bytes, by the IR's own layout. A buffer is a pair of a pointer and a size
// in bytes. Most values are LLVM values of the obvious type, but LLVM takes quadratic time over
// large aggregates, so a *bulky* value is a pointer to memory that holds it and doesn't change
// while the value is visible.
class Memory {
 public:
  Memory(const ir::Module& module, llvm::Module& output, const Traits& traits,
         llvm::IRBuilder<>& builder);

  bool IsBulky(ir::TypeId type) const { return weights_[type] > kMaxWeight; }
  llvm::Type* TypeOf(ir::TypeId type);
  llvm::Constant* Constant(ir::ConstantId id);
  Place Table(ir::ConstantId contents);
  Place Shared(ir::GlobalId id);

  // Memory of the current function's frame.
  Place Allocate(ir::TypeId type);
  llvm::AllocaInst* Allocate(llvm::Type* type);

  Place Offset(Place whole, uint64_t bytes);
  // `index` has the type `index_kind`.
  Place Element(Place first, uint64_t stride, llvm::Value* index, ir::TypeKind index_kind);
  // The place of a bulky value.
  Place Home(llvm::Value* value, ir::TypeId type) const;

  llvm::Value* Load(Place place, ir::TypeId type);
  // Like Load, from memory that won't change, so that a bulky value needs no copy.
  llvm::Value* View(Place place, ir::TypeId type);
  void Store(Place place, ir::TypeId type, llvm::Value* value);

 private:
  static constexpr uint32_t kMaxWeight = 64;

  llvm::Type* ComputeType(const ir::Type& type);
  llvm::Type* LeafType(ir::TypeId type);
  llvm::Type* StorageType(ir::TypeId type);
  void Serialize(ir::ConstantId id, std::span<uint8_t> bytes) const;

  const ir::Module& module_;
  const ir::TypeTable& types_;
  llvm::Module& output_;
  const Traits& traits_;
  llvm::IRBuilder<>& b_;
  IdVector<ir::TypeId, uint32_t> weights_;  // The number of parts at all depths, saturating.
  IdVector<ir::TypeId, llvm::Type*> llvm_types_;
  IdVector<ir::ConstantId, llvm::Constant*> constants_;
  absl::flat_hash_map<ir::Value, llvm::GlobalVariable*> variables_;
};

}  // namespace argot::simt
