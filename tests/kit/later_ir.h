#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace argot::kit {

// The same module as a later host may write it, within this version of the portable IR: each struct
// has grown, flags that mean nothing yet are set, and records of a new kind lie among the rest.
std::vector<uint32_t> AsALaterHostMayWrite(std::span<const uint32_t> words);

}  // namespace argot::kit
