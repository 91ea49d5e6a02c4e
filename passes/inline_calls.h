#pragma once

#include <cstdint>
#include <span>
#include <vector>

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
    // Of a deferred function: the longest chain of deferred calls that it starts, and its size with
    // the functions that it will bring along.
    uint32_t deferred_chain = 0;
    uint64_t deferred_size = 0;
    bool stays = false;  // Its caller had no room for it.
  };

  // Counts the calls that `callers` make.
  InlinePlan(const ir::Module& module, std::span<const ir::FunctionId> callers,
             uint32_t optimization);

  // A function that moves into its one caller is best optimized there, once, along with all that it
  // calls. If this gives true, that is the choice; if not, optimize the function and call Choose.
  bool Defer(ir::FunctionId id);
  // Makes the choice for a function, once it is optimized and before its callers are.
  void Choose(ir::FunctionId id);
  const Choice& operator[](ir::FunctionId id) const { return choices_[id]; }

  // Whether the function will be inlined at its only call, whatever its size.
  bool WillMove(ir::FunctionId id) const;

  // Notes that a function that was to move can't. Its optimization has still to be finished.
  void Strand(ir::FunctionId id);
  // One of those, if any is left.
  ir::FunctionId TakeStranded();

 private:
  void Measure(const ir::Function& function, ir::BlockId block, uint32_t depth,
               Choice& choice) const;
  void Remeasure(ir::FunctionId id);
  const char* ReasonToInlineAlways(const ir::Function& function) const;

  const ir::Module& module_;
  const uint32_t optimization_;
  IdVector<ir::FunctionId, Choice> choices_;
  std::vector<ir::FunctionId> stranded_;
};

// Replaces the calls that `plan` chooses with their functions' bodies, and explains each decision.
// Returns whether there were any.
//
// A function that will itself move into its one caller leaves its large callees for then, so that a
// long chain of calls is copied once and not once for each link. A deferred one leaves them all.
bool InlineCalls(ir::Module& module, ir::FunctionId caller, InlinePlan& plan, Remarks& remarks,
                 Diagnostics& diagnostics);

}  // namespace argot::passes
