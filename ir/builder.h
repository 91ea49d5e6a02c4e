#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "absl/functional/function_ref.h"
#include "ir/module.h"

namespace argot::ir {

// Appends instructions to the end of a block. All but Append fold as they go (see ir/fold.h), so
// they may give back a constant or an earlier value.
class Builder {
 public:
  Builder(Module& module, Function& function)
      : module_(module), function_(function), block_(function.body) {}

  Module& module() const { return module_; }
  TypeTable& types() const { return module_.types; }
  Function& function() const { return function_; }
  TypeId TypeOf(Value value) const { return module_.TypeOf(function_, value); }
  // The type that the pointer `value` points to.
  TypeId PointeeOf(Value value) const { return types()[TypeOf(value)].element; }
  bool IsOp(Value value, Op op) const {
    return value.is_inst() && function_[value.inst()].op == op;
  }

  BlockId block() const { return block_; }
  void set_block(BlockId block) { block_ = block; }
  SourceLoc loc() const { return loc_; }
  void set_loc(SourceLoc loc) { loc_ = loc; }
  // Whether the current block has its terminator.
  bool is_terminated() const {
    const Block& block = function_[block_];
    return !block.insts.empty() && IsTerminator(function_[block.terminator()].op);
  }

  InstId Append(Op op, TypeId type, std::span<const Value> operands, uint32_t imm = 0) {
    return function_.AddInstTo(block_, op, type, operands, imm, loc_);
  }
  Value Emit(Op op, TypeId type, std::span<const Value> operands, uint32_t imm = 0);
  Value Emit(Op op, TypeId type, std::initializer_list<Value> operands, uint32_t imm = 0) {
    return Emit(op, type, std::span(operands), imm);
  }

  // Elementwise opcodes whose result type follows from their operands, comparisons included.
  Value Unary(Op op, Value a) { return Emit(op, TypeOf(a), {a}); }
  Value Binary(Op op, Value a, Value b);
  // With one bool, `a` and `b` may have any type that is not a pointer.
  Value Select(Value condition, Value a, Value b);
  Value Convert(TypeId type, Value a) { return Emit(Op::kConvert, type, {a}); }
  Value Bitcast(TypeId type, Value a) { return Emit(Op::kBitcast, type, {a}); }

  // A scalar counts as a composite whose one part is itself.
  Value Construct(TypeId type, std::span<const Value> parts);
  Value Splat(TypeId type, Value scalar);
  Value Extract(Value composite, uint32_t index);
  Value Insert(Value composite, uint32_t index, Value part);
  Value ExtractAt(Value composite, Value index);

  Value Var(TypeId type);
  Value Load(Value pointer) { return Emit(Op::kLoad, PointeeOf(pointer), {pointer}); }
  void Store(Value pointer, Value value) { Emit(Op::kStore, kVoid, {pointer, value}); }
  // A field_ptr or an element_ptr, as the pointee needs.
  Value PartPtr(Value pointer, uint32_t index);
  Value ElementPtr(Value pointer, Value index);
  Value BufferElement(Value buffer, Value index);
  Value Call(FunctionId callee, std::span<const Value> arguments);

  // These append a construct with empty blocks and stay in the current block. A switch starts with
  // no blocks. Add results and the continuing block's parameters through function().
  InstId If(Value condition);
  InstId Loop(std::span<const Value> initial, Unroll unroll = Unroll::kDefault);
  InstId Switch(Value selector);
  InstId Scope();

  void Exit(InstId construct, std::span<const Value> results = {});
  void Continue(InstId loop, std::span<const Value> arguments = {});
  void Repeat(InstId loop, Value again, std::span<const Value> next = {},
              std::span<const Value> results = {});
  void Return(Value value = {});
  void Unreachable() { Append(Op::kUnreachable, kVoid, {}); }

  // Whole constructs. A callback fills a block; unless it ends the block itself, the exit is added.
  void IfThen(Value condition, absl::FunctionRef<void()> then);
  Value IfElse(TypeId type, Value condition, absl::FunctionRef<Value()> then,
               absl::FunctionRef<Value()> otherwise);
  // Runs `body` for each u32 from 0 up to `count`, which is at least 1.
  void CountedLoop(uint32_t count, absl::FunctionRef<void(Value)> body);

 private:
  InstId AppendConstruct(Op op, std::span<const Value> operands, int blocks, uint32_t imm = 0);

  Module& module_;
  Function& function_;
  BlockId block_;
  SourceLoc loc_;
};

// Moves a builder into `block` until the end of the C++ scope.
class InBlock {
 public:
  InBlock(Builder& builder, BlockId block) : builder_(builder), outer_(builder.block()) {
    builder.set_block(block);
  }
  // The `index`th block of `construct`.
  InBlock(Builder& builder, InstId construct, uint32_t index)
      : InBlock(builder, builder.function().blocks(construct)[index]) {}
  InBlock(const InBlock&) = delete;
  InBlock& operator=(const InBlock&) = delete;
  ~InBlock() { builder_.set_block(outer_); }

 private:
  Builder& builder_;
  BlockId outer_;
};

}  // namespace argot::ir
