#pragma once

#include <cstdint>

#include "argot/backend.h"

namespace argot::simt::simulator {

// The real plugin of `target`, with a simulated GPU in place of its driver. The GPU is of the
// architecture in $SIMULATED_ARCH, or else `architecture`. Null if the real one doesn't load.
const ArgotBackend* Impersonate(const char* target, const char* architecture,
                                uint32_t host_version);

}  // namespace argot::simt::simulator
