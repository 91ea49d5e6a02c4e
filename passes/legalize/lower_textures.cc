#include "passes/legalize/lower_textures.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/rewriter.h"
#include "passes/legalize/texture_access.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;

// Filtering takes a few hundred instructions, so past this many uses it stays a call.
constexpr uint32_t kMaxInlinedUses = 8;

bool IsLowered(TypeKind kind) { return kind == TypeKind::kTexture || kind == TypeKind::kSampler; }

// What each type becomes. Handles are all of one size, so layouts stay as they are.
IdVector<TypeId, TypeId> LowerTypes(ir::TypeTable& types) {
  IdVector<TypeId, TypeId> lowered(types.size());
  for (const TypeId id : lowered.ids()) {
    const ir::Type& old = types[id];
    if (IsLowered(old.kind)) {
      lowered[id] = types.Buffer(ir::BufferKind::kRaw, ir::kU32, old.writable);
    } else if (old.holds_resource || old.kind == TypeKind::kPointer) {
      ir::Type type = old;
      if (type.element) type.element = lowered[type.element];
      for (ir::Field& field : type.fields) field.type = lowered[field.type];
      lowered[id] = types.Intern(std::move(type));
    } else {
      lowered[id] = id;
    }
  }
  return lowered;
}

struct Lowering {
  ir::ConstantId Lower(ir::ConstantId id) {
    const ir::Constant& constant = module.constants[id];
    if (!module.types[constant.type].holds_resource) return id;
    std::vector<ir::ConstantId> parts = constant.parts;
    for (ir::ConstantId& part : parts) part = Lower(part);
    return module.constants.Composite(types[constant.type], parts);
  }

  ir::Module& module;
  IdVector<TypeId, TypeId> types;
  IdVector<ir::GlobalId, ir::Global> old_globals;
  TextureAccess access;
  absl::flat_hash_map<std::pair<Op, TypeId>, std::pair<ir::FunctionId, uint32_t>> helpers = {};
};

class TextureRewriter final : public ir::Rewriter {
 public:
  TextureRewriter(const ir::Function& source, ir::Builder& builder, Lowering& lowering)
      : Rewriter(source, builder), lowering_(lowering) {}

 private:
  TypeId MapType(TypeId type) override { return lowering_.types[type]; }
  Value MapModuleValue(Value value) override {
    return value.is_constant() ? lowering_.Lower(value.constant()) : value;
  }

  Value Rewrite(InstId old) override {
    return ir::IsTextureOp(source()[old].op) ? Lower(old) : Copy(old);
  }

  [[gnu::noinline]] Value Lower(InstId old) {
    const ir::Inst& inst = source()[old];
    const Value handle = source().operand(old, 0);
    const TypeId texture =
        handle.is_global() ? lowering_.old_globals[handle.global()].type : SourceType(handle);
    const ir::Values operands = MapOperands(old);
    const bool filters = operands.size() > 3;
    if (!filters) return lowering_.access.Emit(builder(), inst.op, texture, operands);

    auto& [helper, uses] = lowering_.helpers[{inst.op, texture}];
    if (!helper) helper = MakeHelper(inst, texture, operands);
    if (++uses > kMaxInlinedUses) module()[helper].inlining = ir::Inlining::kNever;
    return builder().Call(helper, operands);
  }

  ir::FunctionId MakeHelper(const ir::Inst& inst, TypeId texture, const ir::Values& operands) {
    ir::Function helper;
    helper.name = Name(inst.op);
    helper.result = inst.type;
    ir::Values params;
    for (const Value operand : operands) {
      params.push_back(helper.AddParam(helper.body, builder().TypeOf(operand)));
    }
    ir::Builder inside(module(), helper);
    inside.Return(lowering_.access.Emit(inside, inst.op, texture, params));
    return module().AddFunction(std::move(helper));
  }

  Lowering& lowering_;
};

bool HasTextureTypes(const ir::TypeTable& types) {
  return std::ranges::any_of(std::views::iota(size_t{0}, types.size()),
                             [&](size_t i) { return IsLowered(types.kind(TypeId(i))); });
}

// Reports the first operation on a texture, if there is one.
bool RefuseOperations(const ir::Module& module, Diagnostics& diagnostics) {
  bool refused = false;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function, [&](InstId id) {
      if (!ir::IsTextureOp(function[id].op) || std::exchange(refused, true)) return;
      diagnostics.Error(function[id].loc, "'$0' needs the built-in library on this target",
                        Name(function[id].op));
    });
  }
  return refused;
}

}  // namespace

bool LowerTextures(ir::Module& module, ir::Library* library, Diagnostics& diagnostics) {
  if (!HasTextureTypes(module.types)) return false;
  if (library == nullptr && RefuseOperations(module, diagnostics)) return false;

  Lowering lowering{module, LowerTypes(module.types), module.globals, TextureAccess(library)};
  for (ir::Global& global : module.globals) {
    global.type = lowering.types[global.type];
    if (global.initializer) global.initializer = lowering.Lower(global.initializer);
  }
  const size_t count = module.functions.size();
  for (size_t i = 0; i < count; ++i) {
    ir::RewriteInPlace<TextureRewriter>(module, module.functions[i], lowering);
  }
  return true;
}

}  // namespace argot::passes
