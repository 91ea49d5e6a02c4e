#include "ir/text/syntax.h"

#include "absl/strings/ascii.h"

namespace argot::ir::text {
namespace {

TypeId TypeAt(const Function& function, std::span<const InstId> values, size_t index) {
  return index < values.size() ? function[values[index]].type : TypeId();
}

TypeId PartAt(const TypeTable& types, TypeId type, size_t index) {
  return type && index < types.PartCount(type) ? types.PartType(type, index) : TypeId();
}

TypeId JumpOperandType(const Function& function, const Inst& inst, size_t index) {
  const InstId target = inst.target();
  if (inst.op == Op::kExit) return TypeAt(function, function.results(target), index);
  const std::span<const BlockId> blocks = function.blocks(target);
  if (blocks.size() != 2) return {};
  if (inst.op == Op::kContinue) return TypeAt(function, function[blocks[1]].params, index);
  if (index == 0) return kBool;
  const std::span<const InstId> next = function[blocks[0]].params;
  return index <= next.size() ? TypeAt(function, next, index - 1)
                              : TypeAt(function, function.results(target), index - 1 - next.size());
}

}  // namespace

std::span<const std::string_view> ImmediateWords(Immediate immediate) {
  static constexpr std::string_view kAxes[] = {"x", "y", "z"};
  static constexpr std::string_view kUnrolls[] = {"", "no_unroll", "unroll", "force_unroll"};
  static constexpr std::string_view kOrders[] = {"", "acquire", "release", "acquire_release",
                                                 "sequential"};
  static constexpr std::string_view kMemories[] = {"group", "device"};
  static constexpr std::string_view kReductions[] = {"add", "mul", "min", "max",
                                                     "and", "or",  "xor"};
  switch (immediate) {
    case Immediate::kAxis:
      return kAxes;
    case Immediate::kUnroll:
      return kUnrolls;
    case Immediate::kOrder:
      return kOrders;
    case Immediate::kMemory:
      return kMemories;
    case Immediate::kReduction:
      return kReductions;
    default:
      return {};
  }
}

bool IsNameCharacter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; }

bool StatesType(Op op) {
  return op == Op::kConvert || op == Op::kBitcast || op == Op::kConstruct || op == Op::kVar ||
         op == Op::kBufferAt || op == Op::kFromAddress;
}

TypeId LiteralType(const Module& module, const Function& function, const Inst& inst,
                   std::span<const Value> earlier) {
  const size_t index = earlier.size();
  if (Info(inst.op).immediate == Immediate::kConstruct) {
    return JumpOperandType(function, inst, index);
  }
  switch (inst.op) {
    case Op::kReturn:
      return function.result;
    case Op::kCall:
      return TypeAt(module[inst.callee()], module[inst.callee()].params(), index);
    case Op::kConstruct:
      return PartAt(module.types, inst.type, index);
    case Op::kSelect:
      return index == 2 ? module.TypeOf(function, earlier[1]) : TypeId();
    default:
      break;
  }
  if (index == 0) return {};
  const TypeId first = module.TypeOf(function, earlier[0]);
  if (inst.op == Op::kInsert) return PartAt(module.types, first, inst.imm);
  if (inst.op == Op::kStore || IsAtomic(inst.op)) return module.types[first].element;
  return IsElementwise(inst.op) ? first : TypeId();
}

Type WithImpliedLayout(const TypeTable& types, Type type) {
  const bool is_buffer = type.kind == TypeKind::kBuffer;
  type.size = is_buffer ? 16 : uint64_t{type.stride} * type.count;
  type.align = is_buffer ? 8 : types[type.element].align;
  return type;
}

}  // namespace argot::ir::text
