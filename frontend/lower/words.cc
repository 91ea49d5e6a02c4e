#include "frontend/lower/words.h"

#include <algorithm>

namespace argot::frontend {
namespace {

using ir::Op;
using ir::Value;

ir::TypeId UnsignedOfSize(uint64_t size) {
  return ir::ScalarType(ir::IntegerKind(8 * size, false));
}

void Write(ir::Builder& b, Value value, uint64_t offset, ir::Values& words) {
  const ir::TypeId type = b.TypeOf(value);
  if (ir::IsComposite(b.types().kind(type))) {
    for (uint32_t i = 0; i < b.types().PartCount(type); ++i)
      Write(b, b.Extract(value, i), offset + b.types().PartOffset(type, i), words);
    return;
  }
  const uint64_t size = b.types()[type].size;
  const Value bits =
      type == ir::kBool ? b.Convert(ir::kU32, value) : b.Bitcast(UnsignedOfSize(size), value);
  const Value low = b.Binary(Op::kShl, b.Convert(ir::kU32, bits), b.module().U32(offset % 4 * 8));
  words[offset / 4] = b.Binary(Op::kOr, words[offset / 4], low);
  if (size == 8)
    words[offset / 4 + 1] =
        b.Convert(ir::kU32, b.Binary(Op::kShr, bits, b.module().Integer(ir::kU64, 32)));
}

Value Read(ir::Builder& b, ir::TypeId type, uint64_t offset, std::span<const Value> words) {
  if (ir::IsComposite(b.types().kind(type))) {
    ir::Values parts(b.types().PartCount(type));
    for (uint32_t i = 0; i < parts.size(); ++i)
      parts[i] =
          Read(b, b.types().PartType(type, i), offset + b.types().PartOffset(type, i), words);
    return b.Construct(type, parts);
  }
  const uint64_t size = b.types()[type].size;
  Value bits = b.Convert(UnsignedOfSize(size),
                         b.Binary(Op::kShr, words[offset / 4], b.module().U32(offset % 4 * 8)));
  if (size == 8) {
    const Value high = b.Binary(Op::kShl, b.Convert(ir::kU64, words[offset / 4 + 1]),
                                b.module().Integer(ir::kU64, 32));
    bits = b.Binary(Op::kOr, bits, high);
  }
  return type == ir::kBool ? b.Convert(type, bits) : b.Bitcast(type, bits);
}

}  // namespace

ir::Values ToWords(ir::Builder& builder, Value value, uint64_t count) {
  ir::Values words(std::max(count, (builder.types()[builder.TypeOf(value)].size + 3) / 4),
                   builder.module().U32(0));
  Write(builder, value, 0, words);
  words.resize(count);
  return words;
}

Value FromWords(ir::Builder& builder, ir::TypeId type, std::span<const Value> words) {
  return Read(builder, type, 0, words);
}

}  // namespace argot::frontend
