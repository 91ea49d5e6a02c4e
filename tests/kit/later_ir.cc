#include "tests/kit/later_ir.h"

#include <cstddef>

#include "argot/ir.h"

namespace argot::kit {
namespace {

constexpr uint32_t kGrowth = 8;
constexpr uint32_t kUnknownFlag = 1U << 31;
constexpr uint32_t kUnknownKind = 0x7FFF;
constexpr uint32_t kGarbage = 0xA5A5A5A5;

template <typename Struct, typename... Lists>
Struct& Shift(ArgotIrRecord& record, Lists Struct::*... lists) {
  auto& fields = reinterpret_cast<Struct&>(record);
  (((fields.*lists).offset += kGrowth), ...);
  return fields;
}

// The record's data has moved by kGrowth.
void Update(ArgotIrRecord& record) {
  record.size += kGrowth;
  record.struct_size += kGrowth;
  switch (record.kind) {
    case ARGOT_IR_MODULE:
      Shift<ArgotIrModule>(record).flags |= kUnknownFlag;
      break;
    case ARGOT_IR_TYPE:
      Shift(record, &ArgotIrType::name, &ArgotIrType::fields).flags |= kUnknownFlag;
      break;
    case ARGOT_IR_FIELD:
      Shift(record, &ArgotIrField::name).flags |= kUnknownFlag;
      break;
    case ARGOT_IR_CONSTANT:
      Shift(record, &ArgotIrConstant::parts);
      break;
    case ARGOT_IR_GLOBAL:
      Shift(record, &ArgotIrGlobal::name, &ArgotIrGlobal::entry_point, &ArgotIrGlobal::image_format)
          .flags |= kUnknownFlag;
      break;
    case ARGOT_IR_FUNCTION:
      Shift(record, &ArgotIrFunction::name, &ArgotIrFunction::parameters);
      break;
    case ARGOT_IR_INSTRUCTION:
      Shift(record, &ArgotIrInstruction::operands);
      break;
    case ARGOT_IR_CONSTRUCT:
      Shift(record, &ArgotIrConstruct::operands, &ArgotIrConstruct::results,
            &ArgotIrConstruct::body_parameters, &ArgotIrConstruct::continuing_parameters);
      break;
    case ARGOT_IR_BLOCK:
      Shift(record, &ArgotIrBlock::cases);
      break;
    case ARGOT_IR_ENTRY_POINT:
      Shift(record, &ArgotIrEntryPoint::name, &ArgotIrEntryPoint::parameters);
      break;
  }
}

}  // namespace

std::vector<uint32_t> AsALaterHostMayWrite(std::span<const uint32_t> words) {
  const auto* module = reinterpret_cast<const ArgotIrModule*>(words.data());
  std::vector<uint32_t> later;
  for (const ArgotIrRecord* r = &module->record; r != nullptr; r = argot_ir_next(module, r)) {
    const auto* first = reinterpret_cast<const uint32_t*>(r);
    const size_t start = later.size();
    later.insert(later.end(), first, first + r->struct_size / 4);
    later.insert(later.end(), kGrowth / 4, kGarbage);
    later.insert(later.end(), first + r->struct_size / 4, first + r->size / 4);
    Update(reinterpret_cast<ArgotIrRecord&>(later[start]));
    later.insert(later.end(), {16, kUnknownKind, 16, kGarbage});
  }
  later[offsetof(ArgotIrModule, word_count) / 4] = later.size();
  return later;
}

}  // namespace argot::kit
