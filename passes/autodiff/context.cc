#include "passes/autodiff/context.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/builder.h"
#include "support/check.h"
#include "support/large_stack.h"

namespace argot::passes::autodiff {
namespace {

using ir::AddressSpace;
using ir::FunctionId;
using ir::InstId;
using ir::Op;
using ir::Value;

// In instructions as the frontend makes them. A larger function with several callers is not
// inlined.
constexpr uint64_t kMaxSharedSize = 1000;
constexpr uint64_t kHugeSize = uint64_t{1} << 40;

// An address may point into a buffer.
uint8_t BitOf(AddressSpace space) {
  return 1 << static_cast<int>(std::min(space, AddressSpace::kStorage));
}

// The bit of the memory behind `pointer`, or 0 if it is local or can't change.
uint8_t MemoryBehind(const ir::Module& module, const ir::Function& function, Value pointer) {
  const AddressSpace space = module.types[module.TypeOf(function, pointer)].space;
  if (space == AddressSpace::kFunction || ir::IsImmutable(space)) return 0;
  while (pointer.is_inst()) {
    const Op op = function[pointer.inst()].op;
    const bool enters_buffer = op == Op::kBufferElement || op == Op::kBufferAt;
    if (!enters_buffer && op != Op::kFieldPtr && op != Op::kElementPtr) break;
    pointer = function.operand(pointer.inst(), 0);
    if (enters_buffer && !module.types[module.TypeOf(function, pointer)].writable) return 0;
  }
  return BitOf(space);
}

}  // namespace

void Behavior::Add(const Behavior& more) {
  reads |= more.reads;
  writes |= more.writes;
  is_convergent |= more.is_convergent;
  has_loop |= more.has_loop;
  size = std::min(size + more.size, kHugeSize);
}

bool IsLocalPointer(const ir::TypeTable& types, ir::TypeId type) {
  return types.kind(type) == ir::TypeKind::kPointer && types[type].space == AddressSpace::kFunction;
}

ir::ConstantId Filled(ir::Module& module, ir::TypeId type, double number) {
  if (!ir::HoldsFloats(module.types, type)) return module.Zero(type);
  if (!ir::IsAggregate(module.types.kind(type))) return module.Real(type, number);
  const bool is_array = module.types.kind(type) == ir::TypeKind::kArray;
  std::vector<ir::ConstantId> parts(module.types.PartCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i)
    parts[i] =
        is_array && i != 0 ? parts[0] : Filled(module, module.types.PartType(type, i), number);
  return module.constants.Composite(type, parts);
}

// Marks one question about a function as being answered. To meet it again is recursion, which the
// frontend can't see through derivatives.
class Context::Open {
 public:
  Open(Context& context, FunctionId id, int question) : context_(context), key_(id, question) {
    const ir::Function& function = context.module_[id];
    if (IsStackLow()) throw Refusal{function.loc, "calls nest too deeply to be differentiated"};
    if (context.open_.insert(key_).second) return;
    throw Refusal{function.loc, absl::StrCat("the derivative of '", function.name,
                                             "' needs itself; recursion is not supported")};
  }
  Open(const Open&) = delete;
  Open& operator=(const Open&) = delete;
  ~Open() { context_.open_.erase(key_); }

 private:
  Context& context_;
  std::pair<FunctionId, int> key_;
};

Context::Context(ir::Module& module, ir::Derivatives derivatives, ir::Library& library,
                 Diagnostics& diagnostics, Remarks& remarks)
    : module_(module),
      library_(library),
      diagnostics_(diagnostics),
      remarks_(remarks),
      effects_(module),
      cautious_effects_(module),
      requests_(std::move(derivatives.requests)),
      traits_(derivatives.traits.begin(), derivatives.traits.end()) {
  for (size_t i = 0; i < requests_.size(); ++i) unmade_[requests_[i].function] = i;
  for (const ir::Function& function : module.functions) {
    if (!function.MayHave(Op::kCall)) continue;
    ir::Walk(function, [&](InstId id) {
      if (function[id].op == Op::kCall) ++call_counts_[function[id].callee()];
    });
  }
}

void Context::MakeRequested() {
  for (const ir::DerivativeRequest& request : requests_) BehaviorOf(request.function);
}

const Traits& Context::TraitsOf(FunctionId id) const {
  static const Traits kDefault;
  const auto found = traits_.find(id);
  return found != traits_.end() ? found->second : kDefault;
}

Kind Context::KindOf(FunctionId id, Mode mode) const {
  const Traits& traits = TraitsOf(id);
  return traits.kind == Kind::kCustom && traits.mode != mode ? Kind::kDifferentiable : traits.kind;
}

FunctionId Context::Add(ir::Function function, Traits traits) {
  const FunctionId id = module_.AddFunction(std::move(function));
  traits_[id] = std::move(traits);
  BehaviorOf(id);
  return id;
}

Behavior Context::BehaviorOf(FunctionId id) {
  if (const auto known = behaviors_.find(id); known != behaviors_.end()) return known->second;
  const Open open(*this, id, -1);
  if (const auto unmade = unmade_.extract(id)) {
    const ir::DerivativeRequest& request = requests_[unmade.mapped()];
    module_[id] = Make(request.primal, request.mode, request.varies, /*has_sources=*/true);
  }
  const ir::Function& function = module_[id];
  Behavior behavior;
  ir::Walk(function, [&](InstId inst) { behavior.Add(BehaviorOf(function, inst)); });
  effects_.Update(id);
  // The frontend made those that must stay, so the worst is already assumed of them.
  const Kind kind = TraitsOf(id).kind;
  if (kind != Kind::kCustom && kind != Kind::kLoopBound) cautious_effects_.Update(id);
  return behaviors_[id] = behavior;
}

Behavior Context::BehaviorOf(const ir::Function& function, InstId id) {
  const Op op = function[id].op;
  if (op == Op::kCall) return BehaviorOf(function[id].callee());
  Behavior behavior{
      .is_convergent = ir::HasFlag(op, ir::kConvergent), .has_loop = op == Op::kLoop, .size = 1};
  if (op == Op::kLoad || op == Op::kStore || ir::IsAtomic(op)) {
    const uint8_t memory = MemoryBehind(module_, function, function.operand(id, 0));
    const uint16_t flags = effects_.Of(function, id);
    if ((flags & ir::kReads) != 0) behavior.reads = memory;
    if ((flags & ir::kWrites) != 0) behavior.writes = memory;
  } else if (ir::HasFlag(op, ir::kWrites)) {
    // Across a barrier, other invocations' writes show.
    behavior.writes = BitOf(AddressSpace::kGroup) | BitOf(AddressSpace::kStorage);
  }
  return behavior;
}

Outline Context::OutlineOf(FunctionId id, Mode mode) {
  if (const auto known = outlines_.find({id, mode}); known != outlines_.end()) return known->second;
  Outline outline{.behavior = BehaviorOf(id)};
  const Open open(*this, id, static_cast<int>(mode));
  const Traits& traits = TraitsOf(id);
  const ir::Function& function = module_[id];
  const Kind kind = KindOf(id, mode);
  if (traits.instead[mode]) {
    outline = OutlineOf(traits.instead[mode], mode);
    // Like a partner, a user's substitute needs its callers inlined: a call that stayed would run
    // the original, and give another value.
    outline.has_partner |=
        function.loc && traits.instead[Mode::kForward] == traits.instead[Mode::kReverse];
  } else if (kind == Kind::kCustom) {
    outline.has_source = true;
    outline.has_sink =
        outline.behavior.writes != 0 || !ir::HoldsFloats(module_.types, function.result);
    const Behavior rule = BehaviorOf(traits.rule);
    outline.behavior.writes |= rule.writes;
    outline.behavior.is_convergent |= rule.is_convergent;
  } else if (kind == Kind::kDifferentiable) {
    outline.behavior = {};
    ir::Walk(function, [&](InstId inst) {
      if (function[inst].op != Op::kCall) return outline.behavior.Add(BehaviorOf(function, inst));
      const Outline inner = OutlineOf(function[inst].callee(), mode);
      outline.behavior.Add(inner.behavior);
      outline.has_source |= inner.has_source;
      outline.has_sink |= inner.has_sink;
      outline.has_partner |= inner.has_partner;
    });
  }
  outline.has_partner |= kind == Kind::kPartnerOf;
  return outlines_[{id, mode}] = outline;
}

bool Context::StaysCall(FunctionId id, Mode mode) {
  const Outline outline = OutlineOf(id, mode);
  if (outline.has_partner) return false;
  const bool is_shared = outline.behavior.size > kMaxSharedSize && call_counts_[id] > 1;
  if (mode == Mode::kForward) return is_shared;
  // Its backward derivative will run it again.
  const Behavior own = BehaviorOf(id);
  if (own.writes != 0 || own.reads != 0 || own.is_convergent) return false;
  const Traits::Preference preference = TraitsOf(id).preference;
  return preference == Traits::Preference::kNone ? is_shared
                                                 : preference == Traits::Preference::kRecompute;
}

FunctionId Context::ByValue(FunctionId id) {
  if (const auto known = by_value_.find(id); known != by_value_.end()) return known->second;
  const ir::Function& called = module_[id];
  ir::Function function;
  function.name = called.name;
  function.loc = called.loc;
  function.inlining = ir::Inlining::kAlways;
  ir::Builder b(module_, function);
  ir::Values arguments, locals;
  for (const InstId param : called.params()) {
    const ir::TypeId type = called[param].type;
    if (!IsLocalPointer(module_.types, type)) {
      arguments.push_back(function.AddParam(function.body, type));
      continue;
    }
    const ir::TypeId held = module_.types[type].element;
    arguments.push_back(locals.emplace_back(b.Var(held)));
    b.Store(locals.back(), function.AddParam(function.body, held));
  }
  const Value result = b.Call(id, arguments);
  ir::Values outputs(called.result == ir::kVoid ? 0 : 1, result);
  for (const Value local : locals) outputs.push_back(b.Load(local));
  std::vector<ir::TypeId> types;
  for (const Value output : outputs) types.push_back(b.TypeOf(output));
  function.result = ir::TupleOf(module_.types, types);
  b.Return(b.Construct(function.result, outputs));
  Traits traits = TraitsOf(id);
  traits.instead = {};
  const FunctionId wrapper = Add(std::move(function), std::move(traits));
  unwrapped_[wrapper] = id;
  return by_value_[id] = wrapper;
}

FunctionId Context::Checkpoint(ir::TypeId type) {
  if (const auto known = checkpoints_.find(type); known != checkpoints_.end()) return known->second;
  ir::Function function;
  function.name = "marker";
  function.result = type;
  function.inlining = ir::Inlining::kAlways;
  ir::Builder(module_, function).Return(function.AddParam(function.body, type));
  const FunctionId id = Add(std::move(function),
                            {.kind = Kind::kPasses, .preference = Traits::Preference::kCheckpoint});
  return checkpoints_[type] = id;
}

Derivative Context::DerivativeOf(FunctionId id, Mode mode, std::vector<bool> varies) {
  if (KindOf(id, mode) == Kind::kCustom) {
    const Traits& traits = TraitsOf(id);
    const bool is_transposed = mode == Mode::kReverse && traits.rule_is_forward;
    return {is_transposed ? Transpose(id) : traits.rule, traits.varies};
  }
  const std::tuple key(id, mode, varies);
  if (!made_.contains(key)) {
    const FunctionId made = Add(Make(id, mode, varies, /*has_sources=*/true));
    made_[key] = made;
  }
  ++call_counts_[made_.at(key)];
  return {made_.at(key), std::move(varies)};
}

// A forward rule is linear in its derivatives, so its own gradient in them, taken anywhere, is the
// backward rule. It is taken at 1, since a rule may skip work where a derivative is 0.
FunctionId Context::Transpose(FunctionId custom) {
  if (const auto known = transposed_.find(custom); known != transposed_.end()) return known->second;
  const Open open(*this, custom, -2);
  const Traits& traits = TraitsOf(custom);
  const ir::Function& primal = module_[custom];
  const size_t count = primal.params().size();

  ir::Function linear = ir::DeclareDerivative(module_, primal, Mode::kForward, traits.varies);
  linear.name = primal.name;
  linear.result = primal.result;
  std::vector<bool> varies(count, false);
  varies.resize(linear.params().size(), true);
  {
    ir::Builder b(module_, linear);
    const ir::Values all(linear.params().begin(), linear.params().end());
    b.Return(b.Extract(b.Call(traits.rule, all), 1));
  }
  const FunctionId of_rule = Add(std::move(linear));
  const FunctionId gradient = Add(Make(of_rule, Mode::kReverse, varies, /*has_sources=*/false));

  ir::Function rule = ir::DeclareDerivative(module_, primal, Mode::kReverse, traits.varies);
  rule.inlining = ir::Inlining::kAlways;
  ir::Values arguments(rule.params().begin(), rule.params().end() - 1);
  for (size_t i = 0; i < count; ++i) {
    if (traits.varies[i]) arguments.push_back(Filled(module_, rule[rule.params()[i]].type, 1));
  }
  arguments.push_back(rule.params().back());
  ir::Builder b(module_, rule);
  b.Return(b.Call(gradient, arguments));
  const FunctionId id = Add(std::move(rule));
  return transposed_[custom] = id;
}

FunctionId Context::SlopeOf(Op op, uint32_t operand, ir::TypeId type) {
  FunctionId& slope = slopes_[{op, operand, type}];
  if (slope) return slope;
  const int count = ir::Info(op).operands;
  const std::string name =
      absl::StrCat("__d_", ir::Name(op), count == 1 ? "" : absl::StrCat("_", operand));
  slope = library_.Instantiate(module_, name, std::vector(count + 2, type));
  ARGOT_CHECK(slope, name);
  return slope;
}

void Context::Report(Severity severity, SourceLoc loc, std::string message) {
  if (reported_.emplace(loc.raw, message).second)
    diagnostics_.Report(severity, loc, std::move(message));
}

}  // namespace argot::passes::autodiff
