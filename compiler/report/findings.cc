#include "compiler/report/findings.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace argot::compiler {
namespace {

using absl::StrCat;
using passes::Access;
using passes::AccessPattern;
using passes::Branch;
using passes::LoopWork;

// Processors of today can do several times as many operations as they can load values, even from
// their nearest memory.
constexpr uint64_t kLeastOperationsPerLoad = 4;
constexpr uint64_t kLeastWorkPerBarrier = 16;

std::string Count(uint64_t count, std::string_view noun) {
  return StrCat(count, " ", noun, count == 1 ? "" : "s");
}

// How many times the segments that it reaches outnumber those of adjacent addresses.
uint64_t Waste(const Access& access) {
  return access.pattern.segments /
         ((access.pattern.lanes * access.bytes - 1) / passes::kSegmentBytes + 1);
}

bool WastesSegments(const Access& access) {
  return access.space != ir::AddressSpace::kGroup &&
         access.pattern.kind >= AccessPattern::kStrided && Waste(access) >= 2;
}

uint64_t Loads(const LoopWork& loop) { return loop.buffer_loads + loop.group_loads; }

bool WaitsForLoads(const LoopWork& loop) {
  return loop.float_operations != 0 &&
         loop.float_operations < kLeastOperationsPerLoad * Loads(loop);
}

bool WaitsAtBarriers(const LoopWork& loop) {
  const uint64_t work =
      loop.float_operations + Loads(loop) + loop.buffer_stores + loop.group_stores + loop.atomics;
  return work < kLeastWorkPerBarrier * loop.barriers;
}

std::string DescribePattern(const AccessPattern& pattern) {
  switch (pattern.kind) {
    case AccessPattern::kUniform:
      return pattern.lanes == 1 ? "uniform: only one lane is active" : "uniform";
    case AccessPattern::kBroadcast:
      return "a broadcast of a few addresses";
    case AccessPattern::kCoalesced:
      return "coalesced";
    case AccessPattern::kStrided:
      if (!pattern.has_factor) return StrCat("strided by ", pattern.stride, " bytes");
      return StrCat("strided by ", pattern.stride, " bytes times ",
                    pattern.factor.empty() ? "a run-time value" : StrCat("'", pattern.factor, "'"));
    case AccessPattern::kScattered:
      return pattern.from_data ? "scattered by data" : "scattered, as far as can be told";
  }
  return {};
}

std::string AdviceFor(const Access& access) {
  if (access.pattern.bank_ways > 1) {
    return "Pad each row by an element, or have neighbouring invocations take neighbouring "
           "elements.";
  }
  if (access.pattern.from_data) {
    return "Order the data so that neighbouring invocations reach nearby elements.";
  }
  return "Have invocations that neighbour in x take neighbouring elements, give each field of a "
         "struct its own buffer, or pass the data through groupshared memory.";
}

Report::Finding FindingFor(const LoopWork& loop) {
  if (!WaitsForLoads(loop)) {
    return {loop.loc, "loop", StrCat("barriers may bound this loop: ", Describe(loop)),
            "Do more between barriers, or use wave operations, which need none."};
  }
  return {loop.loc, "loop",
          absl::StrFormat(
              "loads, not arithmetic, are likely to bound this loop, at %.2g floating-point "
              "operations for each value loaded: %s",
              static_cast<double>(loop.float_operations) / static_cast<double>(Loads(loop)),
              Describe(loop)),
          "If values are loaded more than once, keep them in variables: have each invocation "
          "compute a block of results."};
}

// The host's own are too many, and seldom matter.
bool IsCostly(const backend::Report::Remark& remark) {
  return remark.kind == ARGOT_REMARK_MISSED && remark.topic != "inline" &&
         remark.topic != "unroll" && remark.topic != "specialize";
}

}  // namespace

bool IsSlow(const Access& access) { return access.pattern.bank_ways > 1 || WastesSegments(access); }

bool IsSlow(const Branch& branch) {
  if (branch.kind == Branch::kLoop) return branch.divergence >= Branch::kPossible;
  return branch.loop_depth != 0 && (branch.divergence == Branch::kCertain || branch.from_data);
}

bool IsSlow(const LoopWork& loop) { return WaitsForLoads(loop) || WaitsAtBarriers(loop); }

std::string Describe(const Access& access) {
  constexpr std::string_view kOperations[] = {"load from", "store to", "atomic on"};
  const bool is_shared = access.space == ir::AddressSpace::kGroup;
  std::string text =
      StrCat("the ", kOperations[access.operation], is_shared ? " groupshared " : " ",
             access.variable.empty() ? "memory" : StrCat("'", access.variable, "'"), " is ",
             DescribePattern(access.pattern));
  if (access.pattern.bank_ways > 1) {
    absl::StrAppend(&text, ", with a ", access.pattern.bank_ways, "-way bank conflict");
  } else if (WastesSegments(access)) {
    const bool is_exact =
        access.pattern.kind == AccessPattern::kStrided && !access.pattern.has_factor;
    absl::StrAppend(&text, ": a wave reaches ", is_exact ? "" : "up to ", Waste(access),
                    " times the memory that it needs");
  }
  return text;
}

std::string Describe(const Branch& branch) {
  constexpr std::string_view kKinds[] = {"the branch ", "the switch ", "the loop's test "};
  constexpr std::string_view kVerdicts[] = {
      "is uniform", "diverges only in waves that straddle a bound", "may diverge", "diverges"};
  const std::string_view cause = branch.from_data                       ? ": it depends on data"
                                 : branch.divergence > Branch::kAtEdges ? ": it depends on the "
                                                                          "lane's position"
                                                                        : "";
  return StrCat(kKinds[branch.kind], kVerdicts[branch.divergence], cause);
}

std::string Describe(const LoopWork& loop) {
  const std::pair<uint64_t, std::string_view> counts[] = {
      {loop.float_operations, "floating-point operation"},
      {loop.group_loads, "groupshared load"},
      {loop.group_stores, "groupshared store"},
      {loop.buffer_loads, "buffer load"},
      {loop.buffer_stores, "buffer store"},
      {loop.atomics, "atomic"},
      {loop.barriers, "barrier"}};
  std::vector<std::string> parts;
  for (const auto& [count, noun] : counts) {
    if (count != 0) parts.push_back(Count(count, noun));
  }
  if (parts.empty())
    return "a trip has no floating-point operation and reaches no buffer or groupshared memory";
  return StrCat("a trip has ", absl::StrJoin(parts, ", "));
}

std::vector<Report::Finding> FindCosts(const Report::EntryPoint& entry) {
  // By the depth of loops, then by about how many times too long the thing takes.
  std::multimap<std::pair<uint32_t, uint64_t>, Report::Finding, std::greater<>> ranked;
  const auto add = [&](uint32_t depth, uint64_t factor, Report::Finding finding) {
    ranked.emplace(std::pair(depth, factor), std::move(finding));
  };
  std::map<uint32_t, uint32_t> depth_at;
  if (entry.analysis) {
    for (const Access& access : entry.analysis->accesses) {
      depth_at[access.loc.raw] = access.loop_depth;
      if (!IsSlow(access)) continue;
      add(access.loop_depth,
          access.pattern.bank_ways > 1 ? access.pattern.bank_ways : Waste(access),
          {access.loc, "memory", Describe(access), AdviceFor(access)});
    }
    for (const LoopWork& loop : entry.analysis->loops) {
      if (IsSlow(loop)) add(loop.loop_depth, 2, FindingFor(loop));
    }
    for (const Branch& branch : entry.analysis->branches) {
      if (!IsSlow(branch)) continue;
      add(branch.loop_depth, 2,
          {branch.loc, "branch", Describe(branch),
           "A wave takes every path that any of its lanes does, so give neighbouring "
           "invocations like work."});
    }
  }
  // What is said of the whole kernel, such as that it spills, bears on its deepest loop too.
  depth_at[entry.loc.raw] = ranked.empty() ? 0 : ranked.begin()->first.first;
  for (const backend::Report::Remark& remark : entry.said.remarks) {
    if (!IsCostly(remark)) continue;
    add(depth_at[remark.loc.raw], 2, {remark.loc, remark.topic, remark.message});
  }
  std::vector<Report::Finding> findings;
  for (auto& [rank, finding] : ranked) findings.push_back(std::move(finding));
  return findings;
}

}  // namespace argot::compiler
