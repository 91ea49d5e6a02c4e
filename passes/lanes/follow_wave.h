#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "ir/module.h"
#include "passes/lanes/kernel_analysis.h"

namespace argot::passes {

using Site = std::pair<ir::FunctionId, ir::InstId>;

// The worst that any wave so far does at each instruction that it reaches.
struct Observations {
  std::map<Site, AccessPattern> accesses;
  // With whether data is the cause.
  std::map<Site, std::pair<Branch::Divergence, bool>> branches;
};

// Runs the wave numbered `wave` of a group through a kernel, with a LaneValue for each value and a
// mask of the lanes that may be active, until no loop has anything to add.
void FollowWave(const ir::Module& module, const ir::EntryPoint& entry, WaveShape shape,
                uint32_t wave, Observations& worst);

}  // namespace argot::passes
