/* What an object file from the cpu target holds. It needs only C99. Objects outlive the library
 * that launches them, so a change here takes a new version, and the old must still be read.
 *
 * For an entry point NAME there is a weak `const ArgotCpuKernel argot_kernel_NAME`. In a module
 * named MODULE it is also argot_kernel_MODULE_NAME, which the generated header uses.
 * The code calls nothing outside the object but memcpy, memmove and memset.
 */
#pragma once

#include <stdint.h>

#include "argot/cpu.h"

enum { ARGOT_CPU_ABI_VERSION = 1, ARGOT_CPU_SCRATCH_ALIGNMENT = 64 };

/* The most groups along each axis. Their product fits the 64 bits that number the groups. */
enum { ARGOT_CPU_MAX_GROUPS_X = 0x7fffffff, ARGOT_CPU_MAX_GROUPS_YZ = 1 << 16 };

typedef struct ArgotCpuDispatch {
  /* The parameters that the entry point uses, in the module's order. An array of buffers takes one
   * for each element. */
  const ArgotCpuArgument* arguments;
  uint32_t group_count[3];
  uint32_t streams; /* If not zero, stores may bypass the caches. It changes no result. */
} ArgotCpuDispatch;

/* Runs the groups from `first` up to `end`, numbered with x fastest. Several threads may run
 * disjoint ranges at once, each with its own `scratch`, which need not be initialized. */
typedef void ArgotCpuEntry(const ArgotCpuDispatch* dispatch, uint64_t first, uint64_t end,
                           void* scratch);

/* One version of an entry point's code. */
struct ArgotCpuKernel {
  uint32_t version; /* ARGOT_CPU_ABI_VERSION. */
  uint32_t lanes;
  uint32_t group_size[3];
  uint32_t grain; /* A range with a multiple of this many groups wastes the fewest lanes. */
  uint64_t argument_count;
  uint64_t scratch_bytes; /* Aligned to ARGOT_CPU_SCRATCH_ALIGNMENT. */
  uint64_t work;          /* A guess at the instructions that `grain` groups take. */
  ArgotCpuEntry* run;
  uint64_t features; /* What it needs of the processor, as features.h numbers them. */
  const char* architecture;
  const ArgotCpuKernel* next; /* The next best version, or null. */
};
