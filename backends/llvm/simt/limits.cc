#include "backends/llvm/simt/limits.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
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

void CheckGroupMemory(backend::Host& host, const ir::Module& module, const ir::EntryPoint& entry,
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
}

// Counts each function's variables and those of its deepest call, which is the least that it needs.
void CheckLocalMemory(backend::Host& host, const ir::Module& module, const ir::EntryPoint& entry,
                      const Traits& traits) {
  absl::flat_hash_map<ir::FunctionId, uint64_t> needs;
  for (const ir::FunctionId id : ir::CalleesFirst(module, {&entry.function, 1})) {
    const ir::Function& function = module[id];
    uint64_t own = 0, called = 0;
    ir::InstId culprit;
    ir::Walk(function, [&](ir::InstId inst) {
      if (function[inst].op == ir::Op::kVar)
        own += module.types[module.types[function[inst].type].element].size;
      if (function[inst].op == ir::Op::kCall)
        called = std::max(called, needs[function[inst].callee()]);
      if (!culprit && own + called > traits.max_invocation_bytes) culprit = inst;
    });
    needs[id] = own + called;
    if (!culprit) continue;
    host.AddError(
        function[culprit].loc.raw,
        absl::Substitute("'$0' needs $1 bytes of local variables, but $2 allows an invocation $3",
                         entry.name, needs[id], traits.machine.processor,
                         traits.max_invocation_bytes));
    return;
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
    CheckGroupMemory(host, module, entry, traits);
    CheckLocalMemory(host, module, entry, traits);
    RequireWaveSize(traits, wave_size_of(entry), loc.raw);
    if (wave_size_of(entry) == wave_size_of(first)) continue;
    host.AddError(loc.raw, absl::Substitute(
                               "'$0' has waves of $1 lanes and '$2' of $3; compile them separately",
                               entry.name, wave_size_of(entry), first.name, wave_size_of(first)));
  }
  return wave_size_of(first);
}

}  // namespace argot::simt
