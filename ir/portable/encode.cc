#include "ir/portable/encode.h"

#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "argot/ir.h"
#include "ir/call_graph.h"

namespace argot::ir {
namespace {

using Ids = absl::InlinedVector<ArgotIrId, 8>;

constexpr size_t kRoomyInstructionWords = 2 * sizeof(ArgotIrInstruction) / 4;

template <typename Enum>
constexpr uint32_t Word(Enum value) {
  return static_cast<uint32_t>(value);
}

// Appends one record: its data as that is added, and its struct when the writer goes away.
template <typename Struct>
class RecordWriter {
 public:
  RecordWriter(std::vector<uint32_t>& words, uint32_t kind) : words_(words), start_(words.size()) {
    fields_.record = {.size = 0, .kind = kind, .struct_size = sizeof(Struct)};
    words.resize(start_ + sizeof(Struct) / 4);
  }
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter() {
    fields_.record.size = size();
    std::memcpy(&words_[start_], &fields_, sizeof(Struct));
  }

  Struct* operator->() { return &fields_; }

  ArgotIrIds Add(std::span<const ArgotIrId> ids) {
    const ArgotIrIds list = {size(), Word(ids.size())};
    words_.insert(words_.end(), ids.begin(), ids.end());
    return list;
  }

  // Adds the id that `id_of`, which doesn't write to these words, gives for each item.
  template <typename Range, typename IdOf>
  ArgotIrIds AddEach(const Range& items, IdOf id_of) {
    const ArgotIrIds list = {size(), Word(items.size())};
    for (const auto& item : items) words_.push_back(id_of(item));
    return list;
  }

  ArgotIrText AddText(std::string_view text) {
    const ArgotIrText place = {size(), Word(text.size())};
    const size_t at = words_.size();
    words_.resize(at + text.size() / 4 + 1);
    text.copy(reinterpret_cast<char*>(&words_[at]), text.size());
    return place;
  }

 private:
  uint32_t size() const { return (words_.size() - start_) * 4; }

  std::vector<uint32_t>& words_;
  size_t start_;
  Struct fields_ = {};
};

void Split(uint64_t number, std::span<uint32_t, 2> halves) {
  halves[0] = Word(number);
  halves[1] = Word(number >> 32);
}

// Types and constants are written when first mentioned, into a section that precedes the code.
class Encoder {
 public:
  explicit Encoder(const Module& module)
      : module_(module),
        types_(module.types.size()),
        constants_(module.constants.size()),
        functions_(module.functions.size()) {}

  std::vector<uint32_t> Run() && {
    definitions_.resize(sizeof(ArgotIrModule) / 4);
    // Growing would copy the code several times, and what is reserved but not used costs nothing.
    size_t inst_count = 0;
    for (const Function& function : module_.functions) inst_count += function.inst_count();
    code_.reserve(inst_count * kRoomyInstructionWords);
    for (const Global& global : module_.globals) globals_.Add(Write(global));
    for (const FunctionId id : CalleesFirst(module_)) functions_[id] = Write(module_[id]);
    for (const EntryPoint& entry : module_.entry_points) Write(entry);
    code_.insert(code_.begin(), definitions_.begin(), definitions_.end());
    const ArgotIrModule header = {
        .record = {sizeof(ArgotIrModule), ARGOT_IR_MODULE, sizeof(ArgotIrModule)},
        .magic = ARGOT_IR_MAGIC,
        .version = ARGOT_IR_VERSION,
        .word_count = Word(code_.size()),
        .id_limit = next_id_,
        .flags = module_.precise ? Word(ARGOT_IR_MODULE_PRECISE) : 0};
    std::memcpy(code_.data(), &header, sizeof(header));
    return std::move(code_);
  }

 private:
  template <typename Range>
  Ids IdsOf(const Range& items) {
    Ids ids;
    for (const auto& item : items) ids.push_back(IdOf(item));
    return ids;
  }

  ArgotIrId IdOf(TypeId id) {
    if (id && id != kVoid && types_[id] == 0) types_[id] = Write(module_.types[id]);
    return id ? types_[id] : 0;
  }

  ArgotIrId IdOf(ConstantId id) {
    if (id && constants_[id] == 0) constants_[id] = Write(module_.constants[id]);
    return id ? constants_[id] : 0;
  }

  ArgotIrId IdOf(Value value) {
    if (value.is_constant()) return IdOf(value.constant());
    return value.is_global() ? globals_[value.global()] : locals_[value.inst()];
  }

  ArgotIrId Write(const Field& field) {
    const ArgotIrId type = IdOf(field.type);
    const ArgotIrId pointee = IdOf(field.pointee);
    RecordWriter<ArgotIrField> out(definitions_, ARGOT_IR_FIELD);
    out->type = type;
    out->offset = field.offset;
    out->flags = (field.is_address ? ARGOT_IR_FIELD_IS_ADDRESS : 0) |
                 (field.pinned_offset ? ARGOT_IR_FIELD_IS_PINNED : 0) |
                 (field.specialization ? ARGOT_IR_FIELD_IS_SPECIALIZATION : 0);
    out->name = out.AddText(field.name);
    out->matrix_order = Word(field.order);
    out->pinned_offset = field.pinned_offset.value_or(0);
    out->pointee = pointee;
    if (field.specialization) {
      out->specialization_id = field.specialization->id;
      Split(field.specialization->default_bits, out->default_bits);
    }
    return out->id = next_id_++;
  }

  ArgotIrId Write(const Type& type) {
    const ArgotIrId element = IdOf(type.element);
    Ids fields;
    for (const Field& field : type.fields) fields.push_back(Write(field));
    RecordWriter<ArgotIrType> out(definitions_, ARGOT_IR_TYPE);
    out->kind = Word(type.kind);
    out->flags = (type.is_matrix ? ARGOT_IR_TYPE_IS_MATRIX : 0) |
                 (type.writable ? ARGOT_IR_TYPE_IS_WRITABLE : 0) |
                 (type.arrayed ? ARGOT_IR_TYPE_IS_ARRAYED : 0) |
                 (type.compares ? ARGOT_IR_TYPE_IS_COMPARING : 0) |
                 (type.unbounded ? ARGOT_IR_TYPE_IS_UNBOUNDED : 0);
    out->element = element;
    out->count = type.count;
    out->stride = type.stride;
    Split(type.size, out->size);
    out->alignment = type.align;
    out->space = Word(type.space);
    out->buffer_kind = Word(type.buffer_kind);
    out->matrix_order = Word(type.order);
    out->name = out.AddText(type.name);
    out->fields = out.Add(fields);
    out->texture_shape = Word(type.shape);
    out->layout = Word(type.layout);
    return out->id = next_id_++;
  }

  ArgotIrId Write(const Constant& constant) {
    const ArgotIrId type = IdOf(constant.type);
    const Ids parts = IdsOf(constant.parts);
    RecordWriter<ArgotIrConstant> out(definitions_, ARGOT_IR_CONSTANT);
    out->type = type;
    Split(constant.bits, out->bits);
    out->parts = out.Add(parts);
    return out->id = next_id_++;
  }

  ArgotIrId Write(const Global& global) {
    const ArgotIrId type = IdOf(global.type);
    const ArgotIrId initializer = IdOf(global.initializer);
    RecordWriter<ArgotIrGlobal> out(definitions_, ARGOT_IR_GLOBAL);
    out->type = type;
    out->kind = Word(global.kind);
    out->flags = (global.is_coherent ? ARGOT_IR_GLOBAL_IS_COHERENT : 0) |
                 (global.is_transparent ? ARGOT_IR_GLOBAL_IS_TRANSPARENT : 0);
    out->initializer = initializer;
    out->set = global.set;
    out->binding = global.binding;
    out->location = global.loc.raw;
    out->name = out.AddText(global.name);
    out->entry_point = out.AddText(global.entry_point);
    out->image_format = out.AddText(global.image_format);
    return out->id = next_id_++;
  }

  ArgotIrId Write(const Function& function) {
    function_ = &function;
    locals_ = IdVector<InstId, ArgotIrId>(function.inst_count());
    const Ids params = WriteValues(function.params());
    const ArgotIrId id = next_id_++;
    {
      RecordWriter<ArgotIrFunction> out(code_, ARGOT_IR_FUNCTION);
      out->id = id;
      out->result_type = IdOf(function.result);
      out->inlining = Word(function.inlining);
      out->location = function.loc.raw;
      out->name = out.AddText(function.name);
      out->parameters = out.Add(params);
    }
    WriteCode(function.body);
    WriteEnd(id);
    return id;
  }

  void Write(const EntryPoint& entry) {
    RecordWriter<ArgotIrEntryPoint> out(code_, ARGOT_IR_ENTRY_POINT);
    out->function = functions_[entry.function];
    std::ranges::copy(entry.group_size, out->group_size);
    std::ranges::transform(entry.group_size_ids, out->group_size_ids,
                           [](std::optional<uint32_t> id) { return id ? *id + 1 : 0; });
    out->wave_size = entry.wave_size;
    out->name = out.AddText(entry.name);
    out->parameters = out.Add(IdsOf(UsedParameters(module_, entry)));
  }

  Ids WriteValues(std::span<const InstId> values) {
    for (const InstId value : values) {
      RecordWriter<ArgotIrValue> out(code_, ARGOT_IR_VALUE);
      out->type = IdOf((*function_)[value].type);
      out->id = locals_[value] = next_id_++;
    }
    return IdsOf(values);
  }

  // What it calls stays out of line to keep the recursion's frames small.
  void WriteCode(BlockId block) {
    for (const InstId id : (*function_)[block].insts) {
      if (!IsConstruct((*function_)[id].op)) {
        WriteInstruction(id);
        continue;
      }
      WriteConstruct(id);
      for (uint32_t i = 0; i < function_->blocks(id).size(); ++i) {
        WriteBlock(id, i);
        WriteCode(function_->blocks(id)[i]);
      }
      WriteEnd(locals_[id]);
    }
  }

  [[gnu::noinline]] void WriteInstruction(InstId id) {
    const Inst& inst = (*function_)[id];
    const Immediate immediate = Info(inst.op).immediate;
    RecordWriter<ArgotIrInstruction> out(code_, ARGOT_IR_INSTRUCTION);
    out->type = IdOf(inst.type);
    out->opcode = Word(inst.op);
    out->immediate = immediate == Immediate::kFunction    ? functions_[inst.callee()]
                     : immediate == Immediate::kConstruct ? locals_[inst.target()]
                                                          : inst.imm;
    out->location = inst.loc.raw;
    out->operands = out.AddEach(function_->operands(id), [&](Value value) { return IdOf(value); });
    if (inst.type != kVoid) out->id = locals_[id] = next_id_++;
  }

  [[gnu::noinline]] void WriteConstruct(InstId id) {
    const Function& function = *function_;
    const std::span<const BlockId> blocks = function.blocks(id);
    const Ids results = WriteValues(function.results(id));
    const Ids body = WriteValues(function[blocks[0]].params);
    const Ids continuing = blocks.size() > 1 ? WriteValues(function[blocks[1]].params) : Ids();
    RecordWriter<ArgotIrConstruct> out(code_, ARGOT_IR_CONSTRUCT);
    out->id = locals_[id] = next_id_++;
    out->opcode = Word(function[id].op);
    out->immediate = function[id].imm;
    out->location = function[id].loc.raw;
    out->operands = out.Add(IdsOf(function.operands(id)));
    out->results = out.Add(results);
    out->body_parameters = out.Add(body);
    out->continuing_parameters = out.Add(continuing);
  }

  [[gnu::noinline]] void WriteBlock(InstId construct, uint32_t index) {
    RecordWriter<ArgotIrBlock> out(code_, ARGOT_IR_BLOCK);
    out->construct = locals_[construct];
    out->index = index;
    out->cases = out.Add(IdsOf((*function_)[function_->blocks(construct)[index]].cases));
  }

  [[gnu::noinline]] void WriteEnd(ArgotIrId owner) {
    RecordWriter<ArgotIrEnd>(code_, ARGOT_IR_END)->owner = owner;
  }

  const Module& module_;
  std::vector<uint32_t> definitions_;
  std::vector<uint32_t> code_;
  ArgotIrId next_id_ = 1;
  IdVector<TypeId, ArgotIrId> types_;
  IdVector<ConstantId, ArgotIrId> constants_;
  IdVector<GlobalId, ArgotIrId> globals_;
  IdVector<FunctionId, ArgotIrId> functions_;

  const Function* function_ = nullptr;
  IdVector<InstId, ArgotIrId> locals_;
};

}  // namespace

std::vector<uint32_t> Encode(const Module& module) { return Encoder(module).Run(); }

}  // namespace argot::ir
