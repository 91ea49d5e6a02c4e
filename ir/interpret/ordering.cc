#include "ir/interpret/ordering.h"

#include <algorithm>

namespace argot::ir::interpret {
namespace {

constexpr Memory kMemories[] = {Memory::kGroup, Memory::kDevice};

constexpr size_t IndexOf(Memory memory) { return static_cast<size_t>(memory); }

}  // namespace

void Ordering::BeginGroup(uint32_t group) {
  group_ = group;
  barrier_ = 0;
  std::ranges::fill(waves_, Wave());
}

void Ordering::Fence(uint32_t wave, uint32_t flags, uint64_t now) {
  for (const Memory memory : kMemories) {
    if ((flags >> IndexOf(memory) & 1) == 0) continue;
    Progress& progress = waves_[wave].progress[IndexOf(memory)];
    progress.fenced = now;
    progress.fenced_for_all = barrier_;
  }
}

void Ordering::WaveBarrier(uint32_t wave, std::span<const uint8_t> lanes, uint64_t now) {
  std::vector<uint64_t>& known = waves_[wave].known;
  known.resize(size_t{wave_size_} * wave_size_);
  for (uint32_t other = 0; other < wave_size_; ++other) {
    uint64_t latest = std::ranges::binary_search(lanes, other) ? now : 0;
    for (const uint32_t lane : lanes) latest = std::max(latest, known[lane * wave_size_ + other]);
    for (const uint32_t lane : lanes) known[lane * wave_size_ + other] = latest;
  }
}

void Ordering::GroupBarrier(uint32_t flags, uint64_t now) {
  barrier_ = now;
  const uint64_t acquired = std::ranges::max_element(waves_, {}, &Wave::acquired)->acquired;
  for (uint32_t wave = 0; wave < waves_.size(); ++wave) {
    Fence(wave, flags, now);
    waves_[wave].acquired = acquired;
    for (Progress& progress : waves_[wave].progress) progress.visible = progress.fenced;
  }
}

void Ordering::Acquire(uint32_t wave, uint64_t address) {
  const auto found = released_.find(address);
  if (found != released_.end()) {
    waves_[wave].acquired = std::max(waves_[wave].acquired, found->second);
  }
}

void Ordering::Release(uint32_t wave, uint64_t address, uint64_t now) {
  for (const Memory memory : kMemories) {
    const Progress& progress = waves_[wave].progress[IndexOf(memory)];
    if (progress.fenced == 0) continue;
    Publish({group_, wave, memory}, progress.fenced, now);
    Publish({group_, kWholeGroup, memory}, progress.fenced_for_all, now);
    released_[address] = now;
  }
}

void Ordering::Publish(const Publisher& publisher, uint64_t up_to, uint64_t now) {
  std::vector<Publication>& list = publications_[publisher];
  if (list.empty() || list.back().up_to < up_to) list.push_back({up_to, now});
}

bool Ordering::WasPublished(const Publisher& publisher, uint64_t time, uint64_t by) const {
  const auto found = publications_.find(publisher);
  if (found == publications_.end()) return false;
  const auto first = std::ranges::lower_bound(found->second, time, {}, &Publication::up_to);
  return first != found->second.end() && first->time <= by;
}

bool Ordering::IsBefore(const Access& earlier, const Access& later, Memory memory) const {
  const uint32_t from = earlier.invocation / wave_size_;
  const uint32_t to = later.invocation / wave_size_;
  if (earlier.group == group_) {
    if (earlier.invocation == later.invocation) return true;
    // A read leaves nothing that a fence would have to make visible.
    const uint64_t visible = waves_[from].progress[IndexOf(memory)].visible;
    if (earlier.time <= (earlier.writes() ? visible : barrier_)) return true;
    if (const std::vector<uint64_t>& known = waves_[to].known; from == to && !known.empty()) {
      const size_t pair =
          later.invocation % wave_size_ * wave_size_ + earlier.invocation % wave_size_;
      if (earlier.time <= known[pair]) return true;
    }
  }
  const uint64_t acquired = waves_[to].acquired;
  return acquired != 0 &&
         (WasPublished({earlier.group, from, memory}, earlier.time, acquired) ||
          WasPublished({earlier.group, kWholeGroup, memory}, earlier.time, acquired));
}

}  // namespace argot::ir::interpret
