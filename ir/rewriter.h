#pragma once

#include <span>

#include "ir/builder.h"
#include "ir/module.h"

namespace argot::ir {

// Copies a function's code into a builder, folding on the way. A transform overrides Rewrite for
// the instructions that it changes: one visit each, and no use lists to keep.
class Rewriter {
 public:
  // `source` is not the builder's function.
  Rewriter(const Function& source, Builder& builder)
      : source_(source), builder_(builder), map_(source.inst_count()) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  // Copies the parameters and the body into the builder's function, which is empty.
  void RewriteFunction();
  // Rewrites the instructions of `block` into the builder's current block, until that has a
  // terminator. The block's parameters must be bound.
  void RewriteInstructions(BlockId block);

  // Sets what an instruction, parameter or result of the source becomes. A construct becomes the
  // one that exits from it should name.
  void Bind(InstId old, Value value) { map_[old] = value; }

 protected:
  // Emits the replacement of `old` and gives its value, if any.
  virtual Value Rewrite(InstId old) { return Copy(old); }
  virtual TypeId MapType(TypeId type) { return type; }
  // Of a constant or a global.
  virtual Value MapModuleValue(Value value) { return value; }

  Value Map(Value old) { return old.is_inst() ? map_[old.inst()] : MapModuleValue(old); }
  Value MapOperand(InstId old, uint32_t index) { return Map(source_.operand(old, index)); }
  Values MapOperands(InstId old);
  // Emits `old` with mapped operands and types; for a construct, with its blocks rewritten.
  Value Copy(InstId old);

  const Function& source() const { return source_; }
  Builder& builder() const { return builder_; }
  Module& module() const { return builder_.module(); }
  TypeTable& types() const { return builder_.types(); }
  TypeId SourceType(Value old) const { return module().TypeOf(source_, old); }

 private:
  InstId CopyConstruct(InstId old);
  void CopyParams(BlockId from, BlockId to);

  const Function& source_;
  Builder& builder_;
  IdVector<InstId, Value> map_;
};

// Replaces `function` with what a `R(function, builder, arguments...)` makes of it.
template <typename R, typename... Args>
void RewriteInPlace(Module& module, Function& function, Args&&... arguments) {
  Function result = function.EmptyCopy();
  Builder builder(module, result);
  R(function, builder, std::forward<Args>(arguments)...).RewriteFunction();
  function = std::move(result);
}

}  // namespace argot::ir
