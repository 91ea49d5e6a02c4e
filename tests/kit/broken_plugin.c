/* The plugin in the file BASE, under the name "broken", with the one fault that FAULT names. */
#define _DEFAULT_SOURCE

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "argot/backend.h"

static const ArgotBackend* base;
static ArgotBackend table;
static ArgotDriver driver;
static const char* fault = "";

static int Has(const char* name) { return strcmp(fault, name) == 0; }

static ArgotStatus Fail(const ArgotHost* host, ArgotStatus status) {
  const ArgotDiagnostic error = {sizeof error, 0, ARGOT_SEVERITY_ERROR, 0, ARGOT_STRING("no")};
  host->diagnose(host->context, &error);
  return status;
}

static ArgotStatus CreateTarget(const ArgotHost* host, const ArgotTargetOptions* options,
                                ArgotTarget** target) {
  ArgotTargetOptions changed = *options;
  if (Has("takes-any-architecture")) changed.architecture.size = 0;
  if (Has("takes-any-fp-mode")) changed.fp_mode = 0;
  if (Has("fails-silently") && options->fp_mode > ARGOT_FP_FAST) return ARGOT_STATUS_UNSUPPORTED;
  if (Has("wants-exact-size") && options->struct_size != sizeof changed)
    return Fail(host, ARGOT_STATUS_INVALID);
  if (Has("no-target")) return ARGOT_STATUS_OK;
  return base->create_target(host, &changed, target);
}

static const ArgotTargetInfo* TargetInfo(ArgotTarget* target) {
  return Has("no-target-info") ? NULL : base->target_info(target);
}

static uint32_t Handles(ArgotTarget* target, uint32_t opcode, uint32_t type) {
  return Has("handles-anything") || base->handles(target, opcode, type);
}

static void* BeginPhase(void* host) {
  const ArgotHost* given = host;
  given->begin_phase(given->context, (ArgotString)ARGOT_STRING("aside"));
  return NULL;
}

static void Misreport(const ArgotHost* host) {
  ArgotMetric metric = {.struct_size = sizeof metric, .name = ARGOT_STRING("size")};
  if (Has("nan-metric")) metric.number = NAN;
  if (Has("bad-text")) metric.text = (ArgotString)ARGOT_STRING("\xFF");
  host->add_metric(host->context, &metric);
  const ArgotRemark remark = {.struct_size = sizeof remark,
                              .location = Has("bad-location") ? 0x7FFFFFF0 : 0};
  host->add_remark(host->context, &remark);
  if (Has("null-diagnostic")) host->diagnose(host->context, NULL);
  if (Has("ok-after-error")) Fail(host, ARGOT_STATUS_OK);
  pthread_t thread;
  if (Has("other-thread") && pthread_create(&thread, NULL, BeginPhase, (void*)host) == 0)
    pthread_join(thread, NULL);
}

/* What the artifact holds if it is not the base's; or 0. */
static long Stamp(const ArgotHost* host, const ArgotCompileInput* input) {
  static long calls;
  static volatile long shared;
  if (Has("counts-calls")) return ++calls;
  if (Has("holds-pid")) return getpid();
  if (Has("report-changes-artifact")) return 1 + (long)(host->wants & ARGOT_WANT_LISTINGS);
  if (Has("assumes-record-sizes")) return input->words[sizeof(ArgotIrModule) / 4];
  if (!Has("races")) return 0;
  shared = (long)input->word_count;
  usleep(20000);
  return shared;
}

static ArgotStatus Compile(const ArgotHost* host, ArgotTarget* target,
                           const ArgotCompileInput* input) {
  if (Has("crashes")) raise(SIGSEGV);
  if (Has("exits")) exit(0);
  if (Has("hangs")) pause();
  if (Has("prints")) puts("compiling");
  if (Has("unknown-status")) return Fail(host, 99);
  if (Has("no-artifact")) return ARGOT_STATUS_OK;
  if (Has("writes-input")) ((uint32_t*)input->words)[offsetof(ArgotIrModule, flags) / 4] ^= 2;
  Misreport(host);

  char text[32];
  const long stamp = Stamp(host, input);
  ArgotArtifact artifact = {sizeof artifact, 0, base->formats[0]->name, {text, 0}};
  artifact.bytes.size = snprintf(text, sizeof text, "%ld", stamp);
  if (Has("wrong-format")) artifact.format = (ArgotString)ARGOT_STRING("other");
  if (Has("null-bytes")) artifact.bytes.data = NULL;
  if (Has("short-struct")) artifact.struct_size = 8;
  const int replaces =
      stamp != 0 || Has("wrong-format") || Has("null-bytes") || Has("short-struct");
  if (replaces || Has("two-artifacts")) host->add_artifact(host->context, &artifact);
  return replaces ? ARGOT_STATUS_OK : base->compile(host, target, input);
}

static const ArgotDeviceInfo* DeviceInfo(ArgotDevice* device) {
  return Has("no-device-info") ? NULL : base->driver->device_info(device);
}

static ArgotStatus Allocate(const ArgotHost* host, ArgotDevice* device, uint64_t size,
                            ArgotMemory** memory) {
  if (Has("no-memory")) return ARGOT_STATUS_OK;
  return base->driver->allocate(host, device, Has("truncates-sizes") ? (uint32_t)size + 4 : size,
                                memory);
}

static ArgotStatus Read(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                        uint64_t offset, void* data, uint64_t size) {
  return base->driver->read(host, memory, stream, Has("ignores-offsets") ? 0 : offset, data, size);
}

static ArgotStatus Launch(const ArgotHost* host, ArgotModule* module, const ArgotLaunch* launch) {
  ArgotLaunch changed = *launch;
  if (Has("drops-groups")) changed.group_count[0] = 1;
  if (Has("skips-first-kernel") && launch->kernel == 0) return ARGOT_STATUS_OK;
  return base->driver->launch(host, module, &changed);
}

const ArgotBackend* argot_backend(uint32_t host_version) {
  if (base != NULL) return &table;
  if (getenv("FAULT") != NULL) fault = getenv("FAULT");
  void* library = getenv("BASE") != NULL ? dlopen(getenv("BASE"), RTLD_NOW) : NULL;
  if (library == NULL || Has("no-table")) return NULL;
  base = ((const ArgotBackend* (*)(uint32_t))dlsym(library, "argot_backend"))(host_version);
  table = *base;
  if (!Has("repeats-name")) table.name = (ArgotString)ARGOT_STRING("broken");
  if (Has("bad-name")) table.name = (ArgotString)ARGOT_STRING("../broken");
  if (Has("too-new")) table.required_version = ARGOT_BACKEND_VERSION + 1;
  if (Has("no-description")) table.description.size = 0;
  static const ArgotFormat* const kNoFormat[] = {NULL};
  if (Has("null-format")) table.formats = kNoFormat;
  table.create_target = CreateTarget;
  table.target_info = TargetInfo;
  table.handles = Handles;
  table.compile = Has("no-compile") ? NULL : Compile;
  if (base->driver == NULL) return &table;
  driver = *base->driver;
  driver.device_info = DeviceInfo;
  driver.allocate = Allocate;
  driver.read = Read;
  driver.launch = Launch;
  table.driver = &driver;
  return &table;
}
