#include "ir/interpret/checker.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"

namespace argot::ir::interpret {
namespace {

using absl::StrCat;

constexpr std::string_view kVerbs[] = {"reads", "writes", "atomically reads", "atomically writes"};

std::string Position(uint32_t index, const std::array<uint32_t, 3>& size) {
  return StrCat("(", index % size[0], ", ", index / size[0] % size[1], ", ",
                index / size[0] / size[1], ")");
}

bool Releases(MemoryOrder order) {
  return order != MemoryOrder::kRelaxed && order != MemoryOrder::kAcquire;
}

// The way from a value of `type` to its scalar at `offset`, such as "[2].color".
std::string PathTo(const TypeTable& types, TypeId type, uint64_t offset) {
  const Type& whole = types[type];
  if (whole.kind == TypeKind::kStruct) {
    for (const Field& field : whole.fields) {
      if (offset - field.offset >= types[field.type].size) continue;
      return StrCat(".", field.name, PathTo(types, field.type, offset - field.offset));
    }
  }
  if (whole.stride == 0) return "";
  return StrCat("[", offset / whole.stride, "]",
                PathTo(types, whole.element, offset % whole.stride));
}

}  // namespace

Checker::Checker(const Machine& machine)
    : machine_(machine),
      types_(machine.module.types),
      ordering_(machine.wave_size, machine.wave_count),
      shared_(ordering_, Memory::kGroup),
      device_(ordering_, Memory::kDevice),
      used_parts_(machine.module) {}

void Checker::BeginGroup() {
  ordering_.BeginGroup(++group_);
  shared_.Clear();
}

Access Checker::AccessBy(const Step& step, uint32_t lane) const {
  const Op op = step.inst.op;
  return {.time = machine_.steps,
          .kind = op == Op::kLoad         ? Access::kRead
                  : op == Op::kStore      ? Access::kWrite
                  : op == Op::kAtomicLoad ? Access::kAtomicRead
                                          : Access::kAtomicWrite,
          .invocation = step.wave * machine_.wave_size + lane,
          .group = group_,
          .loc = step.loc};
}

void Checker::OnAccess(const Step& step, uint32_t lane, const Pointer& pointer) {
  const Access access = AccessBy(step, lane);
  if (pointer.stray) return OnStrayIndex(step, lane, pointer.stray, access.writes());
  const Type& type = types_[step.operands[0].type];
  if (type.space == AddressSpace::kStorage) {
    const Machine::Region* region = RegionOf(pointer.address);
    if (region != nullptr && !types_[region->type].writable) return;
  } else if (type.space != AddressSpace::kGroup && type.space != AddressSpace::kDevice) {
    return;
  }
  const Memory memory = type.space == AddressSpace::kGroup ? Memory::kGroup : Memory::kDevice;
  const Op op = step.inst.op;
  if (access.is_atomic() && op != Op::kAtomicStore) ordering_.Acquire(step.wave, pointer.address);

  if (const UsedParts* used = used_parts_.Of(step.inst)) {
    CheckParts(access, memory, type.element, pointer.address, *used);
  } else {
    CheckScalars(access, op, memory, type.element, pointer.address,
                 op == Op::kStore ? step.operands[1][lane] : nullptr);
  }

  if (access.kind != Access::kAtomicWrite) return;
  if (Releases(static_cast<MemoryOrder>(step.inst.imm))) {
    ordering_.Fence(step.wave, kGroupMemory | kDeviceMemory, machine_.steps);
  }
  ordering_.Release(step.wave, pointer.address, machine_.steps);
}

void Checker::CheckParts(const Access& access, Memory memory, TypeId type, uint64_t address,
                         const UsedParts& used) {
  if (used.is_whole) return CheckScalars(access, Op::kLoad, memory, type, address, nullptr);
  for (const auto& [i, part] : used.parts)
    CheckParts(access, memory, types_.PartType(type, i), address + types_.PartOffset(type, i),
               part);
}

void Checker::CheckScalars(const Access& access, Op op, Memory memory, TypeId type,
                           uint64_t address, const std::byte* stored) {
  const uint64_t size = types_[type].size;
  if (IsComposite(types_.kind(type))) {
    for (uint32_t i = 0; size != 0 && i < types_.PartCount(type); ++i) {
      const uint64_t offset = types_.PartOffset(type, i);
      CheckScalars(access, op, memory, types_.PartType(type, i), address + offset,
                   stored != nullptr ? stored + offset : nullptr);
    }
    return;
  }
  const bool changes_nothing =
      stored != nullptr && std::memcmp(BytesAt(address), stored, size) == 0;
  const Shadow::Verdict verdict =
      (memory == Memory::kGroup ? shared_ : device_).Record(access, address, size, changes_nothing);
  if (verdict.conflict) {
    Report(Mistake::kRace, access.loc, verdict.conflict.loc,
           [&] { return DescribeRace(verdict.conflict, access, address); });
  }
  const bool overwrites = op == Op::kStore || op == Op::kAtomicStore || op == Op::kAtomicExchange;
  if (memory == Memory::kGroup && !verdict.was_written && !overwrites) {
    Report(Mistake::kUninitialized, access.loc, {}, [&] {
      return Diagnostic{
          .loc = access.loc,
          .message = StrCat("uninitialized groupshared memory: ", Who(access.invocation, group_),
                            " reads ", Where(address), " before anything has written it")};
    });
  }
}

Diagnostic Checker::DescribeRace(const Access& earlier, const Access& later,
                                 uint64_t address) const {
  Diagnostic race{.loc = later.loc,
                  .message = StrCat("data race: ", Who(later.invocation, later.group), " ",
                                    kVerbs[later.kind], " ", Where(address))};
  race.Note(earlier.loc, "$0 $1 it here, $2", Who(earlier.invocation, earlier.group),
            kVerbs[earlier.kind],
            earlier.group != later.group       ? "and groups run in any order"
            : ordering_.IsPastBarrier(earlier) ? "and no barrier in between names this memory"
                                               : "with no barrier in between");
  return race;
}

void Checker::OnStrayIndex(const Step& step, uint32_t lane, const Pointer::Stray& stray,
                           bool writes) {
  Report(Mistake::kOutOfRange, step.loc, {}, [&] {
    const bool is_buffer = stray.kind != Pointer::Stray::kPart;
    const bool is_raw = stray.kind == Pointer::Stray::kByte;
    const Machine::Region* region = RegionOf(stray.base);
    const std::string what = is_buffer && stray.count == 0 && region == nullptr ? "a buffer"
                             : region == nullptr ? "an array or vector"
                             : is_buffer || types_[region->type].count == stray.count
                                 ? StrCat("'", NameOf(*region), "'")
                                 : StrCat("a part of '", NameOf(*region), "'");
    // An index that went below zero is shown so, whether or not its type has a sign.
    const int64_t index = stray.index >> 31 == 1 ? static_cast<int32_t>(stray.index)
                                                 : static_cast<int64_t>(stray.index);
    // A texture is a raw buffer by now, and each texel that is not there lies at its end.
    const std::string where = is_raw && stray.index == stray.count
                                  ? StrCat("outside ", what)
                                  : StrCat(is_raw ? "at byte " : "element ", index, " of ", what,
                                           ", which has ", stray.count, is_raw ? " bytes" : "");
    return Diagnostic{
        .loc = step.loc,
        .message = StrCat("out of range: ", Who(step.wave * machine_.wave_size + lane, group_),
                          writes ? " writes " : " reads ", where)};
  });
}

void Checker::OnFence(const Step& step) {
  ordering_.Fence(step.wave, step.inst.imm, machine_.steps);
  if (step.inst.op == Op::kWaveBarrier)
    ordering_.WaveBarrier(step.wave, step.lanes, machine_.steps);
}

void Checker::OnBarrier(std::span<const Arrival> arrivals) {
  const Arrival& first = *std::ranges::min_element(arrivals, {}, &Arrival::wave);
  const auto meets = [&](const Arrival& other) {
    return other.barrier == first.barrier && other.path == first.path;
  };
  size_t present = 0;
  uint32_t flags = 0;
  for (const Arrival& arrival : arrivals) {
    if (meets(arrival)) present += arrival.lanes.size();
    flags |= arrival.barrier->imm;
  }
  ordering_.GroupBarrier(flags, machine_.steps);
  if (present == machine_.invocations) return;

  Report(Mistake::kBarrier, first.loc, {}, [&] {
    const uint32_t size = machine_.wave_size;
    std::vector<const Arrival*> waits_at(machine_.invocations);
    for (const Arrival& arrival : arrivals) {
      for (const uint32_t lane : arrival.lanes) waits_at[arrival.wave * size + lane] = &arrival;
    }
    const auto absent = std::ranges::find_if(
        waits_at, [&](const Arrival* arrival) { return arrival == nullptr || !meets(*arrival); });
    const std::string other =
        StrCat("invocation ", Position(absent - waits_at.begin(), machine_.entry.group_size));
    Diagnostic divergence{.loc = first.loc,
                          .message = StrCat("divergent barrier: ", present, " of ",
                                            machine_.invocations, " invocations reach it; ",
                                            Who(first.wave * size + first.lanes[0], group_),
                                            " does, and ", other, " does not")};
    if (*absent != nullptr) {
      divergence.Note((*absent)->loc, "$0 waits here$1", other,
                      (*absent)->barrier == first.barrier ? " in another call or iteration" : "");
    }
    return divergence;
  });
}

void Checker::Report(Mistake mistake, SourceLoc loc, SourceLoc other,
                     absl::FunctionRef<Diagnostic()> describe) {
  const auto [low, high] = std::minmax(loc.raw, other.raw);
  const auto [entry, is_new] = finding_at_.try_emplace({mistake, low, high}, findings_.size());
  if (is_new) {
    findings_.push_back({describe()});
  } else {
    ++findings_[entry->second].count;
  }
}

void Checker::Finish(Diagnostics& diagnostics) {
  for (auto& [diagnostic, count] : std::exchange(findings_, {})) {
    if (count > 1) absl::StrAppend(&diagnostic.message, " (and ", count - 1, " more like it)");
    diagnostics.Add(std::move(diagnostic));
  }
}

std::string Checker::Who(uint32_t invocation, uint32_t group) const {
  return StrCat("invocation ", Position(invocation, machine_.entry.group_size), " of group ",
                Position(group, machine_.launch.group_count));
}

// If the same memory is bound twice, the one that can be written.
const Machine::Region* Checker::RegionOf(uint64_t address) const {
  const Machine::Region* found = nullptr;
  for (const Machine::Region& region : machine_.regions()) {
    if (address - region.start >= region.size) continue;
    if (found == nullptr || types_[region.type].writable) found = &region;
  }
  return found;
}

std::string Checker::NameOf(const Machine::Region& region) const {
  const Global& global = machine_.module.globals[region.global];
  const bool is_one_of_many =
      global.kind == GlobalKind::kResource && types_.kind(global.type) == TypeKind::kArray;
  return is_one_of_many ? StrCat(global.name, "[", region.index, "]") : global.name;
}

std::string Checker::Where(uint64_t address) const {
  const Machine::Region* region = RegionOf(address);
  if (region == nullptr) return "memory behind a pointer";
  const uint64_t offset = address - region->start;
  const Type& type = types_[region->type];
  if (type.kind == TypeKind::kBuffer && type.buffer_kind == BufferKind::kRaw) {
    return StrCat("byte ", offset, " of '", NameOf(*region), "'");
  }
  return StrCat("'", NameOf(*region), PathTo(types_, region->type, offset), "'");
}

}  // namespace argot::ir::interpret
