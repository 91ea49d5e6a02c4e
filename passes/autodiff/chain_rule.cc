#include "passes/autodiff/chain_rule.h"

#include "ir/rewriter.h"
#include "support/check.h"

namespace argot::passes::autodiff {
namespace {

using ir::Op;
using ir::Value;

// Emits a function that is one block with no calls.
class Expander final : public ir::Rewriter {
 public:
  using Rewriter::Rewriter;

  Value Expand(std::span<const Value> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) Bind(source().params()[i], arguments[i]);
    RewriteInstructions(source().body);
    return result_;
  }

 private:
  Value Rewrite(ir::InstId old) override {
    ARGOT_CHECK(source()[old].op != Op::kCall && !ir::IsConstruct(source()[old].op), source().name);
    if (source()[old].op != Op::kReturn) return Copy(old);
    result_ = MapOperand(old, 0);
    return {};
  }

  Value result_;
};

bool HasBoundedSlope(Op op) {
  return op == Op::kAbs || op == Op::kMin || op == Op::kMax || op == Op::kSin || op == Op::kCos ||
         op == Op::kAtan || op == Op::kTanh;
}

}  // namespace

bool HasSlope(Op op) {
  return ir::IsElementwise(op) && op != Op::kBitcast && (op < Op::kFloor || op > Op::kRound);
}

Value TimesSlope(Context& context, ir::Builder& b, Op op, uint32_t operand,
                 std::span<const Value> operands, Value result, Value derivative, ir::TypeId type) {
  switch (op) {
    case Op::kAdd:
      return derivative;
    case Op::kSub:
      return operand == 0 ? derivative : b.Unary(Op::kNeg, derivative);
    case Op::kNeg:
      return b.Unary(Op::kNeg, derivative);
    case Op::kMul:
    case Op::kFma:
      return operand == 2 ? derivative : b.Binary(Op::kMul, derivative, operands[1 - operand]);
    case Op::kConvert:
      return b.Convert(type, derivative);
    case Op::kSelect: {
      const Value zero = b.module().Zero(type);
      return b.Select(operands[0], operand == 1 ? derivative : zero,
                      operand == 1 ? zero : derivative);
    }
    default:
      break;
  }
  ir::Values arguments(operands.begin(), operands.end());
  arguments.insert(arguments.end(), {result, derivative});
  const Value term = Expander(b.module()[context.SlopeOf(op, operand, type)], b).Expand(arguments);
  if (HasBoundedSlope(op) || (op == Op::kDiv && operands[1].is_constant())) return term;
  // A value that doesn't matter must not spoil the others by having an infinite slope.
  const Value zero = b.module().Zero(type);
  const Value is_spoilt =
      b.Binary(Op::kAnd, b.Binary(Op::kEq, derivative, zero), b.Binary(Op::kNe, term, term));
  return b.Select(is_spoilt, zero, term);
}

}  // namespace argot::passes::autodiff
