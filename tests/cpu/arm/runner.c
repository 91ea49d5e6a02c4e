/* Runs the kernel `main` that it is linked with, on Linux for AArch64, with no C library.
 *
 * Its input is 64-bit words and bytes: the three counts of groups, the number of buffers, and each
 * buffer's size and contents. Its output is the features of the version that ran, and the buffers.
 * Each buffer ends at a page that may not be touched.
 */
#include <stddef.h>

#include "backends/cpu/launch/features.h"

extern const ArgotCpuKernel argot_kernel_main;

enum { kRead = 63, kWrite = 64, kExit = 93, kMmap = 222, kMprotect = 226 };
enum { kPage = 1 << 16, kMaxBuffers = 32 };
enum { kBadInput = 2, kNoVersion = 3 };

static const uint64_t* auxiliary;

static int64_t Call(int64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
#ifdef __aarch64__
  register int64_t x8 __asm__("x8") = number;
  register uint64_t x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
  register uint64_t x3 __asm__("x3") = d, x4 __asm__("x4") = -1, x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return (int64_t)x0;
#else /* For the linter. */
  return number + (int64_t)(a + b + c + d);
#endif
}

static void Transfer(int call, const void* data, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    const int64_t count = Call(call, call == kWrite, (uint64_t)data + done, size - done, 0);
    if (count <= 0) Call(kExit, kBadInput, 0, 0, 0);
    done += count;
  }
}

static void* Allocate(uint64_t size) {
  const uint64_t whole = (size + kPage - 1) / kPage * kPage;
  const uint64_t start =
      Call(kMmap, 0, whole + kPage, /* read, write */ 3, /* private, anonymous */ 0x22);
  Call(kMprotect, start + whole, kPage, 0, 0);
  return (void*)(start + whole - size);
}

unsigned long getauxval(unsigned long type) {
  for (const uint64_t* pair = auxiliary; pair[0] != 0; pair += 2) {
    if (pair[0] == type) return pair[1];
  }
  return 0;
}

void* memmove(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const size_t at = to < from ? i : size - 1 - i;
    ((char*)to)[at] = ((const char*)from)[at];
  }
  return to;
}

void* memcpy(void* to, const void* from, size_t size) { return memmove(to, from, size); }

void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) ((char*)to)[i] = (char)byte;
  return to;
}

int strcmp(const char* a, const char* b) {
  for (; *a != 0 && *a == *b; ++a) ++b;
  return *a - *b;
}

/* The stack holds the count of arguments, those, the environment and the auxiliary vector. */
void Start(const uint64_t* stack) {
  for (auxiliary = stack + stack[0] + 2; *auxiliary++ != 0;) {
  }
  const ArgotCpuKernel* kernel =
      argot_cpu_choose(&argot_kernel_main, argot_cpu_host_features(), NULL);
  if (kernel == NULL) Call(kExit, kNoVersion, 0, 0, 0);

  uint64_t header[4] = {0};
  Transfer(kRead, header, sizeof(header));
  if (header[3] > kMaxBuffers) Call(kExit, kBadInput, 0, 0, 0);
  ArgotCpuArgument buffers[kMaxBuffers] = {0};
  for (uint64_t i = 0; i < header[3]; ++i) {
    Transfer(kRead, &buffers[i].size, sizeof(uint64_t));
    buffers[i].data = Allocate(buffers[i].size);
    Transfer(kRead, buffers[i].data, buffers[i].size);
  }
  const ArgotCpuDispatch dispatch = {buffers, {header[0], header[1], header[2]}, 0};
  kernel->run(&dispatch, 0, header[0] * header[1] * header[2], Allocate(kernel->scratch_bytes));

  Transfer(kWrite, &kernel->features, sizeof(uint64_t));
  for (uint64_t i = 0; i < header[3]; ++i) Transfer(kWrite, buffers[i].data, buffers[i].size);
  Call(kExit, 0, 0, 0, 0);
}

#ifdef __aarch64__
__asm__(".globl _start\n_start: mov x0, sp\nb Start");
#endif
