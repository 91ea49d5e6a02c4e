#include "backends/llvm/simt/regions.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>
#include <utility>

namespace argot::simt {

using ir::InstId;
using ir::Op;
using ir::Value;

// Builds a graph whose nodes are values and regions, with an edge wherever one's varying makes the
// other vary, then floods it from the values that vary by nature.
class Regions::Survey {
 public:
  Survey(Regions& result, const ir::Module& module,
         const IdVector<ir::FunctionId, bool>& uses_waves, GroupShape shape)
      : r_(result), f_(result.function_), module_(module), uses_waves_(uses_waves), shape_(shape) {}

  void Run() {
    r_.regions_.Add({.is_last = true});
    outermost_target_.Add(0);
    for (const InstId param : f_.params()) sources_.push_back(param.index);
    r_.regions_[kFunction].has_wave_ops = VisitBlock(f_.body, kFunction);
    Flood();
  }

 private:
  uint32_t Node(RegionId region) const { return f_.inst_count() + region.index; }
  void Edge(Value from, uint32_t to) {
    if (from.is_inst()) edges_.emplace_back(from.inst().index, to);
  }
  void Edges(std::span<const Value> from, std::span<const InstId> to) {
    for (size_t i = 0; i < to.size(); ++i) Edge(from[i], to[i].index);
  }
  const std::vector<InstId>& Params(InstId loop, int block) const {
    return f_[f_.blocks(loop)[block]].params;
  }

  RegionId Open(RegionId parent) {
    const uint32_t depth = r_.regions_[parent].depth + 1;
    outermost_target_.Add(depth);
    return r_.regions_.Add({.parent = parent, .depth = depth});
  }

  // `arrivals` are the values that its landing receives.
  void Close(RegionId id, std::span<const InstId> arrivals) {
    Region& region = r_.regions_[id];
    for (const InstId value : arrivals) edges_.emplace_back(Node(id), value.index);
    region.has_escapes = outermost_target_[id] < region.depth;
    if (region.has_escapes) edges_.emplace_back(Node(id), Node(region.parent));
    outermost_target_[region.parent] =
        std::min(outermost_target_[region.parent], outermost_target_[id]);
  }

  // Gives whether the block has wave operations.
  bool VisitBlock(ir::BlockId block, RegionId region) {
    const std::vector<InstId>& insts = f_[block].insts;
    const InstId terminator = insts.back();
    const bool jumps = f_[terminator].op != Op::kRepeat && f_[terminator].op != Op::kUnreachable;
    const bool ends_function = jumps && r_.regions_[r_.TargetOf(terminator)].is_last;
    size_t after_last_wave_op = 0;
    for (size_t i = 0; i < insts.size(); ++i) {
      const ir::Inst& inst = f_[insts[i]];
      bool uses_wave = IsWaveOp(inst.op) || (inst.op == Op::kCall && uses_waves_[inst.callee()]);
      if (ir::IsConstruct(inst.op)) {
        uses_wave = VisitConstruct(insts[i], region, ends_function && i + 2 == insts.size());
      } else if (ir::IsTerminator(inst.op)) {
        VisitTerminator(insts[i], region);
      } else {
        VisitOperation(insts[i]);
      }
      if (uses_wave) after_last_wave_op = i + 1;
    }
    for (size_t i = 0; i + 1 < after_last_wave_op; ++i) {
      if (const RegionId earlier = r_.Of(insts[i])) r_.regions_[earlier].precedes_wave_ops = true;
    }
    return r_.block_has_wave_ops_[block] = after_last_wave_op != 0;
  }

  bool VisitConstruct(InstId id, RegionId parent, bool is_last) {
    const RegionId region = r_.of_construct_[id] = Open(parent);
    r_.regions_[region].is_last = is_last;
    bool has_wave_ops = false;
    if (f_[id].op == Op::kLoop) {
      const RegionId iteration = Open(region);
      Edges(f_.operands(id), Params(id, 0));
      has_wave_ops = VisitBlock(f_.blocks(id)[0], iteration);
      r_.regions_[iteration].has_wave_ops = has_wave_ops;
      Close(iteration, Params(id, 1));
      has_wave_ops = VisitBlock(f_.blocks(id)[1], region) || has_wave_ops;
      r_.regions_[iteration].precedes_wave_ops = has_wave_ops;
    } else {
      for (const Value selector : f_.operands(id)) Edge(selector, Node(region));
      for (const ir::BlockId block : f_.blocks(id)) {
        has_wave_ops = VisitBlock(block, region) || has_wave_ops;
      }
    }
    Close(region, f_.results(id));
    return r_.regions_[region].has_wave_ops = has_wave_ops;
  }

  void VisitTerminator(InstId id, RegionId region) {
    const ir::Inst& inst = f_[id];
    const std::span<const Value> operands = f_.operands(id);
    if (inst.op == Op::kUnreachable) return;
    if (inst.op == Op::kRepeat) {
      const std::vector<InstId>& params = Params(inst.target(), 0);
      Edge(operands[0], Node(region));
      Edges(operands.subspan(1), params);
      Edges(operands.subspan(1 + params.size()), f_.results(inst.target()));
      return;
    }
    if (inst.op == Op::kExit) Edges(operands, f_.results(inst.target()));
    if (inst.op == Op::kContinue) Edges(operands, Params(inst.target(), 1));
    outermost_target_[region] =
        std::min(outermost_target_[region], r_.regions_[r_.TargetOf(id)].depth);
  }

  // Lanes need not run in step, so memory that can change may differ between them at one address.
  bool ReadsUnchangingMemory(InstId load) const {
    Value pointer = f_.operand(load, 0);
    const ir::AddressSpace space = module_.types[module_.TypeOf(f_, pointer)].space;
    if (space != ir::AddressSpace::kStorage) return ir::IsImmutable(space);
    while (f_[pointer.inst()].op == Op::kFieldPtr || f_[pointer.inst()].op == Op::kElementPtr) {
      pointer = f_.operand(pointer.inst(), 0);
    }
    // Only a global says whether something else may be writing the buffer.
    const Value buffer = f_.operand(pointer.inst(), 0);
    return buffer.is_global() && !module_.globals[buffer.global()].is_coherent &&
           !module_.types[module_.TypeOf(f_, buffer)].writable;
  }

  // Whether it is the lane's index plus a small multiple of the wave's size that all lanes share.
  bool CountsLanes(Value value) const {
    if (!value.is_inst()) return false;
    const ir::Inst& inst = f_[value.inst()];
    if (inst.op == Op::kConvert && (inst.type == ir::kU32 || inst.type == ir::kI32)) {
      value = f_.operand(value.inst(), 0);
      if (!value.is_inst()) return false;
    }
    const ir::Inst& source = f_[value.inst()];
    return source.op == Op::kLocalIndex ||
           (source.op == Op::kLocalId && source.imm == 0 && shape_.HasWavesInRows());
  }

  std::optional<int64_t> Known(Value value) const {
    const bool is_wave_size = value.is_inst() && f_[value.inst()].op == Op::kLaneCount;
    return is_wave_size ? shape_.wave_size : module_.AsInteger(value);
  }

  // Such as `index / 32` or `index < 64`, by which kernels give their waves different jobs.
  bool OnlyTellsWavesApart(InstId id) const {
    const Op op = f_[id].op;
    if (op == Op::kLocalId || op == Op::kGlobalId)
      return f_[id].imm != 0 && shape_.HasWavesInRows();
    if (op != Op::kLt && op != Op::kLe && op != Op::kDiv && op != Op::kShr) return false;
    const bool is_swapped = (op == Op::kLt || op == Op::kLe) && CountsLanes(f_.operand(id, 1));
    const std::optional<int64_t> other = Known(f_.operand(id, is_swapped ? 0 : 1));
    if (!other || !CountsLanes(f_.operand(id, is_swapped ? 1 : 0))) return false;
    if (op == Op::kShr) return (*other & 31) >= std::countr_zero(shape_.wave_size);
    const bool steps_after = op == (is_swapped ? Op::kLt : Op::kLe);
    return (*other + (steps_after ? 1 : 0)) % shape_.wave_size == 0;
  }

  void VisitOperation(InstId id) {
    const Op op = f_[id].op;
    if (OnlyTellsWavesApart(id)) return;
    if (op == Op::kWaveBallot || op == Op::kWaveFirst || op == Op::kWaveReduce) return;
    const bool is_source = op == Op::kLocalId || op == Op::kLocalIndex || op == Op::kGlobalId ||
                           op == Op::kLaneIndex || op == Op::kWavePrefix ||
                           op == Op::kWaveShuffle || op == Op::kCall || ir::IsAtomic(op) ||
                           (op == Op::kLoad && !ReadsUnchangingMemory(id));
    if (is_source) sources_.push_back(id.index);
    for (const Value operand : f_.operands(id)) Edge(operand, id.index);
  }

  void Flood() {
    std::ranges::sort(edges_);
    r_.is_varying_.resize(f_.inst_count() + r_.regions_.size());
    while (!sources_.empty()) {
      const uint32_t node = sources_.back();
      sources_.pop_back();
      if (r_.is_varying_[node]) continue;
      r_.is_varying_[node] = true;
      for (const auto& edge : std::ranges::equal_range(edges_, node, {}, &Link::first)) {
        sources_.push_back(edge.second);
      }
    }
    for (const RegionId id : r_.regions_.ids())
      r_.regions_[id].is_divergent = r_.is_varying_[Node(id)];
  }

  using Link = std::pair<uint32_t, uint32_t>;

  Regions& r_;
  const ir::Function& f_;
  const ir::Module& module_;
  const IdVector<ir::FunctionId, bool>& uses_waves_;
  GroupShape shape_;
  IdVector<RegionId, uint32_t> outermost_target_;  // The least depth that an exit in it goes to.
  std::vector<Link> edges_;
  std::vector<uint32_t> sources_;
};

Regions::Regions(const ir::Module& module, const ir::Function& function,
                 const IdVector<ir::FunctionId, bool>& uses_waves, GroupShape shape)
    : function_(function),
      of_construct_(function.inst_count()),
      block_has_wave_ops_(function.block_count()) {
  Survey(*this, module, uses_waves, shape).Run();
}

RegionId Regions::TargetOf(InstId terminator) const {
  const ir::Inst& inst = function_[terminator];
  if (inst.op == Op::kReturn) return kFunction;
  return inst.op == Op::kContinue ? IterationOf(inst.target()) : Of(inst.target());
}

}  // namespace argot::simt
