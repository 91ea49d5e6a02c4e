#pragma once

#include "absl/functional/function_ref.h"

namespace argot {

// Calls `work` on this thread, but on a stack that is large enough for the deepest program within
// Argot's limits, however small the thread's own is. Only the pages that it touches cost memory.
// Exceptions pass through. Inside such a call, another just calls its `work`.
void RunOnLargeStack(absl::FunctionRef<void()> work);

template <typename Work>
auto OnLargeStack(Work&& work) {
  decltype(work()) result = {};
  RunOnLargeStack([&] { result = work(); });
  return result;
}

// Whether code whose depth the input decides must now refuse to go deeper. Each limit bounds one
// kind of nesting, and this bounds their product. It is false on a thread's own stack.
bool IsStackLow();

}  // namespace argot
