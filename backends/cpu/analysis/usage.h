#pragma once

#include "ir/module.h"
#include "support/id.h"

namespace argot::cpu {

// What some code does, with all that it calls.
struct Usage {
  Usage& operator+=(const Usage& other);

  bool barrier = false;
  bool group_memory = false;
  bool loops = false;
  bool divides = false;       // Or takes a root, or calls the maths library.
  bool short_chains = false;  // A loop carries a few floats, and doesn't divide.
  bool waves = false;         // Anything that can tell a wave's size.
  bool position_x = false;    // Where along x a group starts, or an invocation is in its group.
  // A rough count of the instructions that one wave runs. It guesses at trip counts.
  double work = 0;
  double size = 0;  // Likewise, with one trip of each loop.
};

// Computes each function's usage once.
class UsageTable {
 public:
  explicit UsageTable(const ir::Module& module)
      : module_(module), functions_(module.functions.size()) {}

  const Usage& Of(ir::FunctionId function) { return Of(function, module_[function].body); }
  const Usage& Of(ir::FunctionId function, ir::BlockId block);

 private:
  bool CarriesFewFloats(const ir::Function& function, ir::InstId loop) const;
  Usage Scan(ir::FunctionId id, ir::BlockId block);

  const ir::Module& module_;
  IdVector<ir::FunctionId, IdVector<ir::BlockId, Usage>> functions_;
};

}  // namespace argot::cpu
