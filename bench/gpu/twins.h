#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "bench/cpu/runners.h"

namespace argot::bench::gpu {

// twins.cu as PTX, from the newest of the files sm_NN.ptx in `folder` that runs on a GPU of this
// compute capability. Unavailable if there is none.
absl::StatusOr<std::string> ReadTwins(const std::string& folder, uint32_t capability);

// Launches the twins through the CUDA driver alone, on the first GPU.
absl::StatusOr<cpu::Runner> WithNvcc(const cpu::Problem& problem, const std::string& folder);

// Only moves the problem's bytes, or only does its operations.
absl::StatusOr<cpu::Runner> WithFloor(const cpu::Problem& problem, const std::string& folder);

}  // namespace argot::bench::gpu
