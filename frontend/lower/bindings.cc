#include "frontend/lower/bindings.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace argot::frontend {
namespace {

using Slots = std::vector<Claim::Slot>;

// Hands out runs of numbers.
class Numbers {
 public:
  void Take(uint32_t number) { taken_.insert(number); }

  uint32_t FindRun(uint32_t least, size_t count) {
    uint32_t& first_free = first_free_.try_emplace(least, least).first->second;
    while (taken_.contains(first_free)) ++first_free;
    uint32_t start = first_free;
    for (uint32_t free = 0; free < count;) {
      if (taken_.contains(start + free++)) start += std::exchange(free, 0);
    }
    return start;
  }

 private:
  absl::flat_hash_set<uint32_t> taken_;
  absl::flat_hash_map<uint32_t, uint32_t> first_free_;  // From each number that was asked for.
};

class Binder {
 public:
  Binder(std::span<const BindingShift> shifts, ir::Module& module)
      : shifts_(shifts), module_(module) {}

  void Run(std::span<const Claim> claims) {
    for (const Claim& claim : claims) {
      if (claim.first_block_set) PlaceBlocks(claim, *claim.first_block_set);
    }
    const uint32_t default_set = sets_.FindRun(0, 1);

    std::vector<std::pair<uint32_t, Slots>> implicit;
    for (const Claim& claim : claims) {
      for (Slots& run : SplitByClass(claim)) {
        if (IsPlacedBy(claim, run)) {
          const uint32_t set = claim.set.value_or(0);
          Place(run, set, *claim.binding + ShiftOf(claim.register_class, set));
        } else {
          implicit.emplace_back(claim.set.value_or(default_set), std::move(run));
        }
      }
    }
    for (const auto& [set, run] : implicit) {
      Place(run, set, bindings_[set].FindRun(ShiftOf(run[0].register_class, set), run.size()));
    }
    for (const Claim& claim : claims) {
      if (claim.first_block_set || claim.blocks.empty()) continue;
      const size_t count = claim.blocks.size() - std::ranges::count_if(claim.blocks, &Slots::empty);
      PlaceBlocks(claim, sets_.FindRun(0, count));
    }
  }

 private:
  // Classes with no shift are counted together, as 0.
  char CountedAs(char register_class) const {
    const bool has_shift =
        std::ranges::count(shifts_, register_class, &BindingShift::register_class) != 0;
    return has_shift ? register_class : '\0';
  }

  uint32_t ShiftOf(char register_class, uint32_t set) const {
    int amount = 0;
    for (const BindingShift& shift : shifts_) {
      if (shift.register_class != register_class) continue;
      if (std::cmp_equal(shift.space, set)) return shift.shift;
      if (shift.space < 0) amount = shift.shift;
    }
    return amount;
  }

  std::vector<Slots> SplitByClass(const Claim& claim) const {
    const bool stays_whole = claim.binding && claim.register_class == 0;
    std::vector<Slots> runs;
    for (Claim::Slot slot : claim.slots) {
      slot.register_class = stays_whole ? '\0' : CountedAs(slot.register_class);
      const auto run = std::ranges::find(
          runs, slot.register_class, [](const Slots& other) { return other[0].register_class; });
      (run == runs.end() ? runs.emplace_back() : *run).push_back(slot);
    }
    return runs;
  }

  // A register places the run of its own class, or else the first.
  bool IsPlacedBy(const Claim& claim, const Slots& run) const {
    if (!claim.binding || claim.register_class == 0) return claim.binding.has_value();
    const bool has_own =
        std::ranges::count(claim.slots, claim.register_class, &Claim::Slot::register_class) != 0;
    return run[0].register_class ==
           CountedAs(has_own ? claim.register_class : claim.slots[0].register_class);
  }

  void Place(const Slots& run, uint32_t set, uint32_t binding) {
    sets_.Take(set);
    for (const Claim::Slot& slot : run) {
      if (slot.global) {
        module_.globals[slot.global].set = set;
        module_.globals[slot.global].binding = binding;
      }
      bindings_[set].Take(binding++);
    }
  }

  void PlaceBlocks(const Claim& claim, uint32_t set) {
    for (const Slots& block : claim.blocks) {
      if (!block.empty()) Place(block, set++, 0);
    }
  }

  std::span<const BindingShift> shifts_;
  ir::Module& module_;
  Numbers sets_;
  absl::flat_hash_map<uint32_t, Numbers> bindings_;  // By set.
};

}  // namespace

void Bind(std::span<const Claim> claims, std::span<const BindingShift> shifts, ir::Module& module) {
  Binder(shifts, module).Run(claims);
}

}  // namespace argot::frontend
