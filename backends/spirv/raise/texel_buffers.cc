#include "backends/spirv/raise/texel_buffers.h"

#include <utility>

#include "backends/spirv/image_formats.h"
#include "ir/rewriter.h"

namespace argot::spirv {
namespace {

using ir::Op;
using ir::TypeId;
using ir::Value;

TypeId WithTexelBuffers(ir::TypeTable& types, TypeId id) {
  if (!types[id].holds_resource) return id;
  ir::Type type = types[id];
  if (type.kind == ir::TypeKind::kArray) {
    type.element = WithTexelBuffers(types, type.element);
  } else if (type.buffer_kind == ir::BufferKind::kTyped && types[type.element].align <= 4) {
    type.kind = ir::TypeKind::kTexture;
  }
  return types.Intern(std::move(type));
}

class TexelBufferRewriter final : public ir::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  TypeId MapType(TypeId type) override { return WithTexelBuffers(types(), type); }

  Value Rewrite(ir::InstId old) override {
    const ir::Inst& inst = source()[old];
    if (inst.op != Op::kBufferElement && inst.op != Op::kBufferLength) return Copy(old);
    const Value buffer = MapOperand(old, 0);
    if (!IsTexelBuffer(types()[builder().TypeOf(buffer)])) return Copy(old);
    if (inst.op == Op::kBufferElement) {
      return builder().Emit(Op::kTexelPtr, inst.type,
                            {buffer, builder().Convert(ir::kI32, MapOperand(old, 1))});
    }
    const Value size =
        builder().Emit(Op::kTextureSize, types().Vector(ir::kU32, 3), {buffer, module().U32(0)});
    return builder().Convert(inst.type, builder().Extract(size, 0));
  }
};

}  // namespace

void UseTexelBuffers(ir::Module& module) {
  bool has_any = false;
  for (ir::Global& global : module.globals) {
    const TypeId type = WithTexelBuffers(module.types, global.type);
    has_any |= std::exchange(global.type, type) != type;
  }
  if (!has_any) return;
  for (ir::Function& function : module.functions) {
    ir::RewriteInPlace<TexelBufferRewriter>(module, function);
  }
}

}  // namespace argot::spirv
