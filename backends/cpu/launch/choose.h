#pragma once

#include <cstdint>
#include <stdexcept>

#include "backends/cpu/launch/abi.h"

namespace argot::cpu {

class NoVersionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What ARGOT_CPU_ARCH said when this was first called. Null if it leaves the choice open.
const char* ForcedArchitecture();

// The best version of `kernel` for a processor with `features`, or the one for `forced` unless that
// is null. Throws a NoVersionError that names what is lacking.
const ArgotCpuKernel& ChooseVersion(const ArgotCpuKernel& kernel, uint64_t features,
                                    const char* forced);

// For this processor and ARGOT_CPU_ARCH.
const ArgotCpuKernel& ChooseVersion(const ArgotCpuKernel& kernel);

}  // namespace argot::cpu
