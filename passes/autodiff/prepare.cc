#include "passes/autodiff/prepare.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/limits.h"
#include "ir/rewriter.h"
#include "passes/autodiff/positions.h"
#include "passes/promote_variables.h"
#include "passes/remove_dead_code.h"
#include "passes/simplify.h"
#include "passes/unroll_loops.h"

namespace argot::passes::autodiff {
namespace {

using ir::FunctionId;
using ir::InstId;
using ir::Op;
using ir::Value;

constexpr size_t kMaxSize = 500'000;
// The reverse sweep nests deeper than what it reverses.
constexpr uint32_t kMaxDepth = ir::kMaxBlockDepth / 4;
// A derivative stores the same at every level of optimization.
constexpr uint32_t kUnrollLevel = 2;
constexpr int kMaxUnrollRounds = 4;

bool ReturnsOnlyAtEnd(const ir::Function& function) {
  int returns = 0;
  if (function.block_count() == 1)
    return function[function[function.body].terminator()].op == Op::kReturn;
  ir::Walk(function, [&](InstId id) { returns += function[id].op == Op::kReturn ? 1 : 0; });
  return returns == 1 && function[function[function.body].terminator()].op == Op::kReturn;
}

// Copies one function's body into the builder.
class Flattener final : public ir::Rewriter {
 public:
  struct Job {
    Context& context;
    Mode mode;
    FunctionId wrapped;
    uint32_t depth = 0;
  };

  Flattener(const ir::Function& source, ir::Builder& builder, Job& job)
      : Rewriter(source, builder), job_(job), context_(job.context) {}

  Value Inline(std::span<const Value> arguments) {
    if (builder().function().inst_count() > kMaxSize || ++job_.depth > kMaxDepth) {
      throw Refusal{builder().function().loc,
                    absl::StrCat("'", builder().function().name,
                                 "', with all that it calls, is too large to differentiate")};
    }
    for (size_t i = 0; i < arguments.size(); ++i) Bind(source().params()[i], arguments[i]);
    const SourceLoc loc = builder().loc();
    if (ReturnsOnlyAtEnd(source())) {
      RewriteInstructions(source().body);
    } else {
      scope_ = builder().Scope();
      if (source().result != ir::kVoid)
        returned_ = builder().function().AddResult(scope_, source().result);
      const ir::InBlock inside(builder(), scope_, 0);
      RewriteInstructions(source().body);
    }
    builder().set_loc(loc);
    --job_.depth;
    return returned_;
  }

 private:
  Value Rewrite(InstId old) override {
    const Op op = source()[old].op;
    if (op == Op::kCall) return Call(source()[old].callee(), MapOperands(old));
    if (op != Op::kReturn) {
      job_.depth += ir::IsConstruct(op) ? 1 : 0;
      const Value value = Copy(old);
      job_.depth -= ir::IsConstruct(op) ? 1 : 0;
      return value;
    }
    if (scope_) {
      builder().Exit(scope_, MapOperands(old));
    } else if (source().result != ir::kVoid) {
      returned_ = MapOperand(old, 0);
    }
    return {};
  }

  [[gnu::noinline]] Value Call(FunctionId callee, const ir::Values& arguments) {
    const Traits& traits = context_.TraitsOf(callee);
    const FunctionId instead = traits.instead[job_.mode];
    if (instead) return Flattener(module()[instead], builder(), job_).Inline(arguments);

    const bool is_differentiable = context_.KindOf(callee, job_.mode) == Kind::kDifferentiable;
    if (is_differentiable && (callee == job_.wrapped || !context_.StaysCall(callee, job_.mode))) {
      const Value result = Flattener(module()[callee], builder(), job_).Inline(arguments);
      if (!result || traits.preference != Traits::Preference::kCheckpoint ||
          job_.mode == Mode::kForward || types()[module()[callee].result].holds_resource)
        return result;
      return builder().Call(context_.Checkpoint(module()[callee].result), {&result, 1});
    }
    const auto is_local = [&](Value value) {
      return IsLocalPointer(types(), builder().TypeOf(value));
    };
    if (!is_differentiable && std::ranges::none_of(arguments, is_local))
      return builder().Call(callee, arguments);

    ir::Values values;
    for (const Value argument : arguments)
      values.push_back(is_local(argument) ? builder().Load(argument) : argument);
    const Value outputs = builder().Call(context_.ByValue(callee), values);
    const bool has_result = module()[callee].result != ir::kVoid;
    for (uint32_t next = has_result ? 1 : 0; const Value argument : arguments) {
      if (is_local(argument)) builder().Store(argument, builder().Extract(outputs, next++));
    }
    return has_result ? builder().Extract(outputs, 0) : Value();
  }

  Job& job_;
  Context& context_;
  InstId scope_;
  Value returned_;
};

// Passing an array to an accessor loads all of it to read one element, and the derivative of that
// would touch every element. This loads only the part, where the variable can't have changed.
class LoadNarrower final : public ir::Rewriter {
 public:
  LoadNarrower(const ir::Function& source, ir::Builder& builder)
      : Rewriter(source, builder), positions_(source) {}

 private:
  bool IsPart(Value value) const {
    return value.is_inst() && (source()[value.inst()].op == Op::kExtract ||
                               source()[value.inst()].op == Op::kExtractAt);
  }

  Value Rewrite(InstId old) override {
    if (ir::IsConstruct(source()[old].op)) {
      open_.push_back(old);
      const Value construct = Copy(old);
      open_.pop_back();
      return construct;
    }
    return IsPart(old) && CanLoad(old) ? builder().Load(PointerTo(old)) : Copy(old);
  }

  bool CanLoad(InstId part) const {
    Value whole = part;
    while (IsPart(whole)) whole = source().operand(whole.inst(), 0);
    if (!whole.is_inst() || source()[whole.inst()].op != Op::kLoad) return false;
    const InstId variable = positions_.variable(whole.inst());
    if (!variable || !ir::IsAggregate(types().kind(SourceType(whole)))) return false;
    const uint32_t loaded = positions_.of(whole.inst());
    const auto entered =
        std::ranges::upper_bound(open_, loaded, {}, [&](InstId id) { return positions_.of(id); });
    return !positions_.IsWritten(variable, loaded,
                                 positions_.end(entered != open_.end() ? *entered : part));
  }

  Value PointerTo(Value value) {
    const InstId id = value.inst();
    if (!IsPart(value)) return MapOperand(id, 0);
    const Value whole = PointerTo(source().operand(id, 0));
    return source()[id].op == Op::kExtract ? builder().PartPtr(whole, source()[id].imm)
                                           : builder().ElementPtr(whole, MapOperand(id, 1));
  }

  const Positions positions_;
  std::vector<InstId> open_;
};

// Moves integer work that is the same in each trip out of loops, so that a bound or a step such as
// `2 * size` is seen to be fixed.
class BoundHoister {
 public:
  BoundHoister(const ir::Module& module, ir::Function& function)
      : module_(module), function_(function), depths_(function.inst_count()) {}

  // `depth` counts the loops around the block.
  void Visit(ir::BlockId block, uint32_t depth) {
    for (const InstId param : function_[block].params) depths_[param] = depth;
    std::vector<InstId> kept;
    for (const InstId id : std::exchange(function_[block].insts, {})) {
      const bool is_loop = function_[id].op == Op::kLoop;
      for (const ir::BlockId child : function_.blocks(id)) {
        Visit(child, depth + (is_loop ? 1 : 0));
        if (!is_loop) continue;
        std::erase_if(function_[child].insts, [&](InstId inner) {
          if (!CanMove(inner, depth)) return false;
          depths_[kept.emplace_back(inner)] = depth;
          return true;
        });
      }
      depths_[kept.emplace_back(id)] = depth;
      for (const InstId result : function_.results(id)) depths_[result] = depth;
    }
    function_[block].insts = std::move(kept);
  }

 private:
  bool CanMove(InstId id, uint32_t depth) const {
    const ir::Inst& inst = function_[id];
    const auto is_uniform = [&](ir::TypeId type) {
      return module_.types.kind(type) == ir::TypeKind::kPointer &&
             module_.types[type].space == ir::AddressSpace::kUniform;
    };
    const bool is_integer = ir::IsInteger(module_.types.ScalarKind(inst.type));
    const bool is_safe =
        inst.op == Op::kFieldPtr ? is_uniform(inst.type)
        : inst.op == Op::kLoad
            ? is_integer && is_uniform(module_.TypeOf(function_, function_.operand(id, 0)))
            : is_integer && ir::IsPure(inst.op);
    return is_safe && std::ranges::all_of(function_.operands(id), [&](Value operand) {
             return !operand.is_inst() || depths_[operand.inst()] <= depth;
           });
  }

  const ir::Module& module_;
  ir::Function& function_;
  IdVector<InstId, uint32_t> depths_;
};

// Finds the differential that goes with each value of a pointer type that a custom derivative
// takes.
class PartnerFinder final : public ir::Rewriter {
 public:
  PartnerFinder(const ir::Function& source, ir::Builder& builder, Context& context)
      : Rewriter(source, builder), context_(context) {}

 private:
  bool Calls(InstId id, Kind kind) const {
    return source()[id].op == Op::kCall && context_.TraitsOf(source()[id].callee()).kind == kind;
  }

  Value Rewrite(InstId old) override {
    if (!Calls(old, Kind::kPartnerOf)) return Copy(old);
    const Value partner = PartnerOf(source().operand(old, 0));
    if (partner && builder().TypeOf(partner) == source()[old].type) return partner;
    throw Refusal{builder().loc(),
                  "the differential of this 'IDifferentiablePtrType' value is not known; pass the "
                  "value on unchanged from a parameter, alone or in an array"};
  }

  Value PartnerOf(Value value) {
    if (!value.is_inst()) return {};
    const InstId id = value.inst();
    if (Calls(id, Kind::kPairsWith)) return MapOperand(id, 1);
    const Op op = source()[id].op;
    const auto is_array = [&](Value whole) {
      return types().kind(SourceType(whole)) == ir::TypeKind::kArray;
    };
    if ((op == Op::kExtract || op == Op::kExtractAt) && is_array(source().operand(id, 0))) {
      const Value whole = PartnerOf(source().operand(id, 0));
      if (!whole) return {};
      return op == Op::kExtract ? builder().Extract(whole, source()[id].imm)
                                : builder().ExtractAt(whole, MapOperand(id, 1));
    }
    if (op != Op::kConstruct || !is_array(value)) return {};
    ir::Values parts;
    for (const Value part : source().operands(id)) {
      if (!parts.emplace_back(PartnerOf(part))) return {};
    }
    return builder().Construct(types().Array(builder().TypeOf(parts[0]), parts.size()), parts);
  }

  Context& context_;
};

}  // namespace

ir::Function Prepare(Context& context, FunctionId root, Mode mode, FunctionId wrapped) {
  ir::Module& module = context.module();
  const Outline outline = context.OutlineOf(root, mode);
  const ir::Function& source = module[root];
  ir::Function function = source.EmptyCopy();
  {
    ir::Builder builder(module, function);
    builder.set_loc(source.loc);
    ir::Values parameters;
    for (const InstId param : source.params())
      parameters.push_back(function.AddParam(function.body, source[param].type));
    Flattener::Job job{context, mode, wrapped};
    builder.Return(Flattener(source, builder, job).Inline(parameters));
  }

  const Effects& effects = context.cautious_effects();
  PromoteVariables(module, function);
  Simplify(module, function, effects, Speculation::kNoProducts);
  Remarks unwanted;
  for (int round = 0; round <= kMaxUnrollRounds; ++round) {
    if (PromoteVariables(module, function))
      Simplify(module, function, effects, Speculation::kNoProducts);
    if (round == kMaxUnrollRounds ||
        !UnrollLoops(module, function, effects, kUnrollLevel, unwanted, Speculation::kNoProducts))
      break;
  }
  if (outline.has_partner) ir::RewriteInPlace<PartnerFinder>(module, function, context);
  if (function.MayHave(Op::kVar)) {
    ir::RewriteInPlace<LoadNarrower>(module, function);
    RemoveDeadCode(module, function, effects);
  }
  if (function.MayHave(Op::kLoop)) BoundHoister(module, function).Visit(function.body, 0);
  return function;
}

}  // namespace argot::passes::autodiff
