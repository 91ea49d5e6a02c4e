/* What generated code may need of a processor. The code generator turns on nothing else, so these
 * are all that must be tested before it runs. It needs only C99, and no C library on x86.
 */
#pragma once

#include <stdint.h>

#include "backends/cpu/launch/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* FEATURE(bit, LLVM's name). Objects hold the bits, so none is ever given another meaning. */
/* clang-format off */
#define ARGOT_CPU_X86_FEATURES(FEATURE) \
  FEATURE(0, "sse4.1") FEATURE(1, "sse4.2") FEATURE(2, "popcnt") FEATURE(3, "avx") \
  FEATURE(4, "f16c") FEATURE(5, "fma") FEATURE(6, "bmi") FEATURE(7, "bmi2") FEATURE(8, "lzcnt") \
  FEATURE(9, "avx2") FEATURE(10, "avx512f") FEATURE(11, "avx512cd") FEATURE(12, "avx512dq") \
  FEATURE(13, "avx512bw") FEATURE(14, "avx512vl") FEATURE(15, "avx512vbmi") \
  FEATURE(16, "avx512vbmi2") FEATURE(17, "avx512vpopcntdq")
#define ARGOT_CPU_ARM_FEATURES(FEATURE) \
  FEATURE(32, "neon") FEATURE(33, "lse") FEATURE(34, "fullfp16") FEATURE(35, "sve") \
  FEATURE(36, "sve2")
/* clang-format on */

/* SVE vectors of at least this many bits. */
enum { ARGOT_CPU_SVE_256 = 48, ARGOT_CPU_SVE_512 = 49 };

/* Those that this processor and its operating system support. */
uint64_t argot_cpu_host_features(void);

/* The first version that needs only `features` and, unless that is null, is for `architecture`.
 * Null if there is none. */
const ArgotCpuKernel* argot_cpu_choose(const ArgotCpuKernel* kernel, uint64_t features,
                                       const char* architecture);

#ifdef __cplusplus
}
#endif
