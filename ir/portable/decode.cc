#include "ir/portable/decode.h"

#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "argot/ir.h"
#include "ir/verify/verify.h"

namespace argot::ir {
namespace {

struct Malformed {
  const char* problem;
};

void Require(bool holds, const char* problem) {
  if (!holds) throw Malformed{problem};
}

template <typename Enum>
Enum EnumUpTo(Enum last, uint32_t number) {
  Require(number <= static_cast<uint32_t>(last), "an enumerator is unknown");
  return static_cast<Enum>(number);
}

// Checks the framing and the ids, and leaves the IR's own rules to the verifier.
class Decoder {
 public:
  explicit Decoder(std::span<const uint32_t> words) : words_(words) {}

  size_t position() const { return position_; }

  Module Run() {
    Require(words_.size() >= sizeof(ArgotIrModule) / 4 &&
                words_[offsetof(ArgotIrModule, magic) / 4] == ARGOT_IR_MAGIC,
            "this is not a module");
    Require(NextRecord() == ARGOT_IR_MODULE, "this is not a module");
    const auto header = As<ArgotIrModule>();
    Require(header.version == ARGOT_IR_VERSION, "the version is not one that this build reads");
    Require(header.word_count == words_.size(), "the module's size is not the one that it states");
    Require(header.id_limit <= words_.size(), "there are more ids than words");
    definitions_.resize(header.id_limit);
    module_.precise = (header.flags & ARGOT_IR_MODULE_PRECISE) != 0;
    while (position_ + record_.size() < words_.size()) ReadRecord(NextRecord());
    Require(open_.empty(), "a function has no end");
    return std::move(module_);
  }

 private:
  enum class What : uint8_t { kNothing, kType, kField, kFunction, kPending, kValue, kConstruct };

  struct Definition {
    What what = What::kNothing;
    uint32_t index = 0;  // In the store for its kind. Of a pending value, its type's.
    Value value = {};
  };

  // A function or construct whose end is still to come.
  struct Open {
    ArgotIrId id;
    InstId construct;
    BlockId block;
    uint32_t blocks_begun = 0;
  };

  uint32_t NextRecord() {
    position_ += record_.size();
    const std::span<const uint32_t> rest = words_.subspan(position_);
    const uint32_t size = rest[0];
    Require(size >= sizeof(ArgotIrRecord) && size % 4 == 0 && size / 4 <= rest.size(),
            "a record's size is wrong");
    record_ = rest.first(size / 4);
    return record_[offsetof(ArgotIrRecord, kind) / 4];
  }

  template <typename Struct>
  Struct As() const {
    const uint32_t struct_size = record_[offsetof(ArgotIrRecord, struct_size) / 4];
    Require(struct_size >= sizeof(Struct) && struct_size <= record_.size_bytes(),
            "a struct's size is wrong");
    Struct fields;
    std::memcpy(&fields, record_.data(), sizeof(Struct));
    return fields;
  }

  std::span<const ArgotIrId> List(ArgotIrIds ids) const {
    Require(ids.offset % 4 == 0 && uint64_t{ids.offset / 4} + ids.count <= record_.size(),
            "a list is outside its record");
    return record_.subspan(ids.offset / 4, ids.count);
  }

  std::string Text(ArgotIrText text) const {
    Require(uint64_t{text.offset} + text.size < record_.size_bytes(),
            "a name is outside its record");
    return {reinterpret_cast<const char*>(record_.data()) + text.offset, text.size};
  }

  void Define(ArgotIrId id, Definition definition) {
    Require(id != 0 && id < definitions_.size(), "an id is out of range");
    Require(definitions_[id].what == What::kNothing, "an id is defined twice");
    definitions_[id] = definition;
  }

  // A function's own values and constructs record which function that is.
  void DefineLocal(ArgotIrId id, What what, InstId inst) {
    Define(id, {what, current_function_.index, inst});
  }

  Definition& Find(ArgotIrId id, What what) {
    Require(id < definitions_.size() && definitions_[id].what == what,
            "an id is undefined, or names the wrong kind of thing");
    Definition& found = definitions_[id];
    Require(!found.value.is_inst() || found.index == current_function_.index,
            "an id belongs to another function");
    return found;
  }

  TypeId TypeOf(ArgotIrId id) { return id == 0 ? kVoid : TypeId(Find(id, What::kType).index); }

  ConstantId ConstantOf(ArgotIrId id) {
    const Value value = Find(id, What::kValue).value;
    Require(value.is_constant(), "a constant is needed");
    return value.constant();
  }

  std::vector<ConstantId> ConstantsOf(ArgotIrIds ids) {
    std::vector<ConstantId> constants;
    for (const ArgotIrId id : List(ids)) constants.push_back(ConstantOf(id));
    return constants;
  }

  void ReadRecord(uint32_t kind) {
    switch (kind) {
      case ARGOT_IR_TYPE:
        return Read(As<ArgotIrType>());
      case ARGOT_IR_FIELD:
        return Read(As<ArgotIrField>());
      case ARGOT_IR_CONSTANT:
        return Read(As<ArgotIrConstant>());
      case ARGOT_IR_GLOBAL:
        return Read(As<ArgotIrGlobal>());
      case ARGOT_IR_VALUE:
        return Read(As<ArgotIrValue>());
      case ARGOT_IR_FUNCTION:
        return Read(As<ArgotIrFunction>());
      case ARGOT_IR_INSTRUCTION:
        return Read(As<ArgotIrInstruction>());
      case ARGOT_IR_CONSTRUCT:
        return Read(As<ArgotIrConstruct>());
      case ARGOT_IR_BLOCK:
        return Read(As<ArgotIrBlock>());
      case ARGOT_IR_END:
        return Read(As<ArgotIrEnd>());
      case ARGOT_IR_ENTRY_POINT:
        return Read(As<ArgotIrEntryPoint>());
      default:
        return Require(kind != ARGOT_IR_MODULE, "there is a second module record");
    }
  }

  void Read(const ArgotIrField& in) {
    Field field{.name = Text(in.name),
                .type = TypeOf(in.type),
                .offset = in.offset,
                .order = EnumUpTo(MatrixOrder::kColumnMajor, in.matrix_order),
                .is_address = (in.flags & ARGOT_IR_FIELD_IS_ADDRESS) != 0};
    if ((in.flags & ARGOT_IR_FIELD_IS_PINNED) != 0) field.pinned_offset = in.pinned_offset;
    if ((in.flags & ARGOT_IR_FIELD_IS_SPECIALIZATION) != 0) {
      field.specialization = {in.specialization_id, argot_ir_u64(in.default_bits)};
    }
    if (in.pointee != 0) field.pointee = TypeOf(in.pointee);
    Define(in.id, {What::kField, static_cast<uint32_t>(fields_.size())});
    fields_.push_back(std::move(field));
  }

  // Takes only what applies to the kind, so that equal types stay equal.
  void Read(const ArgotIrType& in) {
    Type type{.kind = EnumUpTo(TypeKind::kSampler, in.kind),
              .size = argot_ir_u64(in.size),
              .align = in.alignment};
    if (type.kind == TypeKind::kStruct) {
      type.name = Text(in.name);
      type.layout = EnumUpTo(Layout::kPointee, in.layout);
      for (const ArgotIrId id : List(in.fields)) {
        Definition& field = Find(id, What::kField);
        type.fields.push_back(std::move(fields_[field.index]));
        field = {};
      }
    } else if (type.kind == TypeKind::kPointer) {
      type.element = TypeOf(in.element);
      type.space = EnumUpTo(AddressSpace::kDevice, in.space);
    } else if (type.kind == TypeKind::kTexture) {
      type.element = TypeOf(in.element);
      type.writable = (in.flags & ARGOT_IR_TYPE_IS_WRITABLE) != 0;
      type.shape = EnumUpTo(TextureShape::kCube, in.texture_shape);
      type.arrayed = (in.flags & ARGOT_IR_TYPE_IS_ARRAYED) != 0;
    } else if (type.kind == TypeKind::kSampler) {
      type.compares = (in.flags & ARGOT_IR_TYPE_IS_COMPARING) != 0;
    } else if (type.kind > TypeKind::kF64) {
      type.element = TypeOf(in.element);
      type.stride = in.stride;
      type.order = EnumUpTo(MatrixOrder::kColumnMajor, in.matrix_order);
      type.is_matrix = type.kind == TypeKind::kArray && (in.flags & ARGOT_IR_TYPE_IS_MATRIX) != 0;
      if (type.kind == TypeKind::kBuffer) {
        type.buffer_kind = EnumUpTo(BufferKind::kConstant, in.buffer_kind);
        type.layout = EnumUpTo(Layout::kPointee, in.layout);
        type.writable = (in.flags & ARGOT_IR_TYPE_IS_WRITABLE) != 0;
      } else {
        type.count = in.count;
        type.unbounded = (in.flags & ARGOT_IR_TYPE_IS_UNBOUNDED) != 0;
      }
    }
    Define(in.id, {What::kType, module_.types.Intern(std::move(type)).index});
  }

  void Read(const ArgotIrConstant& in) {
    const TypeId type = TypeOf(in.type);
    const uint64_t bits = argot_ir_u64(in.bits);
    const std::vector<ConstantId> parts = ConstantsOf(in.parts);
    Require(parts.empty() || parts.size() == module_.types.PartCount(type),
            "a constant has the wrong number of parts");
    const ConstantId id = type >= kBool && type <= kF64 ? module_.constants.Scalar(type, bits)
                                                        : module_.constants.Composite(type, parts);
    Require(module_.constants[id].bits == bits, "a constant has bits that its type lacks");
    Define(in.id, {.what = What::kValue, .value = id});
  }

  void Read(const ArgotIrGlobal& in) {
    const GlobalId id = module_.globals.Add(
        {.kind = EnumUpTo(GlobalKind::kPushConstants, in.kind),
         .name = Text(in.name),
         .type = TypeOf(in.type),
         .initializer = in.initializer == 0 ? ConstantId() : ConstantOf(in.initializer),
         .set = in.set,
         .binding = in.binding,
         .is_transparent = (in.flags & ARGOT_IR_GLOBAL_IS_TRANSPARENT) != 0,
         .is_coherent = (in.flags & ARGOT_IR_GLOBAL_IS_COHERENT) != 0,
         .entry_point = Text(in.entry_point),
         .loc = {in.location},
         .image_format = Text(in.image_format)});
    Define(in.id, {.what = What::kValue, .value = id});
  }

  void Read(const ArgotIrValue& in) { Define(in.id, {What::kPending, TypeOf(in.type).index}); }

  // Turns each pending value into the parameter or result that `add` makes from its type.
  template <typename Add>
  void Adopt(ArgotIrIds values, Add add) {
    for (const ArgotIrId id : List(values)) {
      const TypeId type(std::exchange(Find(id, What::kPending), {}).index);
      DefineLocal(id, What::kValue, add(type));
    }
  }

  void AdoptParams(ArgotIrIds values, BlockId block) {
    Adopt(values, [&](TypeId type) { return function().AddParam(block, type); });
  }

  Function& function() { return module_[current_function_]; }

  void Read(const ArgotIrFunction& in) {
    Require(open_.empty(), "a function is inside another");
    current_function_ = module_.AddFunction({});
    function().name = Text(in.name);
    function().result = TypeOf(in.result_type);
    function().inlining = EnumUpTo(Inlining::kNever, in.inlining);
    function().loc = {in.location};
    AdoptParams(in.parameters, function().body);
    Define(in.id, {What::kFunction, current_function_.index});
    open_.push_back({in.id, {}, function().body});
  }

  template <typename Struct>
  InstId Append(const Struct& in, TypeId type) {
    Require(!open_.empty() && open_.back().block, "an instruction is outside any block");
    const std::optional<Op> op = OpNumbered(in.opcode);
    if (!op) throw Malformed{"an opcode is unknown"};
    Require(IsConstruct(*op) == (in.record.kind == ARGOT_IR_CONSTRUCT),
            "an opcode is in the wrong kind of record");
    uint32_t imm = in.immediate;
    if (*op == Op::kCall) imm = Find(imm, What::kFunction).index;
    if (Info(*op).immediate == Immediate::kConstruct) {
      imm = Find(imm, What::kConstruct).value.inst().index;
    }
    Values operands;
    for (const ArgotIrId id : List(in.operands)) operands.push_back(Find(id, What::kValue).value);
    return function().AddInstTo(open_.back().block, *op, type, operands, imm, {in.location});
  }

  void Read(const ArgotIrInstruction& in) {
    const InstId inst = Append(in, TypeOf(in.type));
    if (in.id != 0) DefineLocal(in.id, What::kValue, inst);
  }

  void Read(const ArgotIrConstruct& in) {
    const InstId construct = Append(in, kVoid);
    DefineLocal(in.id, What::kConstruct, construct);
    Adopt(in.results, [&](TypeId type) { return function().AddResult(construct, type); });
    if (in.opcode == ARGOT_IR_OP_LOOP) {
      AdoptParams(in.body_parameters, function().AddBlockTo(construct));
      AdoptParams(in.continuing_parameters, function().AddBlockTo(construct));
    }
    open_.push_back({in.id, construct, {}});
  }

  void Read(const ArgotIrBlock& in) {
    Require(open_.size() > 1 && open_.back().id == in.construct &&
                open_.back().blocks_begun == in.index,
            "a block is out of place");
    Open& open = open_.back();
    if (in.index == function().blocks(open.construct).size()) function().AddBlockTo(open.construct);
    open.block = function().blocks(open.construct)[open.blocks_begun++];
    function()[open.block].cases = ConstantsOf(in.cases);
  }

  void Read(const ArgotIrEnd& in) {
    Require(!open_.empty() && open_.back().id == in.owner, "an end is out of place");
    open_.pop_back();
  }

  void Read(const ArgotIrEntryPoint& in) {
    module_.entry_points.push_back(
        {.name = Text(in.name),
         .function = FunctionId(Find(in.function, What::kFunction).index),
         .group_size = {in.group_size[0], in.group_size[1], in.group_size[2]},
         .wave_size = in.wave_size});
    std::ranges::transform(
        in.group_size_ids, module_.entry_points.back().group_size_ids.begin(),
        [](uint32_t id) { return id == 0 ? std::nullopt : std::optional(id - 1); });
  }

  std::span<const uint32_t> words_;
  size_t position_ = 0;
  std::span<const uint32_t> record_;

  Module module_;
  std::vector<Definition> definitions_;
  std::vector<Field> fields_;
  FunctionId current_function_;
  std::vector<Open> open_;
};

}  // namespace

std::optional<Module> Decode(std::span<const uint32_t> words, std::string& error) {
  Decoder decoder(words);
  try {
    Module module = decoder.Run();
    const std::optional<Violation> violation = Verify(module);
    if (!violation) return module;
    error = absl::StrCat("invalid IR: ", violation->message);
  } catch (const Malformed& malformed) {
    error = absl::StrCat("malformed IR at word ", decoder.position(), ": ", malformed.problem);
  }
  return std::nullopt;
}

}  // namespace argot::ir
