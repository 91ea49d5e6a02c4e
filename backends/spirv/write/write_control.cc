#include <algorithm>
#include <ranges>
#include <utility>

#include "backends/spirv/write/function_writer.h"
#include "support/check.h"

namespace argot::spirv {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Value;

// A loop header's OpPhi: the opcode, type and id, then a value and a label for each of two edges.
constexpr size_t kHeaderPhiWords = 7;
constexpr size_t kBackEdgeWord = 5;

uint32_t LoopControl(ir::Unroll unroll) {
  if (unroll == ir::Unroll::kDefault) return spv::LoopControlMaskNone;
  return unroll == ir::Unroll::kNever ? spv::LoopControlDontUnrollMask : spv::LoopControlUnrollMask;
}

}  // namespace

FunctionWriter::FunctionWriter(const ir::Function& function, Declarations& declarations,
                               Globals& globals, IdVector<ir::FunctionId, SpvId>& function_ids)
    : function_(function),
      declarations_(declarations),
      globals_(globals),
      module_(declarations.module()),
      function_ids_(function_ids),
      ids_(function.inst_count()),
      is_live_(function.inst_count()) {}

FunctionUses FunctionWriter::Write(SpvId id, Words& out) && {
  declarations_.set_loc(function_.loc);
  declarations_.Name(id, function_.name);
  Operands signature = {declarations_.Type(function_.result)};
  for (const InstId param : function_.params()) {
    signature.push_back(declarations_.Type(function_[param].type));
  }
  const uint32_t control = function_.inlining == ir::Inlining::kNever
                               ? spv::FunctionControlDontInlineMask
                               : spv::FunctionControlMaskNone;
  out.Add(spv::OpFunction,
          {signature[0], id, control, declarations_.UniqueType(spv::OpTypeFunction, signature)});

  const auto is_pointer = [&](InstId param) {
    return module_.types.kind(function_[param].type) == ir::TypeKind::kPointer;
  };
  const bool may_alias = std::ranges::count_if(function_.params(), is_pointer) > 1;
  for (const InstId param : function_.params()) {
    ids_[param] = declarations_.NewId();
    out.Add(spv::OpFunctionParameter, {declarations_.Type(function_[param].type), ids_[param]});
    if (may_alias && is_pointer(param)) declarations_.Decorate(ids_[param], spv::DecorationAliased);
  }
  label_ = declarations_.NewId();
  out.Add(spv::OpLabel, {label_});
  MarkLive(function_.body);
  WriteBlock(function_.body);
  out.Append(variables_);
  out.Append(prologue_);
  out.Append(code_);
  out.Add(spv::OpFunctionEnd, {});
  return std::move(uses_);
}

void FunctionWriter::MarkLive(BlockId block) {
  for (const InstId id : function_[block].insts | std::views::reverse) {
    if (ir::HasFlag(function_[id].op, ir::kWrites | ir::kConstruct | ir::kTerminator)) {
      is_live_[id] = true;
    }
    if (!is_live_[id]) continue;
    for (const BlockId child : function_.blocks(id)) MarkLive(child);
    for (const Value operand : function_.operands(id)) {
      if (operand.is_inst()) is_live_[operand.inst()] = true;
    }
  }
}

void FunctionWriter::WriteBlock(BlockId block) {
  for (const InstId id : function_[block].insts) {
    if (!is_live_[id]) continue;
    const ir::Inst& inst = function_[id];
    if (inst.loc) declarations_.set_loc(inst.loc);
    if (declarations_.options().debug_lines && inst.loc.raw != line_.raw) {
      line_ = inst.loc;
      declarations_.AddLine(inst.loc, code_);
    }
    if (inst.op == Op::kUnreachable || (ir::IsConstruct(inst.op) && !WriteConstruct(id))) {
      WriteUnreachable(block);
      return;
    }
    if (ir::IsTerminator(inst.op)) {
      WriteTerminator(id);
    } else if (!ir::IsConstruct(inst.op)) {
      ids_[id] = WriteValue(id);
    }
  }
}

bool FunctionWriter::WriteConstruct(InstId id) {
  frames_.push_back({id, {declarations_.NewId()}});
  switch (function_[id].op) {
    case Op::kIf:
      WriteIf(id);
      break;
    case Op::kSwitch:
      WriteSwitch(id);
      break;
    case Op::kLoop:
      WriteLoop(id);
      break;
    default:
      ARGOT_UNREACHABLE("a scope is left");
  }
  const Join merge = std::move(frames_.back().merge);
  frames_.pop_back();
  StartJoin(merge, function_.results(id));
  return !merge.sources.empty();
}

void FunctionWriter::WriteIf(InstId id) {
  const SpvId condition = IdOf(function_.operand(id, 0));
  const SpvId merge = frames_.back().merge.label;
  const std::span<const BlockId> blocks = function_.blocks(id);
  // One side that only leaves needs no block of its own.
  SpvId labels[2] = {};
  for (const int side : {1, 0}) {
    const InstId first = function_[blocks[side]].insts.front();
    const bool only_leaves = function_[first].op == Op::kExit && function_[first].target() == id;
    labels[side] = only_leaves && labels[1] != merge ? merge : declarations_.NewId();
    if (labels[side] == merge) AddSource(frames_.back().merge, IdsOf(function_.operands(first)));
  }
  code_.Add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  code_.Add(spv::OpBranchConditional, {condition, labels[0], labels[1]});
  for (const int side : {0, 1}) {
    if (labels[side] == merge) continue;
    StartBlock(labels[side]);
    WriteBlock(blocks[side]);
  }
}

void FunctionWriter::WriteSwitch(InstId id) {
  const SpvId selector = IdOf(function_.operand(id, 0));
  const std::span<const BlockId> blocks = function_.blocks(id);
  std::vector<std::pair<BlockId, SpvId>> targets;
  Operands cases;
  for (const BlockId block : blocks) {
    if (function_[block].cases.empty() && block != blocks.back()) continue;
    targets.emplace_back(block, declarations_.NewId());
    for (const ir::ConstantId value : function_[block].cases) {
      for (const uint32_t word : declarations_.Literal(value)) cases.push_back(word);
      cases.push_back(targets.back().second);
    }
  }
  code_.Add(spv::OpSelectionMerge, {frames_.back().merge.label, spv::SelectionControlMaskNone});
  code_.Add(spv::OpSwitch, {selector, targets.back().second}, cases);
  for (const auto& [block, label] : targets) {
    StartBlock(label);
    WriteBlock(block);
  }
}

void FunctionWriter::WriteLoop(InstId id) {
  const BlockId body = function_.blocks(id)[0];
  const BlockId continuing = function_.blocks(id)[1];
  const std::vector<InstId>& params = function_[body].params;
  const Operands initial = IdsOf(function_.operands(id));
  const SpvId before = label_;
  Frame& frame = frames_.back();
  frame.header = declarations_.NewId();
  frame.continuing.label = declarations_.NewId();
  code_.Add(spv::OpBranch, {frame.header});

  StartBlock(frame.header);
  frame.first_phi = code_.size();
  for (size_t i = 0; i < params.size(); ++i) {
    ids_[params[i]] = declarations_.NewId();
    code_.Add(spv::OpPhi, {declarations_.Type(function_[params[i]].type), ids_[params[i]],
                           initial[i], before, 0, 0});
  }
  code_.Add(spv::OpLoopMerge, {frame.merge.label, frame.continuing.label,
                               LoopControl(static_cast<ir::Unroll>(function_[id].imm))});
  const SpvId body_label = declarations_.NewId();
  code_.Add(spv::OpBranch, {body_label});
  StartBlock(body_label);
  WriteBlock(body);

  StartJoin(frames_.back().continuing, function_[continuing].params);
  if (frames_.back().continuing.sources.empty()) {
    WriteBackEdge(0, Undefined(params), {});
    return;
  }
  ++continuing_depth_;
  WriteBlock(continuing);
  --continuing_depth_;
}

// With no `again`, the loop always repeats.
void FunctionWriter::WriteBackEdge(SpvId again, std::span<const SpvId> next,
                                   std::span<const SpvId> results) {
  Frame& frame = frames_.back();
  for (size_t i = 0; i < next.size(); ++i) {
    const size_t word = frame.first_phi + i * kHeaderPhiWords + kBackEdgeWord;
    code_[word] = next[i];
    code_[word + 1] = label_;
  }
  if (again == 0) {
    code_.Add(spv::OpBranch, {frame.header});
    return;
  }
  AddSource(frame.merge, results);
  code_.Add(spv::OpBranchConditional, {again, frame.header, frame.merge.label});
}

void FunctionWriter::WriteTerminator(InstId id) {
  const ir::Inst& inst = function_[id];
  const std::span<const Value> operands = function_.operands(id);
  if (inst.op == Op::kReturn) {
    code_.Add(operands.empty() ? spv::OpReturn : spv::OpReturnValue, {}, IdsOf(operands));
  } else if (inst.op == Op::kRepeat) {
    const size_t result_count = function_.results(inst.target()).size();
    const Operands next = IdsOf(operands.subspan(1, operands.size() - 1 - result_count));
    if (operands[0] == Value(module_.Bool(true))) {
      WriteBackEdge(0, next, {});
    } else {
      const SpvId again = IdOf(operands[0]);
      WriteBackEdge(again, next, IdsOf(operands.last(result_count)));
    }
  } else {
    Frame& frame = FrameOf(inst.target());
    Join& join = inst.op == Op::kExit ? frame.merge : frame.continuing;
    AddSource(join, IdsOf(operands));
    code_.Add(spv::OpBranch, {join.label});
  }
}

// Every path through a continue construct has to reach its back edge.
void FunctionWriter::WriteUnreachable(BlockId block) {
  if (continuing_depth_ == 0) {
    code_.Add(spv::OpUnreachable, {});
    return;
  }
  Frame& frame = frames_.back();
  const std::span<const BlockId> blocks = function_.blocks(frame.construct);
  if (function_[frame.construct].op == Op::kLoop && block == blocks[1]) {
    WriteBackEdge(0, Undefined(function_[blocks[0]].params), {});
    return;
  }
  AddSource(frame.merge, Undefined(function_.results(frame.construct)));
  code_.Add(spv::OpBranch, {frame.merge.label});
}

void FunctionWriter::StartBlock(SpvId label) {
  label_ = label;
  line_ = {};
  code_.Add(spv::OpLabel, {label});
}

void FunctionWriter::StartJoin(const Join& join, std::span<const InstId> receivers) {
  StartBlock(join.label);
  for (size_t i = 0; i < receivers.size() && !join.sources.empty(); ++i) {
    if (!is_live_[receivers[i]]) continue;
    Operands pairs;
    for (size_t source = 0; source < join.sources.size(); ++source) {
      pairs.push_back(join.values[source * receivers.size() + i]);
      pairs.push_back(join.sources[source]);
    }
    ids_[receivers[i]] =
        Compute(spv::OpPhi, declarations_.Type(function_[receivers[i]].type), pairs);
  }
}

void FunctionWriter::AddSource(Join& join, std::span<const SpvId> values) const {
  join.sources.push_back(label_);
  join.values.insert(join.values.end(), values.begin(), values.end());
}

FunctionWriter::Frame& FunctionWriter::FrameOf(InstId construct) {
  return *std::ranges::find(frames_ | std::views::reverse, construct, &Frame::construct);
}

Operands FunctionWriter::Undefined(std::span<const InstId> receivers) {
  Operands ids;
  for (const InstId id : receivers) ids.push_back(declarations_.Undefined(function_[id].type));
  return ids;
}

}  // namespace argot::spirv
