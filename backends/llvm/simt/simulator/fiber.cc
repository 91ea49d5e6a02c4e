#include "backends/llvm/simt/simulator/fiber.h"

#include <cstdint>

namespace argot::simt::simulator {
namespace {

// A stack as SwitchFiber leaves it, on x86-64.
struct Suspended {
  uint64_t registers[6];
  void (*resume)();
  void (*caller)();  // None, but a function expects room for one.
};

}  // namespace

Fiber MakeFiber(void* top, void (*body)()) {
  Suspended* frame = static_cast<Suspended*>(top) - 1;
  *frame = {{}, body, nullptr};
  return frame;
}

[[gnu::naked]] void SwitchFiber(Fiber* /*from*/, Fiber /*to*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi); mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

}  // namespace argot::simt::simulator
