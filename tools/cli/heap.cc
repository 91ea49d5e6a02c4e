#include "tools/cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace argot::tools {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
// Clearing a huge page takes as long as faulting in about this much.
constexpr size_t kInSmallPages = size_t{256} << 10;
// Address space only. Past it, the heap is in small pages again.
constexpr size_t kReserved = size_t{1} << 30;

// Never touched or freed. It is here so that the compiler keeps the allocation.
void* volatile filler = nullptr;

}  // namespace

void PrepareHeap() {
  if (__has_feature(address_sanitizer)) return;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  // Once freed, this is where later allocations come from, in order.
  void* reserved = std::malloc(kReserved);
  if (reserved == nullptr) return;
  const auto start = reinterpret_cast<uintptr_t>(reserved);
  const uintptr_t first_huge_page = (start + kInSmallPages + kHugePage) & ~(kHugePage - 1);
  madvise(reinterpret_cast<void*>(first_huge_page), kReserved - 2 * kHugePage, MADV_HUGEPAGE);
  std::free(reserved);
  // The heap starts at random. Skip ahead, so that each run changes over at the same size.
  filler = std::malloc(first_huge_page - kInSmallPages - start);
}

}  // namespace argot::tools
