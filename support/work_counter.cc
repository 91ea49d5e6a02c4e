#include "support/work_counter.h"

#include <cstdlib>
#include <utility>

namespace argot {
namespace {

// Written only while the program or the plugin is being loaded.
constinit std::array<std::string_view, work_internal::kMaxCounters> names = {};
constinit size_t name_count = 0;

}  // namespace

size_t work_internal::Register(std::string_view name) noexcept {
  if (name_count == names.size()) std::abort();
  names[name_count] = name;
  return name_count++;
}

std::vector<WorkCount> TakeWorkCounts() {
  const auto counts = std::exchange(work_internal::counts, {});
  std::vector<WorkCount> taken;
  for (size_t slot = 0; slot < name_count; ++slot) {
    if (counts[slot] != 0) taken.push_back({names[slot], counts[slot]});
  }
  std::ranges::sort(taken, {}, &WorkCount::name);
  return taken;
}

}  // namespace argot
