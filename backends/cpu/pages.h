#pragma once

#include <cstddef>
#include <memory>

namespace argot::cpu {

// Uninitialized memory that is aligned to 128 bytes, and on huge pages if it is large.
std::shared_ptr<std::byte> AllocatePages(size_t bytes);

}  // namespace argot::cpu
