// Expressions.

#include <bit>

#include "frontend/lex/operators.h"
#include "frontend/lower/function_lowering.h"
#include "support/check.h"
#include "support/large_stack.h"
#include "support/work_counter.h"

namespace argot::frontend {
namespace {

// An array with more elements than this to fill in gets them from a loop.
constexpr uint32_t kMaxListedDefaults = 1 << 16;

}  // namespace

Place FunctionLowering::Evaluate(const Node& node) {
  CountWork<"lowered expressions">();
  if (IsStackLow()) throw Refusal{node.loc, "this nests too deeply, with all that it needs"};
  const Type type = TypeOf(node);
  switch (node.kind) {
    case NodeKind::kVariable:
      return EvaluateVariable(node);
    case NodeKind::kField:
      return Field(Evaluate(*node.operands[0]), *node.decl, type);
    case NodeKind::kPart:
      return Part(Evaluate(*node.operands[0]), node.bits, type);
    case NodeKind::kSwizzle:
      return Swizzle(Evaluate(*node.operands[0]), node, type);
    case NodeKind::kIndex:
      return Index(node);
    case NodeKind::kCall:
      return Call(node);
    case NodeKind::kAccess:
      return Access(node);
    case NodeKind::kNoDiff:
      return NoDiff(*node.operands[0]);
    case NodeKind::kCurrent:
      return *current_;
    case NodeKind::kUnsupported:
      Locate(node);
      return Unsupported(type, node.name->text);
    case NodeKind::kEach: {
      const int index = std::exchange(pack_index_, -1);
      const Place pack = Evaluate(*node.operands[0]);
      pack_index_ = index;
      if (index >= std::ssize(types_.PartsOf(pack.type)))
        throw Refusal{node.loc, "the packs of one 'expand' must be equally long"};
      return Part(pack, index, type);
    }
    case NodeKind::kPackEnd: {
      const Place pack = Evaluate(*node.operands[0]);
      return Part(pack, node.bits != 0 ? types_.PartsOf(pack.type).size() - 1 : 0, type);
    }
    case NodeKind::kComma:
      Statement(node.operands[0]);
      return Evaluate(*node.operands[1]);
    case NodeKind::kInContext: {
      const Args outer = std::exchange(args_, checker_.Substitute(node.term, args_, pack_index_));
      const bool had_locations = std::exchange(has_locations_, false);
      const Place value = Snapshot(Evaluate(*node.operands[0]));
      args_ = outer;
      has_locations_ = had_locations;
      return value;
    }
    case NodeKind::kConvert: {
      Place operand = Evaluate(*node.operands[0]);
      Locate(node);
      if (node.operands[0]->type->Is(Builtin::kBlock)) operand.type = type;
      // Packing waits until something needs it, since what takes the value may do without.
      if (operand.type == type || type->is_unsized_array() ||
          (type->is_interface() && !operand.type->is_dynamic()))
        return operand;
      return Of(Load(operand, type), type);
    }
    default:
      return Of(Compute(node), type);
  }
}

Place FunctionLowering::EvaluateVariable(const Node& node) {
  if (const auto local = locals_.find(node.decl); local != locals_.end()) return local->second;
  Locate(node);
  const Type type = TypeOf(node);
  Found found{node.decl,
              node.term != nullptr ? checker_.Substitute(node.term, args_, pack_index_) : args_};
  if (IsShaderParameter(*found.decl)) {
    Place place = FromParameter(program_.parameters().Find(*found.decl));
    place.type = type;
    return place;
  }
  if (found.decl->info->is_local && !found.decl->Has(kStatic | kGroupshared | kConst)) {
    return Refuse(type,
                  absl::Substitute("'$0' belongs to another function", found.decl->name->text));
  }
  if (IsInInterface(*found.decl)) found = checker_.Witness(*found.decl, found.args);
  if (found.decl == nullptr) return Of(Zero(type), type);
  const Program::Static variable = program_.StaticOf(*found.decl, found.args, Here());
  const Type stored = checker_.Substitute(checker_.TypeOf(*found.decl), found.args);
  if (variable.pointer) return At(variable.pointer, stored);
  return Of(Convert(variable.constant ? variable.constant : b_.Call(variable.initializer, {}),
                    stored, type),
            type);
}

ir::Value FunctionLowering::Compute(const Node& node) {
  const Type type = TypeOf(node);
  switch (node.kind) {
    case NodeKind::kError:
    case NodeKind::kZero:
      return Zero(type);
    case NodeKind::kDefault:
      return Default(type);
    case NodeKind::kString:
      return program_.output().Intern(node.name->text, has_locations_ ? node.loc : Here());
    case NodeKind::kLiteral:
      return ir::IsFloat(node.type->scalar)
                 ? module_.Real(Ir(type), std::bit_cast<double>(node.bits))
                 : module_.Integer(Ir(type), static_cast<int64_t>(node.bits));
    case NodeKind::kTerm: {
      const Term* value = checker_.Substitute(node.term, args_, pack_index_);
      if (value->Is(TermKind::kConstant)) return module_.Integer(Ir(type), value->value);
      ir::Values parts;
      for (const Term* element : value->args)
        parts.push_back(
            module_.Integer(Ir(type->args.empty() ? type : type->args[0]), element->value));
      Locate(node);
      return value->Is(TermKind::kPack) ? b_.Construct(Ir(type), parts)
                                        : Refuse(type, absl::Substitute("'$0' cannot be worked out",
                                                                        checker_.Describe(value)))
                                              .value;
    }
    case NodeKind::kUnary: {
      const Value operand = Lower(*node.operands[0]);
      Locate(node);
      const bool is_float =
          ir::IsFloat(module_.types.ScalarKind(b_.TypeOf(Components(operand)[0])));
      return Elementwise(node.op == Tok::kMinus || is_float ? ir::Op::kNeg : ir::Op::kNot, Ir(type),
                         {&operand, 1});
    }
    case NodeKind::kBinary:
      return Binary(node);
    case NodeKind::kLogical:
    case NodeKind::kConditional:
      return Conditional(node);
    case NodeKind::kAssign:
      return Assign(node);
    case NodeKind::kConstruct:
      return Construct(node);
    case NodeKind::kAddressOf:
      return AddressOf(node);
    case NodeKind::kTry:
      return Try(node);
    case NodeKind::kIs:
    case NodeKind::kAs:
      return TypeTest(node);
    case NodeKind::kPackRest: {
      const Value pack = Lower(*node.operands[0]);
      ir::Values parts(types_.PartsOf(type).size());
      for (uint32_t i = 0; i < parts.size(); ++i)
        parts[i] = b_.Extract(pack, node.bits != 0 ? i : i + 1);
      return b_.Construct(Ir(type), parts);
    }
    case NodeKind::kClosure:
    case NodeKind::kPack:
    case NodeKind::kExpand: {
      ir::Values parts;
      AppendPack(node, parts);
      return b_.Construct(Ir(type), parts);
    }
    default:
      ARGOT_UNREACHABLE("an unchecked expression");
  }
}

// Applies `op` to scalars or vectors, or to matrices row by row.
ir::Value FunctionLowering::Elementwise(ir::Op op, ir::TypeId result,
                                        std::span<const Value> operands) {
  if (module_.types.kind(result) != ir::TypeKind::kArray) return b_.Emit(op, result, operands);
  ir::Values rows(module_.types[result].count);
  for (uint32_t i = 0; i < rows.size(); ++i) {
    ir::Values parts;
    for (const Value operand : operands) parts.push_back(b_.Extract(operand, i));
    rows[i] = b_.Emit(op, module_.types[result].element, parts);
  }
  return b_.Construct(result, rows);
}

ir::Value FunctionLowering::Binary(const Node& node) {
  // The left side of a long chain is walked in a loop, not on the stack.
  absl::InlinedVector<const Node*, 8> chain = {&node};
  const auto passes_on = [](const Node* link) {
    return link->Is(NodeKind::kBinary) ||
           (link->Is(NodeKind::kConvert) && link->operands[0]->Is(NodeKind::kBinary));
  };
  while (passes_on(chain.back()->operands[0])) chain.push_back(chain.back()->operands[0]);
  Value left = Lower(*chain.back()->operands[0]);
  for (const Node* link : std::views::reverse(chain)) {
    if (link->Is(NodeKind::kConvert)) {
      left = Convert(left, TypeOf(*link->operands[0]), TypeOf(*link));
      continue;
    }
    const Value right = Lower(*link->operands[1]);
    Locate(*link);
    const auto [op, swaps] = BinaryOpcode(link->op);
    const ir::TypeId type = Ir(TypeOf(*link));
    const ir::TypeKind kind = module_.types.ScalarKind(type);
    // As slangc folds it, a constant count of the width or more shifts every bit out.
    if (link->term != nullptr && ir::IsInteger(kind) &&
        checker_.Substitute(link->term, args_, pack_index_)->value >= ir::BitWidth(kind)) {
      left = op == ir::Op::kShr && ir::IsSigned(kind)
                 ? b_.Binary(op, left, module_.Integer(type, ir::BitWidth(kind) - 1))
                 : module_.Zero(type);
      continue;
    }
    left = Arithmetic(op, type, swaps ? right : left, swaps ? left : right);
  }
  return left;
}

// A generic may count with bools, which the IR only does logic on.
ir::Value FunctionLowering::Arithmetic(ir::Op op, ir::TypeId result, Value left, Value right) {
  const ir::Typing typing = ir::Info(op).typing;
  const ir::TypeId type = b_.TypeOf(left);
  if (module_.types.ScalarOf(type) != ir::kBool || typing == ir::Typing::kLogic ||
      typing == ir::Typing::kEquality) {
    return Elementwise(op, result, ir::Values{left, right});
  }
  const ir::TypeId wide = module_.types.WithScalar(type, ir::kI32);
  return b_.Convert(result, b_.Binary(op, b_.Convert(wide, left), b_.Convert(wide, right)));
}

ir::Value FunctionLowering::Conditional(const Node& node) {
  const ir::TypeId type = Ir(TypeOf(node));
  const Value condition = Lower(*node.operands[0]);
  const auto side = [&](bool is_true) -> Value {
    if (node.Is(NodeKind::kConditional)) return Lower(*node.operands[is_true ? 1 : 2]);
    return is_true == (node.op == Tok::kAndAnd) ? Lower(*node.operands[1])
                                                : module_.Integer(type, is_true ? 1 : 0);
  };
  if (b_.TypeOf(condition) != ir::kBool)
    return Elementwise(ir::Op::kSelect, type, ir::Values{condition, side(true), side(false)});
  if (const auto known = module_.AsInteger(condition)) return side(*known != 0);
  Locate(node);
  return b_.IfElse(type, condition, [&] { return side(true); }, [&] { return side(false); });
}

ir::Value FunctionLowering::Assign(const Node& node) {
  const Place place = Evaluate(*node.operands[0]);
  const Place* outer = current_;
  const Place before = node.op == Tok::kAssign || !node.is_postfix ? place : Snapshot(place);
  current_ = &before;
  const Value value = Load(Evaluate(*node.operands[1]), place.type);
  current_ = outer;
  Locate(node);
  Store(place, value);
  if (place.kind == Place::Kind::kBits && !node.is_postfix) return Load(place);  // As it was cut.
  return Convert(node.is_postfix ? before.value : value, place.type, TypeOf(node));
}

ir::Value FunctionLowering::Default(Type type) {
  const Node* value = checker_.DefaultOf(type);
  return value != nullptr ? Lower(*value) : Zero(type);
}

ir::Value FunctionLowering::Construct(const Node& node) {
  const Type type = TypeOf(node);
  if (type->is_plain_struct()) return ConstructStruct(node);
  const ir::TypeId id = Ir(type);
  ir::Values parts;
  const bool is_numeric = checker_.ShapeOf(type).has_value();
  for (const Node* operand : node.operands) {
    const Value value = Lower(*operand);
    const ir::Values pieces = is_numeric ? Components(value) : ir::Values{value};
    parts.insert(parts.end(), pieces.begin(), pieces.end());
  }
  Locate(node);
  if (is_numeric) return FromComponents(id, parts);
  const uint32_t count = module_.types.PartCount(id);
  if (parts.size() > count)
    return Refuse(type, absl::Substitute("too many values for '$0'", checker_.Describe(type)))
        .value;
  if (count - parts.size() <= kMaxListedDefaults) {
    if (parts.size() < count) parts.resize(count, Default(type->args[0]));
    return b_.Construct(id, parts);
  }
  const Value rest = Default(type->args[0]);
  const auto is_zero = [&](Value part) { return part == Value(Zero(type->args[0])); };
  if (is_zero(rest) && std::ranges::all_of(parts, is_zero)) return Zero(type);
  const Value array = b_.Var(id);
  b_.CountedLoop(count, [&](Value index) { b_.Store(b_.ElementPtr(array, index), rest); });
  for (uint32_t i = 0; i < parts.size(); ++i) b_.Store(b_.PartPtr(array, i), parts[i]);
  return b_.Load(array);
}

ir::Value FunctionLowering::ConstructStruct(const Node& node) {
  const Type type = TypeOf(node);
  const Storage& storage = checker_.StorageOf(*type->decl);
  ir::Values slots;
  for (const Type part : types_.PartsOf(type)) slots.push_back(Zero(part));
  std::span<Node* const> operands = node.operands;
  if (storage.base != nullptr) {
    slots[0] = Lower(*operands[0]);
    operands = operands.subspan(1);
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    const Value value = Lower(*operands[i]);
    const auto [slot, shift, width] = storage.positions.at(storage.fields[i]);
    if (storage.fields[i]->bit_width == nullptr) {
      slots[slot] = !LacksDerivative(type, slot)   ? value
                    : IsNoDiff(*storage.fields[i]) ? Detach(value)
                                                   : Lose(value, Loss::kStruct);
    }
    if (width != 0) slots[slot] = MergeBits(slots[slot], value, shift, width);
  }
  return b_.Construct(Ir(type), slots);
}

void FunctionLowering::AppendPack(const Node& node, ir::Values& out) {
  if (node.Is(NodeKind::kExpand)) {
    const int outer = pack_index_;
    const auto count = std::ssize(checker_.Substitute(node.term, args_)->args);
    for (pack_index_ = 0; pack_index_ < count; ++pack_index_)
      out.push_back(Lower(*node.operands[0]));
    pack_index_ = outer;
    return;
  }
  for (const Node* element : node.operands) {
    const Value value = Lower(*element);
    if (node.Is(NodeKind::kClosure) || !element->type->is_pack()) {
      out.push_back(value);
      continue;
    }
    for (uint32_t i = 0; i < module_.types.PartCount(b_.TypeOf(value)); ++i)
      out.push_back(b_.Extract(value, i));
  }
}

ir::Value FunctionLowering::Try(const Node& node) {
  const Place outcome = Snapshot(Evaluate(*node.operands[0]));
  const std::vector<Type>& parts = types_.PartsOf(outcome.type);
  b_.IfThen(b_.Extract(outcome.value, 0), [&] { Throw(node.target, Part(outcome, 2, parts[2])); });
  return Load(Part(outcome, 1, parts[1]), TypeOf(node));
}

}  // namespace argot::frontend
