#include "compiler/reflection.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/call_graph.h"
#include "support/check.h"

namespace argot::compiler {
namespace {

// Where each parameter of `module` is among those declared, some of which it may have dropped.
IdVector<ir::GlobalId, uint32_t> MatchParameters(const ir::Module& module,
                                                 const std::vector<ir::Global>& declared) {
  const auto identity = [](const ir::Global& g) {
    return std::tie(g.kind, g.name, g.entry_point, g.set, g.binding, g.loc);
  };
  IdVector<ir::GlobalId, uint32_t> indices(module.globals.size());
  uint32_t next = 0;
  for (const ir::GlobalId id : module.globals.ids()) {
    const ir::Global& global = module.globals[id];
    if (!global.is_parameter()) continue;
    while (next < declared.size() && identity(declared[next]) != identity(global)) ++next;
    ARGOT_CHECK(next < declared.size(), "a parameter appeared after layout");
    indices[id] = next++;
  }
  return indices;
}

// For each block of uniforms that the code of `entry` refers to, which fields it reads.
std::map<ir::GlobalId, std::vector<bool>> FindUsedFields(const ir::Module& module,
                                                         const ir::EntryPoint& entry) {
  std::map<ir::GlobalId, std::vector<bool>> used;
  const auto note_use = [&](ir::GlobalId id, const ir::Inst& user) {
    const ir::Global& global = module.globals[id];
    if (!global.is_parameter() || global.kind == ir::GlobalKind::kResource) return;
    std::vector<bool>& fields = used[id];
    fields.resize(module.types[module.types[global.type].element].fields.size());
    if (user.op == ir::Op::kFieldPtr) {
      fields[user.imm] = true;
    } else {
      fields.assign(fields.size(), true);
    }
  };
  for (const ir::FunctionId callee : ir::CalleesFirst(module, {&entry.function, 1})) {
    const ir::Function& function = module[callee];
    ir::Walk(function, [&](ir::InstId id) {
      for (const ir::Value operand : function.operands(id)) {
        if (operand.is_global()) note_use(operand.global(), function[id]);
      }
    });
  }
  return used;
}

}  // namespace

absl::StatusOr<const Reflection::EntryPoint*> Reflection::FindEntryPoint(
    std::string_view name) const {
  if (name.empty() && entry_points.size() == 1) return &entry_points.front();
  const auto found = std::ranges::find(entry_points, name, &EntryPoint::name);
  if (found != entry_points.end()) return &*found;
  const std::string names = absl::StrJoin(
      entry_points, ", ", [](std::string* out, const EntryPoint& entry) { *out += entry.name; });
  if (name.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("choose one of the entry points: ", names));
  }
  return absl::NotFoundError(absl::StrCat("no entry point '", name, "'; there are: ", names));
}

Pointee PointeeOf(const ir::TypeTable& types, const ir::Field& address) {
  const ir::Type& pointee = types[address.pointee];
  if (pointee.kind == ir::TypeKind::kBuffer) return {pointee.element, pointee.stride};
  return {address.pointee, ir::AlignUp(pointee.size, pointee.align)};
}

Reflection ReflectParameters(const ir::Module& module, std::span<const ir::Global> declared) {
  Reflection reflection{.types = module.types};
  std::ranges::copy_if(module.globals, std::back_inserter(reflection.parameters),
                       &ir::Global::is_parameter);
  auto parameter = reflection.parameters.begin();
  for (const ir::Global& original : declared) {
    if (!original.is_parameter()) continue;
    ARGOT_CHECK(parameter != reflection.parameters.end() && parameter->name == original.name);
    ir::TypeId handle = original.type;
    while (module.types.kind(handle) == ir::TypeKind::kArray) handle = module.types[handle].element;
    const ir::TypeKind kind = module.types.kind(handle);
    if (kind == ir::TypeKind::kTexture || kind == ir::TypeKind::kSampler) {
      parameter->type = original.type;
    }
    ++parameter;
  }
  return reflection;
}

void ReflectEntryPoints(const ir::Module& module, Reflection& reflection) {
  const IdVector<ir::GlobalId, uint32_t> indices = MatchParameters(module, reflection.parameters);
  for (const ir::EntryPoint& entry : module.entry_points) {
    Reflection::EntryPoint reflected{
        entry.name, entry.group_size, entry.wave_size, {}, entry.group_size_ids};
    std::map<ir::GlobalId, std::vector<bool>> fields = FindUsedFields(module, entry);
    for (const ir::GlobalId id : ir::UsedParameters(module, entry)) {
      reflected.uses.push_back({indices[id], std::move(fields[id])});
    }
    reflection.entry_points.push_back(std::move(reflected));
  }
  for (const ir::Function& function : module.functions) {
    ir::Walk(function, [&](ir::InstId id) {
      if (function[id].op == ir::Op::kFromAddress) reflection.uses_pointers = true;
    });
  }
}

}  // namespace argot::compiler
