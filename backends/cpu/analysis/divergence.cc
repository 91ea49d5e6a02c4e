#include "backends/cpu/analysis/divergence.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace argot::cpu {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;
using Shapes = absl::InlinedVector<Shape, 4>;

// Beyond this many variants of a function, the rest share one whose parameters are all varying.
constexpr size_t kMaxVariants = 6;
// Each pass carries news once round each loop. After this many, loops and variables are given up
// as varying, so that a long chain of them doesn't take quadratic time.
constexpr int kMaxHopefulPasses = 12;

bool AllUniform(std::span<const Shape> shapes) {
  return std::ranges::all_of(shapes, &Shape::is_uniform);
}

// Walks a function until nothing changes. What flows backward (the shapes of loops' parameters,
// where loops park lanes, which variables are per-lane) only gets worse; the rest is recomputed.
class Analyzer {
 public:
  Analyzer(Divergence& kernel, Variant& variant)
      : kernel_(kernel),
        module_(kernel.module()),
        function_(module_[variant.function]),
        out_(variant),
        roots_(function_.inst_count()),
        var_depths_(function_.inst_count()) {}

  void Run(std::span<const Shape> parameters) {
    const size_t count = function_.inst_count();
    out_.splits.resize(count);
    out_.per_lane.resize(count);
    out_.stops.resize(count);
    uint32_t total = 0;
    for (size_t i = 0; i < count; ++i) {
      out_.first_shape.Add(total);
      total += kernel_.leaves().Count(function_[InstId(i)].type);
    }
    out_.first_shape.Add(total);
    out_.shape_pool.resize(total);
    zeros_.resize(total);
    Distribute(parameters, function_.params());

    do {
      changed_ = false;
      Open({Place::kReturn});
      Visit(function_.body);
      Close();
      ++pass_;
    } while (changed_);
  }

 private:
  struct OpenPlace {
    Place place;
    bool holds_lanes = false;  // At this point of the walk.
    Join join = {};
    // For each leaf, the one value that all jumps so far have passed, if there is one.
    std::vector<Value> sources = {};
  };

  bool IsHopeless() const { return pass_ >= kMaxHopefulPasses; }
  std::span<Shape> Slot(InstId id) {
    return std::span(out_.shape_pool).subspan(out_.first_shape[id], out_.shapes(id).size());
  }
  Shapes Of(Value value) const {
    if (!value.is_inst()) return Shapes(kernel_.leaves().Count(module_.TypeOf(function_, value)));
    const std::span<const Shape> shapes = out_.shapes(value.inst());
    return {shapes.begin(), shapes.end()};
  }
  Shapes Of(std::span<const Value> values) const {
    Shapes all;
    for (const Value value : values) std::ranges::copy(Of(value), std::back_inserter(all));
    return all;
  }
  bool IsUniform(Value value) const {
    return !value.is_inst() || AllUniform(out_.shapes(value.inst()));
  }
  void Fill(InstId id, bool is_uniform) {
    std::ranges::fill(Slot(id), is_uniform ? Shape::Uniform() : Shape::Varying());
  }
  void Distribute(std::span<const Shape> shapes, std::span<const InstId> values) {
    for (const InstId id : values) {
      if (shapes.empty()) return;
      std::ranges::copy(shapes.first(Slot(id).size()), Slot(id).begin());
      shapes = shapes.subspan(Slot(id).size());
    }
  }

  // ---- Control flow ----

  void Open(Place place) { open_.push_back({place, place.kind == Place::kArmEnd}); }

  const Join& Close() {
    OpenPlace closed = std::move(open_.back());
    open_.pop_back();
    Join& join = closed.join;
    join.blends.resize(join.shapes.size());
    for (size_t i = 0; i < join.shapes.size(); ++i) {
      join.blends[i] = join.gathers && !closed.sources[i];
      if (join.blends[i]) join.shapes[i] = Shape::Varying();
    }
    if (!join.is_reached || (join.gathers && join.leaks)) join.if_empty = NearestStop(0);
    return out_.joins[closed.place] = std::move(join);
  }

  // The innermost stop among the open places from `depth` on.
  Place NearestStop(size_t depth) const {
    for (size_t i = open_.size(); i-- > depth;) {
      if (open_[i].holds_lanes) return open_[i].place;
    }
    return {};
  }

  size_t DepthOf(Place place) const {
    size_t depth = open_.size() - 1;
    while (open_[depth].place != place) --depth;
    return depth;
  }

  bool IsLoopExit(Place place) const {
    return place.kind == Place::kExit && function_[place.construct].op == Op::kLoop;
  }

  void Jump(InstId jump, std::span<const Value> values, bool some_lanes_stay) {
    const size_t depth = DepthOf(TargetOf(function_, jump));
    const bool leaves_loop = std::ranges::any_of(
        std::span(open_).subspan(depth), [&](const OpenPlace& o) { return IsLoopExit(o.place); });
    OpenPlace& target = open_[depth];

    out_.stops[jump] = NearestStop(depth + 1);
    if (out_.stops[jump] || some_lanes_stay) Park(depth);

    size_t leaf = 0;
    for (const Value value : values) {
      // An instruction inside a loop has another value on each trip.
      const Value source = leaves_loop && value.is_inst() ? Value() : value;
      for (const Shape shape : Of(value)) {
        if (!target.join.is_reached) {
          target.join.shapes.push_back(shape);
          target.sources.push_back(source);
        }
        target.join.shapes[leaf] = Meet(target.join.shapes[leaf], shape);
        if (target.sources[leaf] != source) target.sources[leaf] = {};
        ++leaf;
      }
    }
    target.join.is_reached = true;
  }

  void Park(size_t depth) {
    open_[depth].holds_lanes = open_[depth].join.gathers = true;
    for (size_t i = depth; i < open_.size(); ++i) {
      if (i > depth) open_[i].join.leaks = true;
      if (!IsLoopExit(open_[i].place)) continue;
      // On its next trip, all of the loop runs with these lanes parked.
      std::vector<Place>& parked = parked_by_loop_[open_[i].place.construct];
      if (std::ranges::find(parked, open_[depth].place) != parked.end()) continue;
      parked.push_back(open_[depth].place);
      changed_ = true;
    }
  }

  void VisitConstruct(InstId id) {
    const Op op = function_[id].op;
    const bool splits =
        (op == Op::kIf || op == Op::kSwitch) && !IsUniform(function_.operand(id, 0));
    out_.splits[id] = splits;
    Open({Place::kExit, id});
    if (op == Op::kLoop) {
      VisitLoop(id);
    } else {
      if (splits) Open({Place::kArmEnd, id});
      for (const ir::BlockId block : function_.blocks(id)) Visit(block);
      if (splits) open_.pop_back();
    }
    Distribute(Close().shapes, function_.results(id));
  }

  void VisitLoop(InstId loop) {
    const ir::BlockId body = function_.blocks(loop)[0];
    const ir::BlockId continuing = function_.blocks(loop)[1];
    const Shapes initial = Of(function_.operands(loop));
    if (pass_ == 0) Distribute(initial, function_[body].params);
    MeetParameters(body, initial);
    for (const Place place : parked_by_loop_[loop]) open_[DepthOf(place)].holds_lanes = true;

    Open({Place::kContinuing, loop});
    Visit(body);
    const Join& join = Close();
    if (!join.is_reached) return;
    Distribute(join.shapes, function_[continuing].params);
    Visit(continuing);
  }

  void MeetParameters(ir::BlockId body, std::span<const Shape> incoming) {
    size_t leaf = 0;
    for (const InstId parameter : function_[body].params) {
      for (Shape& shape : Slot(parameter)) {
        const Shape met = IsHopeless() ? Shape::Varying() : Meet(shape, incoming[leaf++]);
        changed_ |= met != shape;
        shape = met;
      }
    }
  }

  void VisitRepeat(InstId id) {
    const std::span<const Value> operands = function_.operands(id);
    const ir::BlockId body = function_.blocks(function_[id].target())[0];
    const size_t carried = function_[body].params.size();
    MeetParameters(body, Of(operands.subspan(1, carried)));
    out_.splits[id] = !IsUniform(operands[0]);
    if (module_.AsInteger(operands[0]) != 1) {
      Jump(id, operands.subspan(1 + carried), out_.splits[id]);
    }
  }

  void Visit(ir::BlockId block) {
    for (const InstId id : function_[block].insts) {
      const Op op = function_[id].op;
      if (ir::IsConstruct(op)) {
        VisitConstruct(id);
        if (!out_.join({Place::kExit, id}).is_reached) return;
      } else if (op == Op::kRepeat) {
        VisitRepeat(id);
      } else if (op == Op::kUnreachable) {
        out_.stops[id] = NearestStop(0);
      } else if (ir::IsTerminator(op)) {
        Jump(id, function_.operands(id), false);
      } else {
        VisitValue(id);
      }
    }
  }

  // ---- Values ----

  // The `var` that `pointer` points into, if this function declares it.
  InstId RootOf(Value pointer) const {
    return pointer.is_inst() ? roots_[pointer.inst()] : InstId();
  }

  void MakePerLane(InstId var) {
    if (!var || out_.per_lane[var]) return;
    out_.per_lane[var] = true;
    changed_ = true;
  }

  bool IsPerLane(Value pointer) const {
    const ir::Type& type = module_.types[module_.TypeOf(function_, pointer)];
    return type.space == ir::AddressSpace::kFunction &&
           (!RootOf(pointer) || out_.per_lane[RootOf(pointer)]);
  }

  std::optional<int64_t> ConstantComponent(Value value, size_t component) const {
    if (value.is_inst()) {
      const ir::Inst& inst = function_[value.inst()];
      return kernel_.plan().PositionConstant(inst.op, inst.imm);
    }
    if (!value.is_constant()) return std::nullopt;
    const ir::Constant& constant = module_.constants[value.constant()];
    if (constant.is_zero()) return 0;
    return module_.AsInteger(constant.parts.empty() ? value : constant.parts[component]);
  }

  uint8_t ZerosOf(Value value, size_t leaf) const {
    return value.is_inst() ? zeros_[out_.first_shape[value.inst()] + leaf] : 0;
  }

  void VisitElementwise(InstId id) {
    const std::span<const Value> operands = function_.operands(id);
    const ir::TypeKind from = module_.types.ScalarKind(module_.TypeOf(function_, operands[0]));
    const ir::TypeKind to = module_.types.ScalarKind(function_[id].type);
    for (size_t i = 0; i < Slot(id).size(); ++i) {
      absl::InlinedVector<ShapedOperand, 3> in;
      for (const Value value : operands) {
        in.push_back({Of(value)[i], ConstantComponent(value, i), ZerosOf(value, i)});
      }
      Slot(id)[i] = ElementwiseShape(function_[id].op, from, to, in, kernel_.plan().lanes);
      const bool counts = ir::IsInteger(from) && ir::IsInteger(to) && Slot(id)[i].is_exact();
      zeros_[out_.first_shape[id] + i] = counts ? LowZeros(function_[id].op, in) : 0;
    }
  }

  void VisitCall(InstId id) {
    const Shapes arguments = Of(function_.operands(id));
    for (const Value argument : function_.operands(id)) MakePerLane(RootOf(argument));
    const Variant& callee =
        kernel_.Analyze(function_[id].callee(), {arguments.begin(), arguments.end()});
    out_.callees[id] = &callee;
    Distribute(callee.join({Place::kReturn}).shapes, {&id, 1});
  }

  void VisitValue(InstId id) {
    const ir::Inst& inst = function_[id];
    const std::span<const Value> operands = function_.operands(id);
    if (ir::IsElementwise(inst.op)) return VisitElementwise(id);
    if (ir::Info(inst.op).typing == ir::Typing::kPosition) {
      Slot(id)[0] = kernel_.plan().PositionShape(inst.op, inst.imm);
      zeros_[out_.first_shape[id]] = kernel_.plan().PositionZeros(inst.op, inst.imm);
      return;
    }
    if (ir::IsAtomic(inst.op) && inst.op != Op::kAtomicLoad) return Fill(id, false);
    const bool is_uniform = std::ranges::all_of(operands, [&](Value v) { return IsUniform(v); });
    const auto first_leaf = [&] {
      return kernel_.leaves().First(module_.TypeOf(function_, operands[0]), inst.imm);
    };
    switch (inst.op) {
      case Op::kConstruct:
        for (size_t i = 0; operands.size() == Slot(id).size() && i < operands.size(); ++i) {
          if (Of(operands[i]).size() != 1) break;
          zeros_[out_.first_shape[id] + i] = ZerosOf(operands[i], 0);
        }
        return Distribute(Of(operands), {&id, 1});
      case Op::kExtract:
        if (!operands[0].is_inst()) return Fill(id, true);
        if (Slot(id).size() == 1) zeros_[out_.first_shape[id]] = ZerosOf(operands[0], first_leaf());
        return Distribute(out_.shapes(operands[0].inst()).subspan(first_leaf()), {&id, 1});
      case Op::kInsert:
        Distribute(Of(operands[0]), {&id, 1});
        std::ranges::copy(Of(operands[1]), Slot(id).subspan(first_leaf()).begin());
        return;
      case Op::kVar:
        roots_[id] = id;
        var_depths_[id] = open_.size();
        if (IsHopeless()) MakePerLane(id);
        return;
      case Op::kFieldPtr:
      case Op::kElementPtr:
        roots_[id] = RootOf(operands[0]);
        return Fill(id, is_uniform);
      case Op::kLoad:
        return Fill(id, is_uniform && !IsPerLane(operands[0]));
      case Op::kStore:
        // Lanes that wait inside the variable's scope miss the store, and may yet read it.
        if (const InstId var = RootOf(operands[0])) {
          if (!is_uniform || NearestStop(var_depths_[var])) MakePerLane(var);
        }
        return;
      case Op::kCall:
        return VisitCall(id);
      case Op::kWaveBallot:
      case Op::kWaveFirst:
      case Op::kWaveReduce:
        return Fill(id, true);
      case Op::kWaveShuffle:
        return Fill(id, IsUniform(operands[0]) || IsUniform(operands[1]));
      case Op::kWavePrefix:
        return Fill(id, false);
      default:
        return Fill(id, is_uniform);
    }
  }

  Divergence& kernel_;
  const ir::Module& module_;
  const ir::Function& function_;
  Variant& out_;

  int pass_ = 0;
  bool changed_ = false;
  std::vector<OpenPlace> open_;  // Outermost first.
  absl::flat_hash_map<InstId, std::vector<Place>> parked_by_loop_;
  std::vector<uint8_t> zeros_;  // ShapedOperand::zeros, for each leaf.
  IdVector<InstId, InstId> roots_;
  IdVector<InstId, size_t> var_depths_;
};

}  // namespace

Place TargetOf(const ir::Function& function, InstId jump) {
  const ir::Inst& inst = function[jump];
  if (inst.op == Op::kReturn) return {Place::kReturn};
  return {inst.op == Op::kContinue ? Place::kContinuing : Place::kExit, inst.target()};
}

const Variant& Divergence::Analyze(ir::FunctionId function, std::vector<Shape> parameters) {
  for (Shape& shape : parameters) shape = shape.Carried();
  std::map<std::vector<Shape>, Variant>& variants = known_[function];
  if (variants.size() >= kMaxVariants && !variants.contains(parameters)) {
    std::ranges::fill(parameters, Shape::Varying());
  }
  const auto [entry, is_new] = variants.try_emplace(parameters, Variant{function});
  if (is_new) Analyzer(*this, entry->second).Run(parameters);
  return entry->second;
}

}  // namespace argot::cpu
