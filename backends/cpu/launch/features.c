#include "backends/cpu/launch/features.h"

#include <stddef.h>

#ifdef __aarch64__

/* Declared here so that this builds for Arm with no C library at hand. */
unsigned long getauxval(unsigned long type);

__attribute__((target("+sve"))) static uint64_t SveBits(void) {
  uint64_t bytes = 0;
  __asm__ volatile("cntb %0" : "=r"(bytes));
  return 8 * bytes;
}

uint64_t argot_cpu_host_features(void) {
  /* Linux's AT_HWCAP and AT_HWCAP2, and in them ASIMD, ATOMICS, ASIMDHP, SVE and SVE2. */
  const uint64_t first = getauxval(16), second = getauxval(26);
  const uint64_t sve = first >> 22 & 1, bits = sve ? SveBits() : 0;
  return (first >> 1 & 1) << 32 | (first >> 8 & 1) << 33 | (first >> 10 & 1) << 34 | sve << 35 |
         (second >> 1 & 1) << 36 | (uint64_t)(bits >= 256) << ARGOT_CPU_SVE_256 |
         (uint64_t)(bits >= 512) << ARGOT_CPU_SVE_512;
}

#else

uint64_t argot_cpu_host_features(void) {
  uint64_t features = 0;
  __builtin_cpu_init();
#define ARGOT_TEST(bit, name) features |= (uint64_t)(__builtin_cpu_supports(name) != 0) << (bit);
  ARGOT_CPU_X86_FEATURES(ARGOT_TEST)
#undef ARGOT_TEST
  return features;
}

#endif

const ArgotCpuKernel* argot_cpu_choose(const ArgotCpuKernel* kernel, uint64_t features,
                                       const char* architecture) {
  for (; kernel != NULL; kernel = kernel->next) {
    if ((kernel->features & ~features) != 0) continue;
    if (architecture == NULL || __builtin_strcmp(kernel->architecture, architecture) == 0) break;
  }
  return kernel;
}
