#include "passes/autodiff/activity.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/substitute.h"
#include "passes/autodiff/chain_rule.h"
#include "passes/structure.h"
#include "support/large_stack.h"

namespace argot::passes::autodiff {

using ir::InstId;
using ir::Op;
using ir::Value;

namespace {

// Follows values back from the outputs and from memory, through what has no derivative as well, and
// reports each result that drops one on the way. Activity itself stops at the last such result, and
// in `g(h(x))` that one is given no derivative to drop.
class DroppedResults {
 public:
  DroppedResults(Context& context, const ir::Function& function, const Structure& structure,
                 Mode mode)
      : context_(context),
        module_(context.module()),
        function_(function),
        structure_(structure),
        mode_(mode),
        uses_(function.inst_count()) {}

  void Report(std::span<const Value> outputs, bool has_sources,
              absl::FunctionRef<bool(Value)> has_derivative) {
    Follow(outputs, kOutput);
    ir::Walk(function_, [&](InstId id) { Seed(id); });
    while (!waiting_.empty()) {
      const auto [id, use] = waiting_.back();
      waiting_.pop_back();
      Step(id, use);
    }
    ir::Walk(function_, [&](InstId id) {
      if (uses_[id] == 0) return;
      if (std::ranges::any_of(function_.operands(id), has_derivative)) {
        ReportDrop(id);
      } else if (has_sources && IsOpaque(id) && (uses_[id] & kOutput) != 0 &&
                 ContentsOf(function_[id].callee()).has_accessor) {
        ReportCall(id, Severity::kWarning);
      }
    });
  }

 private:
  // Its floats reach an output, or a place that holds no derivative; or its integers reach either.
  enum Use : uint8_t { kOutput = 1, kElsewhere = 2, kBits = 4 };
  // Of a function, with all that it calls.
  struct Contents {
    bool takes_bits = false;    // Of a float.
    bool makes_floats = false;  // From bits.
    bool has_accessor = false;  // A custom derivative that matters whatever its arguments are.
  };

  bool IsFloat(ir::TypeId type) const { return ir::IsFloat(module_.types.ScalarKind(type)); }
  bool IsOpaque(InstId id) const {
    return function_[id].op == Op::kCall &&
           context_.TraitsOf(function_[id].callee()).kind == Kind::kOpaque;
  }

  Contents ContentsOf(ir::FunctionId id) {
    if (const auto known = contents_.find(id); known != contents_.end()) return known->second;
    const Traits& traits = context_.TraitsOf(id);
    const ir::Function& function = module_[id];
    const Kind kind = context_.KindOf(id, mode_);
    Contents all;
    if (IsStackLow()) throw Refusal{function.loc, "calls nest too deeply to be differentiated"};
    contents_[id] = all;  // A substitute may call its own primal.
    if (traits.instead[mode_]) {
      all = ContentsOf(traits.instead[mode_]);
    } else if (kind == Kind::kCustom) {
      all.has_accessor = std::ranges::count(traits.varies, true) == 0;
    } else if (kind != Kind::kConstant) {
      ir::Walk(function, [&](InstId inst) {
        if (function[inst].op == Op::kBitcast) {
          all.takes_bits |= IsFloat(module_.TypeOf(function, function.operand(inst, 0)));
          all.makes_floats |= IsFloat(function[inst].type);
        } else if (function[inst].op == Op::kCall) {
          const Contents inner = ContentsOf(function[inst].callee());
          all.takes_bits |= inner.takes_bits;
          all.makes_floats |= inner.makes_floats;
          all.has_accessor |= inner.has_accessor;
        }
      });
    }
    return contents_[id] = all;
  }

  void Follow(Value value, Use use) {
    if (!value.is_inst() || (uses_[value.inst()] & use) != 0) return;
    const ir::Inst& inst = function_[value.inst()];
    const bool can_carry =
        use == kBits
            ? !IsFloat(inst.type) && module_.types.ScalarKind(inst.type) != ir::TypeKind::kBool
            : ir::HoldsFloats(module_.types, inst.type) ||
                  (inst.op == Op::kCall && context_.OutlineOf(inst.callee(), mode_).has_sink);
    if (!can_carry) return;
    uses_[value.inst()] |= use;
    waiting_.emplace_back(value.inst(), use);
  }

  void Follow(std::span<const Value> values, Use use) {
    for (const Value value : values) Follow(value, use);
  }

  void Seed(InstId id) {
    const ir::Inst& inst = function_[id];
    std::span<const Value> stored = function_.operands(id);
    if (inst.op == Op::kCall) {
      const Kind kind = context_.KindOf(inst.callee(), mode_);
      if (kind == Kind::kLoses) return Follow(stored, kElsewhere);
      if (kind == Kind::kConstant || kind == Kind::kCustom ||
          context_.BehaviorOf(inst.callee()).writes == 0)
        return;
    } else if (inst.op == Op::kStore || ir::IsAtomic(inst.op)) {
      if (const InstId variable = RootVariable(function_, stored[0]))
        return stored_[variable].push_back(stored[1]);
      stored = stored.subspan(1);
    } else {
      return;
    }
    Follow(stored, kElsewhere);
    Follow(stored, kBits);
  }

  void Step(InstId id, Use use) {
    const Op op = function_[id].op;
    const std::span<const Value> operands = function_.operands(id);
    switch (op) {
      case Op::kParam:
      case Op::kResult:
        if (structure_.parent(id))
          structure_.ForEachInput(id, [&](Value input) { Follow(input, use); });
        return;
      case Op::kVar:
        return Follow(stored_[id], use);
      case Op::kLoad:
        if (const InstId variable = RootVariable(function_, operands[0])) Follow(variable, use);
        return;
      case Op::kCall:
        return StepCall(id, use);
      case Op::kConstruct:
      case Op::kInsert:
        return Follow(operands, use);
      case Op::kExtract:
      case Op::kExtractAt:
        return Follow(operands[0], use);
      case Op::kBitcast:
      case Op::kConvert:
        Follow(operands[0], kBits);
        // A conversion to an integer truly has no slope.
        if (use != kBits || op == Op::kBitcast)
          Follow(operands[0], use == kBits ? kElsewhere : use);
        return;
      default:
        if (ir::HasFlag(op, ir::kConvergent)) return Follow(operands[0], use);
        if (HasSlope(op) || (ir::IsTextureOp(op) && use != kBits)) Follow(operands, use);
    }
  }

  void StepCall(InstId id, Use use) {
    const ir::FunctionId callee = function_[id].callee();
    const Kind kind = context_.KindOf(callee, mode_);
    const std::span<const Value> operands = function_.operands(id);
    if (kind == Kind::kConstant || kind == Kind::kLoses) return;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (kind != Kind::kCustom || context_.TraitsOf(callee).varies[i]) Follow(operands[i], use);
    }
    const Contents contents = ContentsOf(callee);
    if (use == kBits ? contents.takes_bits : contents.makes_floats)
      Follow(operands, use == kBits ? kElsewhere : kBits);
  }

  void ReportCall(InstId id, Severity severity) {
    const ir::FunctionId callee = function_[id].callee();
    const Traits& traits = context_.TraitsOf(callee);
    context_.Report(traits.only_warns ? Severity::kWarning : severity, function_[id].loc,
                    absl::Substitute(traits.problem, module_[callee].name));
  }

  void ReportDrop(InstId id) {
    const ir::Inst& inst = function_[id];
    const Severity severity = (uses_[id] & kOutput) != 0 ? Severity::kError : Severity::kWarning;
    const bool floats_matter =
        (uses_[id] & ~kBits) != 0 && ir::HoldsFloats(module_.types, inst.type);
    if (IsOpaque(id) && floats_matter) {
      ReportCall(id, severity);
    } else if (inst.op == Op::kBitcast || inst.op == Op::kCall) {
      if ((uses_[id] & kBits) == 0 ||
          (inst.op == Op::kCall && !ContentsOf(inst.callee()).takes_bits))
        return;
      context_.Report(Severity::kWarning, inst.loc,
                      "a derivative is lost, since a float's bits cannot hold one; write 'detach' "
                      "around the float if that is meant");
    } else if (floats_matter &&
               (ir::HasFlag(inst.op, ir::kConvergent) || ir::IsTextureOp(inst.op))) {
      context_.Report(severity, inst.loc,
                      absl::Substitute("a derivative is lost in a $0 operation; write 'no_diff' "
                                       "before it, or give the function a custom derivative",
                                       ir::IsTextureOp(inst.op) ? "texture" : "wave"));
    }
  }

  Context& context_;
  const ir::Module& module_;
  const ir::Function& function_;
  const Structure& structure_;
  const Mode mode_;
  IdVector<InstId, uint8_t> uses_;
  std::vector<std::pair<InstId, Use>> waiting_;
  absl::flat_hash_map<InstId, std::vector<Value>> stored_;  // In each variable.
  absl::flat_hash_map<ir::FunctionId, Contents> contents_;
};

}  // namespace

Activity::Activity(Context& context, const ir::Function& function, Mode mode,
                   const std::vector<bool>& varies, bool has_sources)
    : context_(context),
      function_(function),
      mode_(mode),
      has_sources_(has_sources),
      nodes_(function.inst_count()) {
  for (size_t i = 0; i < varies.size(); ++i) {
    if (varies[i] && HoldsFloats(function.params()[i]))
      starts_[kVaried].push_back(function.params()[i]);
  }
  const Structure structure(function);
  const auto merge = [&](InstId merged) {
    structure.ForEachInput(merged, [&](Value input) { Connect(input, merged); });
  };
  ir::Walk(function, [&](InstId id) {
    if (!ir::IsConstruct(function[id].op)) return Observe(id);
    std::ranges::for_each(function.results(id), merge);
    for (const ir::BlockId block : function.blocks(id))
      std::ranges::for_each(function[block].params, merge);
  });
  for (const Direction direction : {kVaried, kNeeded}) {
    for (const Value start : starts_[direction]) Reach(direction, start);
  }
  ir::Walk(function, [&](InstId id) { ReportLoss(id); });
  DroppedResults(context, function, structure, mode)
      .Report(starts_[kNeeded], has_sources,
              [&](Value value) { return IsVaried(value) && HoldsFloats(value); });
}

std::vector<bool> Activity::ActiveOperands(InstId id) const {
  std::vector<bool> active;
  for (const Value operand : function_.operands(id))
    active.push_back(IsActive(operand) && HoldsFloats(operand));
  return active;
}

bool Activity::HoldsFloats(Value value) const {
  return value.is_inst() && ir::HoldsFloats(context_.module().types, function_[value.inst()].type);
}

void Activity::AddEdge(Direction direction, InstId from, InstId to) {
  edges_.push_back({to, nodes_[from].first_edge[direction]});
  nodes_[from].first_edge[direction] = edges_.size();
}

void Activity::Connect(Value from, InstId to) {
  if (!HoldsFloats(from) || !(HoldsFloats(to) || function_[to].op == Op::kCall)) return;
  AddEdge(kVaried, from.inst(), to);
  AddEdge(kNeeded, to, from.inst());
}

void Activity::Observe(InstId id) {
  const Op op = function_[id].op;
  const std::span<const Value> operands = function_.operands(id);
  switch (op) {
    case Op::kCall:
      return ObserveCall(id);
    case Op::kReturn:
      return starts_[kNeeded].push_back(operands[0]);
    case Op::kLoad:
      if (const InstId variable = RootVariable(function_, operands[0])) Connect(variable, id);
      return;
    case Op::kStore:
      if (const InstId variable = RootVariable(function_, operands[0]))
        Connect(operands[1], variable);
      return;
    case Op::kConstruct:
    case Op::kExtract:
    case Op::kInsert:
    case Op::kExtractAt:
      break;
    default:
      if (!HasSlope(op)) return;
  }
  for (const Value operand : operands) Connect(operand, id);
}

void Activity::ObserveCall(InstId id) {
  const ir::FunctionId callee = function_[id].callee();
  const Kind kind = context_.KindOf(callee, mode_);
  if (kind != Kind::kDifferentiable && kind != Kind::kCustom && kind != Kind::kPasses) return;
  for (uint32_t i = 0; i < function_[id].operand_count; ++i) {
    if (kind != Kind::kCustom || context_.TraitsOf(callee).varies[i])
      Connect(function_.operand(id, i), id);
  }
  const Outline outline = context_.OutlineOf(callee, mode_);
  if (outline.has_source && has_sources_) starts_[kVaried].push_back(id);
  if (outline.has_sink) starts_[kNeeded].push_back(id);
}

void Activity::Reach(Direction direction, Value start) {
  if (!start.is_inst()) return;
  std::vector<InstId> stack = {start.inst()};
  while (!stack.empty()) {
    Node& node = nodes_[stack.back()];
    stack.pop_back();
    if (std::exchange(node.is_reached[direction], true)) continue;
    for (uint32_t edge = node.first_edge[direction]; edge != 0; edge = edges_[edge - 1].next)
      stack.push_back(edges_[edge - 1].to);
  }
}

void Activity::ReportLoss(InstId id) {
  const ir::Inst& inst = function_[id];
  const auto has_derivative = [&](Value operand) {
    return IsVaried(operand) && HoldsFloats(operand);
  };
  if (std::ranges::none_of(function_.operands(id), has_derivative)) return;
  const bool is_needed = nodes_[id].is_reached[kNeeded] && HoldsFloats(id);
  const auto report = [&](bool only_warns, std::string message) {
    context_.Report(only_warns ? Severity::kWarning : Severity::kError, inst.loc,
                    std::move(message));
  };
  if (inst.op == Op::kCall) {
    const Traits& traits = context_.TraitsOf(inst.callee());
    const std::string& name = context_.module()[inst.callee()].name;
    const bool writes = context_.BehaviorOf(inst.callee()).writes != 0;
    if (traits.kind == Kind::kLoses) {
      report(traits.only_warns, absl::Substitute(traits.problem, name));
    } else if (traits.kind == Kind::kDifferentiable && writes && !IsActive(id)) {
      // Nothing calls this derivative, but making it finds what the function's writes lose.
      std::vector<bool> varies;
      for (const Value operand : function_.operands(id)) varies.push_back(has_derivative(operand));
      context_.DerivativeOf(inst.callee(), mode_, std::move(varies));
    } else if (traits.kind == Kind::kOpaque && writes && !is_needed) {
      report(true, absl::Substitute("a derivative is lost in whatever '$0' writes; write 'no_diff' "
                                    "before the call if that is meant",
                                    name));
    }
  } else if (ir::IsAtomic(inst.op) ||
             (inst.op == Op::kStore && !RootVariable(function_, function_.operand(id, 0)))) {
    const ir::AddressSpace space =
        context_.module()
            .types[context_.module().TypeOf(function_, function_.operand(id, 0))]
            .space;
    report(inst.op != Op::kStore,
           absl::Substitute(
               "a derivative is lost, since $0 cannot hold one; write 'detach' around the value "
               "if that is meant",
               space == ir::AddressSpace::kGroup ? "groupshared memory"
               : space == ir::AddressSpace::kPrivate
                   ? "a static variable, or one with a pointer to it,"
                   : "a buffer"));
  }
}

}  // namespace argot::passes::autodiff
