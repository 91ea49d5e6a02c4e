// A stack that takes turns with others on one thread. The C library's contexts would make a system
// call at each turn, which would be most of a simulation's time.
#pragma once

namespace argot::simt::simulator {

// Where a fiber that is not running left off.
using Fiber = void*;

// `top` is the end of its stack, aligned to 16 bytes. `body` must end by switching away.
Fiber MakeFiber(void* top, void (*body)());

// Leaves the running fiber in `from`, and returns when another switches to that.
void SwitchFiber(Fiber* from, Fiber to);

}  // namespace argot::simt::simulator
