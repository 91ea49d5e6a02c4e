#include "passes/lanes/follow_wave.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "passes/lanes/access_pattern.h"
#include "passes/lanes/lane_value.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;
using LaneValues = std::vector<LaneValue>;

// These keep the time linear. Past each, less is assumed.
constexpr uint32_t kMaxParts = 16;
constexpr size_t kMaxVariants = 6;
constexpr int kRoundsForAlignment = 2;
constexpr int kMaxRounds = 12;

// What a function does for one mask and one set of arguments.
struct Variant {
  ir::FunctionId function;
  LaneMask mask;
  LaneValues arguments;
  LaneValue result = {};
  Observations seen = {};
  absl::flat_hash_map<InstId, Variant*> callees = {};
  bool is_used = false;
};

struct Wave {
  Variant& Call(ir::FunctionId function, LaneMask mask, LaneValues arguments);
  LaneValue Position(Op op, uint32_t axis) const;
  LaneMask AllLanes() const { return ~LaneMask() >> (kMaxLanes - lanes); }

  const ir::Module& module;
  const ir::EntryPoint& entry;
  WaveShape shape;
  uint32_t index;
  uint32_t invocations = entry.group_size[0] * entry.group_size[1] * entry.group_size[2];
  uint32_t lanes = std::min(shape.lanes, invocations - index * shape.lanes);
  std::map<ir::FunctionId, std::deque<Variant>> variants = {};
};

class Walker {
 public:
  Walker(Wave& wave, Variant& variant)
      : wave_(wave),
        module_(wave.module),
        types_(module_.types),
        function_(module_[variant.function]),
        out_(variant),
        values_(function_.inst_count()),
        variables_(function_.inst_count()) {}

  void Run() {
    Assign(function_.params(), out_.arguments);
    do {
      contents_changed_ = false;
      open_.emplace_back();
      Visit(function_.body, out_.mask);
      const Place end = Close();
      if (!end.values.empty()) out_.result = end.values[0];
      ++passes_;
    } while (contents_changed_);
  }

 private:
  // Where jumps go: past a construct, to a loop's continuing block, or out of the function.
  struct Place {
    InstId construct = {};
    bool is_continuing = false;
    // Lanes that agree in this arrive together, by the same jump.
    LaneValue control = {};
    LaneMask arrived = {};
    LaneValues values = {};
    std::vector<Value> sources = {};  // For each value, what every jump passed, if the same.
  };

  LaneValue OfConstant(ir::ConstantId id) const {
    const ir::Constant& constant = module_.constants[id];
    const ir::TypeKind kind = types_.kind(constant.type);
    if (ir::IsScalar(kind)) return LaneValue::Known(Row(SignExtend(kind, constant.bits)));
    LaneValue value;
    for (uint32_t i = 0; kind == ir::TypeKind::kVector && i < types_[constant.type].count; ++i) {
      value.parts.push_back(constant.parts.empty() ? LaneValue::Known(Row(0))
                                                   : OfConstant(constant.parts[i]));
    }
    return value;
  }
  LaneValue Of(Value value) const {
    if (value.is_inst()) return values_[value.inst()];
    return value.is_constant() ? OfConstant(value.constant()) : LaneValue();
  }
  LaneValues Of(std::span<const Value> values) const {
    LaneValues all;
    for (const Value value : values) all.push_back(Of(value));
    return all;
  }
  void Assign(std::span<const InstId> ids, const LaneValues& values) {
    for (size_t i = 0; i < values.size(); ++i) values_[ids[i]] = values[i];
  }
  const ir::Type& TypeOf(Value value) const { return types_[module_.TypeOf(function_, value)]; }
  LaneValue Varying() const { return LaneValue::Varying(wave_.lanes); }

  // Nesting can be deep, so what has large locals stays out of these two functions' frames.
  void Visit(ir::BlockId block, LaneMask mask) {
    for (const InstId id : function_[block].insts) {
      const Op op = function_[id].op;
      if (mask.none()) return;
      if (ir::IsConstruct(op)) {
        mask = VisitConstruct(id, mask);
      } else if (ir::IsTerminator(op)) {
        VisitTerminator(id, mask);
      } else {
        VisitValue(id, mask);
      }
    }
  }

  LaneMask VisitConstruct(InstId id, const LaneMask& mask) {
    const std::span<const ir::BlockId> blocks = function_.blocks(id);
    Open(id, false, mask);
    if (function_[id].op != Op::kLoop) {
      for (size_t i = 0; i < blocks.size(); ++i) Visit(blocks[i], LanesOfArm(id, i, mask));
    } else {
      Enter(id);
      do {
        loops_[id].changed = false;
        Open(id, true, mask);
        Visit(blocks[0], mask);
        Visit(blocks[1], CloseInto(function_[blocks[1]].params));
      } while (loops_[id].changed);
    }
    return CloseInto(function_.results(id));
  }

  [[gnu::noinline]] void Open(InstId id, bool is_continuing, const LaneMask& mask) {
    const Op op = function_[id].op;
    open_.push_back({id, is_continuing});
    if (op == Op::kIf || op == Op::kSwitch) open_.back().control = Decide(id, mask);
  }

  Place Close() {
    Place place = std::move(open_.back());
    open_.pop_back();
    for (size_t i = 0; i < place.values.size(); ++i) {
      if (!place.sources[i]) place.values[i] = ChosenBy(std::move(place.values[i]), place.control);
    }
    return place;
  }

  [[gnu::noinline]] LaneMask CloseInto(std::span<const InstId> ids) {
    const Place place = Close();
    Assign(ids, place.values);
    return place.arrived;
  }

  // Notes whether the lanes part at a branch, and gives what says which stay together.
  LaneValue Decide(InstId id, const LaneMask& mask) {
    const LaneValue condition = Of(function_.operand(id, 0));
    auto& seen = out_.seen.branches[{out_.function, id}];
    if (condition.IsUniformIn(mask, wave_.lanes)) {
      const bool at_edges = condition.but_for_edges && mask.count() > 1;
      seen = {at_edges ? Branch::kAtEdges : Branch::kUniform, false};
      return {.but_for_edges = at_edges};
    }
    seen = {condition.is_known ? Branch::kCertain : Branch::kPossible, condition.from_data};
    return Opaque({&condition, 1});
  }

  [[gnu::noinline]] LaneMask LanesOfArm(InstId id, size_t arm, LaneMask mask) const {
    if (function_[id].op == Op::kScope) return mask;
    const LaneValue condition = Of(function_.operand(id, 0));
    if (!condition.is_known || condition.but_for_edges) return mask;
    const std::span<const ir::BlockId> blocks = function_.blocks(id);
    for (size_t lane = 0; lane < wave_.lanes; ++lane) {
      const int64_t number = condition.offsets[lane];
      const auto lists = [&](ir::BlockId block) {
        return std::ranges::any_of(function_[block].cases, [&](ir::ConstantId listed) {
          return OfConstant(listed).offsets[0] == number;
        });
      };
      const bool takes = function_[id].op == Op::kIf ? (number != 0) == (arm == 0)
                         : arm + 1 < blocks.size()   ? lists(blocks[arm])
                                                     : std::ranges::none_of(blocks, lists);
      if (!takes) mask.reset(lane);
    }
    return mask;
  }

  [[gnu::noinline]] void Enter(InstId loop) {
    const LaneValues initial = Of(function_.operands(loop));
    const auto [state, is_new] = loops_.try_emplace(loop);
    open_.back().control = state->second.exit_control;
    if (!is_new) return Carry(loop, initial);
    Assign(function_[function_.blocks(loop)[0]].params, initial);
  }

  void Carry(InstId loop, const LaneValues& incoming) {
    LoopState& state = loops_[loop];
    const std::vector<InstId>& params = function_[function_.blocks(loop)[0]].params;
    bool changed = false;
    for (size_t i = 0; i < params.size(); ++i) {
      LaneValue& value = values_[params[i]];
      LaneValue met = state.rounds >= kMaxRounds ? Varying() : Meet(value, incoming[i]);
      if (met == value) continue;
      if (state.rounds >= kRoundsForAlignment && met.zeros < value.zeros) met.zeros = 0;
      value = std::move(met);
      changed = true;
    }
    state.changed |= changed;
    state.rounds += changed ? 1 : 0;
  }

  [[gnu::noinline]] void VisitTerminator(InstId id, const LaneMask& mask) {
    const ir::Inst& inst = function_[id];
    const std::span<const Value> operands = function_.operands(id);
    if (inst.op == Op::kUnreachable) return;
    if (inst.op != Op::kRepeat) return Jump(inst, operands, mask, {});
    const size_t carried = function_[inst.target()].operand_count;
    Carry(inst.target(), Of(operands.subspan(1, carried)));
    if (module_.AsInteger(operands[0]) == 1) return;
    Jump(inst, operands.subspan(1 + carried), mask, Decide(id, mask));
  }

  void Jump(const ir::Inst& jump, std::span<const Value> values, const LaneMask& mask,
            LaneValue control) {
    const InstId construct = jump.op == Op::kReturn ? InstId() : jump.target();
    bool leaves_loop = false;
    auto target = open_.rbegin();
    for (;; ++target) {
      const bool is_loop_exit = target->construct && !target->is_continuing &&
                                function_[target->construct].op == Op::kLoop;
      leaves_loop |= is_loop_exit;
      control = Opaque(control, target->control);
      if (target->construct != construct || target->is_continuing != (jump.op == Op::kContinue)) {
        continue;
      }
      // On the next trip, jumps that come before this one find lanes waiting here.
      if (is_loop_exit && control != target->control) {
        loops_[construct].changed = true;
        loops_[construct].exit_control = control;
      }
      break;
    }
    const bool at_edges = control.is_uniform() && control.but_for_edges;
    target->control = std::move(control);
    for (size_t i = 0; i < values.size(); ++i) {
      // An instruction inside a loop has another value on each trip.
      const Value source = leaves_loop && values[i].is_inst() ? Value() : values[i];
      if (target->arrived.none()) {
        target->values.push_back(Of(values[i]));
        target->sources.push_back(source);
        continue;
      }
      target->values[i] = Meet(target->values[i], Of(values[i]), at_edges);
      if (target->sources[i] != source) target->sources[i] = {};
    }
    target->arrived |= mask;
  }

  // The `var` that `pointer` points into, if this function declares it.
  InstId VariableOf(Value pointer) const {
    return pointer.is_inst() ? variables_[pointer.inst()] : InstId();
  }

  void WriteVariable(InstId variable, const LaneValue& written) {
    LaneValue& contents = contents_[variable];
    LaneValue now = Opaque(contents, passes_ >= kMaxRounds ? Varying() : written);
    contents_changed_ |= now != contents;
    contents = std::move(now);
  }

  // Of the field of a block of uniforms that `pointer` points to.
  std::string_view FieldName(Value pointer) const {
    if (!pointer.is_inst() || function_[pointer.inst()].op != Op::kFieldPtr) return {};
    const ir::Type& block = TypeOf(function_.operand(pointer.inst(), 0));
    if (block.space != ir::AddressSpace::kUniform) return {};
    return types_[block.element].fields[function_[pointer.inst()].imm].name;
  }

  LaneValue Access(InstId id, const LaneValues& in, const LaneMask& mask) {
    const Op op = function_[id].op;
    const Value pointer = function_.operand(id, 0);
    const ir::Type& type = TypeOf(pointer);
    if (type.space == ir::AddressSpace::kFunction || type.space == ir::AddressSpace::kPrivate) {
      const InstId variable = VariableOf(pointer);
      if (!variable) return Varying();
      if (op == Op::kLoad) return Opaque(contents_[variable], in[0]);
      LaneValue written = Opaque(in);
      for (const Place& place : open_) written = Opaque(written, place.control);
      WriteVariable(variable, written);
      return {};
    }
    if (const uint64_t bytes = types_[type.element].size; bytes != 0) {
      const uint32_t banks = type.space == ir::AddressSpace::kGroup ? wave_.shape.banks : 0;
      out_.seen.accesses[{out_.function, id}] = PatternOf(in[0], mask, bytes, banks);
    }
    LaneValue read = op == Op::kLoad || op == Op::kAtomicLoad ? Opaque(in) : Varying();
    read.from_data = !read.is_uniform();
    read.name = FieldName(pointer);
    return read;
  }

  LaneValue EachComponent(InstId id, const LaneValues& in) const {
    const ir::Inst& inst = function_[id];
    const ir::TypeKind from =
        types_.ScalarKind(module_.TypeOf(function_, function_.operand(id, 0)));
    const ir::TypeKind to = types_.ScalarKind(inst.type);
    if (types_.Components(inst.type) == 1) return Elementwise(inst.op, from, to, in);
    LaneValue vector;
    for (uint32_t i = 0; i < types_.Components(inst.type); ++i) {
      LaneValues components;
      for (const LaneValue& operand : in) components.push_back(operand.Part(i));
      vector.parts.push_back(Elementwise(inst.op, from, to, components));
    }
    return vector;
  }

  // Parts are kept two levels deep, which is enough for a struct of vectors.
  LaneValue Composite(ir::TypeId type, LaneValues parts) const {
    if (types_.PartCount(type) > kMaxParts) return Opaque(parts);
    for (LaneValue& part : parts) {
      for (LaneValue& inner : part.parts) {
        if (!inner.parts.empty()) inner = Opaque(inner.parts);
      }
    }
    return {.parts = std::move(parts)};
  }

  LaneValue Compute(InstId id, const LaneMask& mask) {
    const ir::Inst& inst = function_[id];
    const std::span<const Value> operands = function_.operands(id);
    LaneValues in = Of(operands);
    if (ir::IsElementwise(inst.op)) return EachComponent(id, in);
    if (ir::Info(inst.op).typing == ir::Typing::kPosition) return wave_.Position(inst.op, inst.imm);
    if (ir::IsAtomic(inst.op)) return Access(id, in, mask);
    switch (inst.op) {
      case Op::kLoad:
      case Op::kStore:
        return Access(id, in, mask);
      case Op::kConstruct:
        return Composite(inst.type, std::move(in));
      case Op::kExtract:
        return in[0].Part(inst.imm);
      case Op::kInsert: {
        if (types_.PartCount(inst.type) > kMaxParts) return Opaque(in);
        LaneValues parts;
        for (uint32_t i = 0; i < types_.PartCount(inst.type); ++i) {
          parts.push_back(i == inst.imm ? in[1] : in[0].Part(i));
        }
        return Composite(inst.type, std::move(parts));
      }
      case Op::kVar:
        variables_[id] = id;
        return {};
      case Op::kFieldPtr: {
        variables_[id] = VariableOf(operands[0]);
        const uint64_t offset = types_.PartOffset(TypeOf(operands[0]).element, inst.imm);
        return AddScaled(in[0], LaneValue::Known(Row(static_cast<int64_t>(offset))), 1);
      }
      case Op::kElementPtr:
        variables_[id] = VariableOf(operands[0]);
        return AddScaled(in[0], in[1], types_[TypeOf(operands[0]).element].stride);
      case Op::kBufferElement:
        return AddScaled(in[0], in[1], TypeOf(operands[0]).stride);
      case Op::kBufferAt:
        return AddScaled(in[0], in[1], 1);
      case Op::kFromAddress:
      case Op::kToAddress:
        return in[0];
      case Op::kCall: {
        for (const Value argument : operands) {
          if (const InstId variable = VariableOf(argument)) WriteVariable(variable, Varying());
        }
        return (out_.callees[id] = &wave_.Call(inst.callee(), mask, std::move(in)))->result;
      }
      case Op::kWaveBallot:
      case Op::kWaveFirst:
      case Op::kWaveReduce:
        return {};
      case Op::kWaveShuffle:
        return in[0].is_uniform() || in[1].is_uniform() ? LaneValue() : Opaque(in[0], Varying());
      case Op::kWavePrefix:
        return Opaque(in[0], Varying());
      default: {
        LaneValue result = Opaque(in);
        result.from_data |= ir::IsTextureOp(inst.op) && !result.is_uniform();
        return result;
      }
    }
  }

  [[gnu::noinline]] void VisitValue(InstId id, const LaneMask& mask) {
    values_[id] = Compute(id, mask);
  }

  // It lasts from one entry to the next, or each level of a nest would double the time.
  struct LoopState {
    LaneValue exit_control;
    bool changed = false;
    int rounds = 0;  // In which its parameters changed.
  };

  Wave& wave_;
  const ir::Module& module_;
  const ir::TypeTable& types_;
  const ir::Function& function_;
  Variant& out_;

  IdVector<InstId, LaneValue> values_;
  IdVector<InstId, InstId> variables_;
  absl::flat_hash_map<InstId, LaneValue> contents_;  // Of each variable, at any time.
  absl::flat_hash_map<InstId, LoopState> loops_;
  std::vector<Place> open_;  // Outermost first.
  bool contents_changed_ = false;
  int passes_ = 0;
};

Variant& Wave::Call(ir::FunctionId function, LaneMask mask, LaneValues arguments) {
  std::deque<Variant>& known = variants[function];
  const auto find = [&] {
    return std::ranges::find_if(known, [&](const Variant& variant) {
      return variant.mask == mask && variant.arguments == arguments;
    });
  };
  if (known.size() >= kMaxVariants && find() == known.end()) {
    mask = AllLanes();
    std::ranges::fill(arguments, LaneValue::Varying(lanes));
  }
  if (const auto found = find(); found != known.end()) return *found;
  Variant& variant = known.emplace_back(function, mask, std::move(arguments));
  Walker(*this, variant).Run();
  return variant;
}

LaneValue Wave::Position(Op op, uint32_t axis) const {
  const auto each = [&](uint32_t divisor, uint32_t count) {
    return Row(lanes, [&](size_t lane) {
      return static_cast<int64_t>((size_t{index} * shape.lanes + lane) / divisor % count);
    });
  };
  const auto& size = entry.group_size;
  const uint32_t below = (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
  switch (op) {
    case Op::kLocalId:
      return LaneValue::Known(each(below, size[axis]));
    case Op::kGlobalId:
      return {.offsets = each(below, size[axis]),
              .zeros = static_cast<uint8_t>(std::countr_zero(size[axis]))};
    case Op::kLocalIndex:
      return LaneValue::Known(each(1, invocations));
    case Op::kLaneIndex:
      return LaneValue::Known(each(1, shape.lanes));
    case Op::kGroupSize:
      return LaneValue::Known(Row(size[axis]));
    case Op::kLaneCount:
      return LaneValue::Known(Row(shape.lanes));
    case Op::kWaveIndex:
      return LaneValue::Known(Row(index));
    default:
      return {};
  }
}

template <typename T>
void KeepWorst(std::map<Site, T>& worst, const std::map<Site, T>& seen) {
  for (const auto& [site, observation] : seen) {
    T& kept = worst.try_emplace(site, observation).first->second;
    kept = std::max(kept, observation);
  }
}

}  // namespace

void FollowWave(const ir::Module& module, const ir::EntryPoint& entry, WaveShape shape,
                uint32_t wave, Observations& worst) {
  Wave state{module, entry, shape, wave};
  // The other variants were for arguments that a later round of some loop outdated.
  std::vector<Variant*> used = {&state.Call(entry.function, state.AllLanes(), {})};
  while (!used.empty()) {
    Variant& variant = *used.back();
    used.pop_back();
    if (std::exchange(variant.is_used, true)) continue;
    KeepWorst(worst.accesses, variant.seen.accesses);
    KeepWorst(worst.branches, variant.seen.branches);
    for (const auto& [call, callee] : variant.callees) used.push_back(callee);
  }
}

}  // namespace argot::passes
