#include "ir/interpret/operations.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "ir/evaluate.h"
#include "ir/interpret/bytes.h"
#include "ir/interpret/checker.h"
#include "support/check.h"

namespace argot::ir::interpret {
namespace {

class Executor {
 public:
  Executor(const Machine& machine, const Step& step)
      : machine_(machine),
        types_(machine.module.types),
        step_(step),
        op_(step.inst.op),
        result_(step.result),
        operands_(step.operands) {}

  void Run() const {
    const OpInfo& info = Info(op_);
    if (info.typing == Typing::kNothing) {
      // Memory is always consistent here.
      if (machine_.checker != nullptr && op_ != Op::kBarrier) machine_.checker->OnFence(step_);
      return;
    }
    if (IsElementwise(op_)) return Elementwise();
    if (HasFlag(op_, kConvergent)) return AcrossLanes();
    for (const uint32_t lane : step_.lanes) {
      if (info.typing == Typing::kPosition) {
        SetScalar(lane, Position(lane));
      } else if (info.immediate == Immediate::kOrder) {
        Atomic(lane);
      } else {
        InLane(lane);
      }
    }
  }

 private:
  const Type& TypeOf(size_t operand) const { return types_[operands_[operand].type]; }
  uint64_t Scalar(size_t operand, uint32_t lane) const {
    return GetScalar(TypeOf(operand).kind, operands_[operand][lane]);
  }
  void SetScalar(uint32_t lane, uint64_t bits) const {
    PutScalar(types_.kind(result_.type), result_[lane], bits);
  }
  // A negative index becomes a large one.
  uint64_t Index(uint32_t lane) const { return Extend(TypeOf(1).kind, Scalar(1, lane)); }

  void Elementwise() const {
    std::array<TypeKind, 3> kinds = {};
    std::array<uint32_t, 3> strides = {};
    for (size_t k = 0; k < operands_.size(); ++k) {
      kinds[k] = types_.ScalarKind(operands_[k].type);
      strides[k] = TypeOf(k).stride;
    }
    const TypeKind to = types_.ScalarKind(result_.type);
    const uint64_t stride = types_[result_.type].stride;
    for (uint64_t i = 0; i < types_.Components(result_.type); ++i) {
      for (const uint32_t lane : step_.lanes) {
        std::array<uint64_t, 3> in = {};
        for (size_t k = 0; k < operands_.size(); ++k) {
          in[k] = GetScalar(kinds[k], operands_[k][lane] + i * strides[k]);
        }
        PutScalar(to, result_[lane] + i * stride,
                  op_ == Op::kConvert ? Convert(kinds[0], to, in[0])
                                      : Evaluate(op_, kinds[0], in[0], in[1], in[2]));
      }
    }
  }

  void InLane(uint32_t lane) const {
    std::byte* const out = result_[lane];
    const std::byte* const a = operands_.empty() ? nullptr : operands_[0][lane];
    const auto put_part = [&](uint32_t index, const Register& part) {
      std::copy_n(part[lane], types_[part.type].size, out + types_.PartOffset(result_.type, index));
    };
    const auto get_part = [&](uint32_t index) {
      std::copy_n(a + types_.PartOffset(operands_[0].type, index), types_[result_.type].size, out);
    };
    switch (op_) {
      case Op::kConstruct:
        for (uint32_t i = 0; i < operands_.size(); ++i) put_part(i, operands_[i]);
        return;
      case Op::kExtract:
        return get_part(step_.inst.imm);
      case Op::kExtractAt:
        if (machine_.checker != nullptr && Index(lane) >= TypeOf(0).count) {
          machine_.checker->OnStrayIndex(
              step_, lane, {Pointer::Stray::kPart, 0, Index(lane), TypeOf(0).count}, false);
        }
        return get_part(std::min<uint64_t>(Index(lane), TypeOf(0).count - 1));
      case Op::kInsert:
        std::copy_n(a, TypeOf(0).size, out);
        return put_part(step_.inst.imm, operands_[1]);
      case Op::kVar:
        std::fill_n(out + sizeof(Pointer), types_[types_[result_.type].element].size, std::byte{0});
        return Put(out, Pointer{AddressOf(out + sizeof(Pointer))});
      case Op::kLoad:
        if (const std::byte* from = Access(lane)) return CopyValue(types_, result_.type, from, out);
        std::fill_n(out, types_[result_.type].size, std::byte{0});
        return;
      case Op::kStore:
        if (std::byte* to = Access(lane))
          CopyValue(types_, operands_[1].type, operands_[1][lane], to);
        return;
      case Op::kFieldPtr:
      case Op::kElementPtr:
        return Put(out, PointerToPart(lane));
      case Op::kBufferElement:
      case Op::kBufferAt:
        return Put(out, PointerIntoBuffer(lane));
      case Op::kBufferLength:
        return SetScalar(lane, Length(lane));
      case Op::kBufferStride:
        return SetScalar(lane, TypeOf(0).stride);
      case Op::kFromAddress:
        return Put(out, Pointer{Scalar(0, lane)});
      case Op::kToAddress:
        return SetScalar(lane, Get<Pointer>(a).address);
      default:
        ARGOT_UNREACHABLE(Name(op_));
    }
  }

  Pointer PointerToPart(uint32_t lane) const {
    auto pointer = Get<Pointer>(operands_[0][lane]);
    const Type& whole = types_[TypeOf(0).element];
    if (op_ == Op::kFieldPtr) {
      pointer.address += whole.fields[step_.inst.imm].offset;
      return pointer;
    }
    uint64_t index = Index(lane);
    if (index >= whole.count && TypeOf(0).space != AddressSpace::kDevice) {
      if (!pointer.stray) {
        pointer.stray = {Pointer::Stray::kPart, pointer.address, index, whole.count};
      }
      index = whole.count - 1;
    }
    pointer.address += index * whole.stride;
    return pointer;
  }

  Pointer PointerIntoBuffer(uint32_t lane) const {
    const bool is_raw = op_ == Op::kBufferAt;
    const uint64_t base = Get<BufferHandle>(operands_[0][lane]).address;
    const uint64_t index = Index(lane);
    const uint64_t length = Length(lane);
    const uint64_t width = is_raw ? types_[types_[result_.type].element].size : 1;
    Pointer pointer{base + index * (is_raw ? 1 : TypeOf(0).stride)};
    if (index > length || width > length - index) {
      pointer.stray = {is_raw ? Pointer::Stray::kByte : Pointer::Stray::kElement, base, index,
                       length};
    }
    return pointer;
  }

  uint64_t Length(uint32_t lane) const {
    const Type& type = TypeOf(0);
    const uint64_t size = Get<BufferHandle>(operands_[0][lane]).size;
    if (type.buffer_kind == BufferKind::kRaw) return size;
    return type.stride == 0 ? 0 : size / type.stride;
  }

  // The memory that the first operand points to, or null if it is out of range. Every load, store
  // and atomic comes through here.
  std::byte* Access(uint32_t lane) const {
    const auto pointer = Get<Pointer>(operands_[0][lane]);
    const uint64_t address = pointer.address;
    const Launch& launch = machine_.launch;
    if (pointer.is_outside_buffer() && launch.fault_out_of_range) {
      Fail(lane, "is out of the buffer's range");
    }
    if (TypeOf(0).space == AddressSpace::kDevice) {
      const uint64_t size = types_[TypeOf(0).element].size;
      if (address == 0 || (launch.is_mapped && !launch.is_mapped(address, size))) {
        Fail(lane, absl::StrCat("is at the invalid address 0x", absl::Hex(address)));
      }
    }
    if (machine_.checker != nullptr) machine_.checker->OnAccess(step_, lane, pointer);
    return pointer.is_outside_buffer() ? nullptr : BytesAt(address);
  }

  [[noreturn]] void Fail(uint32_t lane, std::string_view problem) const {
    const auto [x, y, z] = machine_.group_id;
    throw Fault{step_.loc, absl::StrCat("the ", Name(op_), " by invocation ", LocalIndex(lane),
                                        " of group (", x, ", ", y, ", ", z, ") ", problem)};
  }

  void Atomic(uint32_t lane) const {
    const TypeKind kind = types_.kind(TypeOf(0).element);
    std::byte* const memory = Access(lane);
    const uint64_t old = memory != nullptr ? GetScalar(kind, memory) : 0;
    if (memory != nullptr && op_ != Op::kAtomicLoad)
      PutScalar(kind, memory, Update(kind, old, lane));
    if (op_ != Op::kAtomicStore) SetScalar(lane, old);
  }

  uint64_t Update(TypeKind kind, uint64_t old, uint32_t lane) const {
    const uint64_t b = Scalar(1, lane);
    switch (op_) {
      case Op::kAtomicStore:
      case Op::kAtomicExchange:
        return b;
      case Op::kAtomicCompareExchange:
        return old == b ? Scalar(2, lane) : old;
      case Op::kAtomicAdd:
        return Evaluate(Op::kAdd, kind, old, b);
      case Op::kAtomicMin:
        return Evaluate(Op::kMin, kind, old, b);
      case Op::kAtomicMax:
        return Evaluate(Op::kMax, kind, old, b);
      case Op::kAtomicAnd:
        return old & b;
      case Op::kAtomicOr:
        return old | b;
      case Op::kAtomicXor:
        return old ^ b;
      default:
        ARGOT_UNREACHABLE(Name(op_));
    }
  }

  uint32_t LocalIndex(uint32_t lane) const { return step_.wave * machine_.wave_size + lane; }

  uint32_t Position(uint32_t lane) const {
    const uint32_t axis = step_.inst.imm;
    const std::array<uint32_t, 3>& size = machine_.entry.group_size;
    const uint32_t index = LocalIndex(lane);
    const std::array<uint32_t, 3> local = {index % size[0], index / size[0] % size[1],
                                           index / size[0] / size[1]};
    switch (op_) {
      case Op::kLocalId:
        return local[axis];
      case Op::kLocalIndex:
        return index;
      case Op::kGroupId:
        return machine_.group_id[axis];
      case Op::kGlobalId:
        return machine_.group_id[axis] * size[axis] + local[axis];
      case Op::kGroupSize:
        return size[axis];
      case Op::kGroupCount:
        return machine_.launch.group_count[axis];
      case Op::kLaneIndex:
        return lane;
      case Op::kLaneCount:
        return machine_.wave_size;
      case Op::kWaveIndex:
        return step_.wave;
      case Op::kWaveCount:
        return machine_.wave_count;
      default:
        ARGOT_UNREACHABLE(Name(op_));
    }
  }

  void AcrossLanes() const {
    const std::span<const uint8_t> lanes = step_.lanes;
    switch (op_) {
      case Op::kWaveBallot:
        return Ballot();
      case Op::kWaveFirst:
        for (const uint32_t lane : lanes) SetScalar(lane, Scalar(0, lanes[0]));
        return;
      case Op::kWaveShuffle:
        for (const uint32_t lane : lanes) {
          const uint64_t from = Scalar(1, lane);
          SetScalar(lane, std::ranges::binary_search(lanes, from) ? Scalar(0, from) : 0);
        }
        return;
      case Op::kWaveReduce:
      case Op::kWavePrefix:
        return Combine();
      default:
        ARGOT_UNREACHABLE(Name(op_));
    }
  }

  void Ballot() const {
    std::array<uint32_t, 4> words = {};
    for (const uint32_t lane : step_.lanes) words[lane / 32] |= Scalar(0, lane) << lane % 32;
    for (const uint32_t lane : step_.lanes) {
      for (uint32_t i = 0; i < words.size(); ++i) {
        Put(result_[lane] + types_.PartOffset(result_.type, i), words[i]);
      }
    }
  }

  void Combine() const {
    const auto reduction = static_cast<Reduction>(step_.inst.imm);
    const TypeKind kind = TypeOf(0).kind;
    uint64_t total = Identity(reduction, kind);
    for (const uint32_t lane : step_.lanes) {
      SetScalar(lane, total);
      const uint64_t own = Scalar(0, lane);
      total = lane == step_.lanes[0] ? own : Evaluate(OpOf(reduction), kind, total, own);
    }
    if (op_ == Op::kWavePrefix) return;
    for (const uint32_t lane : step_.lanes) SetScalar(lane, total);
  }

  const Machine& machine_;
  const TypeTable& types_;
  const Step& step_;
  const Op op_;
  const Register result_;
  const std::span<const Register> operands_;
};

}  // namespace

void Execute(const Machine& machine, const Step& step) { Executor(machine, step).Run(); }

}  // namespace argot::ir::interpret
