#include "passes/lanes/access_pattern.h"

#include <algorithm>
#include <bit>
#include <compare>
#include <utility>
#include <vector>

namespace argot::passes {
namespace {

constexpr uint32_t kBankBytes = 4;
constexpr uint64_t kWidestAccess = 16;
// Lanes share an address at least this many at a time in a broadcast.
constexpr uint32_t kLeastSharers = 4;

struct Address {
  friend auto operator<=>(const Address&, const Address&) = default;
  bool HasBaseOf(const Address& other) const {
    return unknown == other.unknown && multiple == other.multiple;
  }

  int64_t unknown, multiple, offset;
};

uint64_t Distance(int64_t from, int64_t to) { return static_cast<uint64_t>(to) - from; }

// The banks serve as many lanes at once as would fill them. Lanes may share a word for free.
uint32_t BankWays(const Row& offsets, const LaneMask& mask, uint64_t bytes, uint32_t banks) {
  const uint64_t piece = std::min(kWidestAccess, uint64_t{1} << std::countr_zero(bytes));
  const size_t at_once = std::max<size_t>(1, banks / std::max<uint64_t>(1, piece / kBankBytes));
  uint32_t ways = 1;
  for (size_t first = 0; first < kMaxLanes; first += at_once) {
    std::vector<std::pair<uint64_t, uint64_t>> words;  // By bank.
    for (size_t lane = first; lane < std::min<size_t>(first + at_once, kMaxLanes); ++lane) {
      for (uint64_t byte = 0; mask[lane] && byte < piece; byte += kBankBytes) {
        const uint64_t word = (offsets[lane] + byte) / kBankBytes;
        words.emplace_back(word % banks, word);
      }
    }
    std::ranges::sort(words);
    words.erase(std::ranges::unique(words).begin(), words.end());
    for (size_t i = 0, start = 0; i < words.size(); ++i) {
      if (words[i].first != words[start].first) start = i;
      ways = std::max<uint32_t>(ways, i - start + 1);
    }
  }
  return ways;
}

void KeepLeast(uint64_t& least, uint64_t distance) {
  if (least == 0 || distance < least) least = distance;
}

}  // namespace

AccessPattern PatternOf(const LaneValue& address, const LaneMask& mask, uint64_t bytes,
                        uint32_t banks) {
  std::vector<Address> all;
  for (size_t lane = 0; lane < kMaxLanes; ++lane) {
    if (!mask[lane]) continue;
    all.push_back({address.classes[lane], address.multiples[lane], address.offsets[lane]});
  }
  AccessPattern pattern{.segments = 0, .lanes = static_cast<uint32_t>(all.size()), .runs = 0};
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  pattern.addresses = all.size();

  uint64_t stride = 0, multiple_stride = 0, next_segment = 0;
  for (size_t i = 0, base = 0, run = 0; i < all.size(); ++i) {
    if (!all[i].HasBaseOf(all[base])) {
      if (all[i].unknown == all[base].unknown) {
        KeepLeast(multiple_stride, Distance(all[base].multiple, all[i].multiple));
      }
      base = i;
      next_segment = 0;
    }
    if (i == base || Distance(all[i - 1].offset, all[i].offset) > bytes) {
      if (i != base) KeepLeast(stride, Distance(all[run].offset, all[i].offset));
      run = i;
      ++pattern.runs;
    }
    const uint64_t start = Distance(all[base].offset, all[i].offset);
    const uint64_t end = (start + bytes - 1) / kSegmentBytes + 1;
    pattern.segments += end - std::max(next_segment, start / kSegmentBytes);
    next_segment = end;
  }
  if (banks != 0 && all.front().HasBaseOf(all.back())) {
    pattern.bank_ways = BankWays(address.offsets, mask, bytes, banks);
  }

  const bool has_long_runs = pattern.addresses >= 2 * pattern.runs &&
                             pattern.addresses * bytes >= uint64_t{kSegmentBytes} * pattern.runs;
  if (pattern.addresses == 1) {
    pattern.kind = AccessPattern::kUniform;
  } else if (pattern.runs == 1 || has_long_runs) {
    pattern.kind = AccessPattern::kCoalesced;
  } else if (pattern.addresses * kLeastSharers <= pattern.lanes) {
    pattern.kind = AccessPattern::kBroadcast;
  } else if (stride != 0 || multiple_stride != 0) {
    pattern.kind = AccessPattern::kStrided;
    pattern.has_factor = stride == 0;
    pattern.stride = pattern.has_factor ? multiple_stride : stride;
    if (pattern.has_factor) pattern.factor = address.factor;
  } else {
    pattern.kind = AccessPattern::kScattered;
    pattern.from_data = address.from_data;
  }
  return pattern;
}

}  // namespace argot::passes
