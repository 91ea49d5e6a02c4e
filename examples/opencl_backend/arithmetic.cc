#include "arithmetic.h"

#include <string_view>
#include <vector>

namespace opencl {
namespace {

// In a pattern, $0, $1 and $2 are the operands, $T is their type and $W its width in bits. $U is an
// unsigned type that is at least as wide and is not promoted to int, so it wraps.
//
// Whatever has no pattern, the host expands into what has one: `le`, `min` and `rem` of integers,
// `reverse_bits`, and all arithmetic on f16, among others.
std::string_view IntegerPattern(uint32_t opcode, bool is_signed) {
  switch (opcode) {
    case ARGOT_IR_OP_ADD:
      return "($T)(($U)$0 + ($U)$1)";
    case ARGOT_IR_OP_SUB:
      return "($T)(($U)$0 - ($U)$1)";
    case ARGOT_IR_OP_MUL:
      return "($T)(($U)$0 * ($U)$1)";
    case ARGOT_IR_OP_DIV:
      return is_signed ? "($T)($1 == 0 ? -1 : $1 == -1 ? ($T)-($U)$0 : $0 / $1)"
                       : "($T)($1 == 0 ? ~($U)0 : $0 / $1)";
    case ARGOT_IR_OP_SHL:
      return "($T)(($U)$0 << ($1 & ($W - 1)))";
    case ARGOT_IR_OP_SHR:
      return "($T)($0 >> ($1 & ($W - 1)))";
    case ARGOT_IR_OP_COUNT_ONES:
      return "popcount($0)";
    case ARGOT_IR_OP_LEADING_ZEROS:
      return "clz($0)";
    case ARGOT_IR_OP_LT:
      return "$0 < $1";
    default:
      return {};
  }
}

std::string FloatPattern(uint32_t opcode) {
  switch (opcode) {
    case ARGOT_IR_OP_ADD:
      return "$0 + $1";
    case ARGOT_IR_OP_SUB:
      return "$0 - $1";
    case ARGOT_IR_OP_MUL:
      return "$0 * $1";
    case ARGOT_IR_OP_DIV:
      return "$0 / $1";
    case ARGOT_IR_OP_REM:
      return "fmod($0, $1)";
    case ARGOT_IR_OP_LT:
      return "$0 < $1";
    case ARGOT_IR_OP_LE:
      return "$0 <= $1";
    case ARGOT_IR_OP_FMA:
      return "fma($0, $1, $2)";
    case ARGOT_IR_OP_ROUND:
      return "rint($0)";
    case ARGOT_IR_OP_POW:
    case ARGOT_IR_OP_ATAN2:
      return Cat(ir::OpcodeName(opcode), "($0, $1)");
    default:
      // The rest of OpenCL's library has the IR's names.
      const bool is_exact = opcode >= ARGOT_IR_OP_SQRT && opcode <= ARGOT_IR_OP_TRUNC;
      return is_exact || IsMaths(opcode) ? Cat(ir::OpcodeName(opcode), "($0)") : "";
  }
}

std::string Pattern(uint32_t opcode, uint32_t kind) {
  if (opcode == ARGOT_IR_OP_SELECT) return "$0 ? $1 : $2";
  if (kind == ARGOT_IR_TYPE_F16) return "";
  if (opcode == ARGOT_IR_OP_EQ) return "$0 == $1";
  if (ir::IsFloat(kind)) return FloatPattern(opcode);
  if (opcode == ARGOT_IR_OP_AND) return "($T)($0 & $1)";
  if (opcode == ARGOT_IR_OP_OR) return "($T)($0 | $1)";
  if (opcode == ARGOT_IR_OP_XOR) return "($T)($0 ^ $1)";
  if (kind == ARGOT_IR_TYPE_BOOL) return opcode == ARGOT_IR_OP_NOT ? "!$0" : "";
  return std::string(IntegerPattern(opcode, ir::IsSignedInteger(kind)));
}

std::string Fill(std::string_view pattern, uint32_t kind,
                 const std::vector<std::string>& operands) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
      continue;
    }
    const char key = pattern[++i];
    text += key == 'T'   ? ScalarName(kind)
            : key == 'W' ? Cat(ir::BitWidth(kind))
            : key == 'U' ? (ir::BitWidth(kind) == 64 ? "ulong" : "uint")
                         : operands.at(key - '0');
  }
  return text;
}

std::string Convert(const std::string& value, uint32_t from, uint32_t to) {
  if (from == to) return value;
  if (from == ARGOT_IR_TYPE_F16)
    return Convert(Cat("from_half(", value, ")"), ARGOT_IR_TYPE_F32, to);
  if (to == ARGOT_IR_TYPE_BOOL) return value + " != 0";
  // An integer that a float can't hold is too large for a half, so it is rounded only once.
  if (to == ARGOT_IR_TYPE_F16) {
    return Cat(from == ARGOT_IR_TYPE_F64 ? "double" : "float", "_to_half(", value, ")");
  }
  if (ir::IsFloat(from) && ir::IsInteger(to)) {
    return Cat("convert_", ScalarName(to), "_sat_rtz(", value, ")");
  }
  return Cat("(", ScalarName(to), ")", value);
}

}  // namespace

bool IsMaths(uint32_t opcode) { return opcode >= ARGOT_IR_OP_RSQRT && opcode <= ARGOT_IR_OP_ATANH; }

bool HasArithmetic(uint32_t opcode, uint32_t kind) {
  if (!ir::IsScalar(kind)) return false;
  return opcode == ARGOT_IR_OP_CONVERT || opcode == ARGOT_IR_OP_BITCAST ||
         !Pattern(opcode, kind).empty();
}

std::string Arithmetic(const ir::Instruction& instruction) {
  const ir::Type& type = *instruction.results.at(0)->type;
  const ir::Values& inputs = instruction.operands;
  const uint32_t from = inputs.empty() ? 0 : inputs.back()->type->scalar().kind;
  const uint32_t to = type.scalar().kind;
  if (!HasArithmetic(instruction.opcode, from)) {
    throw argot::backend::Error(ARGOT_STATUS_UNSUPPORTED,
                                Cat("can't write '", ir::OpcodeName(instruction.opcode), "'"),
                                instruction.location);
  }
  const auto component = [&](const std::string& member) {
    std::vector<std::string> operands;
    for (const ir::Value* operand : inputs) operands.push_back(Spell(*operand) + member);
    if (instruction.opcode == ARGOT_IR_OP_CONVERT) return Convert(operands[0], from, to);
    if (instruction.opcode == ARGOT_IR_OP_BITCAST) return Fill("as_$T($0)", to, operands);
    return Fill(Pattern(instruction.opcode, from), from, operands);
  };
  if (type.kind != ARGOT_IR_TYPE_VECTOR) return component("");
  return Cat("{{", List(type.count, [&](uint32_t i) { return component(Member(type, i)); }), "}}");
}

}  // namespace opencl
