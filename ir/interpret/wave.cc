#include "ir/interpret/wave.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/interpret/bytes.h"

namespace argot::ir::interpret {

Wave::Wave(Machine& machine)
    : machine_(machine),
      frames_(machine.module.functions.size()),
      privates_(machine.module.globals.size()) {}

void Wave::Start(uint32_t index) {
  index_ = index;
  const Module& module = machine_.module;
  const uint32_t size = machine_.wave_size;
  for (const GlobalId id : machine_.privates()) {
    const Global& global = module.globals[id];
    const uint64_t stride = sizeof(Pointer) + module.types[module.types[global.type].element].size;
    privates_[id] = Zeros(stride * size, global.loc);
    for (uint32_t lane = 0; lane < size; ++lane) {
      std::byte* const pointer = privates_[id].data() + lane * stride;
      Put(pointer, Pointer{AddressOf(pointer + sizeof(Pointer))});
      if (global.initializer) PutConstant(module, global.initializer, pointer + sizeof(Pointer));
    }
  }
  Activate(Lanes().set() >> (kMaxWaveSize - std::min(size, machine_.invocations - index * size)));
  Call(machine_.entry.function, {});
}

void Wave::Resume() {
  while (!is_finished()) {
    if (active_.none()) {
      Advance();
      continue;
    }
    Level& level = stack_.back();
    const InstId id = function()[level.block].insts[level.next++];
    const Inst& inst = function()[id];
    if (++machine_.steps > machine_.launch.max_steps) {
      throw Fault{inst.loc, absl::StrCat("the launch ran past its limit of ",
                                         machine_.launch.max_steps, " steps")};
    }
    Dispatch(id);
    if (inst.op == Op::kBarrier) return;
  }
}

Arrival Wave::arrival() const {
  const Inst& barrier = function()[function()[stack_.back().block].insts[stack_.back().next - 1]];
  Arrival arrival{index_, &barrier, LocOf(barrier), {}, active_list_};
  for (const Level& level : stack_) {
    arrival.path.push_back(level.construct ? level.trips : level.call.index);
  }
  return arrival;
}

SourceLoc Wave::LocOf(const Inst& inst) const {
  SourceLoc loc = inst.loc;
  for (size_t i = stack_.size() - 1; !loc && i > 0; --i) {
    if (stack_[i].call) loc = machine_.module[stack_[i - 1].function][stack_[i].call].loc;
  }
  return loc;
}

void Wave::Activate(const Lanes& lanes) {
  active_ = lanes;
  active_list_.clear();
  for (uint32_t lane = 0; lane < machine_.wave_size; ++lane) {
    if (lanes[lane]) active_list_.push_back(lane);
  }
}

void Wave::Enter(BlockId block, Lanes lanes) {
  stack_.back().block = block;
  stack_.back().next = 0;
  Activate(lanes);
}

// With no lane active, finds the innermost level's next block to run, or else finishes the level.
void Wave::Advance() {
  Level& level = stack_.back();
  if (level.pending.any()) {
    BlockId first;
    Lanes lanes;
    for (uint32_t lane = 0; lane < machine_.wave_size; ++lane) {
      if (!level.pending[lane]) continue;
      const BlockId block = ChosenBlock(level.construct, lane);
      if (block < first) lanes.reset();
      first = std::min(first, block);
      lanes[lane] = block == first;
    }
    level.pending &= ~lanes;
    Enter(first, lanes);
  } else if (level.continuing.any()) {
    Enter(function().blocks(level.construct)[1], std::exchange(level.continuing, {}));
  } else if (level.repeating.any()) {
    ++level.trips;
    Enter(function().blocks(level.construct)[0], std::exchange(level.repeating, {}));
  } else {
    Activate(level.finished);
    stack_.pop_back();
  }
}

BlockId Wave::ChosenBlock(InstId construct, uint32_t lane) {
  const Module& module = machine_.module;
  const std::span<const BlockId> blocks = function().blocks(construct);
  const Register selector = RegisterOf(stack_.back().function, function().operand(construct, 0));
  const uint64_t bits = GetScalar(module.types.kind(selector.type), selector[lane]);
  if (function()[construct].op == Op::kIf) return blocks[bits != 0 ? 0 : 1];
  for (const BlockId block : blocks) {
    for (const ConstantId value : function()[block].cases) {
      if (module.constants[value].bits == bits) return block;
    }
  }
  return blocks.back();
}

void Wave::Dispatch(InstId id) {
  const FunctionId current = stack_.back().function;
  const Function& function = machine_.module[current];
  const Inst& inst = function[id];
  operands_.clear();
  for (const Value operand : function.operands(id)) {
    operands_.push_back(RegisterOf(current, operand));
  }
  if (IsTerminator(inst.op)) {
    Jump(id);
    Activate({});
  } else if (inst.op == Op::kIf || inst.op == Op::kSwitch) {
    stack_.push_back({.function = current, .construct = id, .call = {}, .pending = active_});
    Activate({});
  } else if (IsConstruct(inst.op)) {
    const BlockId body = function.blocks(id)[0];
    Assign(current, function[body].params, operands_);
    stack_.push_back({.function = current, .construct = id, .call = {}, .block = body});
  } else if (inst.op == Op::kCall) {
    Call(inst.callee(), id);
  } else {
    Execute(machine_,
            {inst, LocOf(inst), RegisterOf(current, id), operands_, index_, active_list_});
  }
}

void Wave::Call(FunctionId callee, InstId call) {
  const Function& function = machine_.module[callee];
  if (frames_[callee].empty()) {
    frames_[callee] = Zeros(machine_.FrameOf(callee).size * machine_.wave_size, function.loc);
  }
  Assign(callee, function.params(), operands_);
  stack_.push_back({.function = callee, .construct = {}, .call = call, .block = function.body});
}

Wave::Level& Wave::LevelOf(InstId construct) {
  return *std::ranges::find(std::views::reverse(stack_), construct, &Level::construct);
}

void Wave::Jump(InstId id) {
  const Inst& inst = function()[id];
  if (inst.op == Op::kUnreachable) throw Fault{inst.loc, "the kernel reached unreachable code"};
  if (inst.op == Op::kReturn) {
    Level& level = LevelOf({});
    if (!operands_.empty()) Assign((&level - 1)->function, {&level.call, 1}, operands_);
    level.finished |= active_;
    return;
  }
  Level& level = LevelOf(inst.target());
  const std::span<const BlockId> blocks = function().blocks(level.construct);
  if (inst.op == Op::kContinue) {
    Assign(level.function, function()[blocks[1]].params, operands_);
    level.continuing |= active_;
    return;
  }
  const std::span<const InstId> results = function().results(level.construct);
  Assign(level.function, results, std::span(operands_).last(results.size()));
  if (inst.op == Op::kRepeat) {
    for (const uint32_t lane : active_list_) {
      level.repeating[lane] = GetScalar(TypeKind::kBool, operands_[0][lane]) != 0;
    }
    Assign(level.function, function()[blocks[0]].params, std::span(operands_).subspan(1));
  }
  level.finished |= active_ & ~level.repeating;
}

// Reads all the values before it writes any, since a loop may permute its parameters.
void Wave::Assign(FunctionId owner, std::span<const InstId> targets,
                  std::span<const Register> values) {
  const TypeTable& types = machine_.module.types;
  scratch_.clear();
  for (const Register& value : values.first(targets.size())) {
    const uint64_t size = ValueSize(types[value.type]);
    for (const uint32_t lane : active_list_) {
      scratch_.insert(scratch_.end(), value[lane], value[lane] + size);
    }
  }
  const std::byte* from = scratch_.data();
  for (const InstId id : targets) {
    const Register target = RegisterOf(owner, id);
    const uint64_t size = ValueSize(types[target.type]);
    for (const uint32_t lane : active_list_) {
      std::copy_n(from, size, target[lane]);
      from += size;
    }
  }
}

Register Wave::RegisterOf(FunctionId owner, Value value) {
  const TypeId type = machine_.module.TypeOf(machine_.module[owner], value);
  if (value.is_constant()) return {type, machine_.ValueOf(value.constant()), 0};
  if (value.is_global()) {
    Bytes& own = privates_[value.global()];
    if (own.empty()) return {type, machine_.ValueOf(value.global()), 0};
    return {type, own.data(), own.size() / machine_.wave_size};
  }
  const FrameLayout& frame = machine_.FrameOf(owner);
  return {type, frames_[owner].data() + frame.offsets[value.inst()], frame.size};
}

}  // namespace argot::ir::interpret
