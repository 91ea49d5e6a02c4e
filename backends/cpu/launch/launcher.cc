#include "backends/cpu/launch/launcher.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <fstream>
#include <mutex>
#include <new>
#include <span>
#include <tuple>

#include "oneapi/tbb/blocked_range.h"
#include "oneapi/tbb/info.h"
#include "oneapi/tbb/parallel_for.h"
#include "oneapi/tbb/task_arena.h"

namespace argot::cpu {
namespace {

// In instructions. Less than this is done sooner than another thread wakes.
constexpr uint64_t kWorkWorthSharing = 50'000;
// Less than this costs more to hand out than to do.
constexpr uint64_t kWorkPerTask = 5'000;

// The most that an instruction moves.
constexpr double kBytesPerInstruction = 64;

std::atomic<bool> is_forked_child = false;

// Zero if it is not known. sysconf would add up caches that no one core can fill.
double LastCacheBytes() {
  double kilobytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kilobytes;
  return kilobytes * 1024;
}

// Whether what the launch writes would leave the caches before anything could read it there.
bool OverflowsCaches(const ArgotCpuKernel& kernel, const ArgotCpuArgument* arguments,
                     uint64_t grains) {
  static const double cache_bytes = LastCacheBytes();
  double bytes = 0;
  for (const ArgotCpuArgument& argument : std::span(arguments, kernel.argument_count))
    bytes += static_cast<double>(argument.size);
  const double work = static_cast<double>(grains) * static_cast<double>(kernel.work);
  return cache_bytes > 0 && std::min(bytes, work * kBytesPerInstruction) > cache_bytes;
}

// Each thread keeps the largest block that it has needed. Group memory can exceed a worker's stack.
void* ThreadScratch(uint64_t bytes) {
  struct alignas(ARGOT_CPU_SCRATCH_ALIGNMENT) Line {
    std::byte bytes[ARGOT_CPU_SCRATCH_ALIGNMENT];
  };
  thread_local std::unique_ptr<Line[]> block;
  thread_local uint64_t lines = 0;
  const uint64_t needed = (bytes + sizeof(Line) - 1) / sizeof(Line);
  if (needed > lines) {
    block = std::make_unique_for_overwrite<Line[]>(needed);
    lines = needed;
  }
  return block.get();
}

}  // namespace

struct Launcher::Pool {
  std::once_flag once;
  std::atomic<bool> is_started = false;
  tbb::task_arena arena;
};

Launcher::Launcher(uint32_t threads, std::optional<OpenMpTeam> team)
    : threads_(threads), team_(team), pool_(std::make_unique<Pool>()) {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; }); });
}

Launcher::~Launcher() {
  // Ending the arena would take locks that the parent's threads may have held.
  if (is_forked_child && has_pool()) std::ignore = pool_.release();
}

bool Launcher::has_pool() const { return pool_->is_started; }

void Launcher::Run(const ArgotCpuKernel& kernel, const ArgotCpuArgument* arguments,
                   std::array<uint32_t, 3> group_count) {
  const auto [x, y, z] = group_count;
  const uint64_t groups = uint64_t{x} * y * z;
  const uint64_t grains = (groups + kernel.grain - 1) / kernel.grain;
  const ArgotCpuDispatch dispatch = {
      arguments, {x, y, z}, OverflowsCaches(kernel, arguments, grains) ? 1U : 0U};
  const auto run = [&](uint64_t first, uint64_t end) {
    kernel.run(&dispatch, first, end, ThreadScratch(kernel.scratch_bytes));
  };
  const uint64_t work = std::max<uint64_t>(kernel.work, 1);
  if (grains <= std::max<uint64_t>(kWorkWorthSharing / work, 1) || threads_ == 1 ||
      is_forked_child) {
    return run(0, groups);
  }

  const uint64_t least = std::max<uint64_t>(kWorkPerTask / work, 1);
  const auto run_grains = [&](uint64_t first, uint64_t end) {
    run(first * kernel.grain, std::min(end * kernel.grain, groups));
  };
  if (team_) return team_->Share(grains, least, threads_, std::cref(run_grains));

  std::call_once(pool_->once, [&] {
    const auto processors = static_cast<uint32_t>(tbb::info::default_concurrency());
    pool_->arena.initialize(
        static_cast<int>(threads_ == 0 ? processors : std::min(threads_, processors)));
    pool_->is_started = true;
  });
  using Range = tbb::blocked_range<uint64_t>;
  pool_->arena.execute([&] {
    tbb::parallel_for(Range(0, grains, least),
                      [&](const Range& range) { run_grains(range.begin(), range.end()); });
  });
}

}  // namespace argot::cpu
