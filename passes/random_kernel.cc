#include "passes/random_kernel.h"

#include <random>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/builder.h"

namespace argot::passes {
namespace {

using ir::InBlock;
using ir::InstId;
using ir::kU32;
using ir::Op;
using ir::TypeId;
using ir::Value;

struct Shared {
  explicit Shared(uint32_t seed) : random(seed) {}

  std::mt19937 random;
  ir::Module module;
  TypeId vector = module.types.Vector(kU32, 2);
  TypeId array = module.types.Array(vector, 2);
  TypeId record = module.types.Struct("R", {{"a", kU32}, {"v", vector}, {"list", array}});
  ir::GlobalId out =
      module.globals.Add({.kind = ir::GlobalKind::kResource,
                          .name = "out",
                          .type = module.types.Buffer(ir::BufferKind::kStructured, record, true)});
  ir::GlobalId own =
      module.globals.Add({.name = "own",
                          .type = module.types.Pointer(ir::AddressSpace::kPrivate, kU32),
                          .initializer = module.Zero(kU32)});
};

class FunctionMaker {
 public:
  FunctionMaker(Shared& shared, bool is_entry)
      : shared_(shared), module_(shared.module), is_entry_(is_entry), b_(module_, function_) {}

  ir::Function Make() && {
    function_.name = absl::StrCat("f", module_.functions.size());
    if (is_entry_) {
      values_.push_back(b_.Emit(Op::kGlobalId, kU32, {}));
      pointers_.push_back(b_.BufferElement(shared_.out, values_[0]));
    } else {
      function_.result = kU32;
      function_.inlining = static_cast<ir::Inlining>(Below(3));
      values_.push_back(function_.AddParam(function_.body, kU32));
      pointers_.push_back(function_.AddParam(
          function_.body, module_.types.Pointer(ir::AddressSpace::kFunction, kU32)));
    }
    pointers_.push_back(shared_.own);
    Declare(kU32);
    Declare(shared_.record);
    for (uint32_t n = 2 + Below(5); n-- > 0;) Statement(0);
    Return();
    return std::move(function_);
  }

 private:
  uint32_t Below(size_t limit) { return shared_.random() % limit; }
  template <typename T>
  T OneOf(const std::vector<T>& items) {
    return items[Below(items.size())];
  }

  // Goes down to a scalar, or with `any_type` perhaps not as far.
  Value PartOf(Value pointer, bool any_type = false) {
    while (b_.PointeeOf(pointer) != kU32 && !(any_type && Below(2) == 0)) {
      const TypeId type = b_.PointeeOf(pointer);
      pointer = type != shared_.record && Below(6) == 0
                    ? b_.ElementPtr(pointer, b_.Binary(Op::kAnd, OneOf(values_), module_.U32(1)))
                    : b_.PartPtr(pointer, Below(module_.types.PartCount(type)));
    }
    return pointer;
  }

  Value Number(uint32_t depth = 0) {
    switch (Below(depth < 2 ? 10 : 5)) {
      case 0:
        return module_.U32(Below(5));
      case 1:
      case 2:
        return OneOf(values_);
      case 3:
      case 4:
        return b_.Load(PartOf(OneOf(pointers_)));
      case 5:
        return b_.Emit(Op::kWaveReduce, kU32, {Number(depth + 1)});
      case 6:
        return b_.Convert(kU32, Condition(depth + 1));
      default: {
        const Value a = Number(depth + 1);
        const Value b = Number(depth + 1);
        return b_.Binary(OneOf<Op>({Op::kAdd, Op::kSub, Op::kMul, Op::kXor, Op::kAnd, Op::kMin}), a,
                         b);
      }
    }
  }

  Value Condition(uint32_t depth = 0) {
    switch (Below(depth < 2 ? 9 : 5)) {
      case 0:
        return conditions_.empty() ? module_.Bool(Below(2) == 0) : OneOf(conditions_);
      case 5:
        return b_.Unary(Op::kNot, Condition(depth + 1));
      case 6: {
        const Value first = Condition(depth + 1);
        return b_.IfElse(
            ir::kBool, first, [&] { return Condition(depth + 1); },
            [&] { return module_.Bool(Below(2) == 0); });
      }
      default: {
        const Value a = b_.Binary(Op::kAnd, Number(depth + 1), module_.U32(3));
        return b_.Binary(OneOf<Op>({Op::kEq, Op::kNe, Op::kLt, Op::kLe}), a, module_.U32(Below(4)));
      }
    }
  }

  Value Composite(TypeId type, uint32_t depth = 0) {
    if (type == kU32) return Number();
    if (depth < 2 && Below(6) == 0) {
      const auto side = [&] { return Composite(type, depth + 1); };
      return b_.IfElse(type, Condition(2), side, side);
    }
    const Value whole = PartOf(OneOf(pointers_), true);
    if (b_.PointeeOf(whole) == type) return b_.Load(whole);
    ir::Values parts(module_.types.PartCount(type));
    for (uint32_t i = 0; i < parts.size(); ++i) {
      const TypeId part = module_.types.PartType(type, i);
      parts[i] = part == kU32 ? Number(2) : Composite(part, depth + 1);
    }
    return b_.Construct(type, parts);
  }

  void Declare(TypeId type) {
    const Value variable = b_.Var(type);
    b_.Store(variable, Composite(type));
    pointers_.push_back(variable);
  }

  void Return() {
    if (!is_entry_) return b_.Return(Number());
    const Value result = b_.Load(pointers_[3]);
    b_.Store(b_.PartPtr(pointers_[0], 2), b_.Extract(result, 2));
    const Value sum = b_.PartPtr(pointers_[0], 0);
    for (const Value term : {b_.Load(pointers_[1]), b_.Load(pointers_[2]), b_.Extract(result, 0)}) {
      b_.Store(sum, b_.Binary(Op::kAdd, b_.Binary(Op::kMul, b_.Load(sum), module_.U32(31)), term));
    }
    b_.Return();
  }

  void Statement(uint32_t depth) {
    switch (Below(depth < 4 ? 13 : 6)) {
      case 0:
        return Declare(OneOf<TypeId>({kU32, shared_.vector, shared_.array}));
      case 1:
        values_.push_back(Number());
        return conditions_.push_back(Condition());
      case 2:
        return Call();
      case 6:
      case 7:
      case 8:
        return Blocks(b_.If(Condition()), depth);
      case 9:
        return Blocks(b_.Scope(), depth);
      case 10:
        return Switch(depth);
      case 11:
      case 12:
        return Loop(depth);
      default: {
        const Value target = PartOf(OneOf(pointers_), true);
        b_.Store(target, Composite(b_.PointeeOf(target)));
      }
    }
  }

  void Call() {
    const Value pointer = PartOf(OneOf(pointers_));
    if (module_.functions.empty() ||
        b_.types()[b_.TypeOf(pointer)].space != ir::AddressSpace::kFunction) {
      return;
    }
    const ir::Values arguments = {Number(), pointer};
    values_.push_back(b_.Call(ir::FunctionId(Below(module_.functions.size())), arguments));
  }

  void Switch(uint32_t depth) {
    const InstId construct = b_.Switch(b_.Binary(Op::kAnd, Number(), module_.U32(3)));
    for (uint32_t n = Below(3); n-- > 0;) {
      function_[function_.AddBlockTo(construct)].cases = {module_.U32(n)};
    }
    function_.AddBlockTo(construct);
    Blocks(construct, depth);
  }

  void Blocks(InstId construct, uint32_t depth) {
    targets_.push_back(construct);
    for (uint32_t i = 0; i < function_.blocks(construct).size(); ++i) {
      const InBlock inside(b_, construct, i);
      Statements(depth, true);
      if (!b_.is_terminated()) b_.Exit(construct);
    }
    targets_.pop_back();
  }

  void Statements(uint32_t depth, bool may_jump) {
    const auto [values, pointers, conditions] =
        std::tuple(values_.size(), pointers_.size(), conditions_.size());
    for (uint32_t n = Below(4); n-- > 0;) Statement(depth + 1);
    if (may_jump && Below(4) == 0) {
      const InstId target = OneOf(targets_);
      if (may_return_ && Below(5) == 0) {
        Return();
      } else {
        function_[target].op == Op::kLoop&& Below(2) == 0 ? b_.Continue(target) : b_.Exit(target);
      }
    }
    values_.resize(values);
    pointers_.resize(pointers);
    conditions_.resize(conditions);
  }

  void Loop(uint32_t depth) {
    const Value bound =
        Below(3) == 0 ? b_.Binary(Op::kAnd, Number(), module_.U32(3)) : module_.U32(Below(4));
    const bool tests_first = Below(3) != 0;
    const Value counter = b_.Var(kU32);
    b_.Store(counter, module_.U32(0));
    const InstId loop = b_.Loop({}, static_cast<ir::Unroll>(Below(3)));
    {
      const InBlock body(b_, loop, 0);
      values_.push_back(b_.Load(counter));
      if (tests_first) {
        b_.IfThen(b_.Unary(Op::kNot, b_.Binary(Op::kLt, values_.back(), bound)),
                  [&] { b_.Exit(loop); });
      }
      targets_.push_back(loop);
      Statements(depth, true);
      if (!b_.is_terminated()) b_.Continue(loop);
      targets_.pop_back();
      values_.pop_back();
    }
    const InBlock continuing(b_, loop, 1);
    if (Below(3) == 0) {
      const std::vector<InstId> outer_targets = std::exchange(targets_, {});
      const bool may_return = std::exchange(may_return_, false);
      Statements(depth + 1, false);
      may_return_ = may_return;
      targets_ = outer_targets;
    }
    const Value next = b_.Binary(Op::kAdd, b_.Load(counter), module_.U32(1));
    b_.Store(counter, next);
    Value again = tests_first ? module_.Bool(true) : b_.Binary(Op::kLt, next, bound);
    if (Below(5) == 0) again = b_.Binary(Op::kAnd, again, Condition());
    b_.Repeat(loop, again);
  }

  Shared& shared_;
  ir::Module& module_;
  const bool is_entry_;
  ir::Function function_;
  ir::Builder b_;
  // What is in scope.
  std::vector<Value> values_;
  std::vector<Value> pointers_;
  std::vector<Value> conditions_;
  std::vector<InstId> targets_;
  bool may_return_ = true;
};

}  // namespace

ir::Module RandomKernel(uint32_t seed) {
  Shared shared(seed);
  for (uint32_t n = seed % 3; n-- > 0;)
    shared.module.AddFunction(FunctionMaker(shared, false).Make());
  const ir::FunctionId main = shared.module.AddFunction(FunctionMaker(shared, true).Make());
  shared.module.entry_points.push_back({"main", main, {6, 1, 1}});
  return std::move(shared.module);
}

}  // namespace argot::passes
