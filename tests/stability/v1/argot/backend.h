/* The interface between Argot (the host) and a backend plugin. It needs only C99.
 *
 * A plugin for the target NAME is a shared library, argot-NAME.so, that exports one function,
 * argot_backend. The host loads it when the target is first asked for and never unloads it. A name
 * is made of ASCII letters, digits, '-' and '_'. Argot's manual has a walk through a small plugin,
 * writing-a-backend.md, and `argot-check-backend` tests a plugin against the rules given here.
 *
 * Compatibility
 *  - A struct that begins with `struct_size` only ever grows at its end. Its writer sets that
 *    field to sizeof the struct, and its reader treats fields past that size as zero (see
 *    ARGOT_HAS_FIELD). Lists of such structs hold pointers, so that the elements can grow. A
 *    field named `reserved` is zero.
 *  - Constants are never renumbered. A plugin ignores flags that it does not know, and fails with
 *    ARGOT_STATUS_UNSUPPORTED on any other value that it does not know.
 *
 * Calls
 *  - Data passed to a function, in either direction, is valid until that function returns.
 *  - A function that can fail takes an ArgotHost. To fail, it reports at least one error through
 *    `diagnose` and returns a status other than ARGOT_STATUS_OK. It never prints, exits or lets an
 *    exception out. It calls the host only before it returns, and only on the calling thread.
 *  - Any function may be called from several threads at once, except that the host makes one call
 *    at a time on a device and on all that belongs to it.
 *  - A plugin starts a program with posix_spawn, never with fork, which may wait for the compiles
 *    that are in progress.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "argot/ir.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Goes up when this header grows. */
#define ARGOT_BACKEND_VERSION 1

/* Whether the writer of `*object`, a `Type`, knew of `field`. */
#define ARGOT_HAS_FIELD(Type, object, field) \
  ((object)->struct_size >= offsetof(Type, field) + sizeof((object)->field))

/* UTF-8 text. It need not end with a zero. As in any list, `data` may be null if it is empty. */
typedef struct ArgotString {
  const char* data;
  uint64_t size;
} ArgotString;

/* Initializes an ArgotString from a string literal. */
#define ARGOT_STRING(literal) {(literal), sizeof(literal) - 1}

typedef struct ArgotBytes {
  const void* data;
  uint64_t size;
} ArgotBytes;

typedef uint32_t ArgotStatus;
enum {
  ARGOT_STATUS_OK = 0,
  ARGOT_STATUS_INVALID = 1,       /* The program or the request is wrong. */
  ARGOT_STATUS_UNSUPPORTED = 2,   /* It is right, but this backend or device can't do it. */
  ARGOT_STATUS_UNAVAILABLE = 3,   /* A driver, a device or a tool is missing. */
  ARGOT_STATUS_OUT_OF_MEMORY = 4, /* On the host or on the device. */
  ARGOT_STATUS_DEVICE_FAULT = 5,  /* A kernel faulted, or the driver failed. */
  ARGOT_STATUS_INTERNAL = 6       /* A bug in the plugin. */
};

/* ---- What a plugin tells the host ---- */

/* A place in the source, as the IR gives it. Only the host can interpret it. Zero is nowhere. */
typedef uint32_t ArgotLocation;

typedef struct ArgotPosition {
  uint32_t struct_size;
  uint32_t reserved;
  ArgotString file; /* Valid until the plugin's function returns. */
  uint32_t line;    /* From 1. */
  uint32_t column;  /* From 1. */
} ArgotPosition;

enum {
  ARGOT_SEVERITY_ERROR = 0,
  ARGOT_SEVERITY_WARNING = 1,
  ARGOT_SEVERITY_NOTE = 2 /* Adds to the error or warning before it. */
};

/* The host shows it under the plugin's name, with the source line. */
typedef struct ArgotDiagnostic {
  uint32_t struct_size;
  uint32_t reserved;
  uint32_t severity;
  ArgotLocation location;
  ArgotString message;
} ArgotDiagnostic;

/* The code for every entry point of a module. */
typedef struct ArgotArtifact {
  uint32_t struct_size;
  uint32_t reserved;
  ArgotString format; /* The name of an ArgotFormat. */
  ArgotBytes bytes;
} ArgotArtifact;

enum { ARGOT_REMARK_DONE = 0, ARGOT_REMARK_MISSED = 1, ARGOT_REMARK_ANALYSIS = 2 };

/* Something that an optimization did, could not do, or found. */
typedef struct ArgotRemark {
  uint32_t struct_size;
  uint32_t reserved;
  uint32_t kind;
  ArgotLocation location;
  ArgotString entry_point; /* Empty if it is about the whole module. */
  ArgotString topic;       /* Such as "vectorize". */
  ArgotString message;
} ArgotRemark;

/* A fact about the generated code, such as "registers". It is `text` unless that is empty. */
typedef struct ArgotMetric {
  uint32_t struct_size;
  uint32_t reserved;
  ArgotString entry_point; /* Empty if it is about the whole module. */
  ArgotString name;
  ArgotString text;
  double number;
} ArgotMetric;

/* The code at some stage, for people to read. */
typedef struct ArgotListing {
  uint32_t struct_size;
  uint32_t reserved;
  ArgotString entry_point; /* Empty if it holds the whole module. */
  ArgotString name;        /* Such as "llvm" or "assembly". */
  ArgotString text;
  /* Where each line of the text came from. It may stop short of the last line, or be empty. */
  const ArgotLocation* line_locations;
  uint64_t line_count;
} ArgotListing;

enum { ARGOT_WANT_REMARKS = 1, ARGOT_WANT_METRICS = 2, ARGOT_WANT_LISTINGS = 4 };

/* The host's side of one call. Each function takes `context` first, and none is null. */
typedef struct ArgotHost {
  uint32_t struct_size;
  uint32_t wants; /* ARGOT_WANT_ flags. The host drops the rest, so don't collect it. */
  void* context;
  void (*diagnose)(void* context, const ArgotDiagnostic* diagnostic);
  /* Fills in `position`, whose struct_size the caller sets. Returns 0 if there is none. */
  uint32_t (*resolve_location)(void* context, ArgotLocation location, ArgotPosition* position);
  /* Phases nest. The host times them, and ends any that are open when the call returns. */
  void (*begin_phase)(void* context, ArgotString name);
  void (*end_phase)(void* context);
  void (*add_artifact)(void* context, const ArgotArtifact* artifact);
  void (*add_remark)(void* context, const ArgotRemark* remark);
  void (*add_metric)(void* context, const ArgotMetric* metric);
  void (*add_listing)(void* context, const ArgotListing* listing);
} ArgotHost;

/* ---- Compiling ---- */

/* The value of an option that the plugin declares (see ArgotOption). A name may repeat, and then
 * the last value holds. */
typedef struct ArgotSetting {
  ArgotString name;
  ArgotString value;
} ArgotSetting;

enum {
  ARGOT_FP_DEFAULT = 0, /* May contract a multiply and an add. */
  ARGOT_FP_PRECISE = 1, /* Neither contracts nor reassociates. */
  ARGOT_FP_FAST = 2     /* May reassociate, approximate, and assume finite values. */
};

enum {
  ARGOT_COMPILE_UNCHECKED = 1,  /* No index is out of range. */
  ARGOT_COMPILE_DEBUG_LINES = 2 /* Put source lines in the artifact. */
};

typedef struct ArgotTargetOptions {
  uint32_t struct_size;
  uint32_t flags;           /* ARGOT_COMPILE_ flags. */
  ArgotString architecture; /* As the user or the device wrote it; empty for the default. */
  ArgotString format;       /* The name of one of the plugin's formats; never empty. */
  uint32_t optimization;    /* 0 to 3. */
  uint32_t fp_mode;
  uint32_t wave_size; /* For entry points that don't state one; 0 leaves it to the plugin. */
  uint32_t setting_count;
  const ArgotSetting* settings;
} ArgotTargetOptions;

/* What a target takes in the IR. The host rewrites the IR so that it needs nothing else. */
enum {
  /* It gives an access out of a buffer's range its meaning itself, so the host adds no checks. */
  ARGOT_FEATURE_BOUNDS_CHECKS = 1,
  /* An exit may leave several enclosing constructs at once. */
  ARGOT_FEATURE_MULTI_LEVEL_EXITS = 2,
  /* A buffer may be selected, stored, passed and returned like any other value. */
  ARGOT_FEATURE_BUFFER_VALUES = 4,
  /* A global variable may have a copy for each invocation. */
  ARGOT_FEATURE_PRIVATE_GLOBALS = 8,
  /* Code for another runtime than Argot's has Vulkan's layouts and column-major matrices. */
  ARGOT_FEATURE_VULKAN_LAYOUT = 16,
  /* It takes textures and samplers, and its devices have ARGOT_DEVICE_TEXTURES. Otherwise each
   * becomes a buffer. */
  ARGOT_FEATURE_TEXTURES = 32
};

typedef struct ArgotTargetInfo {
  uint32_t struct_size;
  uint32_t wave_size;       /* For entry points that don't state one; 0 if the device decides. */
  uint64_t features;        /* ARGOT_FEATURE_ flags. */
  ArgotString architecture; /* What the option came to: never empty, and never "native". */
  /* Whatever decides an artifact's bytes besides the plugin's own file, the options and the input,
   * such as the version of a tool that it runs. The host's disk cache is keyed by it. */
  ArgotString fingerprint;
} ArgotTargetInfo;

/* The plugin's own: a code generator, set up with one choice of options. */
typedef struct ArgotTarget ArgotTarget;

typedef struct ArgotCompileInput {
  uint32_t struct_size;
  uint32_t reserved;
  /* A module with one or more entry points, in the portable form of argot/ir.h. */
  const uint32_t* words;
  uint64_t word_count;
} ArgotCompileInput;

/* ---- Running ---- */

/* The plugin's own, and never null. The host destroys a device's memory, textures and modules
 * before the device, and only once the launches that use them have finished. */
typedef struct ArgotDevice ArgotDevice;
typedef struct ArgotMemory ArgotMemory;
typedef struct ArgotTexture ArgotTexture;
typedef struct ArgotModule ArgotModule;

/* A queue whose work happens in order: the driver's own handle, such as a CUstream, or zero for
 * the device's default. */
typedef uint64_t ArgotStream;

typedef struct ArgotDeviceOptions {
  uint32_t struct_size;
  uint32_t index;   /* Below the count of devices. */
  uint32_t threads; /* For a device that runs on the host's threads; 0 for all of them. */
  uint32_t setting_count;
  const ArgotSetting* settings;
} ArgotDeviceOptions;

enum {
  /* An address on the device is a pointer of the host. */
  ARGOT_DEVICE_HOST_MEMORY = 1,
  /* The driver's functions for textures are there. */
  ARGOT_DEVICE_TEXTURES = 2,
  /* Its functions for timers are there. */
  ARGOT_DEVICE_TIMERS = 4,
  /* `borrow` only notes the address, so the host may borrow the whole address space once and pass
   * any memory as a range of that. */
  ARGOT_DEVICE_FLAT_MEMORY = 8
};

typedef struct ArgotDeviceInfo {
  uint32_t struct_size;
  uint32_t flags; /* ARGOT_DEVICE_ flags. */
  ArgotString name;

  /* The options that the host compiles with for this device. */
  ArgotString architecture;
  ArgotString format;
  const ArgotSetting* settings;
  uint32_t setting_count;

  /* The host keeps to these limits. Zero is no limit. */
  uint32_t max_group_count[3];
  uint32_t max_group_size[3];
  uint32_t max_group_invocations;
  uint64_t max_buffer_bytes;
  uint64_t max_uniform_bytes; /* Of one block. */
  uint64_t buffer_alignment;  /* Of an ArgotBufferRange's offset. */
} ArgotDeviceInfo;

enum {
  ARGOT_PARAMETER_BUFFER = 0,
  ARGOT_PARAMETER_UNIFORMS = 1, /* A block of bytes that the launch copies from the host. */
  ARGOT_PARAMETER_TEXTURE = 2,
  ARGOT_PARAMETER_SAMPLER = 3
};

enum { ARGOT_PARAMETER_WRITABLE = 1, ARGOT_PARAMETER_PUSH_CONSTANTS = 2 };

typedef struct ArgotParameter {
  uint32_t struct_size;
  uint32_t kind;
  ArgotString name;
  uint32_t flags;        /* ARGOT_PARAMETER_WRITABLE and so on. */
  uint32_t array_length; /* 0 unless it is an array; of several levels, in all. */
  uint32_t set;
  uint32_t binding;
  uint64_t byte_size; /* Of a block of uniforms, or of one element of a buffer. */
} ArgotParameter;

/* An entry point, as the IR that was compiled had it. */
typedef struct ArgotKernel {
  uint32_t struct_size;
  uint32_t wave_size; /* What the entry point or the options asked for, or 0. */
  ArgotString name;
  uint32_t group_size[3];
  /* The module's parameters that this entry point uses, in the module's order. */
  uint32_t parameter_count;
  const ArgotParameter* const* parameters;
} ArgotKernel;

typedef struct ArgotModuleSource {
  uint32_t struct_size;
  uint32_t kernel_count;
  const ArgotKernel* const* kernels;
  const ArgotArtifact* artifact; /* Its bytes are aligned to 8. */
} ArgotModuleSource;

typedef struct ArgotBufferRange {
  ArgotMemory* memory; /* Never null, even when the range is empty. */
  uint64_t offset;
  uint64_t size;
} ArgotBufferRange;

enum { ARGOT_TEXTURE_ARRAYED = 1, ARGOT_TEXTURE_WRITABLE = 2 };

/* A level's bytes are packed texels: x fastest, then y, then z or the layer. A layer of a cube is
 * six faces, in the order +x, -x, +y, -y, +z, -z. Each level halves the size, down to 1. */
typedef struct ArgotTextureInfo {
  uint32_t struct_size;
  uint32_t flags;       /* ARGOT_TEXTURE_ flags. */
  uint32_t shape;       /* An ARGOT_IR_TEXTURE_ constant. */
  uint32_t scalar_type; /* Of a texel: an ARGOT_IR_TYPE_ constant. */
  uint32_t components;  /* 1 to 4. */
  /* None of these is zero. What the shape lacks is 1. */
  uint32_t size[3];
  uint32_t layers;
  uint32_t levels;
} ArgotTextureInfo;

enum { ARGOT_FILTER_NEAREST = 0, ARGOT_FILTER_LINEAR = 1 };

enum {
  ARGOT_ADDRESS_CLAMP = 0,
  ARGOT_ADDRESS_REPEAT = 1,
  ARGOT_ADDRESS_MIRROR = 2,
  ARGOT_ADDRESS_BORDER = 3 /* Outside the texture, every component is zero. */
};

/* A comparison is the set of outcomes that pass, with the reference on the left of the texel. */
enum { ARGOT_COMPARE_LESS = 1, ARGOT_COMPARE_EQUAL = 2, ARGOT_COMPARE_GREATER = 4 };

typedef struct ArgotSampler {
  uint32_t struct_size;
  uint32_t compares; /* 1 for the sampler of a comparison, else 0. */
  uint32_t filter;
  uint32_t level_filter;
  uint32_t address[3];
  uint32_t comparison;
} ArgotSampler;

/* The value of one parameter. A pointer is a 64-bit address in a buffer or a block of uniforms. */
typedef struct ArgotArgument {
  uint32_t struct_size;
  uint32_t buffer_count; /* 1 for a buffer, the length for an array of them, else 0. */
  const ArgotBufferRange* buffers;
  ArgotBytes uniforms;
  uint32_t texture_count; /* Likewise. */
  uint32_t sampler_count;
  ArgotTexture* const* textures; /* None is null, and each has the parameter's type. */
  const ArgotSampler* const* samplers;
} ArgotArgument;

typedef struct ArgotLaunch {
  uint32_t struct_size;
  uint32_t kernel;         /* An index into the kernels that the module was loaded with. */
  uint32_t group_count[3]; /* None is zero. */
  uint32_t argument_count; /* One for each of the kernel's parameters. */
  const ArgotArgument* const* arguments;
  ArgotStream stream;
} ArgotLaunch;

typedef struct ArgotDriver {
  uint32_t struct_size;
  uint32_t reserved;

  /* With no device, fails with ARGOT_STATUS_UNAVAILABLE and says why. */
  ArgotStatus (*count_devices)(const ArgotHost* host, uint32_t* count);
  ArgotStatus (*open_device)(const ArgotHost* host, const ArgotDeviceOptions* options,
                             ArgotDevice** device);
  void (*close_device)(ArgotDevice* device);
  /* The result is not null, and lives as long as the device. */
  const ArgotDeviceInfo* (*device_info)(ArgotDevice* device);

  /* `size` is a positive multiple of 4. The contents are undefined. */
  ArgotStatus (*allocate)(const ArgotHost* host, ArgotDevice* device, uint64_t size,
                          ArgotMemory** memory);
  /* Wraps device memory that someone else owns. May be null. */
  ArgotStatus (*borrow)(const ArgotHost* host, ArgotDevice* device, uint64_t address, uint64_t size,
                        ArgotMemory** memory);
  void (*release)(ArgotMemory* memory);
  /* What a kernel's pointer to the first byte holds, or 0 if the device has no pointers. */
  uint64_t (*address)(ArgotMemory* memory);
  /* These two wait for the stream's earlier work, and return when the copy is done. */
  ArgotStatus (*write)(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                       uint64_t offset, const void* data, uint64_t size);
  ArgotStatus (*read)(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                      uint64_t offset, void* data, uint64_t size);

  ArgotStatus (*load_module)(const ArgotHost* host, ArgotDevice* device,
                             const ArgotModuleSource* source, ArgotModule** module);
  void (*unload_module)(ArgotModule* module);
  /* May return before the kernel ends. Later work on the stream sees all that it wrote. */
  ArgotStatus (*launch)(const ArgotHost* host, ArgotModule* module, const ArgotLaunch* launch);
  /* Waits for the stream's work, and reports a kernel's fault. */
  ArgotStatus (*synchronize)(const ArgotHost* host, ArgotDevice* device, ArgotStream stream);

  /* The host writes every level before it uses a texture. The copies are of one whole level, and
   * wait as `write` and `read` do. */
  ArgotStatus (*create_texture)(const ArgotHost* host, ArgotDevice* device,
                                const ArgotTextureInfo* info, ArgotTexture** texture);
  void (*destroy_texture)(ArgotTexture* texture);
  ArgotStatus (*write_texture)(const ArgotHost* host, ArgotTexture* texture, ArgotStream stream,
                               uint32_t level, const void* data, uint64_t size);
  ArgotStatus (*read_texture)(const ArgotHost* host, ArgotTexture* texture, ArgotStream stream,
                              uint32_t level, void* data, uint64_t size);

  /* These time, by the device's own clock, the work that a stream is given between them. A device
   * has one timer, and starting it again starts it afresh. Stopping it waits for that work. */
  ArgotStatus (*start_timer)(const ArgotHost* host, ArgotDevice* device, ArgotStream stream);
  ArgotStatus (*stop_timer)(const ArgotHost* host, ArgotDevice* device, ArgotStream stream,
                            double* seconds);
} ArgotDriver;

/* ---- The plugin ---- */

enum { ARGOT_FORMAT_TEXT = 1 };

/* A kind of artifact. A format with several extensions is listed once for each. The one named
 * "header" is what `argotc -header` writes: C declarations for the code of the same options. */
typedef struct ArgotFormat {
  uint32_t struct_size;
  uint32_t flags; /* ARGOT_FORMAT_ flags. */
  ArgotString name;
  ArgotString extension; /* With its dot. An output file that ends so selects this format. */
} ArgotFormat;

/* An option of the plugin's own, which users set with `-option NAME=VALUE`. Both create_target and
 * open_device get the setting, and each skips those that are for the other. One named "module-name"
 * also gets `argotc -module-name`, the prefix of the artifact's symbols, and "profile" `-profile`.
 */
typedef struct ArgotOption {
  uint32_t struct_size;
  uint32_t reserved;
  ArgotString name;
  ArgotString help;
} ArgotOption;

typedef struct ArgotBackend {
  uint32_t struct_size;
  /* The oldest ARGOT_BACKEND_VERSION of a host that it works with. */
  uint32_t required_version;
  ArgotString name; /* The NAME of its file. */
  ArgotString version;
  ArgotString description;
  /* The ARGOT_IR_VERSION that it was built with. The host writes that one, or its own if earlier.
   */
  uint32_t ir_version;

  uint32_t architecture_count;
  const ArgotString* architectures; /* To show to users; the default first. It may take more. */
  uint32_t format_count;
  uint32_t option_count;
  const ArgotFormat* const* formats; /* At least one; the default first. */
  const ArgotOption* const* options;

  /* Checks the options. It must be cheap, and must not need a device. The target is not null. */
  ArgotStatus (*create_target)(const ArgotHost* host, const ArgotTargetOptions* options,
                               ArgotTarget** target);
  void (*destroy_target)(ArgotTarget* target);
  /* The result is not null, and lives as long as the target. */
  const ArgotTargetInfo* (*target_info)(ArgotTarget* target);
  /* Whether it takes `opcode` on values of `scalar_type`, or vectors of them (both as argot/ir.h
   * numbers them). It answers 0 for a number that it does not know. The host expands what it does
   * not take into simpler operations, or else reports an error. The type is the result's; but the
   * operands' for a comparison, the value's for a store, and each side's in turn for `convert` and
   * `bitcast`. It is ARGOT_IR_TYPE_VOID where that is no scalar or vector. */
  uint32_t (*handles)(ArgotTarget* target, uint32_t opcode, uint32_t scalar_type);
  /* Adds one artifact, in the target's format. The same input always gives the same bytes. */
  ArgotStatus (*compile)(const ArgotHost* host, ArgotTarget* target,
                         const ArgotCompileInput* input);

  const ArgotDriver* driver; /* Null if the plugin only compiles. */
} ArgotBackend;

#ifdef __GNUC__
#define ARGOT_BACKEND_EXPORT __attribute__((visibility("default")))
#else
#define ARGOT_BACKEND_EXPORT
#endif

/* The plugin's one symbol. `host_version` is the host's ARGOT_BACKEND_VERSION. The result, and all
 * that it points to, stays valid and unchanged for ever. Null says that the plugin can't start. */
ARGOT_BACKEND_EXPORT const ArgotBackend* argot_backend(uint32_t host_version);

#ifdef __cplusplus
}
#endif
