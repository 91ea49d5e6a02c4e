#include "backends/cpu/pages.h"

#include <sys/mman.h>

#include <new>

namespace argot::cpu {
namespace {

constexpr std::align_val_t kTwoLines{128};
constexpr size_t kHugePage = 2 << 20;
// Asked for this much, a sanitizer's allocator ends the process.
constexpr size_t kAddressSpace = size_t{1} << 47;

}  // namespace

std::shared_ptr<std::byte> AllocatePages(size_t bytes) {
  if (bytes >= kAddressSpace) throw std::bad_alloc();
  void* start = ::operator new(bytes, kTwoLines);
  std::shared_ptr<std::byte> memory(static_cast<std::byte*>(start),
                                    [](std::byte* data) { ::operator delete(data, kTwoLines); });
  // It is only advice, so a refusal is no error.
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return memory;
}

}  // namespace argot::cpu
