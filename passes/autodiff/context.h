#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ir/derivatives.h"
#include "ir/library.h"
#include "passes/effects.h"
#include "passes/remarks.h"
#include "support/diagnostics.h"

namespace argot::passes::autodiff {

using Mode = ir::DerivativeMode;
using Traits = ir::DerivativeTraits;
using Kind = Traits::Kind;

// Thrown where differentiation can't go on.
struct Refusal {
  SourceLoc loc;
  std::string message;
};

// What running some code does. Local variables and memory that can't change don't count.
struct Behavior {
  void Add(const Behavior& more);

  uint8_t reads = 0;  // A bit for each address space.
  uint8_t writes = 0;
  bool is_convergent = false;
  bool has_loop = false;
  uint64_t size = 0;  // In instructions, with those of its calls.
};

// What is in a function once all that is differentiated along with it is inlined.
struct Outline {
  Behavior behavior;         // With the writes of custom derivatives.
  bool has_source = false;   // A custom derivative, which may bring in one of its own.
  bool has_sink = false;     // One that matters even if nothing needs its result.
  bool has_partner = false;  // It has a derivative or a primal substitute written for it.
};

// A derivative of a function, and which of its parameters vary.
struct Derivative {
  ir::FunctionId function;
  std::vector<bool> varies;
};

// What is known of the module's functions. It makes each derivative when it is first needed.
class Context {
 public:
  Context(ir::Module& module, ir::Derivatives derivatives, ir::Library& library,
          Diagnostics& diagnostics, Remarks& remarks);

  void MakeRequested();

  ir::Module& module() const { return module_; }
  Remarks& remarks() const { return remarks_; }
  // True effects, and those under which calls that matter to a derivative are never dropped or
  // merged. Both know the functions that BehaviorOf has seen.
  const Effects& effects() const { return effects_; }
  const Effects& cautious_effects() const { return cautious_effects_; }

  const Traits& TraitsOf(ir::FunctionId id) const;
  Kind KindOf(ir::FunctionId id, Mode mode) const;
  Behavior BehaviorOf(ir::FunctionId id);
  Behavior BehaviorOf(const ir::Function& function, ir::InstId id);
  Outline OutlineOf(ir::FunctionId id, Mode mode);
  // Whether a differentiable function gets a derivative of its own, and is not inlined.
  bool StaysCall(ir::FunctionId id, Mode mode);

  // A function like `id` that takes locals by value, and gives a tuple: its result, if it has one,
  // then what it left in each of those.
  ir::FunctionId ByValue(ir::FunctionId id);
  // A marker that has a value stored for the reverse sweep.
  ir::FunctionId Checkpoint(ir::TypeId type);
  Derivative DerivativeOf(ir::FunctionId id, Mode mode, std::vector<bool> varies);
  // The built-in that multiplies by the slope of `op` in one of its operands.
  ir::FunctionId SlopeOf(ir::Op op, uint32_t operand, ir::TypeId type);

  // Once for each place and message.
  void Report(Severity severity, SourceLoc loc, std::string message);

 private:
  class Open;

  ir::FunctionId Add(ir::Function function, Traits traits = {});
  ir::Function Make(ir::FunctionId primal, Mode mode, const std::vector<bool>& varies,
                    bool has_sources);
  ir::FunctionId Transpose(ir::FunctionId custom);

  ir::Module& module_;
  ir::Library& library_;
  Diagnostics& diagnostics_;
  Remarks& remarks_;
  Effects effects_;
  Effects cautious_effects_;
  std::vector<ir::DerivativeRequest> requests_;
  absl::flat_hash_map<ir::FunctionId, size_t> unmade_;  // Positions in `requests_`.
  std::map<ir::FunctionId, Traits> traits_;             // References to them stay valid.
  absl::flat_hash_map<ir::FunctionId, uint32_t> call_counts_;
  absl::flat_hash_map<ir::FunctionId, Behavior> behaviors_;
  absl::flat_hash_map<std::pair<ir::FunctionId, Mode>, Outline> outlines_;
  absl::flat_hash_map<ir::FunctionId, ir::FunctionId> by_value_, unwrapped_, transposed_;
  absl::flat_hash_map<ir::TypeId, ir::FunctionId> checkpoints_;
  absl::flat_hash_map<std::tuple<ir::FunctionId, Mode, std::vector<bool>>, ir::FunctionId> made_;
  absl::flat_hash_map<std::tuple<ir::Op, uint32_t, ir::TypeId>, ir::FunctionId> slopes_;
  absl::flat_hash_set<std::pair<ir::FunctionId, int>> open_;
  absl::flat_hash_set<std::pair<uint32_t, std::string>> reported_;
};

bool IsLocalPointer(const ir::TypeTable& types, ir::TypeId type);

// A constant of `type` with `number` in each float.
ir::ConstantId Filled(ir::Module& module, ir::TypeId type, double number);

}  // namespace argot::passes::autodiff
