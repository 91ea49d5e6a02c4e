#include "passes/mask_surplus.h"

#include <algorithm>
#include <utility>

#include "ir/builder.h"
#include "ir/call_graph.h"

namespace argot::passes {
namespace {

bool ReachesBarrier(const ir::Module& module, ir::FunctionId root) {
  return std::ranges::any_of(ir::CalleesFirst(module, {&root, 1}), [&](ir::FunctionId id) {
    return module[id].MayHave(ir::Op::kBarrier);
  });
}

ir::GlobalId AddParameter(ir::Module& module, const ir::EntryPoint& entry) {
  uint32_t binding = 0;
  for (const ir::Global& global : module.globals) {
    if (global.set == 0) binding = std::max(binding, global.binding + 1);
  }
  ir::TypeTable& types = module.types;
  const ir::TypeId block =
      types.Struct("", {{.name = "argot_invocations", .type = types.Vector(ir::kU32, 3)}});
  return module.globals.Add({.kind = ir::GlobalKind::kUniformBlock,
                             .type = types.Pointer(ir::AddressSpace::kUniform, block),
                             .binding = binding,
                             .is_transparent = true,
                             .entry_point = entry.name,
                             .loc = module[entry.function].loc});
}

// Tests this axis and the later ones. Along an axis where a group is one wide there is no surplus.
void CallIfInside(ir::Builder& b, const ir::EntryPoint& entry, ir::Value counts, uint32_t axis) {
  if (axis == entry.group_size.size()) {
    b.Call(entry.function, {});
    return;
  }
  const auto inner = [&] { CallIfInside(b, entry, counts, axis + 1); };
  if (entry.group_size[axis] == 1) return inner();
  const ir::Value position = b.Append(ir::Op::kGlobalId, ir::kU32, {}, axis);
  b.IfThen(b.Binary(ir::Op::kLt, position, b.Extract(counts, axis)), inner);
}

}  // namespace

void MaskSurplus(ir::Module& module) {
  for (ir::EntryPoint& entry : module.entry_points) {
    if (ReachesBarrier(module, entry.function)) continue;
    ir::Function outer = module[entry.function].EmptyCopy();
    module[entry.function].inlining = ir::Inlining::kAlways;
    ir::Builder b(module, outer);
    b.set_loc(outer.loc);
    CallIfInside(b, entry, b.Load(b.PartPtr(AddParameter(module, entry), 0)), 0);
    b.Return();
    entry.function = module.AddFunction(std::move(outer));
  }
}

}  // namespace argot::passes
