#include "passes/autodiff/forward.h"

#include "ir/rewriter.h"
#include "passes/autodiff/chain_rule.h"

namespace argot::passes::autodiff {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;
using ir::Values;

class TangentRewriter final : public ir::Rewriter {
 public:
  TangentRewriter(const ir::Function& source, ir::Builder& builder, Context& context,
                  const Activity& activity)
      : Rewriter(source, builder),
        context_(context),
        activity_(activity),
        tangents_(source.inst_count()) {}

  void Run(const std::vector<bool>& varies) {
    const std::vector<InstId>& given = builder().function().params();
    for (size_t i = 0, next = varies.size(); i < varies.size(); ++i) {
      Bind(source().params()[i], given[i]);
      if (varies[i]) tangents_[source().params()[i]] = given[next++];
    }
    RewriteInstructions(source().body);
  }

 private:
  // Nothing if it is known to be zero.
  Value TangentOf(Value old) const { return old.is_inst() ? tangents_[old.inst()] : Value(); }

  Value TangentOrZero(Value old) {
    const Value tangent = TangentOf(old);
    return tangent ? tangent : module().Zero(SourceType(old));
  }

  Value Rewrite(InstId old) override {
    const Op op = source()[old].op;
    if (!ir::IsConstruct(op)) return RewriteSimple(old);
    const InstId construct = BeginConstruct(old);
    for (uint32_t i = 0; i < source().blocks(old).size(); ++i) {
      const ir::InBlock inside(builder(), construct, i);
      RewriteInstructions(source().blocks(old)[i]);
    }
    return construct;
  }

  // Appends `values`, then the tangent of each whose receiver is active.
  void Pass(std::span<const Value> values, std::span<const InstId> receivers, Values& out) {
    for (size_t i = 0; i < receivers.size(); ++i) out.push_back(Map(values[i]));
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (activity_.IsActive(receivers[i])) out.push_back(TangentOrZero(values[i]));
    }
  }

  void Receive(std::span<const InstId> receivers, absl::FunctionRef<InstId(ir::TypeId)> add) {
    for (const InstId old : receivers) Bind(old, add(source()[old].type));
    for (const InstId old : receivers) {
      if (activity_.IsActive(old)) tangents_[old] = add(source()[old].type);
    }
  }

  std::span<const InstId> ParamsOf(InstId loop, uint32_t block) const {
    return source()[source().blocks(loop)[block]].params;
  }

  [[gnu::noinline]] InstId BeginConstruct(InstId old) {
    ir::Function& function = builder().function();
    Values operands;
    if (source()[old].op == Op::kLoop) {
      Pass(source().operands(old), ParamsOf(old, 0), operands);
    } else {
      operands = MapOperands(old);
    }
    const InstId construct =
        builder().Append(source()[old].op, ir::kVoid, operands, source()[old].imm);
    Bind(old, construct);
    Receive(source().results(old),
            [&](ir::TypeId type) { return function.AddResult(construct, type); });
    for (const ir::BlockId from : source().blocks(old)) {
      const ir::BlockId to = function.AddBlockTo(construct);
      function[to].cases = source()[from].cases;
      Receive(source()[from].params, [&](ir::TypeId type) { return function.AddParam(to, type); });
    }
    return construct;
  }

  [[gnu::noinline]] Value RewriteSimple(InstId old) {
    const ir::Inst& inst = source()[old];
    if (inst.op == Op::kReturn) {
      const Values both = {MapOperand(old, 0), TangentOrZero(source().operand(old, 0))};
      builder().Return(builder().Construct(builder().function().result, both));
      return {};
    }
    if (ir::Info(inst.op).immediate == ir::Immediate::kConstruct) return Jump(old);
    if (inst.op == Op::kCall && activity_.IsActive(old)) return Call(old);
    const Value value = Copy(old);
    tangents_[old] = Differentiate(old, value);
    return value;
  }

  Value Jump(InstId old) {
    const ir::Inst& inst = source()[old];
    std::span<const Value> values = source().operands(old);
    Values operands;
    if (inst.op == Op::kRepeat) {
      operands.push_back(Map(values[0]));
      Pass(values.subspan(1), ParamsOf(inst.target(), 0), operands);
      values = values.last(source().results(inst.target()).size());
    }
    Pass(values,
         inst.op == Op::kContinue ? ParamsOf(inst.target(), 1) : source().results(inst.target()),
         operands);
    return builder().Append(inst.op, ir::kVoid, operands, Map(inst.target()).inst().index);
  }

  Value Call(InstId old) {
    if (context_.TraitsOf(source()[old].callee()).kind == Kind::kPasses) {
      tangents_[old] = TangentOf(source().operand(old, 0));
      return Copy(old);
    }
    const Derivative derivative = context_.DerivativeOf(source()[old].callee(), Mode::kForward,
                                                        activity_.ActiveOperands(old));
    Values arguments = MapOperands(old);
    for (size_t i = 0; i < derivative.varies.size(); ++i) {
      if (derivative.varies[i]) arguments.push_back(TangentOrZero(source().operand(old, i)));
    }
    const Value both = builder().Call(derivative.function, arguments);
    tangents_[old] = builder().Extract(both, 1);
    return builder().Extract(both, 0);
  }

  // The tangent of a pointer points into the tangent of its variable.
  Value Differentiate(InstId old, Value value) {
    const ir::Inst& inst = source()[old];
    const std::span<const Value> operands = source().operands(old);
    if (inst.op == Op::kFieldPtr || inst.op == Op::kElementPtr || inst.op == Op::kStore) {
      const Value pointer = TangentOf(operands[0]);
      if (!pointer) return {};
      Values given = MapOperands(old);
      given[0] = pointer;
      if (inst.op == Op::kStore) given[1] = TangentOrZero(operands[1]);
      return builder().Emit(inst.op, inst.type, given, inst.imm);
    }
    if (!activity_.IsActive(old)) return {};
    const Values primals = MapOperands(old);
    if (!ir::IsElementwise(inst.op) || inst.op == Op::kSelect) {
      // It only moves values, and moves their tangents alike.
      Values given = primals;
      for (size_t i = 0; i < given.size(); ++i) {
        const bool chooses = inst.op == Op::kSelect ? i == 0 : inst.op == Op::kExtractAt && i == 1;
        if (!chooses) given[i] = TangentOrZero(operands[i]);
      }
      return builder().Emit(inst.op, inst.type, given, inst.imm);
    }
    Value sum;
    for (uint32_t i = 0; i < operands.size(); ++i) {
      const Value tangent = TangentOf(operands[i]);
      if (!tangent || module().Equals(tangent, 0)) continue;
      const Value term =
          TimesSlope(context_, builder(), inst.op, i, primals, value, tangent, inst.type);
      sum = sum ? builder().Binary(Op::kAdd, sum, term) : term;
    }
    return sum;
  }

  Context& context_;
  const Activity& activity_;
  IdVector<InstId, Value> tangents_;
};

}  // namespace

ir::Function Forward(Context& context, const ir::Function& primal, const Activity& activity,
                     const std::vector<bool>& varies) {
  ir::Function function = ir::DeclareDerivative(context.module(), primal, Mode::kForward, varies);
  ir::Builder builder(context.module(), function);
  TangentRewriter(primal, builder, context, activity).Run(varies);
  return function;
}

}  // namespace argot::passes::autodiff
