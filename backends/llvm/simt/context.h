#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "backends/llvm/simt/dialect.h"
#include "backends/llvm/simt/lower.h"
#include "backends/llvm/simt/memory.h"
#include "ir/module.h"
#include "llvm/IR/IRBuilder.h"

namespace argot::simt {

// What the parts of the lowering share. Each kernel gets its own copy of the functions that it
// calls, since they depend on its group size.
//
// A function takes, in this order: its own parameters; those of the module that it uses; the active
// lanes, if it needs them and the machine doesn't know them; and where to put a bulky result.
struct Context {
  bool TakesMask(ir::FunctionId id) const { return uses_waves[id] && traits.needs_member_mask; }
  uint32_t Invocations() const {
    return entry->group_size[0] * entry->group_size[1] * entry->group_size[2];
  }

  const ir::Module& module;
  const Dialect& dialect;
  const Traits& traits;
  const LowerOptions& options;
  llvm::IRBuilder<>& builder;
  Memory& memory;
  llvmgen::SourceLines& lines;

  // Each includes what the function's callees do.
  IdVector<ir::FunctionId, bool> uses_waves = {};
  IdVector<ir::FunctionId, std::vector<ir::GlobalId>> parameters = {};
  // The types of the buffers that are declared coherent.
  absl::flat_hash_set<ir::TypeId> coherent_types = {};

  const ir::EntryPoint* entry = nullptr;
  absl::flat_hash_map<ir::FunctionId, llvm::Function*> functions = {};
};

// The lanes that are active at some point of the code.
struct Lanes {
  llvm::Value* mask = nullptr;  // Null if nothing there needs it, or if the machine knows it.
  bool is_whole = false;        // No lane that the wave began with is missing.
};

}  // namespace argot::simt
