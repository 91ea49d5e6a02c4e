#include "passes/inline_calls.h"

#include <algorithm>
#include <utility>

#include "ir/limits.h"
#include "ir/rewriter.h"
#include "passes/unroll_loops.h"
#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::FunctionId;
using ir::InstId;
using ir::Op;
using ir::Value;

// Sizes are in instructions. A tiny function costs about as much to call as to copy.
constexpr uint32_t kTinySize = 12;
// For each level of optimization, how much all the copies of a function may add to the module.
constexpr uint32_t kGrowthLimits[] = {0, 100, 1000, 4000};
// Calling costs more when arguments or results go through memory.
constexpr uint32_t kMemoryArgumentFactor = 4;
constexpr uint64_t kLargeValueBytes = 64;
// Larger callees wait until their caller has stopped moving.
constexpr uint32_t kMaxMovingSize = 64;
// Bounds how much deeper the copying of a long chain of calls recurses than it otherwise would.
constexpr uint32_t kMaxDeferredChain = 16;

constexpr size_t kMaxFunctionSize = 2'000'000;
constexpr uint32_t kMaxCallDepth = 2'000;

constexpr const char* kOnlyCall = "this is its only call";
constexpr const char* kNoRoom = "its caller has no room for it";

template <typename Predicate>
bool TakesOrReturns(const ir::Module& module, const ir::Function& function, Predicate holds) {
  return holds(module.types[function.result]) ||
         std::ranges::any_of(function.params(), [&](InstId param) {
           return holds(module.types[function[param].type]);
         });
}

struct Job {
  bool Expands(FunctionId callee) const {
    const InlinePlan::Choice& choice = plan[callee];
    const bool waits = is_moving && choice.calls == 1 && choice.size > kMaxMovingSize;
    return choice.is_inlined && (choice.deferred_chain != 0 || !waits);
  }

  InlinePlan& plan;
  Remarks& remarks;
  Diagnostics& diagnostics;
  bool is_moving;
  uint32_t call_depth = 0;
  uint32_t block_depth = 0;
  bool has_failed = false;
};

// Copies the caller, or one callee's body into it.
class Inliner final : public ir::Rewriter {
 public:
  Inliner(const ir::Function& source, ir::Builder& builder, Job& job)
      : Rewriter(source, builder), job_(job), is_callee_(job.call_depth != 0) {}

 private:
  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    if (inst.op == Op::kCall && job_.Expands(inst.callee()) && HasRoom(inst)) return Expand(old);
    if (inst.op == Op::kReturn && is_callee_) return Return(old);
    if (!ir::IsConstruct(inst.op)) return Copy(old);
    ++job_.block_depth;
    const Value construct = Copy(old);
    --job_.block_depth;
    return construct;
  }

  [[gnu::noinline]] bool HasRoom(const ir::Inst& call) {
    if (job_.has_failed) return false;
    const InlinePlan::Choice& choice = job_.plan[call.callee()];
    const bool is_large = builder().function().inst_count() + choice.size > kMaxFunctionSize;
    const bool is_deep =
        job_.call_depth == kMaxCallDepth || job_.block_depth + choice.depth >= ir::kMaxBlockDepth;
    if (!is_large && !is_deep) return true;
    if (choice.is_required) {
      job_.has_failed = true;
      job_.diagnostics.Error(builder().loc(), "inlining '$0' makes '$1' $2",
                             module()[call.callee()].name, builder().function().name,
                             is_large ? "too large" : "nest too deeply");
      return false;
    }
    job_.remarks.Add(RemarkKind::kMissed, call.loc, "inline", "did not inline '$0': $1",
                     module()[call.callee()].name, kNoRoom);
    if (job_.plan.WillMove(call.callee())) job_.plan.Strand(call.callee());
    return false;
  }

  [[gnu::noinline]] Value Return(InstId old) {
    if (scope_) {
      builder().Exit(scope_, MapOperands(old));
    } else if (source()[old].operand_count != 0) {
      returned_ = MapOperand(old, 0);
    }
    return {};
  }

  [[gnu::noinline]] Value Expand(InstId call) {
    const FunctionId id = source()[call].callee();
    const ir::Function& callee = module()[id];
    // The user wrote neither a built-in nor the call from an entry point's wrapper.
    if (callee.loc && callee.loc != source()[call].loc) {
      job_.remarks.Add(RemarkKind::kDone, source()[call].loc, "inline", "inlined '$0': $1",
                       callee.name, job_.plan[id].reason);
    }
    const SourceLoc loc = builder().loc();
    ++job_.call_depth;
    Inliner body(callee, builder(), job_);
    for (uint32_t i = 0; i < callee.params().size(); ++i) {
      body.Bind(callee.params()[i], MapOperand(call, i));
    }
    if (job_.plan[id].has_one_return) {
      body.RewriteInstructions(callee.body);
    } else {
      body.scope_ = builder().Scope();
      if (callee.result != ir::kVoid) {
        body.returned_ = builder().function().AddResult(body.scope_, callee.result);
      }
      const ir::InBlock inside(builder(), body.scope_, 0);
      ++job_.block_depth;
      body.RewriteInstructions(callee.body);
      --job_.block_depth;
    }
    --job_.call_depth;
    builder().set_loc(loc);
    return body.returned_;
  }

  Job& job_;
  const bool is_callee_;
  InstId scope_;
  Value returned_;
};

}  // namespace

InlinePlan::InlinePlan(const ir::Module& module, std::span<const FunctionId> callers,
                       uint32_t optimization)
    : module_(module),
      optimization_(std::min(optimization, 3U)),
      choices_(module.functions.size()) {
  for (const FunctionId caller : callers) {
    const ir::Function& function = module[caller];
    if (!function.MayHave(Op::kCall)) continue;
    ir::Walk(function, [&](InstId id) {
      if (function[id].op == Op::kCall) ++choices_[function[id].callee()].calls;
    });
  }
}

// No backend could compile a call that passes such pointers, nor every backend one with resources.
const char* InlinePlan::ReasonToInlineAlways(const ir::Function& function) const {
  if (function.inlining == ir::Inlining::kAlways) return "it asks for that";
  const auto is_fixed_pointer = [](const ir::Type& type) {
    return type.kind == ir::TypeKind::kPointer && type.space != ir::AddressSpace::kFunction &&
           type.space != ir::AddressSpace::kDevice;
  };
  if (TakesOrReturns(module_, function, is_fixed_pointer)) {
    return "it takes a reference to memory that is not local";
  }
  const auto has_resource = [&](const ir::Type& type) {
    return (type.kind == ir::TypeKind::kPointer ? module_.types[type.element] : type)
        .holds_resource;
  };
  if (function.inlining != ir::Inlining::kNever &&
      TakesOrReturns(module_, function, has_resource)) {
    return "it takes or returns a resource";
  }
  return nullptr;
}

bool InlinePlan::WillMove(FunctionId id) const {
  const ir::Function& function = module_[id];
  return choices_[id].calls == 1 && !choices_[id].stays &&
         ((optimization_ != 0 && function.inlining != ir::Inlining::kNever) ||
          ReasonToInlineAlways(function) != nullptr);
}

void InlinePlan::Strand(FunctionId id) {
  choices_[id] = {.reason = kNoRoom, .size = choices_[id].size, .calls = 1, .stays = true};
  stranded_.push_back(id);
}

FunctionId InlinePlan::TakeStranded() {
  if (stranded_.empty()) return {};
  const FunctionId id = stranded_.back();
  stranded_.pop_back();
  return id;
}

void InlinePlan::Measure(const ir::Function& function, ir::BlockId block, uint32_t depth,
                         Choice& choice) const {
  choice.depth = std::max(choice.depth, depth);
  choice.size += function[block].insts.size();
  const bool returns = function[function[block].terminator()].op == Op::kReturn;
  if (returns != (depth == 0)) choice.has_one_return = false;
  for (const InstId id : function[block].insts) {
    if (function[id].op == Op::kCall && choices_[function[id].callee()].is_inlined) {
      const Choice& callee = choices_[function[id].callee()];
      choice.deferred_chain = std::max(choice.deferred_chain, callee.deferred_chain);
      choice.deferred_size += std::max<uint64_t>(callee.deferred_size, callee.size);
    }
    for (const ir::BlockId child : function.blocks(id)) Measure(function, child, depth + 1, choice);
  }
}

void InlinePlan::Remeasure(FunctionId id) {
  Choice& choice = choices_[id];
  choice = {.calls = choice.calls, .has_one_return = true};
  Measure(module_[id], module_[id].body, 0, choice);
  CountWork<"instructions walked">(choice.size);
}

bool InlinePlan::Defer(FunctionId id) {
  const ir::Function& function = module_[id];
  // A built-in's forced loop is excused if it can't be unrolled, but only in the built-in itself.
  if (!WillMove(id) || (!function.loc && function.MayHave(Op::kLoop))) return false;
  Remeasure(id);
  Choice& choice = choices_[id];
  if (choice.deferred_chain == kMaxDeferredChain) {
    choice.deferred_chain = 0;
    return false;
  }
  ++choice.deferred_chain;
  choice.deferred_size += choice.size;
  const char* requirement = ReasonToInlineAlways(function);
  choice.is_inlined = true;
  choice.is_required = requirement != nullptr;
  choice.reason = choice.is_required ? requirement : kOnlyCall;
  return true;
}

void InlinePlan::Choose(FunctionId id) {
  const ir::Function& function = module_[id];
  Choice& choice = choices_[id];
  if (choice.calls == 0 || choice.stays) return;
  Remeasure(id);
  choice.deferred_chain = 0;
  const auto decide = [&](bool is_inlined, const char* reason) {
    choice.is_inlined = is_inlined;
    choice.reason = reason;
  };

  const char* requirement = ReasonToInlineAlways(function);
  if (requirement == nullptr && HasForcedLoop(function)) {
    requirement = "unrolling its loop needs its arguments";
  }
  choice.is_required = requirement != nullptr;
  if (choice.is_required) return decide(true, requirement);
  if (function.inlining == ir::Inlining::kNever) return decide(false, "it asks not to be");
  if (optimization_ == 0) return decide(false, "optimization is off");
  if (choice.calls == 1) return decide(true, kOnlyCall);
  if (choice.size <= kTinySize) return decide(true, "it is tiny");

  const bool uses_memory = TakesOrReturns(module_, function, [](const ir::Type& type) {
    return type.kind == ir::TypeKind::kPointer || type.size > kLargeValueBytes;
  });
  const uint64_t growth = uint64_t{choice.size} * (choice.calls - 1);
  if (growth <= kGrowthLimits[optimization_]) return decide(true, "its copies add little code");
  if (uses_memory && growth <= uint64_t{kGrowthLimits[optimization_]} * kMemoryArgumentFactor) {
    return decide(true, "a call would pass values through memory");
  }
  decide(false, "its copies would add too much code");
}

bool InlineCalls(ir::Module& module, FunctionId caller, InlinePlan& plan, Remarks& remarks,
                 Diagnostics& diagnostics) {
  ir::Function& function = module[caller];
  const bool is_deferred = plan[caller].deferred_chain != 0;
  if (!function.MayHave(Op::kCall) || (is_deferred && !remarks.wanted())) return false;
  Job job{plan, remarks, diagnostics, plan.WillMove(caller)};
  uint64_t added = 0;
  ir::Walk(function, [&](InstId id) {
    const ir::Inst& inst = function[id];
    if (inst.op != Op::kCall) return;
    const InlinePlan::Choice& choice = plan[inst.callee()];
    if (job.Expands(inst.callee())) added += std::max<uint64_t>(choice.deferred_size, choice.size);
    if (choice.is_inlined) return;
    remarks.Add(RemarkKind::kMissed, inst.loc, "inline",
                "did not inline '$0' (size $1, calls $2): $3", module[inst.callee()].name,
                choice.size, choice.calls, choice.reason);
  });
  if (is_deferred || added == 0) return false;
  ir::Function result = function.EmptyCopy();
  // Sizes leave out parameters and results.
  result.Reserve(std::min<uint64_t>(function.inst_count() + added + added / 2, kMaxFunctionSize));
  ir::Builder builder(module, result);
  Inliner(function, builder, job).RewriteFunction();
  function = std::move(result);
  return true;
}

}  // namespace argot::passes
