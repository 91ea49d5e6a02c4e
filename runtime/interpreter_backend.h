#pragma once

#include "argot/backend.h"

namespace argot::runtime {

// The reference interpreter as the target `interpreter`, for Loader::Add. Its artifact is the
// portable IR, and its device is the host.
const ArgotBackend* InterpreterBackend();

}  // namespace argot::runtime
