#include "backends/llvm/simt/kernel_report.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/llvm/simt/arguments.h"

namespace argot::simt {
namespace {

constexpr uint32_t kBanks = 32;

}  // namespace

KernelReport::KernelReport(const Compiled& compiled, const ir::EntryPoint& entry)
    : compiled_(compiled), entry_(entry), symbol_(SymbolName(entry.name)) {
  Metric("lanes", compiled.wave_size);
  Metric("groupshared_banks", kBanks);
  compiled.inspection.AddRemarks(symbol_, entry.name);
}

uint32_t KernelReport::invocations() const {
  return entry_.group_size[0] * entry_.group_size[1] * entry_.group_size[2];
}

void KernelReport::Metric(std::string_view name, uint64_t number) const {
  compiled_.host.AddMetric(entry_.name, name, static_cast<double>(number));
}

void KernelReport::Remark(uint32_t kind, std::string_view topic, std::string_view message) const {
  compiled_.host.AddRemark(kind, compiled_.module[entry_.function].loc.raw, entry_.name, topic,
                           message);
}

void KernelReport::AddStack(uint64_t bytes, bool spills) const {
  Metric("stack_bytes", bytes);
  if (bytes == 0) return;
  Remark(ARGOT_REMARK_MISSED, "registers",
         absl::StrCat("each invocation keeps ", bytes, " bytes in device memory, ",
                      spills ? "because its registers spill; keep fewer values alive, or make "
                               "groups smaller"
                             : "for arrays that are indexed at run time, or for calls"));
}

void KernelReport::AddOccupancy(const Occupancy& occupancy) const {
  backend::Host& host = compiled_.host;
  host.AddMetric(entry_.name, "occupancy",
                 static_cast<double>(occupancy.waves()) / occupancy.max_waves);
  host.AddMetric(entry_.name, "occupancy_limit", occupancy.Limit());
  Metric("resident_waves", occupancy.waves());
  if (2 * occupancy.waves() >= occupancy.max_waves) return;
  Remark(ARGOT_REMARK_MISSED, "occupancy",
         absl::StrCat("a processor holds only ", occupancy.waves(), " of its ", occupancy.max_waves,
                      " waves, so it has little to do while they wait; the limit is ",
                      occupancy.Limit()));
}

void KernelReport::AddWideAccesses(absl::FunctionRef<uint32_t(std::string_view)> width) const {
  std::map<std::pair<ArgotLocation, uint32_t>, uint32_t> counts;
  compiled_.inspection.ForEachInstruction(symbol_, [&](std::string_view text, ArgotLocation at) {
    if (const uint32_t bytes = width(text); bytes != 0 && at != 0) ++counts[{at, bytes}];
  });
  for (const auto& [key, count] : counts) {
    compiled_.host.AddRemark(
        ARGOT_REMARK_DONE, key.first, entry_.name, "vectorize",
        absl::StrCat(count, count == 1 ? " instruction moves " : " instructions each move ",
                     key.second, " bytes at once"));
  }
}

}  // namespace argot::simt
