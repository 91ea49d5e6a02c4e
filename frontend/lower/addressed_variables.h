#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace argot::frontend {

// Pointers to groupshared, static and local variables, which have no address on Vulkan, nor in a
// lane of the CPU. Such a pointer is a number all the same: a mark that no device address has, the
// variable's index, and an offset under C's layout. An access through one calls a function that
// picks the scalar at that offset, so the variable keeps its type and its other uses stay direct.
class AddressedVariables {
 public:
  explicit AddressedVariables(ir::Module& module) : module_(module) {}

  // `pointer` leads down from a global variable.
  ir::Value AddressOf(ir::Builder& b, ir::Value pointer);
  // Whether `address` came from AddressOf.
  static ir::Value IsMarked(ir::Builder& b, ir::Value address);

  // Past the end of its variable, a read gives zero and a write does nothing.
  ir::Value Load(ir::Builder& b, ir::Value address, ir::TypeId type);
  void Store(ir::Builder& b, ir::Value address, ir::Value value);
  // On a scalar of exactly `type`.
  ir::Value Atomic(ir::Builder& b, ir::Op op, ir::Value address, ir::TypeId type,
                   std::span<const ir::Value> operands, uint32_t order);

  // Fills in those functions, now that all the variables are known.
  void Finish();

 private:
  // A load or store of the unsigned `type`, or an atomic with its order.
  using Access = std::tuple<ir::Op, ir::TypeId, uint32_t>;

  ir::Value Call(ir::Builder& b, Access access, ir::Value address,
                 std::span<const ir::Value> operands);
  void Define(Access access, ir::Function& function);
  void Transfer(ir::Builder& b, Access access, ir::Value scalar, ir::Value offset);

  ir::Module& module_;
  std::vector<ir::GlobalId> variables_;
  absl::flat_hash_map<ir::GlobalId, uint32_t> index_of_;
  std::vector<Access> accesses_;
  absl::flat_hash_map<Access, ir::FunctionId> functions_;
};

// The variable, global or parameter that `pointer` points into.
ir::Value RootOf(const ir::Builder& builder, ir::Value pointer);

// `address`, a u64, moved by a number of bytes.
ir::Value Advance(ir::Builder& b, ir::Value address, uint64_t bytes);

}  // namespace argot::frontend
