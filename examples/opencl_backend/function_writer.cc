#include "function_writer.h"

#include <array>
#include <cstdint>

#include "arithmetic.h"
#include "convention.h"

namespace opencl {
namespace {

using argot::backend::Error;

// Clang, which most drivers compile with, takes 256 levels of brackets.
constexpr size_t kMaxDepth = 240;

std::string FenceFlags(uint32_t memory) {
  return Cat((memory & ARGOT_IR_MEMORY_GROUP) != 0 ? "CLK_LOCAL_MEM_FENCE" : "0",
             (memory & ARGOT_IR_MEMORY_DEVICE) != 0 ? " | CLK_GLOBAL_MEM_FENCE" : "");
}

std::string MemoryOrder(const ir::Instruction& atomic) {
  constexpr std::array kNames = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
  return Cat("memory_order_", kNames.at(atomic.immediate));
}

// An index out of range must not reach another variable.
std::string Clamped(const ir::Value& index, const ir::Type& array) {
  return Cat("min((ulong)", Spell(index), ", ", array.count == 0 ? 0 : array.count - 1, "ul)");
}

class FunctionWriter {
 public:
  FunctionWriter(argot::backend::Host& host, bool coherent, Source& out)
      : host_(host), coherent_(coherent), out_(out) {}

  void WriteBlock(const ir::Block& block) {
    for (const ir::Instruction* instruction : block.instructions) {
      out_.SetLocation(instruction->location);
      if (!instruction->blocks.empty()) {
        WriteConstruct(*instruction);
      } else if (!WriteStatement(*instruction)) {
        Define(*instruction, Expression(*instruction));
      }
    }
  }

 private:
  void Declare(const ir::Values& values) {
    for (const ir::Value* value : values)
      out_.Line(TypeName(*value->type), " ", Spell(*value), ";");
  }

  void Define(const ir::Instruction& instruction, const std::string& expression) {
    if (instruction.results.empty()) return out_.Line(expression, ";");
    const ir::Value& result = *instruction.results[0];
    out_.Line(TypeName(*result.type), " ", Spell(result), " = ", expression, ";");
  }

  // Gives `targets` the operands from `first` on.
  void Assign(const ir::Values& targets, const ir::Instruction& from, size_t first = 0) {
    for (const ir::Value* target : targets) {
      out_.Line(Spell(*target), " = ", Spell(*from.operands[first++]), ";");
    }
  }

  void WriteNested(const std::string& heading, const ir::Block& block) {
    out_.Open(heading);
    WriteBlock(block);
    out_.Close();
  }

  void WriteConstruct(const ir::Instruction& construct) {
    if (out_.depth() > kMaxDepth) {
      throw Error(ARGOT_STATUS_UNSUPPORTED, "this is nested too deeply for an OpenCL compiler",
                  construct.location);
    }
    const std::vector<ir::Block>& blocks = construct.blocks;
    Declare(construct.results);
    if (construct.opcode == ARGOT_IR_OP_IF) {
      WriteNested(Cat("if (", Spell(*construct.operands[0]), ") "), blocks[0]);
      const ir::Instruction& first = *blocks[1].instructions[0];
      const bool is_empty = first.target == &construct && first.operands.empty();
      if (!is_empty) WriteNested("else ", blocks[1]);
    } else if (construct.opcode == ARGOT_IR_OP_SWITCH) {
      out_.Open("switch (", Spell(*construct.operands[0]), ") ");
      for (const ir::Block& block : blocks) {
        std::string labels = &block == &blocks.back() ? "default: " : "";
        for (const ir::Constant* value : block.cases) labels += Cat("case ", Spell(*value), ": ");
        WriteNested(labels, block);
      }
      out_.Close();
    } else if (construct.opcode == ARGOT_IR_OP_LOOP) {
      Declare(blocks[0].parameters);
      Declare(blocks[1].parameters);
      Assign(blocks[0].parameters, construct);
      out_.Open("for (;;) ");
      WriteNested("", blocks[0]);
      WriteNested(Cat("next", construct.id, ": "), blocks[1]);
      out_.Close();
    } else {
      WriteNested("", blocks[0]);
    }
    out_.Line("end", construct.id, ":;");
  }

  void WriteRepeat(const ir::Instruction& repeat) {
    const ir::Instruction& loop = *repeat.target;
    const ir::Values& parameters = loop.blocks[0].parameters;
    out_.Open("if (!", Spell(*repeat.operands[0]), ") ");
    Assign(loop.results, repeat, 1 + parameters.size());
    out_.Line("goto end", loop.id, ";");
    out_.Close();
    // One parameter's next value may be another's present one.
    for (size_t i = 0; i < parameters.size(); ++i) {
      out_.Line(TypeName(*parameters[i]->type), " p", i, " = ", Spell(*repeat.operands[1 + i]),
                ";");
    }
    for (size_t i = 0; i < parameters.size(); ++i) out_.Line(Spell(*parameters[i]), " = p", i, ";");
  }

  // Writes an instruction that is more than one expression. Gives false for any other.
  bool WriteStatement(const ir::Instruction& instruction) {
    const ir::Values& operands = instruction.operands;
    switch (instruction.opcode) {
      case ARGOT_IR_OP_EXIT:
        Assign(instruction.target->results, instruction);
        out_.Line("goto end", instruction.target->id, ";");
        return true;
      case ARGOT_IR_OP_CONTINUE:
        Assign(instruction.target->blocks[1].parameters, instruction);
        out_.Line("goto next", instruction.target->id, ";");
        return true;
      case ARGOT_IR_OP_REPEAT:
        WriteRepeat(instruction);
        return true;
      case ARGOT_IR_OP_RETURN:
        out_.Line("return", operands.empty() ? "" : " " + Spell(*operands[0]), ";");
        return true;
      case ARGOT_IR_OP_UNREACHABLE:
        return true;
      case ARGOT_IR_OP_VAR: {
        const ir::Value& pointer = *instruction.results[0];
        out_.Line(TypeName(*pointer.type->element), " m", pointer.id, ";");
        Define(instruction, Cat("&m", pointer.id));
        return true;
      }
      case ARGOT_IR_OP_INSERT:
        Define(instruction, Spell(*operands[0]));
        out_.Line(Spell(*instruction.results[0]), Member(*operands[0]->type, instruction.immediate),
                  " = ", Spell(*operands[1]), ";");
        return true;
      case ARGOT_IR_OP_STORE:
        WriteStore(*operands[0], *operands[1]);
        return true;
      case ARGOT_IR_OP_ATOMIC_COMPARE_EXCHANGE:
        Define(instruction, Spell(*operands[1]));
        out_.Line(CompareExchange(instruction, TypeName(*operands[1]->type),
                                  Spell(*instruction.results[0]), Spell(*operands[2])),
                  ";");
        return true;
      default:
        if (instruction.opcode < ARGOT_IR_OP_ATOMIC_LOAD ||
            instruction.opcode > ARGOT_IR_OP_ATOMIC_XOR ||
            !ir::IsFloat(operands[0]->type->element->kind)) {
          return false;
        }
        WriteFloatAtomic(instruction);
        return true;
    }
  }

  std::string Expression(const ir::Instruction& instruction) const {
    const ir::Values& operands = instruction.operands;
    const auto operand = [&](uint32_t i) { return Spell(*operands[i]); };
    const uint32_t immediate = instruction.immediate;
    switch (instruction.opcode) {
      case ARGOT_IR_OP_CALL:
        return Cat(FunctionName(*instruction.callee), operands.empty() ? "(g" : "(g, ",
                   List(operands.size(), operand), ")");
      case ARGOT_IR_OP_CONSTRUCT: {
        const std::string parts = operands.empty() ? "0" : List(operands.size(), operand);
        return instruction.results[0]->type->is_struct() ? Cat("{", parts, "}")
                                                         : Cat("{{", parts, "}}");
      }
      case ARGOT_IR_OP_EXTRACT:
        return operand(0) + Member(*operands[0]->type, immediate);
      case ARGOT_IR_OP_EXTRACT_AT:
        return Cat(operand(0), ".e[", Clamped(*operands[1], *operands[0]->type), "]");
      case ARGOT_IR_OP_LOAD:
        return Load(*operands[0]);
      case ARGOT_IR_OP_FIELD_PTR: {
        const ir::Type& whole = *operands[0]->type->element;
        if (IsLaidOut(*operands[0]->type))
          return Cat(operand(0), " + ", whole.part_offset(immediate));
        return Cat("&(*", operand(0), ")", Member(whole, immediate));
      }
      case ARGOT_IR_OP_ELEMENT_PTR: {
        // In a buffer, the host has clamped the index.
        const ir::Type& whole = *operands[0]->type->element;
        if (IsLaidOut(*operands[0]->type))
          return Cat(operand(0), " + (long)", operand(1), " * ", whole.stride);
        return Cat("&", operand(0), "->e[", Clamped(*operands[1], whole), "]");
      }
      case ARGOT_IR_OP_BUFFER_ELEMENT:
        return Cat("(__global uchar*)", operand(0), ".address + (ulong)", operand(1), " * ",
                   operands[0]->type->stride);
      case ARGOT_IR_OP_BUFFER_AT:
        return Cat("(__global uchar*)", operand(0), ".address + ", operand(1));
      case ARGOT_IR_OP_BUFFER_LENGTH: {
        const ir::Type& buffer = *operands[0]->type;
        if (buffer.record->buffer_kind == ARGOT_IR_BUFFER_RAW) return operand(0) + ".size";
        return buffer.stride == 0 ? "0" : Cat(operand(0), ".size / ", buffer.stride);
      }
      case ARGOT_IR_OP_FROM_ADDRESS:
        return "(__global uchar*)" + operand(0);
      case ARGOT_IR_OP_TO_ADDRESS:
        return "(ulong)" + operand(0);
      case ARGOT_IR_OP_ATOMIC_ADD:
        return Cat("atomic_fetch_add_explicit(",
                   AtomicPointer(*operands[0], TypeName(*operands[1]->type)), ", ", operand(1),
                   ", ", MemoryOrder(instruction), ")");
      case ARGOT_IR_OP_BARRIER:
        return Cat("barrier(", FenceFlags(immediate), ")");
      case ARGOT_IR_OP_FENCE:
        return Cat("atomic_work_item_fence(", FenceFlags(immediate),
                   ", memory_order_acq_rel, memory_scope_device)");
      case ARGOT_IR_OP_LOCAL_ID:
        return Cat("get_local_id(", immediate, ")");
      case ARGOT_IR_OP_GROUP_ID:
        return Cat("get_group_id(", immediate, ")");
      case ARGOT_IR_OP_GROUP_SIZE:
        return Cat("get_local_size(", immediate, ")");
      case ARGOT_IR_OP_GROUP_COUNT:
        return Cat("get_num_groups(", immediate, ")");
      default:
        return Arithmetic(instruction);
    }
  }

  // A scalar in memory that is laid out. The host accesses only scalars and vectors there.
  std::string ScalarAt(const ir::Value& pointer, uint32_t component) const {
    const ir::Type& type = *pointer.type->element;
    return Cat("*(", coherent_ ? "volatile " : "", "__global any_", TypeName(type.scalar()), "*)(",
               Spell(pointer), " + ", type.part_offset(component), ")");
  }

  std::string Load(const ir::Value& pointer) const {
    const ir::Type& type = *pointer.type->element;
    if (!IsLaidOut(*pointer.type)) return "*" + Spell(pointer);
    if (ir::IsScalar(type.kind)) return ScalarAt(pointer, 0);
    return Cat("{{", List(type.count, [&](uint32_t i) { return ScalarAt(pointer, i); }), "}}");
  }

  void WriteStore(const ir::Value& pointer, const ir::Value& value) {
    if (!IsLaidOut(*pointer.type)) return out_.Line("*", Spell(pointer), " = ", Spell(value), ";");
    if (ir::IsScalar(value.type->kind))
      return out_.Line(ScalarAt(pointer, 0), " = ", Spell(value), ";");
    for (uint32_t i = 0; i < value.type->count; ++i) {
      out_.Line(ScalarAt(pointer, i), " = ", Spell(value), Member(*value.type, i), ";");
    }
  }

  static std::string AtomicPointer(const ir::Value& pointer, const std::string& integer) {
    return Cat("(volatile ", IsLaidOut(*pointer.type) ? "__global" : "__local", " atomic_", integer,
               "*)", Spell(pointer));
  }

  // Leaves the value that it found in the variable `expected`.
  static std::string CompareExchange(const ir::Instruction& atomic, const std::string& integer,
                                     const std::string& expected, const std::string& desired) {
    const bool acquires =
        atomic.immediate != ARGOT_IR_ORDER_RELAXED && atomic.immediate != ARGOT_IR_ORDER_RELEASE;
    return Cat("atomic_compare_exchange_strong_explicit(",
               AtomicPointer(*atomic.operands[0], integer), ", &", expected, ", ", desired, ", ",
               MemoryOrder(atomic),
               acquires ? ", memory_order_acquire)" : ", memory_order_relaxed)");
  }

  // The host makes loops like this one of the integers' atomics, but has no way to view a float's
  // memory as an integer.
  void WriteFloatAtomic(const ir::Instruction& atomic) {
    const uint32_t kind = atomic.operands[0]->type->element->kind;
    const std::string bits = BitsName(kind);
    const std::string old = Cat("as_", ScalarName(kind), "(seen)");
    std::string update = atomic.operands.size() > 1 ? Spell(*atomic.operands[1]) : old;
    if (atomic.opcode == ARGOT_IR_OP_ATOMIC_ADD) update = Cat(old, " + ", update);
    if (atomic.opcode == ARGOT_IR_OP_ATOMIC_MIN) update = Cat("fmin(", old, ", ", update, ")");
    if (atomic.opcode == ARGOT_IR_OP_ATOMIC_MAX) update = Cat("fmax(", old, ", ", update, ")");
    Declare(atomic.results);
    out_.Open();
    out_.Line(bits, " seen = 0;");
    out_.Line("while (!", CompareExchange(atomic, bits, "seen", Cat("as_", bits, "(", update, ")")),
              ") {}");
    for (const ir::Value* result : atomic.results) out_.Line(Spell(*result), " = ", old, ";");
    out_.Close();
    host_.AddRemark(ARGOT_REMARK_MISSED, atomic.location, {}, "atomic",
                    "an atomic operation on a float is a loop that compares and exchanges");
  }

  argot::backend::Host& host_;
  bool coherent_;
  Source& out_;
};

}  // namespace

std::string FunctionName(const ir::Function& function) {
  return Cat("f", function.id, "_", Identifier(function.name.substr(0, 32)));
}

void WriteFunction(argot::backend::Host& host, const ir::Function& function, bool coherent,
                   Source& out) {
  std::string parameters = "const Globals* g";
  for (const ir::Value* parameter : function.parameters) {
    parameters += Cat(", ", TypeName(*parameter->type), " ", Spell(*parameter));
  }
  out.SetLocation(function.location);
  out.Open("static ", TypeName(*function.result_type), " ", FunctionName(function), "(", parameters,
           ") ");
  FunctionWriter(host, coherent, out).WriteBlock(function.body);
  out.Close();
}

}  // namespace opencl
