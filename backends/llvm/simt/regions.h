#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/module.h"
#include "support/id.h"

namespace argot::simt {

using RegionId = Id<struct RegionTag>;

// Code that lanes enter together, and at whose end, its landing, they rejoin: the function, a
// construct, or one iteration of a loop's body, which lands at the continuing block.
struct Region {
  RegionId parent = {};
  uint32_t depth = 0;
  // Something in it exits to a region further out, and so skips its landing.
  bool has_escapes = false;
  // Lanes that enter it together may leave by different ways, or in different iterations.
  bool is_divergent = false;
  bool has_wave_ops = false;
  // Wave operations follow its landing in the same block, or for an iteration, anywhere in the
  // loop.
  bool precedes_wave_ops = false;
  // Nothing runs between its landing and the function's.
  bool is_last = false;
};

// Both machines cut a group into waves in the order of the local index.
struct GroupShape {
  // Whether each wave lies within one row of the group.
  bool HasWavesInRows() const { return size[0] % wave_size == 0 || size[1] * size[2] == 1; }

  std::array<uint32_t, 3> size;
  uint32_t wave_size;
};

// Where the lanes of a wave part and rejoin in one function. It takes linear time, and errs toward
// divergence.
class Regions {
 public:
  static constexpr RegionId kFunction{0};

  // `uses_waves` says which functions have wave operations, their callees' included.
  Regions(const ir::Module& module, const ir::Function& function,
          const IdVector<ir::FunctionId, bool>& uses_waves, GroupShape shape);

  const Region& operator[](RegionId id) const { return regions_[id]; }
  size_t size() const { return regions_.size(); }
  RegionId Of(ir::InstId construct) const { return of_construct_[construct]; }
  RegionId IterationOf(ir::InstId loop) const { return RegionId(Of(loop).index + 1); }
  // The region at whose landing an `exit`, `continue` or `return` arrives.
  RegionId TargetOf(ir::InstId terminator) const;

  bool HasWaveOps(ir::BlockId block) const { return block_has_wave_ops_[block]; }
  // Whether lanes that are active together may hold different values.
  bool IsVarying(ir::Value value) const {
    return value.is_inst() && is_varying_[value.inst().index];
  }

 private:
  class Survey;

  const ir::Function& function_;
  IdVector<RegionId, Region> regions_;
  IdVector<ir::InstId, RegionId> of_construct_;
  IdVector<ir::BlockId, bool> block_has_wave_ops_;
  std::vector<bool> is_varying_;  // Of the instructions, then of the regions.
};

// Whether the opcode itself depends on which lanes of a wave are active.
inline bool IsWaveOp(ir::Op op) {
  return op == ir::Op::kWaveBarrier || (op >= ir::Op::kWaveBallot && op <= ir::Op::kWavePrefix);
}

}  // namespace argot::simt
