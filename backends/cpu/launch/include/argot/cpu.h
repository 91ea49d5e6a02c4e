/* Launches kernels that argotc compiled ahead of time for the CPU. It needs only C99.
 *
 * Call the typed functions of the header that `argotc -header` writes, and link with the object and
 * with -largot-cpu. Any function here may be called from several threads at once.
 */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An entry point, with a version of its code for each architecture. The object defines it. */
typedef struct ArgotCpuKernel ArgotCpuKernel;

/* A buffer, or a whole block of uniforms. This struct never grows. */
typedef struct ArgotCpuArgument {
  const void* data;
  uint64_t size; /* In bytes. */
} ArgotCpuArgument;

/* They are numbered as the ARGOT_STATUS_ constants are. */
enum {
  ARGOT_CPU_OK = 0,
  ARGOT_CPU_INVALID = 1,      /* There are too many groups. */
  ARGOT_CPU_UNSUPPORTED = 2,  /* The object has no version that may run here. */
  ARGOT_CPU_OUT_OF_MEMORY = 4 /* Memory or threads ran out. Some groups may have run. */
};

/* Runs the groups, and returns one of the above when they are done. The generated header makes the
 * list of arguments. */
__attribute__((visibility("default"))) int argot_cpu_launch(const ArgotCpuKernel* kernel,
                                                            const ArgotCpuArgument* arguments,
                                                            uint32_t groups_x, uint32_t groups_y,
                                                            uint32_t groups_z);

/* The name of the version that a launch would run, or null if it would fail. It is the best that
 * this processor can run, unless the variable ARGOT_CPU_ARCH named another at the first call. */
__attribute__((visibility("default"))) const char* argot_cpu_architecture(
    const ArgotCpuKernel* kernel);

/* Why this thread's last failed call failed. The text lasts until the next one does. */
__attribute__((visibility("default"))) const char* argot_cpu_error(void);

/* Later launches use at most this many threads, the caller among them. 0, the default, means one
 * for each processor. */
__attribute__((visibility("default"))) void argot_cpu_set_threads(uint32_t threads);

#ifdef __cplusplus
}
#endif
