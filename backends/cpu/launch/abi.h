/* What an object file from the cpu target holds. It needs only C99.
 *
 * For an entry point NAME there are two symbols:
 *   const ArgotCpuKernel argot_kernel_NAME;
 *   ArgotCpuEntry argot_run_NAME;
 * The code calls nothing outside the object but memcpy, memmove and memset.
 */
#pragma once

#include <stdint.h>

enum { ARGOT_CPU_ABI_VERSION = 1, ARGOT_CPU_SCRATCH_ALIGNMENT = 64 };

/* A buffer, or a whole block of uniforms. */
typedef struct ArgotCpuArgument {
  void* data;
  uint64_t size; /* In bytes. */
} ArgotCpuArgument;

typedef struct ArgotCpuDispatch {
  /* The parameters that the entry point uses, in the module's order. An array of buffers takes one
   * for each element. */
  const ArgotCpuArgument* arguments;
  uint32_t group_count[3];
} ArgotCpuDispatch;

/* Runs the groups from `first` up to `end`, numbered with x fastest. Several threads may run
 * disjoint ranges at once, each with its own `scratch`, which need not be initialized. */
typedef void ArgotCpuEntry(const ArgotCpuDispatch* dispatch, uint64_t first, uint64_t end,
                           void* scratch);

typedef struct ArgotCpuKernel {
  uint32_t version; /* ARGOT_CPU_ABI_VERSION. */
  uint32_t lanes;
  uint32_t group_size[3];
  uint32_t grain;         /* A range with a multiple of this many groups wastes the fewest lanes. */
  uint64_t scratch_bytes; /* Aligned to ARGOT_CPU_SCRATCH_ALIGNMENT. */
  uint64_t work;          /* A guess at the instructions that `grain` groups take. */
  ArgotCpuEntry* run;
} ArgotCpuKernel;
