#include "ir/portable/outline.h"

#include <stdlib.h>

#include "argot/ir.h"

static const char* name_of(uint32_t opcode) {
#define NAME_OF(name, number, text) \
  if (opcode == (number)) return text;
  ARGOT_IR_OPCODES(NAME_OF)
  return "?";
}

static void write_operation(const ArgotIrRecord** defined, const ArgotIrRecord* record,
                            uint32_t opcode, ArgotIrIds operands, FILE* out) {
  fprintf(out, " %s", name_of(opcode));
  for (uint32_t i = 0; i < operands.count; ++i) {
    const ArgotIrId type = argot_ir_type_of(defined[argot_ir_ids(record, operands)[i]]);
    fprintf(out, ":%u", ((const ArgotIrType*)defined[type])->kind);
  }
}

void write_outline(const uint32_t* words, FILE* out) {
  const ArgotIrModule* module = (const ArgotIrModule*)words;
  const ArgotIrRecord** defined = (const ArgotIrRecord**)calloc(module->id_limit, sizeof *defined);
  for (const ArgotIrRecord* r = &module->record; r != NULL; r = argot_ir_next(module, r)) {
    defined[argot_ir_id_of(r)] = r;
    if (r->kind == ARGOT_IR_FUNCTION) {
      fprintf(out, " @%s", argot_ir_text(r, ((const ArgotIrFunction*)r)->name));
    } else if (r->kind == ARGOT_IR_INSTRUCTION) {
      const ArgotIrInstruction* instruction = (const ArgotIrInstruction*)r;
      write_operation(defined, r, instruction->opcode, instruction->operands, out);
    } else if (r->kind == ARGOT_IR_CONSTRUCT) {
      const ArgotIrConstruct* construct = (const ArgotIrConstruct*)r;
      write_operation(defined, r, construct->opcode, construct->operands, out);
    } else if (r->kind == ARGOT_IR_BLOCK || r->kind == ARGOT_IR_END) {
      fputs(r->kind == ARGOT_IR_BLOCK ? " |" : " .", out);
    } else if (r->kind == ARGOT_IR_ENTRY_POINT) {
      fprintf(out, " takes %u", ((const ArgotIrEntryPoint*)r)->parameters.count);
    }
  }
  free((void*)defined);
}
