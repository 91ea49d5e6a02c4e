#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"

namespace argot {

// Calls `work`, so that an internal error or a crash in it says that it was in `step`, a pass or a
// phase. Of nested steps, the innermost is named.
void BlameFailuresOn(std::string_view step, absl::FunctionRef<void()> work);

// This thread's innermost step, or nothing. A signal handler may call it.
std::string_view StepToBlame();

}  // namespace argot
