#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Picks how an aggregation's work is dealt to lanes, waves and groups.
namespace argot::graph {

// What the lanes of a wave take one each of, as in graph/module/graph/aggregate.slang.
enum class Lanes : uint8_t { kRows, kEdges, kFeatures, kPacked };

// An aggregation. The counts are of scalars, for one feature.
struct Work {
  std::span<const uint32_t> offsets;  // Where each row's positions start, and the last one's end.
  double hit_rate = 1;                // Below 1, positions are searched, and this many are edges.
  uint32_t features = 1;
  uint32_t gathered = 0;  // Read from the other end of an edge.
  uint32_t streamed = 0;  // Read or written in the order of the positions.
  uint32_t shared = 0;
  uint32_t results = 1;
  bool sums_per_wave = false;  // Each wave ends by storing gradients of shared parameters.
  bool may_pack = false;       // The rows are stored end to end, and little moves between lanes.
};

struct Schedule {
  Lanes lanes = Lanes::kRows;
  uint32_t wave_size = 0;  // 0 leaves it to the device.
  uint32_t group_size = 0;
  uint32_t most_waves = 1;  // In a group.
  uint32_t rows_per_group = 0;
  uint32_t longest = 0;  // A longer row is cut into pieces,
  uint32_t piece = 0;    // of this many edges.
  std::string explanation = {};
};

// Takes `lanes` if that is given, and otherwise whichever a model of `target` finds cheapest.
Schedule ChooseSchedule(const Work& work, std::string_view target, std::optional<Lanes> lanes = {});

}  // namespace argot::graph
