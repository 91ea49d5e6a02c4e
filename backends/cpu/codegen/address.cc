#include "backends/cpu/codegen/address.h"

#include <algorithm>

namespace argot::cpu {
namespace {

using llvm::Value;

// Keeps the sum of strides from overflowing; no such stride is worth knowing.
constexpr uint64_t kMaxStridedScale = 1 << 20;

Value* Umin(WaveBuilder& b, Value* x, Value* y) {
  if (llvm::isa<llvm::Constant>(x) && llvm::isa<llvm::Constant>(y)) {
    return b.CreateSelect(b.CreateICmpULT(x, y), x, y);
  }
  return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, x, y);
}

Value* Widen(WaveBuilder& b, Value* integer) {
  return b.CreateZExt(integer, integer->getType()->getWithNewBitWidth(64));
}

// Applies `index`'s policy to `value`, with which `limit` shares its type.
Value* Confine(WaveBuilder& b, const Index& index, Value* value, Value* limit, Value*& is_valid) {
  if (index.policy == Index::kChecked) is_valid = b.Both(is_valid, b.CreateICmpULT(value, limit));
  if (index.policy != Index::kClamped) return value;
  return Umin(b, value, b.CreateSub(limit, llvm::ConstantInt::get(limit->getType(), 1)));
}

Value* Scale(WaveBuilder& b, Value* value, uint64_t scale) {
  return scale == 1 ? value : b.CreateMul(value, llvm::ConstantInt::get(value->getType(), scale));
}

// Of scalars or of vectors.
void Advance(WaveBuilder& b, Address& address, const Index& index, Value* value, Value* limit) {
  value = Confine(b, index, Widen(b, value), limit, address.is_valid);
  address.pointer = b.CreatePtrAdd(address.pointer, Scale(b, value, index.scale));
}

// `base`, the offset and the uniform indices.
Address UniformPart(WaveBuilder& b, const Pointer& pointer, Value* base) {
  Address address = {base, b.getTrue()};
  for (const Index& index : pointer.indices) {
    if (index.is_uniform()) Advance(b, address, index, index.value.first, index.limit.first);
  }
  if (pointer.offset != 0) {
    address.pointer = b.CreatePtrAdd(address.pointer, b.getInt64(pointer.offset));
  }
  return address;
}

Pointer Interleaved(const Pointer& pointer, uint32_t lanes) {
  Pointer result = pointer;
  if (!pointer.is_per_lane) return result;
  result.is_per_lane = false;
  result.offset *= lanes;
  for (Index& index : result.indices) index.scale *= lanes;
  return result;
}

// Whether every lane of the strided `index` is below its limit, without wrapping on the way.
Value* StaysInRange(WaveBuilder& b, const Index& index) {
  const bool is_narrow = index.value.first->getType()->isIntegerTy(32);
  const bool is_trusted = index.policy == Index::kTrusted;
  if (is_trusted && !is_narrow) return b.getTrue();
  Value* limit = index.limit.first;
  if (is_narrow) {
    Value* wrap = b.getInt64(uint64_t{1} << 32);
    limit = is_trusted ? wrap : Umin(b, limit, wrap);
  }
  Value* first = Widen(b, index.value.first);
  Value* last_fits = b.CreateICmpULT(b.Last({index.value.shape, first}), limit);
  if (is_narrow && index.value.shape.stride >= 0) return last_fits;
  return b.Both(last_fits, b.CreateICmpULT(first, limit));
}

}  // namespace

bool Pointer::is_uniform() const {
  return base.shape.is_uniform() && std::ranges::all_of(indices, &Index::is_uniform);
}

Pointer PointerToLeaf(WaveBuilder& b, const Pointer& pointer, const Leaf& leaf) {
  Pointer result = pointer;
  result.offset += leaf.offset;
  if (!pointer.is_per_lane) return result;
  result = Interleaved(result, b.lanes());
  result.indices.push_back({b.LaneNumbers(), LeafSize(leaf.kind),
                            Lanes::Uniform(b.getInt64(b.lanes())), Index::kTrusted});
  return result;
}

Lanes Flatten(WaveBuilder& b, const Pointer& pointer) {
  const Pointer flat = Interleaved(pointer, b.lanes());
  return flat.is_uniform() ? Lanes::Uniform(UniformAddress(b, flat).pointer)
                           : Lanes::Varying(VectorAddress(b, flat).pointer);
}

Address UniformAddress(WaveBuilder& b, const Pointer& pointer) {
  return UniformPart(b, pointer, pointer.base.first);
}

Address VectorAddress(WaveBuilder& b, const Pointer& pointer) {
  const Lanes& base = pointer.base;
  Address address = UniformPart(b, pointer, base.shape.is_uniform() ? base.first : base.all);
  address.is_valid = b.Splat(address.is_valid);
  for (const Index& index : pointer.indices) {
    if (!index.is_uniform())
      Advance(b, address, index, b.Vector(index.value), b.Vector(index.limit));
  }
  return address;
}

std::optional<int64_t> StrideOf(const Pointer& pointer) {
  if (pointer.base.shape.is_varying()) return std::nullopt;
  int64_t stride = pointer.base.shape.stride;
  for (const Index& index : pointer.indices) {
    if (index.is_uniform()) continue;
    if (index.value.shape.is_varying() || !index.limit.shape.is_uniform() ||
        index.scale > kMaxStridedScale) {
      return std::nullopt;
    }
    stride += index.value.shape.stride * static_cast<int64_t>(index.scale);
  }
  return stride;
}

StridedAddress AddressWithStride(WaveBuilder& b, const Pointer& pointer) {
  auto [first, holds] = UniformAddress(b, pointer);
  if (pointer.base.guard != nullptr) holds = b.Both(holds, pointer.base.guard);
  Value* enough = holds;
  for (const Index& index : pointer.indices) {
    if (index.is_uniform()) continue;
    Value* is_strided = index.value.guard != nullptr ? index.value.guard : b.getTrue();
    Value* stays = StaysInRange(b, index);
    holds = b.Both(holds, b.Both(is_strided, stays));
    // Trusted indices that are all in so small a range can't have wrapped between two lanes.
    if (index.policy == Index::kTrusted && stays != b.getTrue())
      stays = b.CreateICmpULE(index.limit.first, b.getInt64(uint64_t{1} << 31));
    enough = b.Both(enough, b.Both(is_strided, stays));
    first = b.CreatePtrAdd(first, Scale(b, Widen(b, index.value.first), index.scale));
  }
  return {first, holds, enough};
}

bool HasNarrowOffsets(const Pointer& pointer, uint32_t unit) {
  return pointer.base.shape.is_uniform() &&
         std::ranges::all_of(pointer.indices, [&](const Index& index) {
           return index.is_uniform() ||
                  (index.limit.shape.is_uniform() && index.scale % unit == 0 && index.scale != 0);
         });
}

NarrowOffsets OffsetsOf(WaveBuilder& b, const Pointer& pointer, uint32_t unit) {
  const Address start = UniformAddress(b, pointer);
  Value* is_valid = b.Splat(start.is_valid);
  llvm::Type* narrow = b.VectorOf(b.getInt32Ty());
  Value* offsets = llvm::Constant::getNullValue(narrow);
  Value* extent = b.getInt64(0);
  for (const Index& index : pointer.indices) {
    if (index.is_uniform()) continue;
    extent = b.CreateAdd(extent, Scale(b, index.limit.first, index.scale / unit));
    Value* value = b.Vector(index.value);
    Value* limit = b.Splat(b.CreateTrunc(index.limit.first, value->getType()->getScalarType()));
    value = b.CreateTrunc(Confine(b, index, value, limit, is_valid), narrow);
    offsets = b.CreateAdd(offsets, Scale(b, value, index.scale / unit));
  }
  return {b.CreateICmpULT(extent, b.getInt64(uint64_t{1} << 31)), b.getIntNTy(unit * 8),
          start.pointer, offsets, is_valid};
}

void ForEachAddress(WaveBuilder& b, const Pointer& pointer, Value* mask,
                    absl::FunctionRef<void(Value*, Value*)> body) {
  const LaneArray bases(b, pointer.base);
  std::vector<std::pair<LaneArray, LaneArray>> indices;
  for (const Index& index : pointer.indices) {
    const LaneArray values(b, index.value);
    indices.emplace_back(values, LaneArray(b, index.limit));
  }
  b.ForEachLane(mask, [&](Value* lane) {
    Address address = UniformPart(b, pointer, bases.Get(lane));
    for (size_t i = 0; i < indices.size(); ++i) {
      if (pointer.indices[i].is_uniform()) continue;
      Value* value = indices[i].first.Get(lane);
      Advance(b, address, pointer.indices[i], value, indices[i].second.Get(lane));
    }
    b.When(address.is_valid, [&] { body(lane, address.pointer); });
  });
}

void ForEachAddressQuickly(WaveBuilder& b, const Pointer& pointer, uint32_t unit, Value* mask,
                           absl::FunctionRef<void(Value*, Value*)> body) {
  if (!HasNarrowOffsets(pointer, unit)) return ForEachAddress(b, pointer, mask, body);
  const NarrowOffsets narrow = OffsetsOf(b, pointer, unit);
  const auto all = [&] {
    b.Unpack(narrow.offsets,
             [&](uint32_t lane, Value* offset) { body(b.getInt64(lane), narrow.At(b, offset)); });
    return Values();
  };
  b.Choose(b.Both(narrow.fits, b.All(b.Both(mask, narrow.is_valid))), all, [&] {
    ForEachAddress(b, pointer, mask, body);
    return Values();
  });
}

}  // namespace argot::cpu
