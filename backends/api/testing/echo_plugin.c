/* A plugin in plain C whose artifact is its input. Some architectures make it misbehave. */

#include <stdlib.h>
#include <string.h>

#include "argot/backend.h"

struct ArgotTarget {
  ArgotTargetInfo info;
};

static const ArgotString kArchitectures[] = {
    ARGOT_STRING("plain"),  ARGOT_STRING("refuses"), ARGOT_STRING("silent"),
    ARGOT_STRING("broken"), ARGOT_STRING("forgets"),
};
static const ArgotFormat kFormat = {sizeof(ArgotFormat), 0, ARGOT_STRING("words"),
                                    ARGOT_STRING(".words")};
static const ArgotFormat* const kFormats[] = {&kFormat};

static int Is(ArgotString text, const char* word) {
  return text.size == strlen(word) && memcmp(text.data, word, text.size) == 0;
}

static ArgotStatus Fail(const ArgotHost* host, ArgotStatus status, const char* message) {
  const ArgotDiagnostic error = {
      sizeof(error), 0, ARGOT_SEVERITY_ERROR, 0, {message, strlen(message)}};
  host->diagnose(host->context, &error);
  return status;
}

static ArgotStatus CreateTarget(const ArgotHost* host, const ArgotTargetOptions* options,
                                ArgotTarget** target) {
  for (size_t i = 0; i < sizeof(kArchitectures) / sizeof(*kArchitectures); ++i) {
    if (options->architecture.size != 0 && !Is(options->architecture, kArchitectures[i].data)) {
      continue;
    }
    *target = malloc(sizeof(ArgotTarget));
    if (*target == NULL) return Fail(host, ARGOT_STATUS_OUT_OF_MEMORY, "out of memory");
    (*target)->info = (ArgotTargetInfo){.struct_size = sizeof(ArgotTargetInfo),
                                        .architecture = kArchitectures[i]};
    return ARGOT_STATUS_OK;
  }
  return Fail(host, ARGOT_STATUS_INVALID, "unknown architecture");
}

static void DestroyTarget(ArgotTarget* target) { free(target); }

static const ArgotTargetInfo* TargetInfo(ArgotTarget* target) { return &target->info; }

static uint32_t Handles(ArgotTarget* target, uint32_t opcode, uint32_t scalar_type) {
  (void)target, (void)opcode, (void)scalar_type;
  return 1;
}

static ArgotStatus Compile(const ArgotHost* host, ArgotTarget* target,
                           const ArgotCompileInput* input) {
  const ArgotString architecture = target->info.architecture;
  /* The phase is left open, for the host to end. */
  host->begin_phase(host->context, (ArgotString)ARGOT_STRING("copy"));
  if (Is(architecture, "refuses")) return Fail(host, ARGOT_STATUS_UNSUPPORTED, "not this kernel");
  if (Is(architecture, "silent")) return ARGOT_STATUS_INVALID;
  if (Is(architecture, "broken")) return Fail(host, ARGOT_STATUS_INTERNAL, "a bug");
  if (Is(architecture, "forgets")) return ARGOT_STATUS_OK;
  const ArgotArtifact artifact = {
      sizeof(artifact), 0, kFormat.name, {input->words, input->word_count * sizeof(uint32_t)}};
  host->add_artifact(host->context, &artifact);
  return ARGOT_STATUS_OK;
}

static const ArgotBackend kBackend = {
    .struct_size = sizeof(ArgotBackend),
    .required_version = 1,
    .name = ARGOT_STRING("echo"),
    .version = ARGOT_STRING("1.0"),
    .description = ARGOT_STRING("Gives back the portable IR"),
    .ir_version = ARGOT_IR_VERSION,
    .architecture_count = sizeof(kArchitectures) / sizeof(*kArchitectures),
    .architectures = kArchitectures,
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
