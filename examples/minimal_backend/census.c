/* A whole backend in plain C. Its artifact says how often each function uses each opcode.
 *
 *   cc -shared -fPIC census.c $(pkg-config --cflags --libs argot-backend) -o argot-census.so
 *   argotc k.slang -load-plugin argot-census.so -target census
 */
#define _POSIX_C_SOURCE 200809L /* For open_memstream. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "argot/backend.h"

#define ROW(name, number, text) {number, text},
static const struct {
  uint32_t number;
  const char* name;
} kOpcodes[] = {ARGOT_IR_OPCODES(ROW)};
enum { kOpcodeCount = sizeof kOpcodes / sizeof *kOpcodes };

static const ArgotFormat kFormat = {sizeof(ArgotFormat), ARGOT_FORMAT_TEXT, ARGOT_STRING("text"),
                                    ARGOT_STRING(".txt")};
static const ArgotFormat* const kFormats[] = {&kFormat};

/* No option changes anything here, so one target serves all. It declares no features. */
static struct ArgotTarget {
  ArgotTargetInfo info;
} the_target = {{.struct_size = sizeof(ArgotTargetInfo), .architecture = ARGOT_STRING("any")}};

static ArgotStatus Fail(const ArgotHost* host, ArgotStatus status, const char* message) {
  const ArgotDiagnostic error = {
      sizeof error, 0, ARGOT_SEVERITY_ERROR, 0, {message, strlen(message)}};
  host->diagnose(host->context, &error);
  return status;
}

static ArgotStatus CreateTarget(const ArgotHost* host, const ArgotTargetOptions* options,
                                ArgotTarget** target) {
  const ArgotString name = options->architecture;
  if (name.size != 0 && (name.size != 3 || memcmp(name.data, "any", 3) != 0)) {
    return Fail(host, ARGOT_STATUS_INVALID, "the only architecture is 'any'");
  }
  if (options->fp_mode > ARGOT_FP_FAST)
    return Fail(host, ARGOT_STATUS_UNSUPPORTED, "unknown fp mode");
  *target = &the_target;
  return ARGOT_STATUS_OK;
}

static void DestroyTarget(ArgotTarget* target) { (void)target; }
static const ArgotTargetInfo* TargetInfo(ArgotTarget* target) { return &target->info; }

static size_t RowOf(uint32_t opcode) {
  size_t row = 0;
  while (row < kOpcodeCount && kOpcodes[row].number != opcode) ++row;
  return row;
}

/* It declines `rsqrt`, so the host writes a `sqrt` and a `div` in its place. */
static uint32_t Handles(ArgotTarget* target, uint32_t opcode, uint32_t scalar_type) {
  (void)target;
  return RowOf(opcode) < kOpcodeCount && scalar_type <= ARGOT_IR_TYPE_F64 &&
         opcode != ARGOT_IR_OP_RSQRT;
}

static void WriteCensus(const ArgotIrModule* module, FILE* out) {
  unsigned counts[kOpcodeCount] = {0};
  ArgotIrId function = 0;
  for (const ArgotIrRecord* r = &module->record; r != NULL; r = argot_ir_next(module, r)) {
    if (r->kind == ARGOT_IR_FUNCTION) {
      function = argot_ir_id_of(r);
      fprintf(out, "%s\n", argot_ir_text(r, ((const ArgotIrFunction*)r)->name));
    } else if (r->kind == ARGOT_IR_INSTRUCTION) {
      ++counts[RowOf(((const ArgotIrInstruction*)r)->opcode)];
    } else if (r->kind == ARGOT_IR_CONSTRUCT) {
      ++counts[RowOf(((const ArgotIrConstruct*)r)->opcode)];
    } else if (r->kind == ARGOT_IR_END && ((const ArgotIrEnd*)r)->owner == function) {
      for (size_t row = 0; row < kOpcodeCount; ++row) {
        if (counts[row] != 0) fprintf(out, "  %s %u\n", kOpcodes[row].name, counts[row]);
      }
      memset(counts, 0, sizeof counts);
    }
  }
}

static ArgotStatus Compile(const ArgotHost* host, ArgotTarget* target,
                           const ArgotCompileInput* input) {
  (void)target;
  char* text = NULL;
  size_t size = 0;
  FILE* out = open_memstream(&text, &size);
  if (out != NULL) WriteCensus((const ArgotIrModule*)input->words, out);
  const int is_written = out != NULL && fclose(out) == 0;
  const ArgotArtifact artifact = {sizeof artifact, 0, kFormat.name, {text, size}};
  if (is_written) host->add_artifact(host->context, &artifact); /* The host copies it. */
  free(text);
  return is_written ? ARGOT_STATUS_OK : Fail(host, ARGOT_STATUS_OUT_OF_MEMORY, "out of memory");
}

static const ArgotBackend kBackend = {
    .struct_size = sizeof(ArgotBackend),
    .required_version = 1,
    .name = ARGOT_STRING("census"),
    .version = ARGOT_STRING("1.0"),
    .description = ARGOT_STRING("Counts the opcodes in each function"),
    .ir_version = ARGOT_IR_VERSION,
    .architecture_count = 1,
    .architectures = &the_target.info.architecture,
    .format_count = 1,
    .formats = kFormats,
    .create_target = CreateTarget,
    .destroy_target = DestroyTarget,
    .target_info = TargetInfo,
    .handles = Handles,
    .compile = Compile,
};

const ArgotBackend* argot_backend(uint32_t host_version) {
  (void)host_version;
  return &kBackend;
}
