#include "support/large_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>

#if __has_feature(address_sanitizer)
#include <sanitizer/common_interface_defs.h>
#endif

namespace argot {
namespace {

// An instrumented function has a larger frame.
constexpr size_t kMegabyte = size_t{__has_feature(address_sanitizer) ? 5 : 1} << 20;
constexpr size_t kStackBytes = 256 * kMegabyte;
constexpr size_t kGuardBytes = size_t{1} << 20;
// The rest is for the code that later walks what was built, and doesn't ask.
constexpr size_t kUsableBytes = 96 * kMegabyte;

// Where the stack that is in use lies, which AddressSanitizer must be told.
struct Extent {
  const void* bottom = nullptr;
  size_t size = 0;
};

#if __has_feature(address_sanitizer)
void Leave(void** saved, Extent to) { __sanitizer_start_switch_fiber(saved, to.bottom, to.size); }
void Arrive(void* saved, Extent& from) {
  __sanitizer_finish_switch_fiber(saved, &from.bottom, &from.size);
}
#else
void Leave(void** /*saved*/, Extent /*to*/) {}
void Arrive(void* /*saved*/, Extent& /*from*/) {}
#endif

struct Call {
  absl::FunctionRef<void()> work;
  uintptr_t low_mark;
  std::exception_ptr thrown = {};
};

thread_local Call* current_call = nullptr;

void Begin() {
  Extent outer;
  Arrive(nullptr, outer);
  try {
    current_call->work();
  } catch (...) {
    current_call->thrown = std::current_exception();
  }
  Leave(nullptr, outer);
}

}  // namespace

void RunOnLargeStack(absl::FunctionRef<void()> work) {
  if (current_call != nullptr) return work();
  void* const stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack, kGuardBytes, PROT_NONE);
  // Clearing a huge page would take longer than a small compile.
  madvise(stack, kStackBytes, MADV_NOHUGEPAGE);

  ucontext_t outer;
  ucontext_t inner;
  getcontext(&inner);
  inner.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kStackBytes};
  inner.uc_link = &outer;
  makecontext(&inner, Begin, 0);

  Call call{work, reinterpret_cast<uintptr_t>(stack) + kStackBytes - kUsableBytes};
  current_call = &call;
  void* saved = nullptr;
  Extent extent{stack, kStackBytes};
  // Not swapcontext, of which AddressSanitizer warns in every process.
  volatile bool has_begun = false;
  getcontext(&outer);
  if (!has_begun) {
    has_begun = true;
    Leave(&saved, extent);
    setcontext(&inner);
  }
  Arrive(saved, extent);
  current_call = nullptr;
  munmap(stack, kStackBytes);
  if (call.thrown) std::rethrow_exception(call.thrown);
}

bool IsStackLow() {
  return current_call != nullptr &&
         reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < current_call->low_mark;
}

}  // namespace argot
