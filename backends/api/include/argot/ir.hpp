// Reading the portable IR in C++20. portable-ir.md, in Argot's manual, says what it means.
//
// Module turns the records of argot/ir.h into a tree in which pointers stand for ids:
//
//   const argot::portable::Module module(words);
//   for (const Function* function : module.functions()) {
//     Walk(function->body, [&](const Instruction& instruction) {
//       if (instruction.opcode == ARGOT_IR_OP_STORE) bytes += instruction.operands[1]->type->size;
//     });
//   }
//
// The constants are those of argot/ir.h. What is rarely needed stays in each node's `record`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "argot/backend.hpp"
#include "argot/ir.h"

namespace argot::portable {

// Such as "add". Empty for a number that this header does not know.
constexpr std::string_view OpcodeName(uint32_t opcode) {
#define ARGOT_IR_CASE(name, number, text) \
  case number:                            \
    return text;
  switch (opcode) { ARGOT_IR_OPCODES(ARGOT_IR_CASE) }
#undef ARGOT_IR_CASE
  return {};
}

// These take an ARGOT_IR_TYPE_ constant.
constexpr bool IsScalar(uint32_t kind) {
  return kind >= ARGOT_IR_TYPE_BOOL && kind <= ARGOT_IR_TYPE_F64;
}
constexpr bool IsInteger(uint32_t kind) {
  return kind >= ARGOT_IR_TYPE_I8 && kind <= ARGOT_IR_TYPE_U64;
}
constexpr bool IsSignedInteger(uint32_t kind) {
  return kind >= ARGOT_IR_TYPE_I8 && kind <= ARGOT_IR_TYPE_I64;
}
constexpr bool IsFloat(uint32_t kind) {
  return kind >= ARGOT_IR_TYPE_F16 && kind <= ARGOT_IR_TYPE_F64;
}
// 1 for a bool, and 0 for what is no scalar.
constexpr uint32_t BitWidth(uint32_t kind) {
  if (IsInteger(kind)) return 8U << (kind - ARGOT_IR_TYPE_I8) % 4;
  if (IsFloat(kind)) return 16U << (kind - ARGOT_IR_TYPE_F16);
  return kind == ARGOT_IR_TYPE_BOOL ? 1 : 0;
}

struct Type;

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  uint32_t offset = 0;
  const ArgotIrField* record = nullptr;
};

// Equal types have one address. What does not apply to a kind is zero.
struct Type {
  // A vector's element, or else the type itself.
  const Type& scalar() const { return kind == ARGOT_IR_TYPE_VECTOR ? *element : *this; }

  // The parts of a vector, array or struct.
  uint32_t part_count() const { return is_struct() ? static_cast<uint32_t>(fields.size()) : count; }
  const Type& part(uint32_t i) const { return is_struct() ? *fields[i].type : *element; }
  uint64_t part_offset(uint32_t i) const {
    return is_struct() ? fields[i].offset : uint64_t{i} * stride;
  }

  bool is_void() const { return kind == ARGOT_IR_TYPE_VOID; }
  bool is_struct() const { return kind == ARGOT_IR_TYPE_STRUCT; }

  ArgotIrId id = 0;
  uint32_t kind = ARGOT_IR_TYPE_VOID;
  const Type* element = nullptr;  // Of a vector, array, pointer, buffer or texture; else void.
  uint32_t count = 0;             // Of a vector or array.
  uint32_t stride = 0;            // Of a vector, array or buffer.
  uint64_t size = 0;
  uint32_t alignment = 0;
  uint32_t space = 0;  // Of a pointer.
  std::string_view name = {};
  std::vector<Field> fields = {};
  const ArgotIrType* record = nullptr;  // Null for void.
};

struct Constant;
struct Global;
struct Instruction;

// What an operand can be: a constant, a global, a parameter or a result.
struct Value {
  ArgotIrId id = 0;
  const Type* type = nullptr;
  // At most one of these is set, and none for a parameter.
  const Constant* constant = nullptr;
  const Global* global = nullptr;
  const Instruction* definition = nullptr;
};

using Values = std::vector<const Value*>;

struct Constant : Value {
  // Of an integer, extended as its type asks.
  int64_t AsInteger() const {
    const uint32_t unused = IsSignedInteger(type->kind) ? 64 - BitWidth(type->kind) : 0;
    return static_cast<int64_t>(bits << unused) >> unused;
  }
  // Of an f32 or an f64.
  double AsDouble() const {
    if (type->kind == ARGOT_IR_TYPE_F64) return std::bit_cast<double>(bits);
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  }

  uint64_t bits = 0;                   // Of a scalar, zero-extended.
  std::vector<const Constant*> parts;  // Of a composite; none if it is all zeros.
};

struct Global : Value {
  std::string_view name;
  uint32_t kind = ARGOT_IR_GLOBAL_VARIABLE;
  uint32_t flags = 0;
  const Constant* initializer = nullptr;
  ArgotLocation location = 0;
  const ArgotIrGlobal* record = nullptr;
};

struct Block {
  Values parameters;                             // In a loop.
  std::vector<const Constant*> cases;            // In a switch; none in its last block.
  std::vector<const Instruction*> instructions;  // The last is a terminator.
};

struct Function {
  ArgotIrId id = 0;
  std::string_view name;
  const Type* result_type = nullptr;
  Values parameters;
  Block body;
  ArgotLocation location = 0;
  const ArgotIrFunction* record = nullptr;
};

// An instruction, or a construct, which is one that has blocks.
struct Instruction {
  uint32_t opcode = ARGOT_IR_OP_NONE;
  uint32_t immediate = 0;
  ArgotLocation location = 0;
  Values operands;
  Values results;  // Only a construct can have several.

  ArgotIrId id = 0;  // Of a construct.
  std::vector<Block> blocks;

  const Function* callee = nullptr;     // Of a `call`.
  const Instruction* target = nullptr;  // The construct of an `exit`, `continue` or `repeat`.
};

struct EntryPoint {
  std::string_view name;
  const Function* function = nullptr;
  std::array<uint32_t, 3> group_size = {};
  uint32_t wave_size = 0;                 // 0 leaves it to the target.
  std::vector<const Global*> parameters;  // What a launch has an argument for, in order.
  const ArgotIrEntryPoint* record = nullptr;
};

// Calls `visit(instruction)` for all that a block holds, in order, each construct before its
// blocks. It uses no recursion, since blocks may nest thousands deep.
template <typename Visit>
void Walk(const Block& block, Visit visit) {
  std::vector<const Instruction*> pending(block.instructions.rbegin(), block.instructions.rend());
  while (!pending.empty()) {
    const Instruction& next = *pending.back();
    pending.pop_back();
    visit(next);
    for (auto inner = next.blocks.rbegin(); inner != next.blocks.rend(); ++inner) {
      pending.insert(pending.end(), inner->instructions.rbegin(), inner->instructions.rend());
    }
  }
}

// Owns the nodes. Their names and records point into the words, which must outlive it.
class Module {
 public:
  // Throws backend::Error unless the words start as a module of a version that this header reads.
  // It trusts the rest, which the host has verified.
  explicit Module(std::span<const uint32_t> words)
      : header_(reinterpret_cast<const ArgotIrModule*>(words.data())) {
    if (words.size_bytes() < sizeof(ArgotIrModule) || header_->magic != ARGOT_IR_MAGIC ||
        header_->word_count != words.size()) {
      throw backend::Error(ARGOT_STATUS_INVALID, "the input is not a module of portable IR");
    }
    if (header_->version > ARGOT_IR_VERSION) {
      throw backend::Error(
          ARGOT_STATUS_UNSUPPORTED,
          "can't read version " + std::to_string(header_->version) + " of the portable IR");
    }
    by_id_.resize(header_->id_limit);
    Type& void_type = Define<Type>(0);
    void_type.element = &void_type;
    std::vector<Block*> open;
    for (const ArgotIrRecord* r = &header_->record; r != nullptr; r = argot_ir_next(header_, r)) {
      Read(r, open);
    }
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // In each list, whatever an element mentions comes before it: parts first, and callees first.
  const std::vector<const Type*>& types() const { return types_; }
  const std::vector<const Global*>& globals() const { return globals_; }
  const std::vector<const Function*>& functions() const { return functions_; }
  const std::vector<EntryPoint>& entry_points() const { return entry_points_; }

  // Every id is less, so a vector of this size can hold a fact about each node.
  uint32_t id_limit() const { return header_->id_limit; }
  // Whether to compile as under ARGOT_FP_PRECISE.
  bool precise() const { return (header_->flags & ARGOT_IR_MODULE_PRECISE) != 0; }

 private:
  template <typename Node>
  Node& Make() {
    return std::get<std::deque<Node>>(nodes_).emplace_back();
  }

  template <typename Node>
  Node& Define(ArgotIrId id) {
    Node& node = Make<Node>();
    by_id_.at(id) = &node;
    return node;
  }

  template <typename Node>
  Node& DefineValue(ArgotIrId id, ArgotIrId type) {
    Node& value = Define<Node>(id);
    value.id = id;
    value.type = Find<Type>(type);
    return value;
  }

  template <typename Node>
  Node* Find(ArgotIrId id) const {
    if constexpr (std::is_base_of_v<Value, Node>) {
      return static_cast<Node*>(std::get<Value*>(by_id_.at(id)));
    } else {
      return std::get<Node*>(by_id_.at(id));
    }
  }

  template <typename Node>
  std::vector<const Node*> FindEach(const ArgotIrRecord& record, ArgotIrIds ids) const {
    std::vector<const Node*> found;
    found.reserve(ids.count);
    for (const ArgotIrId id : std::span(argot_ir_ids(&record, ids), ids.count)) {
      found.push_back(Find<Node>(id));
    }
    return found;
  }

  static std::string_view Text(const ArgotIrRecord& record, ArgotIrText text) {
    return {argot_ir_text(&record, text), text.size};
  }

  // `open` has, for the function and each construct that has not ended, the block being read.
  void Read(const ArgotIrRecord* record, std::vector<Block*>& open) {
    switch (record->kind) {
      case ARGOT_IR_TYPE:
        return ReadType(*reinterpret_cast<const ArgotIrType*>(record));
      case ARGOT_IR_FIELD: {
        const auto& r = *reinterpret_cast<const ArgotIrField*>(record);
        Define<Field>(r.id) = {Text(*record, r.name), Find<Type>(r.type), r.offset, &r};
        return;
      }
      case ARGOT_IR_CONSTANT:
        return ReadConstant(*reinterpret_cast<const ArgotIrConstant*>(record));
      case ARGOT_IR_GLOBAL:
        return ReadGlobal(*reinterpret_cast<const ArgotIrGlobal*>(record));
      case ARGOT_IR_VALUE:
        DefineValue<Value>(argot_ir_id_of(record), argot_ir_type_of(record));
        return;
      case ARGOT_IR_FUNCTION:
        return open.push_back(
            &ReadFunction(*reinterpret_cast<const ArgotIrFunction*>(record)).body);
      case ARGOT_IR_INSTRUCTION:
        return open.back()->instructions.push_back(
            &ReadInstruction(*reinterpret_cast<const ArgotIrInstruction*>(record)));
      case ARGOT_IR_CONSTRUCT:
        open.back()->instructions.push_back(
            &ReadConstruct(*reinterpret_cast<const ArgotIrConstruct*>(record)));
        return open.push_back(nullptr);
      case ARGOT_IR_BLOCK: {
        const auto& r = *reinterpret_cast<const ArgotIrBlock*>(record);
        std::vector<Block>& blocks = Find<Instruction>(r.construct)->blocks;
        if (r.index == blocks.size()) blocks.emplace_back();
        open.back() = &blocks.at(r.index);
        open.back()->cases = FindEach<Constant>(*record, r.cases);
        return;
      }
      case ARGOT_IR_END:
        return open.pop_back();
      case ARGOT_IR_ENTRY_POINT: {
        const auto& r = *reinterpret_cast<const ArgotIrEntryPoint*>(record);
        return entry_points_.push_back({Text(*record, r.name), Find<Function>(r.function),
                                        std::to_array(r.group_size), r.wave_size,
                                        FindEach<Global>(*record, r.parameters), &r});
      }
      default:  // The module's own record, or a kind that was added later.
        return;
    }
  }

  void ReadType(const ArgotIrType& r) {
    Type& type = Define<Type>(r.id);
    type = {.id = r.id,
            .kind = r.kind,
            .element = Find<Type>(r.element),
            .count = r.count,
            .stride = r.stride,
            .size = argot_ir_u64(r.size),
            .alignment = r.alignment,
            .space = r.space,
            .name = Text(r.record, r.name),
            .record = &r};
    for (const Field* field : FindEach<Field>(r.record, r.fields)) type.fields.push_back(*field);
    types_.push_back(&type);
  }

  void ReadConstant(const ArgotIrConstant& r) {
    Constant& constant = DefineValue<Constant>(r.id, r.type);
    constant.constant = &constant;
    constant.bits = argot_ir_u64(r.bits);
    constant.parts = FindEach<Constant>(r.record, r.parts);
  }

  void ReadGlobal(const ArgotIrGlobal& r) {
    Global& global = DefineValue<Global>(r.id, r.type);
    global.global = &global;
    global.name = Text(r.record, r.name);
    global.kind = r.kind;
    global.flags = r.flags;
    global.initializer = r.initializer != 0 ? Find<Constant>(r.initializer) : nullptr;
    global.location = r.location;
    global.record = &r;
    globals_.push_back(&global);
  }

  Function& ReadFunction(const ArgotIrFunction& r) {
    Function& function = Define<Function>(r.id);
    function = {r.id,
                Text(r.record, r.name),
                Find<Type>(r.result_type),
                FindEach<Value>(r.record, r.parameters),
                {},
                r.location,
                &r};
    functions_.push_back(&function);
    return function;
  }

  template <typename Record>
  void ReadOperation(const Record& r, Instruction& instruction) const {
    instruction.opcode = r.opcode;
    instruction.immediate = r.immediate;
    instruction.location = r.location;
    instruction.operands = FindEach<Value>(r.record, r.operands);
  }

  const Instruction& ReadInstruction(const ArgotIrInstruction& r) {
    Instruction& instruction = Make<Instruction>();
    ReadOperation(r, instruction);
    if (r.id != 0) {
      Value& result = DefineValue<Value>(r.id, r.type);
      result.definition = &instruction;
      instruction.results = {&result};
    }
    if (r.opcode == ARGOT_IR_OP_CALL) instruction.callee = Find<Function>(r.immediate);
    if (r.opcode == ARGOT_IR_OP_EXIT || r.opcode == ARGOT_IR_OP_CONTINUE ||
        r.opcode == ARGOT_IR_OP_REPEAT) {
      instruction.target = Find<Instruction>(r.immediate);
    }
    return instruction;
  }

  const Instruction& ReadConstruct(const ArgotIrConstruct& r) {
    Instruction& construct = Define<Instruction>(r.id);
    ReadOperation(r, construct);
    construct.id = r.id;
    construct.results = FindEach<Value>(r.record, r.results);
    for (const Value* result : construct.results) Find<Value>(result->id)->definition = &construct;
    if (r.opcode == ARGOT_IR_OP_LOOP) {
      construct.blocks.resize(2);
      construct.blocks[0].parameters = FindEach<Value>(r.record, r.body_parameters);
      construct.blocks[1].parameters = FindEach<Value>(r.record, r.continuing_parameters);
    }
    return construct;
  }

  const ArgotIrModule* header_;
  std::tuple<std::deque<Type>, std::deque<Field>, std::deque<Value>, std::deque<Constant>,
             std::deque<Global>, std::deque<Function>, std::deque<Instruction>>
      nodes_;
  std::vector<std::variant<std::monostate, Type*, Field*, Value*, Function*, Instruction*>> by_id_;
  std::vector<const Type*> types_;
  std::vector<const Global*> globals_;
  std::vector<const Function*> functions_;
  std::vector<EntryPoint> entry_points_;
};

}  // namespace argot::portable
