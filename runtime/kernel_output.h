#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "argot/backend.h"
#include "runtime/device.h"

// The host's side of `printf` and `assert`. ir/kernel_output.h gives the layout of the buffer.
namespace argot::runtime {

inline constexpr uint64_t kDefaultOutputBytes = 4 << 20;

// Before a launch.
absl::Status ClearOutput(Buffer& buffer, ArgotStream stream);

// Waits for the launch, and adds what it printed to `text`: one invocation's messages after
// another's, by their positions in the dispatch, so that every target gives the same. Aborted means
// that an assertion failed, and ResourceExhausted that the buffer could not hold every message.
absl::Status ReadOutput(const Buffer& buffer, ArgotStream stream,
                        const std::map<uint32_t, std::string>& strings, std::string& text);

}  // namespace argot::runtime
