#include "passes/peephole.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"

namespace argot::passes {
namespace {

using ir::Op;
using ir::TypeKind;
using ir::Value;

class Matcher {
 public:
  Matcher(const ir::Builder& builder, Candidate& candidate)
      : builder_(builder),
        module_(builder.module()),
        it_(candidate),
        operands_(candidate.operands) {}

  Value Run() {
    switch (it_.op) {
      case Op::kNot:
        return Not();
      case Op::kSelect:
        return Select();
      case Op::kConvert:
        return Convert();
      case Op::kBitcast:
        if (builder_.IsOp(operands_[0], Op::kBitcast)) operands_[0] = OperandOf(operands_[0], 0);
        return {};
      case Op::kInsert:
        return Insert();
      default:
        return ir::IsElementwise(it_.op) && operands_.size() == 2 ? Binary() : Value();
    }
  }

 private:
  Value OperandOf(Value value, uint32_t index) const {
    return builder_.function().operand(value.inst(), index);
  }
  TypeKind KindOf(Value value) const { return module_.types.ScalarKind(builder_.TypeOf(value)); }
  bool Is(Value value, int64_t number) const { return module_.Equals(value, number); }
  Value Become(Op op, ir::Values operands) {
    it_.op = op;
    operands_ = std::move(operands);
    return {};
  }

  Value Binary() {
    const bool is_float = ir::IsFloat(KindOf(operands_[0]));
    // The lesser of two zeros depends on their order.
    const bool commutes = ir::HasFlag(it_.op, ir::kCommutes) &&
                          !(is_float && (it_.op == Op::kMin || it_.op == Op::kMax));
    if (commutes && std::pair(operands_[1].is_constant(), operands_[1]) <
                        std::pair(operands_[0].is_constant(), operands_[0])) {
      std::swap(operands_[0], operands_[1]);
    }
    if (is_float) return {};
    const Value a = operands_[0];
    const Value b = operands_[1];
    if (a == b) return WithItself(a);
    if ((it_.op == Op::kEq || it_.op == Op::kNe) && Is(b, 0)) {
      const Value truth = builder_.IsOp(a, Op::kConvert) ? OperandOf(a, 0) : a;
      if (KindOf(truth) == TypeKind::kBool)
        return it_.op == Op::kNe ? truth : Become(Op::kNot, {truth});
    }
    // Gathers the constants of (x op c) op d.
    const bool associates = commutes && it_.op != Op::kEq && it_.op != Op::kNe;
    if (associates && module_.AsInteger(b) && builder_.IsOp(a, it_.op) &&
        OperandOf(a, 1).is_constant()) {
      const uint64_t bits =
          ir::Evaluate(it_.op, KindOf(a), module_.constants[OperandOf(a, 1).constant()].bits,
                       module_.constants[b.constant()].bits);
      return Become(it_.op, {OperandOf(a, 0), module_.constants.Scalar(it_.type, bits)});
    }
    return {};
  }

  Value WithItself(Value a) const {
    switch (it_.op) {
      case Op::kAnd:
      case Op::kOr:
      case Op::kMin:
      case Op::kMax:
        return a;
      case Op::kSub:
      case Op::kXor:
      case Op::kNe:
      case Op::kLt:
        return module_.Zero(it_.type);
      case Op::kEq:
      case Op::kLe:
        return module_.Integer(it_.type, 1);
      default:
        return {};
    }
  }

  Value Not() {
    const Value a = operands_[0];
    if (!a.is_inst()) return {};
    const Op op = builder_.function()[a.inst()].op;
    if (op == Op::kEq || op == Op::kNe) {
      return Become(op == Op::kEq ? Op::kNe : Op::kEq, {OperandOf(a, 0), OperandOf(a, 1)});
    }
    if ((op == Op::kLt || op == Op::kLe) && !ir::IsFloat(KindOf(OperandOf(a, 0)))) {
      return Become(op == Op::kLt ? Op::kLe : Op::kLt, {OperandOf(a, 1), OperandOf(a, 0)});
    }
    return {};
  }

  Value Select() {
    if (builder_.IsOp(operands_[0], Op::kNot)) {
      Become(Op::kSelect, {OperandOf(operands_[0], 0), operands_[2], operands_[1]});
    }
    const Value condition = operands_[0];
    const Value yes = operands_[1];
    const Value no = operands_[2];
    if (builder_.TypeOf(condition) != it_.type) return {};
    if (Is(yes, 0) && Is(no, 1)) return Become(Op::kNot, {condition});
    if (Is(no, 0) || no == condition) return Become(Op::kAnd, {condition, yes});
    if (Is(yes, 1) || yes == condition) return Become(Op::kOr, {condition, no});
    return {};
  }

  // Skips an earlier conversion that makes no difference.
  Value Convert() {
    if (!builder_.IsOp(operands_[0], Op::kConvert)) return {};
    const Value origin = OperandOf(operands_[0], 0);
    const TypeKind from = KindOf(origin);
    const TypeKind via = KindOf(operands_[0]);
    const TypeKind to = module_.types.ScalarKind(it_.type);
    const bool are_integers = ir::IsInteger(from) && ir::IsInteger(via);
    const bool widens = ir::BitWidth(via) > ir::BitWidth(from) &&
                        (are_integers ? ir::IsUnsigned(from) || ir::IsSigned(via)
                                      : ir::IsFloat(from) && ir::IsFloat(via));
    const bool narrows_again =
        are_integers && ir::IsInteger(to) && ir::BitWidth(to) <= ir::BitWidth(via);
    if (from == TypeKind::kBool || widens || narrows_again) operands_[0] = origin;
    return {};
  }

  // Inserts that set every component of a vector make one `construct`.
  Value Insert() {
    if (module_.types.kind(it_.type) != TypeKind::kVector) return {};
    ir::Values parts(module_.types[it_.type].count);
    parts[it_.imm] = operands_[1];
    Value rest = operands_[0];
    for (size_t i = 1; i < parts.size(); ++i, rest = OperandOf(rest, 0)) {
      if (!builder_.IsOp(rest, Op::kInsert)) return {};
      Value& part = parts[builder_.function()[rest.inst()].imm];
      if (part) return {};
      part = OperandOf(rest, 1);
    }
    it_.imm = 0;
    return Become(Op::kConstruct, std::move(parts));
  }

  const ir::Builder& builder_;
  ir::Module& module_;
  Candidate& it_;
  ir::Values& operands_;
};

}  // namespace

Value Peephole(const ir::Builder& builder, Candidate& candidate) {
  return Matcher(builder, candidate).Run();
}

}  // namespace argot::passes
