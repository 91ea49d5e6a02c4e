#include "backends/llvm/simt/limits.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "backends/llvm/simt/arguments.h"
#include "ir/call_graph.h"

namespace argot::simt {
namespace {

void CheckGroupSize(backend::Host& host, const ir::EntryPoint& entry, SourceLoc loc,
                    const Traits& traits) {
  uint64_t invocations = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    invocations *= entry.group_size[axis];
    if (entry.group_size[axis] <= traits.max_group_size[axis]) continue;
    host.AddError(loc.raw,
                  absl::Substitute("a group of '$0' is $1 invocations along $2, but $3 allows $4",
                                   entry.name, entry.group_size[axis], "xyz"[axis],
                                   traits.machine.processor, traits.max_group_size[axis]));
    return;
  }
  if (invocations <= traits.max_group_invocations) return;
  host.AddError(loc.raw, absl::Substitute("a group of '$0' has $1 invocations, but $2 allows $3",
                                          entry.name, invocations, traits.machine.processor,
                                          traits.max_group_invocations));
}

void CheckMemory(backend::Host& host, const ir::Module& module, const ir::EntryPoint& entry,
                 const Traits& traits) {
  const std::vector<ir::FunctionId> functions = ir::CalleesFirst(module, {&entry.function, 1});
  uint64_t total = 0;
  uint64_t largest = 0;
  SourceLoc largest_loc;
  for (const ir::GlobalId id : ir::UsedGlobals(module, functions)) {
    const ir::Type& pointer = module.types[module.globals[id].type];
    if (pointer.kind != ir::TypeKind::kPointer || pointer.space != ir::AddressSpace::kGroup)
      continue;
    const uint64_t size = ir::AlignUp(module.types[pointer.element].size, 4);
    total = ir::AlignUp(total, BufferAlignment(size)) + size;
    if (size > largest) largest_loc = module.globals[id].loc;
    largest = std::max(largest, size);
  }
  if (total > traits.max_group_bytes) {
    host.AddError(
        largest_loc.raw,
        absl::Substitute("'$0' uses $1 bytes of groupshared memory, but $2 allows $3", entry.name,
                         total, traits.machine.processor, traits.max_group_bytes));
  }
  for (const ir::FunctionId id : functions) {
    const ir::Function& function = module[id];
    ir::Walk(function, [&](ir::InstId inst) {
      if (function[inst].op != ir::Op::kVar) return;
      const uint64_t size = module.types[module.types[function[inst].type].element].size;
      if (size <= traits.max_invocation_bytes) return;
      host.AddError(function[inst].loc.raw,
                    absl::Substitute("this variable takes $0 bytes, but $1 allows an invocation $2",
                                     size, traits.machine.processor, traits.max_invocation_bytes));
    });
  }
}

}  // namespace

void RequireWaveSize(const Traits& traits, uint32_t wave_size, ArgotLocation location) {
  if (std::ranges::count(traits.wave_sizes, wave_size) != 0) return;
  throw backend::Error(
      ARGOT_STATUS_UNSUPPORTED,
      absl::Substitute("a wave on $0 has $1 lanes, not $2", traits.machine.processor,
                       absl::StrJoin(traits.wave_sizes, " or "), wave_size),
      location);
}

uint32_t CheckLimits(backend::Host& host, const ir::Module& module, const Traits& traits) {
  const auto wave_size_of = [&](const ir::EntryPoint& entry) {
    return entry.wave_size != 0 ? entry.wave_size : traits.wave_size;
  };
  const ir::EntryPoint& first = module.entry_points.at(0);
  for (const ir::EntryPoint& entry : module.entry_points) {
    const SourceLoc loc = module[entry.function].loc;
    CheckGroupSize(host, entry, loc, traits);
    CheckMemory(host, module, entry, traits);
    RequireWaveSize(traits, wave_size_of(entry), loc.raw);
    if (wave_size_of(entry) == wave_size_of(first)) continue;
    host.AddError(loc.raw, absl::Substitute(
                               "'$0' has waves of $1 lanes and '$2' of $3; compile them separately",
                               entry.name, wave_size_of(entry), first.name, wave_size_of(first)));
  }
  return wave_size_of(first);
}

}  // namespace argot::simt
