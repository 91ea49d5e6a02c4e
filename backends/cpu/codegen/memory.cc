#include "backends/cpu/codegen/memory.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "backends/cpu/codegen/scattered.h"
#include "backends/cpu/codegen/streaming.h"
#include "backends/cpu/codegen/triples.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"

namespace argot::cpu {
namespace {

using ir::AddressSpace;
using ir::TypeKind;
using llvm::Value;
using ShuffleMask = llvm::SmallVector<int, 64>;

// The widest stride, in scalars, at which whole vectors and shuffles beat a gather.
constexpr uint32_t kMaxPitch = 4;
// The host's buffers, and addresses, may be aligned to anything.
constexpr llvm::Align kUnaligned;

// One access, to `count` scalars of one type that are neighbours in memory.
class Run {
 public:
  Run(WaveBuilder& b, const Pointer& pointer, std::span<const Leaf> leaves, Value* mask)
      : b_(b),
        pointer_(PointerToLeaf(b, pointer, leaves[0])),
        mask_(mask),
        is_bool_(leaves[0].kind == TypeKind::kBool),
        type_(is_bool_ ? b.getInt32Ty() : b.LeafType(leaves[0].kind)),
        size_(LeafSize(leaves[0].kind)) {
    const size_t most = pointer.is_per_lane ? 1 : std::min<size_t>(leaves.size(), kMaxRun);
    while (count_ < most &&
           leaves[count_] == Leaf{leaves[0].kind, leaves[0].offset + uint64_t{count_} * size_}) {
      ++count_;
    }
    const std::optional<int64_t> stride = StrideOf(pointer_);
    if (stride && *stride % size_ == 0) stride_ = *stride / size_;
    b.ReleaseTemporaries();
  }

  uint32_t count() const { return count_; }

  Access Load(Loaded& loaded) {
    Values values;
    Access access = Access::kVector;
    if (pointer_.is_uniform()) {
      access = Access::kScalar;
      values = LoadUniform();
    } else if (stride_ == 0 || (stride_ && pitch() >= count_ && pitch() <= kMaxPitch)) {
      values = LoadStrided(loaded);
    } else {
      if (!MovesRows(AsScalarRun(), true)) access = Access::kScattered;
      values = Gather(AsScalarRun());
    }
    for (Value* value : values) {
      // What a variable holds before it is written is arbitrary, but no check may be undone by it.
      if (pointer_.space == AddressSpace::kFunction) value = b_.CreateFreeze(value);
      if (is_bool_) value = b_.CreateIsNotNull(value);
      loaded.parts.push_back(access == Access::kScalar ? Lanes::Uniform(value)
                                                       : Lanes::Varying(value));
    }
    return access;
  }

  Access Store(std::span<const Lanes> values) {
    Parts parts(values.begin(), values.end());
    for (Lanes& part : parts) {
      if (!is_bool_) break;
      Value* value = b_.Carrier(part.shape, part);
      part = Lanes::Of(part.shape, b_.CreateZExt(value, value->getType()->getWithNewType(type_)));
    }
    if (pointer_.is_uniform()) {
      StoreUniform(parts);
      return Access::kScalar;
    }
    if (stride_ && pitch() == count_) {
      StoreStrided(parts);
      return Access::kVector;
    }
    Scatter(AsScalarRun(), parts);
    return MovesRows(AsScalarRun(), false) ? Access::kVector : Access::kScattered;
  }

 private:
  ScalarRun AsScalarRun() const { return {b_, pointer_, mask_, type_, size_, count_}; }
  Value* Component(Value* address, uint32_t i) {
    return i == 0 ? address : b_.CreatePtrAdd(address, b_.getInt64(uint64_t{i} * size_));
  }
  bool has(bool Capabilities::* feature) const { return b_.capabilities().*feature && size_ >= 4; }
  bool has_predicates() const {
    return b_.capabilities().mask_registers || b_.capabilities().is_scalable;
  }

  // ---- One address ----

  Values LoadScalars(Value* address) {
    Values values;
    for (uint32_t i = 0; i < count_; ++i) {
      llvm::LoadInst* load = b_.CreateAlignedLoad(type_, Component(address, i), kUnaligned);
      values.push_back(ir::IsImmutable(pointer_.space) ? MarkInvariant(load) : load);
    }
    return values;
  }

  Value* Zeros() {
    llvm::Module& module = *b_.function().getParent();
    llvm::Type* type = llvm::ArrayType::get(b_.getInt64Ty(), kMaxRun);
    return module.getOrInsertGlobal("argot.zeros", type, [&] {
      return new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::PrivateLinkage,
                                      llvm::Constant::getNullValue(type), "argot.zeros");
    });
  }

  Values LoadUniform() {
    const auto [address, is_valid] = UniformAddress(b_, pointer_);
    return LoadScalars(is_valid == b_.getTrue() ? address
                                                : b_.CreateSelect(is_valid, address, Zeros()));
  }

  void StoreUniform(const Parts& parts) {
    const Address address = UniformAddress(b_, pointer_);
    b_.When(address.is_valid, [&] {
      for (uint32_t i = 0; i < count_; ++i) {
        Value* value = b_.InHighestLane(parts[i], mask_);
        b_.CreateAlignedStore(value, Component(address.pointer, i), kUnaligned);
      }
    });
  }

  // ---- One span of memory, with a slot of pitch() scalars for each lane ----

  uint64_t pitch() const { return std::abs(stride_.value_or(0)); }
  // The last slot ends with its lane's scalars.
  uint32_t span() const { return (b_.lanes() - 1) * pitch() + count_; }
  llvm::Type* SpanType() const { return llvm::FixedVectorType::get(type_, span()); }
  // It maps slots back to lanes, too.
  uint32_t SlotOf(uint32_t lane) const { return stride_ < 0 ? b_.lanes() - 1 - lane : lane; }

  Value* SpanStart(Value* first) {
    if (stride_ >= 0) return first;
    return b_.CreatePtrAdd(first, b_.getInt64(-pitch() * size_ * (b_.lanes() - 1)));
  }

  Value* SpanMask() {
    if (stride_ == 1) return mask_;
    ShuffleMask lanes;
    for (uint32_t i = 0; i < span(); ++i) {
      lanes.push_back(static_cast<int>(i % pitch() < count_ ? SlotOf(i / pitch()) : b_.lanes()));
    }
    return b_.CreateShuffleVector(mask_, llvm::Constant::getNullValue(mask_->getType()), lanes);
  }

  Values SplitSpan(Value* whole) {
    if (stride_ == 1) return {whole};
    Values values;
    for (uint32_t i = 0; i < count_; ++i) {
      ShuffleMask places;
      for (uint32_t lane = 0; lane < b_.lanes(); ++lane) {
        places.push_back(static_cast<int>(SlotOf(lane) * pitch() + i));
      }
      values.push_back(b_.CreateShuffleVector(whole, places));
    }
    return values;
  }

  // For a span that ends within a vector, which LLVM would take apart in many small pieces. The
  // last load overlaps the one before it.
  Values LoadRaggedSpan(Value* start) {
    const uint32_t lanes = b_.lanes();
    const auto first_of = [&](uint32_t piece) { return std::min(piece * lanes, span() - lanes); };
    Values pieces(kMaxPitch, llvm::PoisonValue::get(b_.VectorOf(type_)));
    for (uint32_t i = 0; i < pitch(); ++i)
      pieces[i] =
          b_.CreateAlignedLoad(b_.VectorOf(type_), Component(start, first_of(i)), kUnaligned);
    Values values;
    for (uint32_t i = 0; i < count_; ++i) {
      ShuffleMask in_pair[2] = {ShuffleMask(lanes, -1), ShuffleMask(lanes, -1)}, pairs;
      for (uint32_t lane = 0; lane < lanes; ++lane) {
        const uint32_t place = SlotOf(lane) * pitch() + i, piece = place / lanes;
        in_pair[piece / 2][lane] = static_cast<int>(piece % 2 * lanes + place - first_of(piece));
        pairs.push_back(static_cast<int>(piece / 2 * lanes + lane));
      }
      Value* low = b_.CreateShuffleVector(pieces[0], pieces[1], in_pair[0]);
      Value* high = b_.CreateShuffleVector(pieces[2], pieces[3], in_pair[1]);
      values.push_back(b_.CreateShuffleVector(low, high, pairs));
    }
    return values;
  }

  Value* JoinSpan(const Parts& parts) {
    if (stride_ == 1) return b_.Vector(parts[0]);
    const auto pair = [&](uint32_t i) {
      ShuffleMask both(size_t{2} * b_.lanes());
      std::iota(both.begin(), both.end(), 0);
      Value* low = b_.Vector(parts[std::min(i, count_ - 1)]);
      return b_.CreateShuffleVector(low, b_.Vector(parts[std::min(i + 1, count_ - 1)]), both);
    };
    ShuffleMask sources;
    for (uint32_t i = 0; i < span(); ++i) {
      sources.push_back(static_cast<int>(i % count_ * b_.lanes() + SlotOf(i / count_)));
    }
    Value* low = pair(0);
    return b_.CreateShuffleVector(low, pair(2), sources);
  }

  uint32_t RegisterLength() const { return b_.capabilities().vector_bits / 8 / size_; }
  // How many scalars one masked access takes.
  uint32_t PieceLength() const { return b_.capabilities().is_scalable ? RegisterLength() : span(); }

  // Past the end of `whole`, it holds zeros.
  Value* Piece(Value* whole, uint32_t first, uint32_t length) {
    if (length == span()) return whole;
    ShuffleMask places;
    for (uint32_t i = 0; i < length; ++i)
      places.push_back(static_cast<int>(std::min(first + i, span())));
    return b_.CreateShuffleVector(whole, llvm::Constant::getNullValue(whole->getType()), places);
  }

  Value* LoadMasked(Value* start) {
    llvm::Type* type = llvm::FixedVectorType::get(type_, PieceLength());
    Value* mask = SpanMask();
    Values pieces;
    for (uint32_t first = 0; first < span(); first += PieceLength()) {
      Value* address = Component(start, first);
      pieces.push_back(b_.CreateMaskedLoad(type, address, kUnaligned,
                                           Piece(mask, first, PieceLength()),
                                           llvm::Constant::getNullValue(type)));
    }
    Value* whole = pieces.size() == 1 ? pieces[0] : llvm::concatenateVectors(b_, pieces);
    return whole->getType() == SpanType()
               ? whole
               : b_.CreateShuffleVector(whole, llvm::createSequentialMask(0, span(), 0));
  }

  void StoreMasked(Value* value, Value* start) {
    Value* mask = SpanMask();
    const bool is_slow = b_.capabilities().slow_masked_stores && span() > RegisterLength();
    const uint32_t length = is_slow ? RegisterLength() : PieceLength();
    for (uint32_t first = 0; first < span(); first += length) {
      Value* piece = Piece(value, first, length);
      Value* on = Piece(mask, first, length);
      Value* address = Component(start, first);
      const auto store = [&](bool is_masked) {
        if (is_masked) {
          b_.CreateMaskedStore(piece, address, kUnaligned, on);
        } else {
          b_.CreateAlignedStore(piece, address, kUnaligned);
        }
        return Values();
      };
      Value* is_whole = b_.getFalse();
      if (is_slow) is_whole = b_.CreateAndReduce(on);
      b_.Choose(is_whole, [&] { return store(false); }, [&] { return store(true); });
    }
  }

  Values LoadStrided(Loaded& loaded) {
    const StridedAddress address = AddressWithStride(b_, pointer_);
    const auto whole = [&] {
      if (stride_ == 3 && count_ == 3) {
        Values pieces;
        for (uint32_t i = 0; i < count_; ++i) {
          pieces.push_back(b_.CreateAlignedLoad(
              b_.VectorOf(type_), Component(address.first, i * b_.lanes()), kUnaligned));
        }
        return SeparateThree(b_, pieces);
      }
      if (pitch() > count_) return LoadRaggedSpan(SpanStart(address.first));
      if (stride_ != 0) {
        return SplitSpan(b_.CreateAlignedLoad(SpanType(), SpanStart(address.first), kUnaligned));
      }
      Values values = LoadScalars(address.first);
      for (Value*& value : values) value = b_.Splat(value);
      return values;
    };
    const auto masked = [&] { return SplitSpan(LoadMasked(SpanStart(address.first))); };
    const auto each = [&] { return LoadRarely(AsScalarRun()); };
    if (pointer_.space == AddressSpace::kStorage && stride_ != 0 && loaded.span_start == nullptr) {
      loaded.span_start = SpanStart(address.first);
      loaded.span_bytes = uint64_t{span()} * size_;
    }
    if (mask_ == b_.AllOn()) return b_.Guarded(address.holds, address.enough, whole, each);
    if (stride_ == 0 || IsAllThere()) return b_.Choose(address.holds, whole, each);
    if (!has(&Capabilities::masked_memory)) {
      return b_.Choose(b_.Both(address.holds, b_.All(mask_)), whole, each);
    }
    // With predicates, a masked load is as fast as a test for all lanes, unless the mask has to be
    // shuffled. AVX2's is not: on Zen 3 it keeps one wave from overlapping the next.
    if (stride_ == 1 && has_predicates()) return b_.Choose(address.holds, masked, each);
    return b_.Choose(address.holds, [&] { return b_.Choose(b_.All(mask_), whole, masked); }, each);
  }

  // Whether this thread owns all of the span, given that the strided address holds. A trusted index
  // may be out of range in lanes that are off.
  bool IsAllThere() const {
    return pointer_.is_own() && std::ranges::all_of(pointer_.indices, [&](const Index& index) {
             const auto* first = llvm::dyn_cast<llvm::ConstantInt>(index.value.first);
             const auto* limit = llvm::dyn_cast<llvm::ConstantInt>(index.limit.first);
             const bool is_lane = first != nullptr && first->isZero() &&
                                  index.value.shape == Shape::Strided(1) && limit != nullptr &&
                                  limit->getZExtValue() >= b_.lanes();
             return is_lane || index.policy != Index::kTrusted || index.value.shape.is_uniform();
           });
  }

  void StoreStrided(const Parts& parts) {
    const StridedAddress address = AddressWithStride(b_, pointer_);
    const auto whole = [&] {
      const Values pieces = stride_ == 3 ? InterleaveThree(b_, parts) : Values{JoinSpan(parts)};
      for (uint32_t i = 0; i < pieces.size(); ++i) {
        Value* start = Component(SpanStart(address.first), i * b_.lanes());
        llvm::StoreInst* store = b_.CreateAlignedStore(pieces[i], start, kUnaligned);
        if (pointer_.is_output) AllowStreaming(*store);
      }
      return Values();
    };
    const auto blended = [&] {
      Value* start = SpanStart(address.first);
      Value* old = b_.CreateAlignedLoad(SpanType(), start, kUnaligned);
      // Keeps LLVM from making a masked store of this.
      if (!b_.capabilities().mask_registers) old = b_.CreateFreeze(old);
      Value* value = JoinSpan(parts);
      b_.CreateAlignedStore(b_.CreateSelect(SpanMask(), value, old), start, kUnaligned);
      return Values();
    };
    const auto masked = [&] {
      if (pointer_.is_output) StopStreaming(b_);
      Value* value = JoinSpan(parts);
      StoreMasked(value, SpanStart(address.first));
      return Values();
    };
    const auto each = [&] {
      if (pointer_.is_output) StopStreaming(b_);
      StoreRarely(AsScalarRun(), parts);
      return Values();
    };
    // With AVX2, shuffling a mask and storing through it is slower than the loop.
    const bool masks_cheaply = stride_ == 1 || has_predicates();
    if (mask_ == b_.AllOn()) {
      b_.Guarded(address.holds, address.enough, whole, each);
    } else if (IsAllThere()) {
      b_.Choose(address.holds, blended, each);
    } else if (has(&Capabilities::masked_memory) && masks_cheaply) {
      // Masked stores are slow on some processors.
      b_.Choose(address.holds, [&] { return b_.Choose(b_.All(mask_), whole, masked); }, each);
    } else {
      b_.Choose(b_.Both(address.holds, b_.All(mask_)), whole, each);
    }
  }

  WaveBuilder& b_;
  Pointer pointer_;
  Value* mask_;
  bool is_bool_;
  llvm::Type* type_;  // In memory.
  uint32_t size_;
  uint32_t count_ = 1;
  std::optional<int64_t> stride_;  // In scalars.
};

// On x86, which keeps loads and stores in order, this only stops LLVM from moving or merging them.
void KeepInPlace(WaveBuilder& b, const Pointer& pointer) {
  if (pointer.is_coherent) b.CreateFence(llvm::AtomicOrdering::AcquireRelease);
}

}  // namespace

Loaded EmitLoad(WaveBuilder& b, const Pointer& pointer, std::span<const Leaf> leaves, Value* mask) {
  KeepInPlace(b, pointer);
  Loaded loaded;
  while (loaded.parts.size() < leaves.size()) {
    Run run(b, pointer, leaves.subspan(loaded.parts.size()), mask);
    loaded.access = std::max(loaded.access, run.Load(loaded));
  }
  return loaded;
}

Access EmitStore(WaveBuilder& b, const Pointer& pointer, std::span<const Leaf> leaves,
                 std::span<const Lanes> parts, Value* mask) {
  Access access = Access::kScalar;
  for (size_t done = 0; done < leaves.size();) {
    Run run(b, pointer, leaves.subspan(done), mask);
    access = std::max(access, run.Store(parts.subspan(done, run.count())));
    done += run.count();
  }
  KeepInPlace(b, pointer);
  return access;
}

llvm::LoadInst* MarkInvariant(llvm::LoadInst* load) {
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(load->getContext(), {}));
  return load;
}

}  // namespace argot::cpu
