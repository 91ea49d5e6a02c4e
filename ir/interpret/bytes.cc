#include "ir/interpret/bytes.h"

namespace argot::ir::interpret {

uint64_t GetScalar(TypeKind kind, const std::byte* bytes) {
  switch (BitWidth(kind)) {
    case 1:
      return Get<uint32_t>(bytes) != 0 ? 1 : 0;
    case 8:
      return Get<uint8_t>(bytes);
    case 16:
      return Get<uint16_t>(bytes);
    case 32:
      return Get<uint32_t>(bytes);
    default:
      return Get<uint64_t>(bytes);
  }
}

void PutScalar(TypeKind kind, std::byte* bytes, uint64_t bits) {
  switch (BitWidth(kind)) {
    case 8:
      return Put<uint8_t>(bytes, bits);
    case 16:
      return Put<uint16_t>(bytes, bits);
    case 64:
      return Put(bytes, bits);
    default:
      return Put<uint32_t>(bytes, bits);
  }
}

void CopyValue(const TypeTable& types, TypeId type, const std::byte* from, std::byte* to) {
  const TypeKind kind = types.kind(type);
  if (IsScalar(kind)) return PutScalar(kind, to, GetScalar(kind, from));
  if (IsHandle(kind)) return Put(to, Get<BufferHandle>(from));
  if (types[type].size == 0) return;
  for (uint32_t i = 0; i < types.PartCount(type); ++i) {
    const uint64_t offset = types.PartOffset(type, i);
    CopyValue(types, types.PartType(type, i), from + offset, to + offset);
  }
}

void PutConstant(const Module& module, ConstantId constant, std::byte* bytes) {
  const auto& [type, bits, parts] = module.constants[constant];
  if (bits != 0) PutScalar(module.types.kind(type), bytes, bits);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    PutConstant(module, parts[i], bytes + module.types.PartOffset(type, i));
  }
}

}  // namespace argot::ir::interpret
