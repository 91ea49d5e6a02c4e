#include "frontend/lower/program.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "frontend/lower/function_lowering.h"
#include "ir/call_graph.h"
#include "support/trace_span.h"
#include "support/work_counter.h"

namespace argot::frontend {
namespace {

// Of generic functions, which a short program can ask for without end.
constexpr size_t kMaxInstances = 131'072;
constexpr size_t kMaxInstantiatedInstructions = 4'000'000;
constexpr int kMaxStaticDepth = 4096;
constexpr uint64_t kMaxVariableBytes = 16 << 20;

// Whether an initializer gives the same value, and does nothing else, wherever it runs: it names no
// global but uniforms and calls only built-ins.
bool IsRepeatable(const ir::Module& module, const ir::Function& initializer) {
  bool is_repeatable = true;
  ir::Walk(initializer, [&](ir::InstId id) {
    const ir::Inst& inst = initializer[id];
    if (inst.op == ir::Op::kFromAddress || (inst.op == ir::Op::kCall && module[inst.callee()].loc))
      is_repeatable = false;
    for (const ir::Value operand : initializer.operands(id)) {
      if (!operand.is_global()) continue;
      const ir::GlobalKind kind = module.globals[operand.global()].kind;
      if (kind == ir::GlobalKind::kVariable ||
          (kind == ir::GlobalKind::kResource && inst.op != ir::Op::kConstruct &&
           inst.op != ir::Op::kReturn))
        is_repeatable = false;
    }
  });
  return is_repeatable;
}

ir::Inlining InliningOf(const Decl& decl) {
  if (decl.FindAttribute("noinline") != nullptr) return ir::Inlining::kNever;
  const bool is_wrapper = decl.info->is_synthesized && decl.body == nullptr;
  const bool is_forced = decl.FindAttribute("ForceInline") != nullptr ||
                         decl.FindAttribute("__unsafeForceInlineEarly") != nullptr;
  return decl.info->unit->is_core || is_wrapper || is_forced ? ir::Inlining::kAlways
                                                             : ir::Inlining::kDefault;
}

}  // namespace

absl::InlinedVector<Decl*, 4> InputsOf(const Decl& callable) {
  absl::InlinedVector<Decl*, 4> inputs;
  if (IsInstanceMember(callable)) inputs.push_back(callable.info->self);
  inputs.insert(inputs.end(), callable.info->parameters.begin(), callable.info->parameters.end());
  return inputs;
}

Program::Program(Checker& checker, ir::Module& module, Discoveries& discoveries,
                 Diagnostics& diagnostics)
    : checker_(checker),
      module_(module),
      diagnostics_(diagnostics),
      discoveries_(discoveries),
      addressed_(module),
      output_(module, diagnostics),
      derivatives_(module),
      types_(checker, module, discoveries),
      parameters_(checker, module, types_) {}

Type Program::ResultOf(Decl& callable, Args args, uint32_t lanes) {
  Type result = checker_.Substitute(checker_.TypeOf(callable), args);
  if (lanes > 1 && result->Is(Builtin::kScalar))
    result = checker_.Reshape({nullptr, checker_.terms().Constant(lanes)}, result);
  const Type thrown = checker_.ThrownBy(callable);
  return thrown == nullptr
             ? result
             : checker_.terms().Pack(Terms{checker_.Scalar(ir::TypeKind::kBool), result,
                                           checker_.Substitute(thrown, args)});
}

ir::FunctionId Program::Request(const Instance& instance, SourceLoc use) {
  if (const auto known = instances_.find(instance); known != instances_.end()) return known->second;
  Decl& decl = *instance.decl;
  ir::Function function;
  function.name = NameOf(decl);
  function.loc = decl.info->unit->is_core ? SourceLoc() : decl.loc;
  function.inlining = InliningOf(decl);
  const Type result = ResultOf(decl, instance.args, instance.lanes);
  function.result = result->Is(Builtin::kVoid) ? ir::kVoid : types_.Of(result, use);
  for (size_t i = 0; const Decl* input : InputsOf(decl)) {
    const auto [type, space, is_address] = instance.inputs[i++];
    const ir::TypeId id = types_.Of(type, use);
    function.AddParam(function.body, is_address         ? ir::kU64
                                     : input->Has(kOut) ? module_.types.Pointer(space, id)
                                                        : id);
  }
  const ir::FunctionId id = module_.AddFunction(std::move(function));
  pending_.push_back({instance, id, use});
  return instances_[instance] = id;
}

void Program::Drain() {
  LowerPending();
  // A custom derivative is lowered only if differentiation reaches its function.
  while (const ir::FunctionId id = derivatives_.TakeReached()) {
    if (const auto found = lowered_.find(id); found != lowered_.end()) {
      const Pending function = found->second;
      ir::DerivativeTraits traits =
          FunctionLowering(*this, module_[id], function.instance.args, function.use)
              .DerivativeTraitsOf(function.instance);
      derivatives_[id] = std::move(traits);
      LowerPending();
    }
    derivatives_.ReachFrom(id);
  }
  addressed_.Finish();
}

void Program::LowerPending() {
  for (; !pending_.empty(); pending_.pop_front()) {
    const Pending& next = pending_.front();
    const bool is_generic = !next.instance.args->args.empty();
    if (is_generic && ++generic_instances_ > kMaxInstances) {
      throw Refusal{next.use, absl::StrCat("the program needs more than ", kMaxInstances,
                                           " instances of generic functions")};
    }
    CountWork<"instances">();
    const TraceSpan span("instantiate", [&] {
      const Args args = next.instance.args;
      return args->args.empty()
                 ? module_[next.id].name
                 : absl::StrCat(module_[next.id].name, "<", checker_.Describe(args), ">");
    });
    FunctionLowering(*this, module_[next.id], next.instance.args, next.use)
        .LowerBody(next.instance);
    if (is_generic) generic_instructions_ += module_[next.id].inst_count();
    if (generic_instructions_ > kMaxInstantiatedInstructions) {
      throw Refusal{next.use, absl::StrCat("instances of generic functions come to more than ",
                                           kMaxInstantiatedInstructions, " instructions")};
    }
    if (checker_.has_derivatives()) lowered_.emplace(next.id, next);
  }
}

Program::Static Program::StaticOf(Decl& variable, Args args, SourceLoc use) {
  if (const auto [known, is_new] = statics_.try_emplace({&variable, args}); !is_new) {
    if (known->second.pointer || known->second.constant || known->second.initializer)
      return known->second;
    diagnostics_.Error(variable.loc, "'$0' is defined in terms of itself", variable.name->text);
    return {.constant =
                module_.Zero(types_.Of(checker_.Substitute(checker_.TypeOf(variable), args), use))};
  }
  if (++open_statics_ > kMaxStaticDepth) {
    throw Refusal{variable.loc,
                  absl::StrCat("'", variable.name->text, "' ends a chain of more than ",
                               kMaxStaticDepth, " initializers that each need the next")};
  }
  const Static made = MakeStatic(variable, args, use);
  --open_statics_;
  return statics_[{&variable, args}] = made;
}

void Program::CheckSize(const Decl& variable, ir::TypeId type, SourceLoc loc) const {
  if (const uint64_t size = module_.types[type].size; size > kMaxVariableBytes) {
    throw Refusal{loc, absl::StrCat("'", NameOf(variable), "' takes ", size,
                                    " bytes, and the limit for a variable is 16 MiB")};
  }
}

Program::Static Program::MakeStatic(Decl& variable, Args args, SourceLoc use) {
  const Type type = checker_.Substitute(checker_.TypeOf(variable), args);
  const ir::TypeId id = types_.Of(type, use);
  const bool is_shared = variable.Has(kGroupshared);
  const bool is_constant = variable.Has(kConst | kLet) && !is_shared;
  CheckSize(variable, id, variable.loc);
  Node* initializer = checker_.BodyOf(variable);
  if (initializer == nullptr && is_constant)
    diagnostics_.Error(use, "nothing gives the constant '$0' a value", variable.name->text);
  if (initializer != nullptr && is_shared)
    diagnostics_.Error(variable.loc, "a groupshared variable cannot have an initializer");
  if (initializer == nullptr && !is_shared) initializer = checker_.DefaultOf(type);

  // The initializer is tried as a function of its own, which often folds to a constant.
  Static result;
  ir::Value value = module_.Zero(id);
  const bool is_guarded = variable.info->is_local && !is_constant && initializer != nullptr &&
                          !initializer->Is(NodeKind::kLiteral);
  if (initializer != nullptr && !is_shared && !is_guarded) {
    ir::Function function;
    function.name = NameOf(variable);
    function.result = id;
    function.inlining = ir::Inlining::kAlways;
    value = FunctionLowering(*this, function, args, use).LowerInitializer(*initializer);
    if (!value.is_constant()) result.initializer = module_.AddFunction(std::move(function));
  }
  if (is_constant && (!result.initializer || IsRepeatable(module_, module_[result.initializer]))) {
    if (!result.initializer) result.constant = value;
    return result;
  }
  const auto add = [&](std::string name, ir::TypeId held, ir::ConstantId first) {
    return module_.globals.Add(
        {.name = std::move(name),
         .type = module_.types.Pointer(
             is_shared ? ir::AddressSpace::kGroup : ir::AddressSpace::kPrivate, held),
         .initializer = first,
         .loc = variable.loc});
  };
  result.pointer = add(NameOf(variable), id,
                       value.is_constant() && !is_shared ? value.constant() : ir::ConstantId());
  if (is_guarded) result.guard = add(NameOf(variable) + ".ready", ir::kBool, module_.Bool(false));
  if (result.initializer) initializers_[result.pointer.global()] = result.initializer;
  return result;
}

bool Program::CheckCallGraph() {
  struct Frame {
    ir::FunctionId id;
    std::vector<ir::InstId> calls;
  };
  std::vector<Progress> progress(module_.functions.size());
  std::vector<Frame> stack;
  const auto enter = [&](ir::FunctionId id) {
    progress[id.index] = Progress::kStarted;
    Frame& frame = stack.emplace_back(id);
    ir::Walk(module_[id], [&](ir::InstId inst) {
      if (module_[id][inst].op == ir::Op::kCall) frame.calls.push_back(inst);
    });
  };
  for (size_t root = 0; root < progress.size(); ++root) {
    if (progress[root] == Progress::kNotStarted) enter(ir::FunctionId(root));
    while (!stack.empty()) {
      Frame& frame = stack.back();
      if (frame.calls.empty()) {
        progress[frame.id.index] = Progress::kDone;
        stack.pop_back();
        continue;
      }
      const ir::Inst& call = module_[frame.id][frame.calls.back()];
      frame.calls.pop_back();
      if (progress[call.imm] == Progress::kNotStarted) {
        enter(call.callee());
      } else if (progress[call.imm] == Progress::kStarted) {
        diagnostics_.Error(call.loc ? call.loc : module_[call.callee()].loc,
                           "'$0' calls itself; recursion is not supported",
                           module_[call.callee()].name);
        return false;
      }
    }
  }
  return true;
}

std::vector<std::pair<ir::GlobalId, ir::FunctionId>> Program::InitializersFor(
    ir::FunctionId function) {
  std::vector<std::pair<ir::GlobalId, ir::FunctionId>> order;
  absl::flat_hash_set<ir::GlobalId> seen;
  const auto visit = [&](const auto& again, ir::FunctionId user) -> void {
    std::vector<ir::GlobalId> used =
        ir::UsedGlobals(module_, ir::CalleesFirst(module_, derivatives_.WithCompanions(user)));
    std::ranges::stable_sort(used, {},
                             [&](ir::GlobalId global) { return module_.globals[global].loc.raw; });
    for (const ir::GlobalId global : used) {
      const auto entry = initializers_.find(global);
      if (entry == initializers_.end() || !seen.insert(global).second) continue;
      again(again, entry->second);
      order.emplace_back(*entry);
    }
  };
  if (!initializers_.empty()) visit(visit, function);
  return order;
}

}  // namespace argot::frontend
