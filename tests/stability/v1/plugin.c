/* A plugin as someone built it for version 1, with the headers beside it. It is never updated.
 * Its artifact is the IR, which its device interprets: straight-line code on u32, and no more. */

#include <stdlib.h>
#include <string.h>

#include "argot/backend.h"

struct ArgotTarget {
  ArgotTargetInfo info;
};
struct ArgotDevice {
  ArgotDeviceInfo info;
};
struct ArgotMemory {
  char* bytes;
};
struct ArgotModule {
  ArgotIrModule* ir;
  uint32_t group_size;
};

static ArgotTarget the_target = {
    {sizeof(ArgotTargetInfo), 0, ARGOT_FEATURE_BOUNDS_CHECKS, ARGOT_STRING("old"), {NULL, 0}}};
static ArgotDevice the_device = {{.struct_size = sizeof(ArgotDeviceInfo),
                                  .name = ARGOT_STRING("the old device"),
                                  .max_group_invocations = 16}};
static const ArgotFormat kFormat = {sizeof(ArgotFormat), 0, ARGOT_STRING("words"),
                                    ARGOT_STRING(".words")};
static const ArgotFormat* const kFormats[] = {&kFormat};
static const ArgotOption kOption = {sizeof(ArgotOption), 0, ARGOT_STRING("say"),
                                    ARGOT_STRING("A warning to give")};
static const ArgotOption* const kOptions[] = {&kOption};

static void Warn(const ArgotHost* host, ArgotLocation location, ArgotString message) {
  const ArgotDiagnostic warning = {sizeof warning, 0, ARGOT_SEVERITY_WARNING, location, message};
  host->diagnose(host->context, &warning);
}

static ArgotStatus CreateTarget(const ArgotHost* host, const ArgotTargetOptions* options,
                                ArgotTarget** target) {
  for (uint32_t i = 0; i < options->setting_count; ++i) Warn(host, 0, options->settings[i].value);
  *target = &the_target;
  return ARGOT_STATUS_OK;
}
static void DestroyTarget(ArgotTarget* target) {}
static const ArgotTargetInfo* TargetInfo(ArgotTarget* target) { return &target->info; }

static uint32_t Handles(ArgotTarget* target, uint32_t opcode, uint32_t type) {
  static const uint32_t kOpcodes[] = {
      ARGOT_IR_OP_RETURN,         ARGOT_IR_OP_ADD,      ARGOT_IR_OP_MUL,
      ARGOT_IR_OP_LOAD,           ARGOT_IR_OP_STORE,    ARGOT_IR_OP_FIELD_PTR,
      ARGOT_IR_OP_BUFFER_ELEMENT, ARGOT_IR_OP_LOCAL_ID, ARGOT_IR_OP_GROUP_ID,
      ARGOT_IR_OP_GROUP_SIZE};
  for (size_t i = 0; i < sizeof kOpcodes / sizeof *kOpcodes; ++i) {
    if (kOpcodes[i] == opcode) return type == ARGOT_IR_TYPE_VOID || type == ARGOT_IR_TYPE_U32;
  }
  return 0;
}

static ArgotStatus Compile(const ArgotHost* host, ArgotTarget* target,
                           const ArgotCompileInput* input) {
  const ArgotIrModule* ir = (const ArgotIrModule*)input->words;
  if (ir->magic != ARGOT_IR_MAGIC || ir->version != 1) return ARGOT_STATUS_INTERNAL;
  host->begin_phase(host->context, (ArgotString)ARGOT_STRING("old phase"));
  for (const ArgotIrRecord* r = &ir->record; r != NULL; r = argot_ir_next(ir, r)) {
    const ArgotIrInstruction* store = (const ArgotIrInstruction*)r;
    if (r->kind != ARGOT_IR_INSTRUCTION || store->opcode != ARGOT_IR_OP_STORE) continue;
    ArgotPosition position = {.struct_size = sizeof position};
    if (host->resolve_location(host->context, store->location, &position))
      Warn(host, store->location, position.file);
    const ArgotRemark remark = {sizeof remark,
                                0,
                                ARGOT_REMARK_DONE,
                                store->location,
                                {NULL, 0},
                                ARGOT_STRING("old"),
                                ARGOT_STRING("an old remark")};
    host->add_remark(host->context, &remark);
    const ArgotListing listing = {
        sizeof listing,   0, {NULL, 0}, ARGOT_STRING("old"), ARGOT_STRING("an old listing"),
        &store->location, 1};
    host->add_listing(host->context, &listing);
  }
  const ArgotMetric metric = {sizeof metric, 0, {NULL, 0}, ARGOT_STRING("old_metric"),
                              {NULL, 0},     42};
  host->add_metric(host->context, &metric);
  host->end_phase(host->context);
  const ArgotArtifact artifact = {sizeof artifact, 0, kFormat.name, {ir, input->word_count * 4}};
  host->add_artifact(host->context, &artifact);
  return ARGOT_STATUS_OK;
}

static ArgotStatus CountDevices(const ArgotHost* host, uint32_t* count) {
  *count = 1;
  return ARGOT_STATUS_OK;
}
static ArgotStatus OpenDevice(const ArgotHost* host, const ArgotDeviceOptions* options,
                              ArgotDevice** device) {
  *device = &the_device;
  return ARGOT_STATUS_OK;
}
static void CloseDevice(ArgotDevice* device) {}
static const ArgotDeviceInfo* DeviceInfo(ArgotDevice* device) { return &device->info; }

static ArgotStatus Allocate(const ArgotHost* host, ArgotDevice* device, uint64_t size,
                            ArgotMemory** memory) {
  *memory = malloc(sizeof(ArgotMemory) + size);
  (*memory)->bytes = (char*)(*memory + 1);
  return ARGOT_STATUS_OK;
}
static void Release(ArgotMemory* memory) { free(memory); }
static uint64_t Address(ArgotMemory* memory) { return 0; }
static ArgotStatus Write(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                         uint64_t offset, const void* data, uint64_t size) {
  memcpy(memory->bytes + offset, data, size);
  return ARGOT_STATUS_OK;
}
static ArgotStatus Read(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                        uint64_t offset, void* data, uint64_t size) {
  memcpy(data, memory->bytes + offset, size);
  return ARGOT_STATUS_OK;
}

static ArgotStatus LoadModule(const ArgotHost* host, ArgotDevice* device,
                              const ArgotModuleSource* source, ArgotModule** module) {
  const ArgotBytes bytes = source->artifact->bytes;
  *module = malloc(sizeof(ArgotModule) + bytes.size);
  **module =
      (ArgotModule){memcpy(*module + 1, bytes.data, bytes.size), source->kernels[0]->group_size[0]};
  return ARGOT_STATUS_OK;
}
static void UnloadModule(ArgotModule* module) { free(module); }

/* What an id stands for. A pointer that is out of range is null. */
typedef struct Slot {
  const ArgotIrRecord* record;
  uint32_t number;
  char* pointer;
  uint64_t size;
} Slot;

static void Execute(const ArgotIrInstruction* instruction, Slot* slots, uint32_t group,
                    uint32_t local, uint32_t size) {
  const ArgotIrId* ids = argot_ir_ids(&instruction->record, instruction->operands);
  const Slot a = slots[instruction->operands.count > 0 ? ids[0] : 0];
  const Slot b = slots[instruction->operands.count > 1 ? ids[1] : 0];
  Slot* result = &slots[instruction->id];
  const uint32_t opcode = instruction->opcode;
  result->number = opcode == ARGOT_IR_OP_ADD          ? a.number + b.number
                   : opcode == ARGOT_IR_OP_MUL        ? a.number * b.number
                   : opcode == ARGOT_IR_OP_LOCAL_ID   ? local
                   : opcode == ARGOT_IR_OP_GROUP_ID   ? group
                   : opcode == ARGOT_IR_OP_GROUP_SIZE ? size
                                                      : 0;
  if (opcode == ARGOT_IR_OP_LOAD && a.pointer != NULL) memcpy(&result->number, a.pointer, 4);
  if (opcode == ARGOT_IR_OP_STORE && a.pointer != NULL) memcpy(a.pointer, &b.number, 4);
  if (opcode != ARGOT_IR_OP_BUFFER_ELEMENT && opcode != ARGOT_IR_OP_FIELD_PTR) return;
  const ArgotIrType* type = (const ArgotIrType*)slots[argot_ir_type_of(a.record)].record;
  if (opcode == ARGOT_IR_OP_BUFFER_ELEMENT) {
    result->pointer =
        b.number < a.size / type->stride ? a.pointer + (size_t)b.number * type->stride : NULL;
  } else {
    const ArgotIrType* block = (const ArgotIrType*)slots[type->element].record;
    const ArgotIrId field = argot_ir_ids(&block->record, block->fields)[instruction->immediate];
    result->pointer = a.pointer + ((const ArgotIrField*)slots[field].record)->offset;
  }
}

static void Bind(const ArgotIrEntryPoint* entry, const ArgotLaunch* launch, Slot* slots) {
  for (uint32_t i = 0; i < launch->argument_count; ++i) {
    const ArgotArgument* argument = launch->arguments[i];
    Slot* slot = &slots[argot_ir_ids(&entry->record, entry->parameters)[i]];
    slot->pointer = (char*)argument->uniforms.data;
    if (argument->buffer_count == 0) continue;
    slot->pointer = argument->buffers->memory->bytes + argument->buffers->offset;
    slot->size = argument->buffers->size;
  }
}

static ArgotStatus Launch(const ArgotHost* host, ArgotModule* module, const ArgotLaunch* launch) {
  const ArgotIrModule* ir = module->ir;
  Slot* slots = calloc(ir->id_limit, sizeof(Slot));
  for (const ArgotIrRecord* r = &ir->record; r != NULL; r = argot_ir_next(ir, r)) {
    Slot* slot = &slots[argot_ir_id_of(r)];
    slot->record = r;
    if (r->kind == ARGOT_IR_CONSTANT) slot->number = ((const ArgotIrConstant*)r)->bits[0];
    if (r->kind == ARGOT_IR_ENTRY_POINT) Bind((const ArgotIrEntryPoint*)r, launch, slots);
  }
  const uint32_t size = module->group_size;
  for (uint32_t i = 0; i < launch->group_count[0] * size; ++i) {
    for (const ArgotIrRecord* r = &ir->record; r != NULL; r = argot_ir_next(ir, r)) {
      if (r->kind == ARGOT_IR_INSTRUCTION)
        Execute((const ArgotIrInstruction*)r, slots, i / size, i % size, size);
    }
  }
  free(slots);
  return ARGOT_STATUS_OK;
}

static ArgotStatus Synchronize(const ArgotHost* host, ArgotDevice* device, ArgotStream stream) {
  return ARGOT_STATUS_OK;
}

static const ArgotDriver kDriver = {
    .struct_size = sizeof(ArgotDriver),
    .count_devices = CountDevices,
    .open_device = OpenDevice,
    .close_device = CloseDevice,
    .device_info = DeviceInfo,
    .allocate = Allocate,
    .release = Release,
    .address = Address,
    .write = Write,
    .read = Read,
    .load_module = LoadModule,
    .unload_module = UnloadModule,
    .launch = Launch,
    .synchronize = Synchronize,
};

static const ArgotBackend kBackend = {
    .struct_size = sizeof(ArgotBackend),
    .required_version = 1,
    .name = ARGOT_STRING("old"),
    .version = ARGOT_STRING("1.0"),
    .description = ARGOT_STRING("Built with the headers of version 1"),
    .ir_version = 1,
    .format_count = 1,
    .option_count = 1,
    .formats = kFormats,
    .options = kOptions,
    .create_target = CreateTarget,
    .destroy_target = DestroyTarget,
    .target_info = TargetInfo,
    .handles = Handles,
    .compile = Compile,
    .driver = &kDriver,
};

const ArgotBackend* argot_backend(uint32_t host_version) { return &kBackend; }
