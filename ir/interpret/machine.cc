#include "ir/interpret/machine.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ir/call_graph.h"
#include "ir/interpret/bytes.h"
#include "ir/limits.h"

namespace argot::ir::interpret {
namespace {

constexpr uint32_t kDefaultWaveSize = 32;
constexpr uint64_t kMaxAllocation = uint64_t{1} << 30;
constexpr const char* kTexturesMessage = "textures must be lowered before they are interpreted";

uint32_t WaveSize(const EntryPoint& entry, const Launch& launch) {
  if (entry.wave_size != 0) return entry.wave_size;
  if (launch.wave_size > kMaxWaveSize) {
    throw Fault{{}, absl::StrCat("a wave has at most ", kMaxWaveSize, " lanes")};
  }
  return launch.wave_size != 0 ? launch.wave_size : kDefaultWaveSize;
}

FrameLayout LayOutFrame(const TypeTable& types, const Function& function) {
  FrameLayout frame{IdVector<InstId, uint64_t>(function.inst_count())};
  const auto place = [&](InstId id) {
    const Type& type = types[function[id].type];
    frame.offsets[id] = frame.size;
    frame.size += ValueSize(type) + (function[id].op == Op::kVar ? types[type.element].size : 0);
    frame.size = std::min(frame.size, kMaxTypeSize);
  };
  std::ranges::for_each(function.params(), place);
  Walk(function, [&](InstId id) {
    if (IsTextureOp(function[id].op)) throw Fault{function[id].loc, kTexturesMessage};
    place(id);
    std::ranges::for_each(function.results(id), place);
    for (const BlockId block : function.blocks(id)) {
      std::ranges::for_each(function[block].params, place);
    }
  });
  return frame;
}

// Calls `visit` with the type and offset of each buffer in a resource of the given type.
template <typename Visit>
void ForEachBuffer(const TypeTable& types, TypeId type, uint64_t offset, Visit& visit) {
  if (types.kind(type) == TypeKind::kBuffer) return visit(type, offset);
  if (IsHandle(types.kind(type))) throw Fault{{}, kTexturesMessage};
  for (uint32_t i = 0; i < types[type].count; ++i) {
    ForEachBuffer(types, types[type].element, offset + types.PartOffset(type, i), visit);
  }
}

}  // namespace

Bytes Zeros(uint64_t size, SourceLoc loc) {
  if (size > kMaxAllocation) throw Fault{loc, "this needs more memory than the interpreter has"};
  return Bytes(std::max<uint64_t>(size, 1));
}

Machine::Machine(const Module& module, const EntryPoint& entry, const Launch& launch)
    : module(module),
      entry(entry),
      launch(launch),
      wave_size(WaveSize(entry, launch)),
      invocations(entry.group_size[0] * entry.group_size[1] * entry.group_size[2]),
      wave_count((invocations + wave_size - 1) / wave_size),
      constants_(module.constants.size()),
      global_values_(module.globals.size()),
      global_memory_(module.globals.size()),
      frames_(module.functions.size()) {
  const std::vector<FunctionId> functions = CalleesFirst(module, {&entry.function, 1});
  for (const FunctionId id : functions) frames_[id] = LayOutFrame(module.types, module[id]);

  std::vector<GlobalId> parameters;
  for (const GlobalId id : UsedGlobals(module, functions)) {
    const Global& global = module.globals[id];
    global_values_[id] = Zeros(ValueSize(module.types[global.type]), global.loc);
    global.is_parameter() ? parameters.push_back(id) : Allocate(id);
  }
  if (parameters.size() != launch.arguments.size()) {
    throw Fault{{},
                absl::StrCat("'", entry.name, "' takes ", parameters.size(), " arguments, not ",
                             launch.arguments.size())};
  }
  for (size_t i = 0; i < parameters.size(); ++i) Bind(parameters[i], launch.arguments[i]);
}

void Machine::Allocate(GlobalId id) {
  const Global& global = module.globals[id];
  const Type& type = module.types[global.type];
  if (type.space == AddressSpace::kPrivate) return privates_.push_back(id);
  global_memory_[id] = Zeros(module.types[type.element].size, global.loc);
  if (global.initializer) PutConstant(module, global.initializer, global_memory_[id].data());
  Put(ValueOf(id), Pointer{AddressOf(global_memory_[id].data())});
  if (type.space != AddressSpace::kGroup) return;
  shared_.push_back(id);
  regions_.push_back(
      {AddressOf(global_memory_[id].data()), global_memory_[id].size(), type.element, id});
}

void Machine::Bind(GlobalId id, std::span<const std::span<std::byte>> argument) {
  const Global& global = module.globals[id];
  const auto require = [&](bool holds) {
    if (holds) return;
    throw Fault{global.loc,
                absl::StrCat("the argument for '", global.name, "' has the wrong size")};
  };
  if (global.kind != GlobalKind::kResource) {
    const uint64_t size = module.types[module.types[global.type].element].size;
    require(argument.size() == 1 && argument[0].size() >= size);
    return Put(ValueOf(id), Pointer{AddressOf(argument[0].data())});
  }
  uint32_t count = 0;
  auto bind = [&](TypeId type, uint64_t offset) {
    require(count < argument.size());
    const BufferHandle handle{AddressOf(argument[count].data()), argument[count].size()};
    Put(ValueOf(id) + offset, handle);
    if (handle.size != 0) regions_.push_back({handle.address, handle.size, type, id, count});
    ++count;
  };
  ForEachBuffer(module.types, global.type, 0, bind);
  require(count == argument.size());
}

void Machine::BeginGroup(const std::array<uint32_t, 3>& id) {
  group_id = id;
  for (const GlobalId global : shared_) std::ranges::fill(global_memory_[global], std::byte{0});
}

std::byte* Machine::ValueOf(ConstantId id) {
  Bytes& bytes = constants_[id];
  if (bytes.empty()) {
    bytes = Zeros(module.types[module.constants[id].type].size, {});
    PutConstant(module, id, bytes.data());
  }
  return bytes.data();
}

}  // namespace argot::ir::interpret
