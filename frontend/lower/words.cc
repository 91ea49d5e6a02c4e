#include "frontend/lower/words.h"

#include <algorithm>

namespace argot::frontend {
namespace {

using ir::Op;
using ir::Value;

ir::TypeId UnsignedOfSize(uint64_t size) {
  return ir::ScalarType(ir::IntegerKind(8 * size, false));
}

// Calls `visit` with each part's index and offset, and gives the end of the last.
template <typename Visit>
uint64_t ForEachPart(const ir::TypeTable& types, ir::TypeId type, Visit visit) {
  uint64_t end = 0;
  for (uint32_t i = 0; i < types.PartCount(type); ++i) {
    const ir::TypeId part = types.PartType(type, i);
    const uint64_t offset = ir::AlignUp(end, types[part].align);
    end = offset + visit(i, offset);
  }
  return end;
}

// Gives the PackedSize of what it wrote.
uint64_t Write(ir::Builder& b, Value value, uint64_t offset, ir::Values& words) {
  const ir::TypeId type = b.TypeOf(value);
  if (ir::IsComposite(b.types().kind(type))) {
    return ForEachPart(b.types(), type, [&](uint32_t i, uint64_t at) {
      return Write(b, b.Extract(value, i), offset + at, words);
    });
  }
  const uint64_t size = b.types()[type].size;
  const Value bits =
      type == ir::kBool ? b.Convert(ir::kU32, value) : b.Bitcast(UnsignedOfSize(size), value);
  const Value low = b.Binary(Op::kShl, b.Convert(ir::kU32, bits), b.module().U32(offset % 4 * 8));
  words[offset / 4] = b.Binary(Op::kOr, words[offset / 4], low);
  if (size == 8)
    words[offset / 4 + 1] =
        b.Convert(ir::kU32, b.Binary(Op::kShr, bits, b.module().Integer(ir::kU64, 32)));
  return size;
}

Value Read(ir::Builder& b, ir::TypeId type, uint64_t offset, std::span<const Value> words) {
  if (ir::IsComposite(b.types().kind(type))) {
    ir::Values parts(b.types().PartCount(type));
    ForEachPart(b.types(), type, [&](uint32_t i, uint64_t at) {
      const ir::TypeId part = b.types().PartType(type, i);
      parts[i] = Read(b, part, offset + at, words);
      return PackedSize(b.types(), part);
    });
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

uint64_t PackedSize(const ir::TypeTable& types, ir::TypeId type) {
  if (!ir::IsAggregate(types.kind(type))) return types[type].size;
  if (types.kind(type) == ir::TypeKind::kArray) {
    const uint64_t element = PackedSize(types, types[type].element);
    return ir::AlignUp(element, types[type].align) * (types[type].count - 1) + element;
  }
  return ForEachPart(types, type, [&](uint32_t i, uint64_t) {
    return PackedSize(types, types.PartType(type, i));
  });
}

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
