// Shows ctypes what the mock CUDA driver was last asked to launch.

#include <cstdint>
#include <cstring>

#include "backends/llvm/simt/testing/mock_gpu.h"

extern "C" [[gnu::visibility("default")]] uint64_t last_stream() {
  return argot_mock_gpu()->launches.back().stream;
}

// Of the first argument, which is a buffer.
extern "C" [[gnu::visibility("default")]] uint64_t last_address() {
  uint64_t address = 0;
  std::memcpy(&address, argot_mock_gpu()->launches.back().arguments.data(), sizeof(address));
  return address;
}
