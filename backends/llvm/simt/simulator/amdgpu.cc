#include "backends/llvm/simt/simulator/plugin.h"

const ArgotBackend* argot_backend(uint32_t host_version) {
  return argot::simt::simulator::Impersonate("amdgpu", "gfx942", host_version);
}
