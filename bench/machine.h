#pragma once

#include <string>

namespace argot::bench {

// A few lines on what a figure depends on: the processor, the load, the clock's governor and the
// compiler of the peers.
std::string MachineBanner();

// Runs this many floating-point operations, as independent multiply-adds in the widest vectors that
// the processor has. Timed, it gives one thread's peak.
void DoArithmetic(double operations);

}  // namespace argot::bench
