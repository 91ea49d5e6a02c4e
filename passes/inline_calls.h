#pragma once

#include <cstdint>
#include <span>

#include "ir/module.h"
#include "passes/remarks.h"
#include "support/diagnostics.h"

namespace argot::passes {

// Which functions are inlined, and why. The choice is the same at all of a function's calls.
class InlinePlan {
 public:
  struct Choice {
    bool is_inlined = false;
    bool is_required = false;
    const char* reason = "";
    uint32_t size = 0;
    uint32_t depth = 0;  // Of its blocks.
    uint32_t calls = 0;
    bool has_one_return = false;  // And it ends the body.
  };

  // Counts the calls that `callers` make.
  InlinePlan(const ir::Module& module, std::span<const ir::FunctionId> callers,
             uint32_t optimization);

  // Makes the choice for a function, once it is optimized and before its callers are.
  void Choose(ir::FunctionId id);
  const Choice& operator[](ir::FunctionId id) const { return choices_[id]; }

  // Whether the function will be inlined at its only call, whatever its size.
  bool WillMove(ir::FunctionId id) const;

 private:
  const char* ReasonToInlineAlways(const ir::Function& function) const;

  const ir::Module& module_;
  const uint32_t optimization_;
  IdVector<ir::FunctionId, Choice> choices_;
};

// Replaces the calls that `plan` chooses with their functions' bodies, and explains each decision.
// Returns whether there were any.
//
// A function that will itself move into its one caller leaves its large callees for then, so that a
// long chain of calls is copied once and not once for each link.
bool InlineCalls(ir::Module& module, ir::FunctionId caller, const InlinePlan& plan,
                 Remarks& remarks, Diagnostics& diagnostics);

}  // namespace argot::passes
