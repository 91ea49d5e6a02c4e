#include "ir/verify/verify.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "ir/limits.h"
#include "ir/text/print.h"
#include "ir/verify/terms.h"
#include "ir/verify/typing.h"
#include "support/check.h"

namespace argot::ir {
namespace {

using absl::StrCat;

// Out of line, as are the checks of single instructions, to keep the recursion's frames small.
template <typename... Args>
[[noreturn, gnu::noinline]] void Fail(SourceLoc loc, const Args&... pieces) {
  throw Violation{loc, StrCat(pieces...)};
}

void FailOn(SourceLoc loc, const char* problem) {
  if (problem != nullptr) Fail(loc, problem);
}

// The greatest value of an immediate that is not an id or an index.
uint32_t Greatest(Immediate immediate) {
  switch (immediate) {
    case Immediate::kNone:
      return 0;
    case Immediate::kAxis:
      return 2;
    case Immediate::kUnroll:
      return static_cast<uint32_t>(Unroll::kForce);
    case Immediate::kOrder:
      return static_cast<uint32_t>(MemoryOrder::kSequential);
    case Immediate::kMemory:
      return kGroupMemory | kDeviceMemory;
    case Immediate::kReduction:
      return static_cast<uint32_t>(Reduction::kXor);
    default:
      return UINT32_MAX;
  }
}

void VerifyGlobal(const Module& module, const TermProblems& terms, const Global& global) {
  FailOn(global.loc, terms.Of(global.type));
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) Fail(global.loc, "the global '", global.name, "' ", rule);
  };
  const Type& type = module.types[global.type];
  const bool is_pointer = type.kind == TypeKind::kPointer;
  switch (global.kind) {
    case GlobalKind::kVariable:
      require(is_pointer && type.space >= AddressSpace::kPrivate &&
                  type.space <= AddressSpace::kConstant,
              "must be a pointer into private, group or constant memory");
      require(type.space != AddressSpace::kConstant || global.initializer, "needs an initializer");
      break;
    case GlobalKind::kResource: {
      const Type* leaf = &type;
      while (leaf->kind == TypeKind::kArray) leaf = &module.types[leaf->element];
      require(IsHandle(leaf->kind), "must be a handle or an array of handles");
      break;
    }
    case GlobalKind::kUniformBlock:
    case GlobalKind::kPushConstants:
      require(is_pointer && type.space == AddressSpace::kUniform &&
                  module.types.kind(type.element) == TypeKind::kStruct,
              "must be a uniform pointer to a struct");
      break;
    default:
      require(false, "is of no known kind");
  }
  if (!global.initializer) return;
  require(!global.is_parameter() && type.space != AddressSpace::kGroup,
          "can't have an initializer");
  FailOn(global.loc, terms.Of(global.initializer));
  require(module.constants[global.initializer].type == type.element,
          "has an initializer of the wrong type");
}

// Checks what a caller relies on.
void VerifySignature(const Module& module, const TermProblems& terms, const Function& function) {
  FailOn(function.loc, terms.Of(function.result));
  if (module.types.kind(function.result) == TypeKind::kPointer) {
    Fail(function.loc, "a function can't return a pointer");
  }
  if (function.inlining > Inlining::kNever) Fail(function.loc, "the inlining hint is unknown");
  if (function.body.index >= function.block_count()) Fail(function.loc, "a block does not exist");
  for (const InstId param : function.params()) {
    if (param.index >= function.inst_count()) Fail(function.loc, "a parameter does not exist");
    FailOn(function.loc, terms.Of(function[param].type));
  }
}

struct Call {
  FunctionId callee;
  SourceLoc loc;
};

class FunctionVerifier {
 public:
  FunctionVerifier(const Module& module, const TermProblems& terms, const Function& function)
      : module_(module),
        terms_(terms),
        function_(function),
        states_(function.inst_count()),
        seen_blocks_(function.block_count()),
        loc_(function.loc) {}

  std::vector<Call> Run() && {
    Claim(function_.body);
    for (const InstId param : function_.params()) {
      Declare(param, Op::kParam, /*may_be_pointer=*/true);
      Show(param);
    }
    if (!function_[function_.body].cases.empty()) Fail(loc_, "only a switch's blocks have cases");
    VerifyBlock(function_.body);
    return std::move(calls_);
  }

 private:
  struct State {
    bool is_seen = false;
    bool is_visible = false;
    bool is_read_only = false;  // A pointer into a buffer that is not writable.
    uint32_t depth = 0;         // Of the blocks of a construct, while they are being checked.
  };

  const Inst& Claim(InstId id) {
    if (id.index >= states_.size()) Fail(loc_, "an instruction does not exist");
    if (std::exchange(states_[id].is_seen, true)) Fail(loc_, "an instruction is in two places");
    return function_[id];
  }

  const Block& Claim(BlockId id) {
    if (id.index >= seen_blocks_.size()) Fail(loc_, "a block does not exist");
    if (seen_blocks_[id]) Fail(loc_, "a block is in two places");
    seen_blocks_[id] = true;
    return function_[id];
  }

  void Declare(InstId id, Op op, bool may_be_pointer = false) {
    const Inst& inst = Claim(id);
    if (inst.op != op || inst.operand_count != 0) Fail(loc_, "a ", Name(op), " is malformed");
    FailOn(loc_, terms_.Of(inst.type));
    if (inst.type == kVoid) Fail(loc_, "a ", Name(op), " is void");
    if (!may_be_pointer && module_.types.kind(inst.type) == TypeKind::kPointer) {
      Fail(loc_, "a construct can't merge pointers");
    }
  }

  void Show(InstId id) {
    states_[id].is_visible = true;
    visible_.push_back(id);
  }

  void HideFrom(size_t mark) {
    for (; visible_.size() > mark; visible_.pop_back()) states_[visible_.back()].is_visible = false;
  }

  void VerifyBlock(BlockId id) {
    const size_t mark = visible_.size();
    const std::vector<InstId>& insts = function_[id].insts;
    if (insts.empty()) Fail(loc_, "a block has no terminator");
    for (const InstId& inst : insts) {
      VerifyInst(inst, &inst == &insts.back());
      if (IsConstruct(function_[inst].op)) VerifyBlocksOf(inst);
    }
    HideFrom(mark);
  }

  void VerifyBlocksOf(InstId construct) {
    if (++depth_ > kMaxBlockDepth) Fail(loc_, "blocks nest too deeply");
    states_[construct].depth = depth_;
    const size_t mark = visible_.size();
    const uint32_t outer_continuing = continuing_depth_;
    const std::span<const BlockId> blocks = function_.blocks(construct);
    for (const BlockId block : blocks) {
      if (function_[construct].op == Op::kLoop && block == blocks[1]) continuing_depth_ = depth_;
      for (const InstId param : function_[block].params) Show(param);
      VerifyBlock(block);
    }
    continuing_depth_ = outer_continuing;
    HideFrom(mark);
    states_[construct].depth = 0;
    --depth_;
    for (const InstId result : function_.results(construct)) Show(result);
  }

  TypeId TypeOfOperand(Value value) const {
    if (value.is_constant()) {
      FailOn(loc_, terms_.Of(value.constant()));
    } else if (value.is_global()) {
      if (value.global().index >= module_.globals.size()) Fail(loc_, "a global does not exist");
    } else if (!value || value.inst().index >= states_.size()) {
      Fail(loc_, "an operand does not exist");
    } else if (!states_[value.inst()].is_visible) {
      Fail(loc_, "an operand is not a value that is visible here");
    }
    return module_.TypeOf(function_, value);
  }

  [[gnu::noinline]] void VerifyInst(InstId id, bool is_last) {
    const Inst& inst = Claim(id);
    if (inst.loc) loc_ = inst.loc;
    if (!OpNumbered(static_cast<uint32_t>(inst.op))) Fail(loc_, "an opcode is unknown");
    const OpInfo& info = Info(inst.op);
    if (inst.op == Op::kParam || inst.op == Op::kResult) {
      Fail(loc_, "'", info.name, "' can't be in a block's instructions");
    }
    if (IsTerminator(inst.op) != is_last) {
      Fail(loc_, is_last ? "a block has no terminator" : "a terminator is not last in its block");
    }
    if (info.operands != OpInfo::kAny && std::cmp_not_equal(inst.operand_count, info.operands)) {
      Fail(loc_, "'", info.name, "' takes ", info.operands, " operands, not ", inst.operand_count);
    }
    if (inst.imm > Greatest(info.immediate)) Fail(loc_, "'", info.name, "' has a bad immediate");
    if (!IsConstruct(inst.op) && inst.construct != 0) Fail(loc_, "'", info.name, "' owns blocks");
    operands_.clear();
    for (const Value operand : function_.operands(id)) operands_.push_back(TypeOfOperand(operand));

    if (IsConstruct(inst.op) || IsTerminator(inst.op)) {
      if (inst.type != kVoid) Fail(loc_, "'", info.name, "' has no value of its own");
      return IsConstruct(inst.op) ? VerifyConstruct(id) : VerifyTerminator(inst);
    }
    if (inst.op == Op::kCall) {
      VerifyCall(inst);
    } else {
      VerifyTypes(inst);
      VerifyAccess(id);
    }
    if (inst.type != kVoid) Show(id);
  }

  std::string Spell(std::span<const TypeId> types) const {
    std::string text;
    for (const TypeId type : types) {
      absl::StrAppend(&text, text.empty() ? "" : ", ", Print(module_.types, type));
    }
    return StrCat("(", text, ")");
  }

  void VerifyTypes(const Inst& inst) const {
    // A result type that was derived from bad operands is bad too, and they are the cause.
    const char* problem = terms_.Of(inst.type);
    const TypeId result = problem == nullptr ? inst.type : kVoid;
    const char* rule = UnmetTypeRule(module_.types, inst.op, inst.imm, result, operands_);
    const bool is_derived =
        inst.op == Op::kFieldPtr || inst.op == Op::kElementPtr || inst.op == Op::kBufferElement;
    if (!is_derived) FailOn(loc_, problem);
    if (rule == nullptr) return;
    Fail(loc_, "'", Name(inst.op), "' needs ", rule, ", but has ", Spell(operands_),
         result == kVoid ? "" : StrCat(" -> ", Print(module_.types, result)));
  }

  void VerifyAccess(InstId id) {
    const Op op = function_[id].op;
    if (operands_.empty()) return;
    const Type& type = module_.types[operands_[0]];
    const Value base = function_.operand(id, 0);
    const bool is_read_only = type.kind == TypeKind::kBuffer
                                  ? !type.writable
                                  : base.is_inst() && states_[base.inst()].is_read_only;
    if (module_.types.kind(function_[id].type) == TypeKind::kPointer) {
      states_[id].is_read_only = is_read_only;
    }
    const bool writes = op == Op::kStore || (IsAtomic(op) && op != Op::kAtomicLoad);
    if (writes && (is_read_only || IsImmutable(type.space))) {
      Fail(loc_, "'", Name(op), "' writes to read-only memory");
    }
  }

  void Expect(const Function& owner, std::span<const InstId> values) {
    for (const InstId value : values) expected_.push_back(owner[value].type);
  }

  void MatchOperands(Op op) {
    if (operands_ != expected_) {
      Fail(loc_, "'", Name(op), "' needs ", Spell(expected_), ", but has ", Spell(operands_));
    }
    expected_.clear();
  }

  void VerifyCall(const Inst& inst) {
    if (inst.imm >= module_.functions.size()) Fail(loc_, "a function does not exist");
    const Function& callee = module_[inst.callee()];
    Expect(callee, callee.params());
    MatchOperands(inst.op);
    if (inst.type != callee.result) Fail(loc_, "a call's type is not its function's result type");
    calls_.push_back({inst.callee(), loc_});
  }

  void VerifyConstruct(InstId id) {
    const Op op = function_[id].op;
    const std::span<const BlockId> blocks = function_.blocks(id);
    if (op == Op::kSwitch ? blocks.empty() : blocks.size() != (op == Op::kScope ? 1 : 2)) {
      Fail(loc_, "'", Name(op), "' has the wrong number of blocks");
    }
    for (const InstId result : function_.results(id)) Declare(result, Op::kResult);
    for (const BlockId child : blocks) {
      const Block& block = Claim(child);
      if (op != Op::kLoop && !block.params.empty()) Fail(loc_, "only a loop's blocks take values");
      if (op != Op::kSwitch && !block.cases.empty())
        Fail(loc_, "only a switch's blocks have cases");
      for (const InstId param : block.params) Declare(param, Op::kParam);
    }
    if (op == Op::kSwitch) return VerifyCases(blocks);
    if (op == Op::kIf) expected_.push_back(kBool);
    if (op == Op::kLoop) Expect(function_, function_[blocks[0]].params);
    MatchOperands(op);
  }

  void VerifyCases(std::span<const BlockId> blocks) const {
    if (!IsInteger(module_.types.kind(operands_[0]))) Fail(loc_, "'switch' needs an integer");
    absl::flat_hash_set<ConstantId> seen;
    for (const BlockId block : blocks) {
      if (function_[block].cases.empty() != (block == blocks.back())) {
        Fail(loc_, "a switch needs one default block, which comes last");
      }
      for (const ConstantId value : function_[block].cases) {
        FailOn(loc_, terms_.Of(value));
        if (module_.constants[value].type != operands_[0]) Fail(loc_, "a case has the wrong type");
        if (!seen.insert(value).second) Fail(loc_, "a switch lists a case twice");
      }
    }
  }

  void VerifyTerminator(const Inst& inst) {
    const bool ends_continuing = depth_ != 0 && depth_ == continuing_depth_;
    if (ends_continuing != (inst.op == Op::kRepeat)) {
      Fail(loc_, "'repeat' ends every continuing block, and no other");
    }
    if (inst.op == Op::kUnreachable) return;
    uint32_t target_depth = 0;
    if (inst.op != Op::kReturn) {
      if (inst.imm < states_.size()) target_depth = states_[inst.target()].depth;
      if (target_depth == 0) Fail(loc_, "'", Name(inst.op), "' names no enclosing construct");
      if (inst.op != Op::kExit && function_[inst.target()].op != Op::kLoop) {
        Fail(loc_, "'", Name(inst.op), "' names a construct that is not a loop");
      }
    }
    if (ends_continuing ? target_depth != depth_
                        : continuing_depth_ != 0 && target_depth <= continuing_depth_) {
      Fail(loc_, "'", Name(inst.op), "' can't leave a continuing block");
    }
    if (inst.op == Op::kReturn) {
      if (function_.result != kVoid) expected_.push_back(function_.result);
    } else if (inst.op == Op::kContinue) {
      Expect(function_, function_[function_.blocks(inst.target())[1]].params);
    } else {
      if (inst.op == Op::kRepeat) {
        expected_.push_back(kBool);
        Expect(function_, function_[function_.blocks(inst.target())[0]].params);
      }
      Expect(function_, function_.results(inst.target()));
    }
    MatchOperands(inst.op);
  }

  const Module& module_;
  const TermProblems& terms_;
  const Function& function_;
  IdVector<InstId, State> states_;
  IdVector<BlockId, bool> seen_blocks_;
  std::vector<InstId> visible_;
  uint32_t depth_ = 0;
  uint32_t continuing_depth_ = 0;  // Of the innermost continuing block; 0 outside all.
  SourceLoc loc_;
  std::vector<TypeId> operands_;  // Of the current instruction.
  std::vector<TypeId> expected_;
  std::vector<Call> calls_;
};

void VerifyNoRecursion(const Module& module, const IdVector<FunctionId, std::vector<Call>>& calls) {
  enum class Mark : uint8_t { kNew, kOpen, kDone };
  IdVector<FunctionId, Mark> marks(calls.size());
  std::vector<std::pair<FunctionId, size_t>> stack;
  for (const FunctionId root : calls.ids()) {
    if (marks[root] == Mark::kNew) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto& [caller, next] = stack.back();
      if (next == calls[caller].size()) {
        marks[caller] = Mark::kDone;
        stack.pop_back();
        continue;
      }
      marks[caller] = Mark::kOpen;
      const Call& call = calls[caller][next++];
      if (marks[call.callee] == Mark::kOpen) {
        Fail(call.loc, "the call to '", module[call.callee].name, "' is recursive");
      }
      if (marks[call.callee] == Mark::kNew) stack.emplace_back(call.callee, 0);
    }
  }
}

void VerifyEntryPoints(const Module& module, const IdVector<FunctionId, std::vector<Call>>& calls) {
  IdVector<FunctionId, bool> is_called(calls.size());
  for (const std::vector<Call>& list : calls) {
    for (const Call& call : list) is_called[call.callee] = true;
  }
  absl::flat_hash_set<std::string_view> names;
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.function.index >= calls.size()) Fail({}, "an entry point's function does not exist");
    const Function& function = module[entry.function];
    const auto require = [&](bool holds, const auto&... rule) {
      if (!holds) Fail(function.loc, "the entry point '", entry.name, "' ", rule...);
    };
    require(names.insert(entry.name).second, "is defined twice");
    require(function.params().empty() && function.result == kVoid, "must take and return nothing");
    require(!is_called[entry.function], "is called");
    const auto [x, y, z] = entry.group_size;
    const double invocations = static_cast<double>(x) * y * z;
    require(invocations >= 1 && invocations <= kMaxGroupInvocations, "must have 1 to ",
            kMaxGroupInvocations, " invocations in a group");
    require(entry.wave_size <= kMaxWaveSize && std::popcount(entry.wave_size) <= 1,
            "must have a wave size that is a power of two up to ", kMaxWaveSize);
  }
}

}  // namespace

std::optional<Violation> Verify(const Module& module) {
  try {
    const TermProblems terms(module);
    for (const Global& global : module.globals) VerifyGlobal(module, terms, global);
    for (const Function& function : module.functions) VerifySignature(module, terms, function);
    IdVector<FunctionId, std::vector<Call>> calls;
    for (const Function& function : module.functions) {
      try {
        calls.Add(FunctionVerifier(module, terms, function).Run());
      } catch (const Violation& violation) {
        Fail(violation.loc, "in '", function.name, "': ", violation.message);
      }
    }
    VerifyNoRecursion(module, calls);
    VerifyEntryPoints(module, calls);
    return std::nullopt;
  } catch (Violation& violation) {
    return std::move(violation);
  }
}

void VerifyOrThrow(const Module& module, std::string_view producer) {
  if (const std::optional<Violation> violation = Verify(module)) {
    throw InternalError(StrCat(producer, " made invalid IR: ", violation->message));
  }
}

}  // namespace argot::ir
