/* Argot's compiler and runtime, for a program that embeds them. It needs only C99. Link -largot.
 *
 * Compile a source to an ArgotProgram, open a device as an ArgotContext, load an entry point on it
 * as an ArgotFunction, and launch that.
 *
 *  - A function that can fail returns null or an ArgotError, and writes its result only on success.
 *    None prints, exits or lets an exception out.
 *  - Any function may be called from several threads at once, on the same handles too.
 *  - Release handles in any order, once each. Each keeps alive what it needs, and null is allowed.
 *  - Set a struct's `struct_size` to its size. Zero is the default of every other field. These
 *    structs only ever grow at their end, and constants are never renumbered.
 *  - What is passed in is needed only until the function returns. A string that comes back lasts as
 *    long as its handle, and is followed by a zero.
 *  - The child of a fork may compile, and may use a context that has ARGOT_DEVICE_HOST_MEMORY.
 */
#pragma once

#include <stdint.h>
#include <string.h>

/* Strings, statuses, settings, streams, textures and their constants are those of the plugins. */
#include "argot/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Goes up when this header grows. */
#define ARGOT_API_VERSION 1

typedef struct ArgotProgram ArgotProgram;   /* The code of one source, for one or more targets. */
typedef struct ArgotContext ArgotContext;   /* An open device. */
typedef struct ArgotBuffer ArgotBuffer;     /* Bytes on a device. */
typedef struct ArgotImage ArgotImage;       /* A texture on a device. */
typedef struct ArgotFunction ArgotFunction; /* An entry point on a device. */
typedef struct ArgotSequence ArgotSequence; /* Launches that were recorded. */

static inline ArgotString argot_string(const char* text) {
  const ArgotString string = {text, strlen(text)};
  return string;
}

/* The library's, such as "0.1.0". */
ArgotString argot_version(void);

typedef struct ArgotError {
  uint32_t struct_size;
  ArgotStatus status;
  ArgotString message;     /* For people. A compile's has every diagnostic, with its source line. */
  ArgotString diagnostics; /* A compile's, as a line of JSON for each; otherwise empty. */
} ArgotError;

void argot_error_release(ArgotError* error);

/* Adds a plugin to those on ARGOT_PLUGIN_PATH and in the folder `argot` beside this library. */
ArgotError* argot_load_plugin(ArgotString path);

/* ---- Programs ---- */

/* A file. If the `data` of its contents is null, they are read from the path `name`. This struct
 * never grows. */
typedef struct ArgotSource {
  ArgotString name;
  ArgotString contents;
} ArgotSource;

/* The code is for another runtime than Argot's, so it has the layouts that argotc would give it. */
enum { ARGOT_TARGET_OTHER_RUNTIME = 1 };

/* What to compile for. A context has the one for its device. */
typedef struct ArgotTargetChoice {
  uint32_t struct_size;
  uint32_t flags;   /* ARGOT_TARGET_ flags. */
  ArgotString name; /* Such as "cpu" or "ptx". */
  ArgotString architecture;
  ArgotString format;
  const ArgotSetting* settings; /* The plugin's own options. */
  uint64_t setting_count;
} ArgotTargetChoice;

enum {
  ARGOT_BUILD_UNCACHED = 1,  /* Neither read nor write the disk cache. */
  ARGOT_BUILD_REPORT = 2,    /* Collect the report. Such a compile is never cached. */
  ARGOT_BUILD_ROW_MAJOR = 4, /* How matrices are stored where the source doesn't say. */
  ARGOT_BUILD_COLUMN_MAJOR = 8,
  /* Only check the source, for no target. The program has its warnings and its declarations. */
  ARGOT_BUILD_CHECK_ONLY = 16,
  /* Each entry point with no barrier gains `uniform uint3 argot_invocations`. An invocation at or
   * past that along any axis does nothing, so a launch need not be of whole groups. */
  ARGOT_BUILD_MASK_SURPLUS = 32
};

/* Zero is the default, so a bare level is refused and not taken for another. */
enum {
  ARGOT_OPTIMIZE_DEFAULT = 0, /* As -O2. */
  ARGOT_OPTIMIZE_0 = 0x100,
  ARGOT_OPTIMIZE_1 = 0x101,
  ARGOT_OPTIMIZE_2 = 0x102,
  ARGOT_OPTIMIZE_3 = 0x103
};

typedef struct ArgotCompileOptions {
  uint32_t struct_size;
  uint32_t build_flags;   /* ARGOT_BUILD_ flags. */
  uint32_t compile_flags; /* ARGOT_COMPILE_ flags. */
  uint32_t optimization;  /* An ARGOT_OPTIMIZE_ constant. */
  uint32_t fp_mode;       /* An ARGOT_FP_ constant. */
  uint32_t wave_size;     /* For entry points that don't state one. */

  ArgotSource source;                      /* A name that ends in .hlsl makes it HLSL. */
  const ArgotTargetChoice* const* targets; /* At least one, unless it is only checked. */
  uint64_t target_count;

  const ArgotString* entry_points; /* By default, each compute entry point. */
  uint64_t entry_point_count;
  const ArgotString* generic_arguments; /* Types or integers, for the entry points in order. */
  uint64_t generic_argument_count;
  const ArgotString* conformances; /* "TYPE:INTERFACE" or "TYPE:INTERFACE=ID". */
  uint64_t conformance_count;
  const ArgotSetting* defines;
  uint64_t define_count;
  const ArgotString* include_paths;
  uint64_t include_path_count;
  /* Found by `import` and `#include` before any on disk: "a.slang" is the module `a`. */
  const ArgotSource* files;
  uint64_t file_count;
  /* The same, but they join the program with no `import`. What they `export` defines the constants
   * and types that it declares `extern`. */
  const ArgotSource* linked_files;
  uint64_t linked_file_count;
} ArgotCompileOptions;

/* Fails if any target does. */
ArgotError* argot_program_compile(const ArgotCompileOptions* options, ArgotProgram** program);
/* A saved program needs no source to run, and every later version of Argot reads it. The file is
 * replaced in one step. */
ArgotError* argot_program_save(ArgotProgram* program, ArgotString path);
/* The file is code that will run in this process, so trust it as you would a shared library. */
ArgotError* argot_program_load(const ArgotSource* saved, ArgotProgram** program);
void argot_program_release(ArgotProgram* program);

typedef struct ArgotProgramInfo {
  uint32_t struct_size;
  uint32_t is_from_cache;
  uint64_t target_count;
} ArgotProgramInfo;

const ArgotProgramInfo* argot_program_info(ArgotProgram* program);

enum {
  /* Of one target. */
  ARGOT_PART_CODE = 0,
  ARGOT_PART_REFLECTION = 1, /* JSON: the entry points, and the parameters with their layouts. */
  /* Of the whole program. */
  ARGOT_PART_SAVED = 2,         /* What argot_program_save writes. */
  ARGOT_PART_WARNINGS = 3,      /* As an error's `message`. */
  ARGOT_PART_WARNINGS_JSON = 4, /* As an error's `diagnostics`. */
  ARGOT_PART_REPORT = 5,        /* Text. These three need ARGOT_BUILD_REPORT. */
  ARGOT_PART_REPORT_JSON = 6,
  ARGOT_PART_REPORT_HTML = 7,
  /* JSON: the source's functions and their signatures. It needs ARGOT_BUILD_CHECK_ONLY. */
  ARGOT_PART_DECLARATIONS = 8
};

/* `target` is an index into the targets that were compiled for; 0 for a part of the whole. */
ArgotError* argot_program_get(ArgotProgram* program, uint32_t part, uint32_t target,
                              ArgotString* contents);

/* ---- Devices and their memory ---- */

typedef struct ArgotContextOptions {
  uint32_t struct_size;
  uint32_t index;     /* Among the target's devices. */
  ArgotString target; /* By default "cpu". "interpreter" is the reference interpreter. */
  uint32_t threads;   /* For a device that runs on the host's threads; by default all of them. */
  uint32_t reserved;
  const ArgotSetting* settings; /* The plugin's own options. */
  uint64_t setting_count;
  /* Is given what a kernel prints, on the thread that launched it, with no lock held. By default
   * the text is dropped. */
  void (*print)(void* print_data, ArgotString text);
  void* print_data;
} ArgotContextOptions;

typedef struct ArgotContextInfo {
  uint32_t struct_size;
  uint32_t flags; /* ARGOT_DEVICE_ flags. */
  ArgotString name;
  const ArgotTargetChoice* target;
  uint64_t buffer_alignment; /* Of memory for a buffer parameter, beyond its elements' own. */
} ArgotContextInfo;

ArgotError* argot_context_open(const ArgotContextOptions* options, ArgotContext** context);
void argot_context_release(ArgotContext* context);
const ArgotContextInfo* argot_context_info(ArgotContext* context);
/* Waits for the stream's launches, and reports a kernel's fault. A release waits only for stream
 * zero, so call this before releasing what another stream is using. */
ArgotError* argot_context_wait(ArgotContext* context, ArgotStream stream);

/* It starts as a copy of `data`, or as zeros if that is null. */
ArgotError* argot_buffer_create(ArgotContext* context, const void* data, uint64_t size,
                                ArgotBuffer** buffer);
/* Its contents are undefined, which saves a copy to a GPU. */
ArgotError* argot_buffer_allocate(ArgotContext* context, uint64_t size, ArgotBuffer** buffer);
/* Wraps memory that the caller keeps alive: a host pointer for cpu, a device pointer for a GPU. */
ArgotError* argot_buffer_borrow(ArgotContext* context, uint64_t address, uint64_t size,
                                ArgotBuffer** buffer);
void argot_buffer_release(ArgotBuffer* buffer);
uint64_t argot_buffer_size(ArgotBuffer* buffer);
/* What a kernel's pointer to the first byte holds, or 0 if the device has no pointers. */
uint64_t argot_buffer_address(ArgotBuffer* buffer);
/* These two wait for the stream's launches, and return when the copy is done. */
ArgotError* argot_buffer_write(ArgotBuffer* buffer, ArgotStream stream, uint64_t offset,
                               const void* data, uint64_t size);
ArgotError* argot_buffer_read(ArgotBuffer* buffer, ArgotStream stream, uint64_t offset, void* data,
                              uint64_t size);

/* `data` holds every level, the largest first. */
ArgotError* argot_image_create(ArgotContext* context, const ArgotTextureInfo* info,
                               const void* data, uint64_t size, ArgotImage** image);
void argot_image_release(ArgotImage* image);
/* Waits for stream zero, then copies the whole of the largest level. */
ArgotError* argot_image_read(ArgotImage* image, void* data, uint64_t size);

/* ---- Launching ---- */

typedef struct ArgotFunctionInfo {
  uint32_t struct_size;
  uint32_t group_size[3];
  ArgotString name;
} ArgotFunctionInfo;

/* Takes the first of the program's targets whose code the device accepts. An empty name stands for
 * the only entry point. */
ArgotError* argot_function_load(ArgotContext* context, ArgotProgram* program,
                                ArgotString entry_point, ArgotFunction** function);
void argot_function_release(ArgotFunction* function);
const ArgotFunctionInfo* argot_function_info(ArgotFunction* function);
/* The number, never zero, that stands in this function's launches for a name such as `x` or
 * `scene.lights[2].color`. */
ArgotError* argot_function_find(ArgotFunction* function, ArgotString name, uint32_t* slot);
/* The type of what a slot stands for, in the JSON of reflection. */
ArgotError* argot_function_slot_type(ArgotFunction* function, uint32_t slot, ArgotString* type);

enum {
  /* For a uniform: `size` bytes at `data`, in C's layout. */
  ARGOT_VALUE_BYTES = 0,
  /* For a buffer or a pointer: the ArgotBuffer `data`; */
  ARGOT_VALUE_BUFFER = 1,
  /* or `size` bytes of it from `offset`; */
  ARGOT_VALUE_RANGE = 2,
  /* or, with ARGOT_DEVICE_FLAT_MEMORY, `size` bytes of the caller's at the address `offset`. */
  ARGOT_VALUE_MEMORY = 3,
  ARGOT_VALUE_IMAGE = 4,  /* For a texture: the ArgotImage `data`. */
  ARGOT_VALUE_SAMPLER = 5 /* For a sampler: the ArgotSampler at `data`. */
};

/* An argument. This struct never grows. */
typedef struct ArgotValue {
  uint32_t kind; /* An ARGOT_VALUE_ constant. */
  uint32_t slot; /* From argot_function_find, or 0 to go by `name`. */
  ArgotString name;
  const void* data;
  uint64_t offset;
  uint64_t size;
} ArgotValue;

typedef struct ArgotDispatch {
  uint32_t struct_size;
  uint32_t group_count[3]; /* If any is zero, nothing runs. */
  /* Each parameter that the kernel uses needs a value, but for a specialization constant. Nothing
   * stays bound from one launch to the next. */
  const ArgotValue* values;
  uint64_t value_count;
} ArgotDispatch;

/* May return before the kernel ends. Later work on the stream sees all that it wrote. */
ArgotError* argot_function_launch(ArgotFunction* function, ArgotStream stream,
                                  const ArgotDispatch* dispatch);

ArgotError* argot_sequence_create(ArgotContext* context, ArgotSequence** sequence);
void argot_sequence_release(ArgotSequence* sequence);
/* Checks a launch and appends it, without running it. The sequence copies uniforms and keeps
 * buffers alive; memory of the caller's must last through every replay. */
ArgotError* argot_sequence_record(ArgotSequence* sequence, ArgotFunction* function,
                                  const ArgotDispatch* dispatch);
/* Makes the launches in order, `count` times over, and stops at the first that fails. */
ArgotError* argot_sequence_replay(ArgotSequence* sequence, ArgotStream stream, uint64_t count);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
