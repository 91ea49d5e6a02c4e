#include "graph/schedule.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace argot::graph {
namespace {

constexpr std::array kNames = {"rows", "edges", "features", "packed edges"};
constexpr uint32_t kPiece = 1024;
constexpr uint32_t kMostGroups = 65535;  // The least that Vulkan allows.

// Modelled costs, in cycles of one wave.
constexpr double kGather = 20;
// Lanes that each walk a row read many lines at once, which the next steps must find still cached.
constexpr double kWalk = 30;
constexpr double kStream = 2;
constexpr double kStep = 4;
constexpr double kRow = 8;
constexpr double kWaveReduction = 8;
constexpr double kSearch = 10;
// On the host, for a row that takes other branches than the one before.
constexpr double kMisprediction = 55;
// Where edges are packed: for a batch of rows, to find each edge's row, and to scan one scalar.
constexpr double kBatch = 100;
constexpr double kFindRow = 18;
constexpr double kScan = 12;

struct Machine {
  bool is_host;  // A group is one wave, of the size that the schedule asks for.
  uint32_t lanes;
  uint32_t fewest_lanes;
  uint32_t group_size;
  uint32_t longest;  // The longest row that one wave may take without holding up others.
  uint32_t most_groups_with_sums;  // Enough to fill it, since each group's sums cost memory.
};

Machine MachineFor(std::string_view target) {
  if (target == "cpu") return {true, 16, 16, 16, 16 * kPiece, 128};
  // A wave of Vulkan or of an unknown backend may have as few as 4 lanes.
  return {false, 32, target == "ptx" || target == "amdgpu" ? 32U : 4U, 128, kPiece, 1024};
}

uint64_t DivideUp(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

struct Degrees {
  Degrees(std::span<const uint32_t> offsets, uint32_t lanes)
      : rows(offsets.size() - 1),
        edges(offsets.back()),
        mean(edges / std::max<double>(rows, 1)),
        longest_beside_others(static_cast<uint32_t>(std::clamp(8 * mean, 64.0, 1e9))) {
    uint32_t longest_in_wave = 0, previous = 0;
    for (size_t row = 0; row < rows; ++row) {
      const uint32_t degree = offsets[row + 1] - offsets[row];
      const uint64_t steps = DivideUp(degree, lanes);
      steps_of_half_waves += DivideUp(degree, lanes / 2);
      longest = std::max(longest, degree);
      const bool is_like_previous =
          degree / lanes == previous / lanes && (degree % lanes == 0) == (previous % lanes == 0);
      surprises += row == 0 || is_like_previous ? 0 : 1;
      previous = degree;
      steps_across_edges += steps;
      if (degree > longest_beside_others) {
        steps_across_rows += steps;
      } else if (degree > longest_in_wave) {
        steps_across_rows += degree - longest_in_wave;
        longest_in_wave = degree;
      }
      if ((row + 1) % lanes == 0) longest_in_wave = 0;
    }
  }

  uint32_t rows, edges;
  double mean;
  uint32_t longest_beside_others;  // Where lanes take rows, a longer one would idle the rest.
  uint32_t longest = 0, surprises = 0;
  uint64_t steps_across_rows = 0, steps_across_edges = 0, steps_of_half_waves = 0;
};

struct Costs {
  std::array<double, kNames.size()> across;  // For each of Lanes.
  double half_across_edges;  // With half a wave, which wastes fewer lanes at a row's end.
};

Costs CostsOf(const Work& work, const Degrees& degrees, const Machine& machine,
              uint32_t feature_lanes) {
  const uint32_t lanes = machine.lanes;
  const bool searches = work.hit_rate < 1;
  const double arithmetic = kStep + work.shared / 2.0 + work.results;
  // Scalars that lie together share their loads.
  const double gathers = work.gathered == 0 ? 0 : kGather * (work.gathered + 2) / 3;
  const double streams = 1 + work.streamed + (searches ? 3 : 0);
  const double rows = degrees.rows;

  // Short rows of one length lie at a stride that whole vectors cover.
  const double walk = degrees.longest <= 4 && degrees.mean == degrees.longest ? kWalk / 2 : kWalk;
  const double across_rows =
      static_cast<double>(degrees.steps_across_rows) * (arithmetic + gathers + walk * streams) +
      rows / lanes * (kRow + work.results);
  const auto across_edges = [&](uint64_t steps, double part_of_wave) {
    return static_cast<double>(steps) *
               (arithmetic + (gathers + kStream * streams) * part_of_wave) +
           rows * (kRow + kWaveReduction * work.results);
  };
  const double packed_step =
      arithmetic + gathers + kStream * streams + kFindRow + kScan * work.results;
  const double packed =
      work.may_pack ? (degrees.edges * packed_step + rows * kBatch) / lanes : INFINITY;
  const double registers = std::max(1.0, 1.0 * feature_lanes / lanes);
  const double edge = streams + registers * (arithmetic + work.gathered) / 2;
  const double across_features =
      degrees.edges * (work.hit_rate * edge + (searches ? kSearch : 0)) + rows * kRow;
  // Only packed edges are free of branches on a row's length.
  const double branches = machine.is_host && work.may_pack ? kMisprediction * degrees.surprises : 0;
  const auto total = [&](double cost) { return (cost + branches) * work.features; };
  return {{total(across_rows), total(across_edges(degrees.steps_across_edges, 1)),
           (across_features + branches) * std::ceil(1.0 * work.features / feature_lanes),
           packed * std::max(work.features, 1U)},
          total(across_edges(degrees.steps_of_half_waves, 0.5))};
}

uint32_t RowsPerGroup(const Work& work, const Degrees& degrees, const Machine& machine,
                      Lanes lanes) {
  constexpr double kStepsInGroup = 4096;
  const uint64_t one_each = lanes == Lanes::kRows || lanes == Lanes::kPacked
                                ? machine.group_size
                                : machine.group_size / machine.lanes;
  const uint64_t enough_work =
      machine.is_host ? static_cast<uint64_t>(kStepsInGroup / (degrees.mean + 1)) : 0;
  const uint64_t few_groups =
      DivideUp(degrees.rows, work.sums_per_wave ? machine.most_groups_with_sums : kMostGroups);
  return DivideUp(std::max({one_each, enough_work, few_groups}), one_each) * one_each;
}

}  // namespace

Schedule ChooseSchedule(const Work& work, std::string_view target, std::optional<Lanes> lanes) {
  const Machine machine = MachineFor(target);
  const Degrees degrees(work.offsets, machine.lanes);
  const uint32_t feature_lanes =
      machine.is_host ? std::bit_ceil(std::clamp(work.features, 8U, 64U)) : machine.lanes;
  auto [costs, half_across_edges] = CostsOf(work, degrees, machine, feature_lanes);
  uint32_t edge_lanes = machine.lanes;
  double& across_edges = costs[static_cast<size_t>(Lanes::kEdges)];
  if (machine.is_host && half_across_edges < across_edges) {
    edge_lanes /= 2;
    across_edges = half_across_edges;
  }

  Schedule schedule = {
      .lanes = lanes.value_or(static_cast<Lanes>(std::ranges::min_element(costs) - costs.begin())),
      .group_size = machine.group_size,
      .most_waves = machine.group_size / machine.fewest_lanes,
      .piece = kPiece};
  if (machine.is_host) {
    const std::array sizes = {machine.lanes, edge_lanes, feature_lanes, machine.lanes};
    schedule.group_size = schedule.wave_size = sizes[static_cast<size_t>(schedule.lanes)];
  }
  schedule.rows_per_group = RowsPerGroup(work, degrees, machine, schedule.lanes);
  schedule.longest =
      schedule.lanes == Lanes::kRows ? degrees.longest_beside_others : machine.longest;
  // A row that is searched has no one span to cut.
  if (work.hit_rate < 1) schedule.longest = UINT32_MAX;

  const double rows = std::max(degrees.rows, 1U);
  schedule.explanation = absl::StrFormat(
      "Lanes go across %s, %s, with %u rows in a group of %u.\n"
      "There are %u rows of %.1f %s on average and %u at most, and %u features.\n"
      "Modelled cycles for a row on %s: %.0f across rows, %.0f across edges, %.0f across features.",
      kNames[static_cast<size_t>(schedule.lanes)], lanes ? "as asked" : "the cheapest way",
      schedule.rows_per_group, schedule.group_size, degrees.rows, degrees.mean,
      work.hit_rate < 1 ? "estimated candidates" : "edges", degrees.longest, work.features, target,
      costs[0] / rows, costs[1] / rows, costs[2] / rows);
  if (work.may_pack)
    absl::StrAppendFormat(&schedule.explanation, " Across packed edges it is %.0f.",
                          costs[3] / rows);
  if (degrees.longest > schedule.longest) {
    absl::StrAppend(&schedule.explanation, "\nRows of over ", schedule.longest,
                    " edges are cut into pieces of ", schedule.piece, ", and merged in order.");
  }
  return schedule;
}

}  // namespace argot::graph
