#include "backends/cpu/codegen/scattered.h"

#include <bit>
#include <string>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"

namespace argot::cpu {
namespace {

using llvm::Value;
using ShuffleMask = llvm::SmallVector<int, 64>;

// The host's buffers, and addresses, may be aligned to anything.
constexpr llvm::Align kUnaligned;
// A scatter often appends to many lists, as in a sort, and stores that miss the cache take turns.
// This lead fetches a list's next line in time, and wastes one on only an eighth of random stores.
constexpr uint64_t kScatterLeadBytes = 8;

// ---- Out of line ----

// Visits the parts of `pointer` that are only known at run time.
void ForEachPart(Pointer& pointer, absl::FunctionRef<void(Lanes&)> visit) {
  visit(pointer.base);
  for (Index& index : pointer.indices) {
    visit(index.value);
    visit(index.limit);
  }
}

// Accesses with the same name differ only in their arguments.
std::string LoopName(const ScalarRun& run, Pointer pointer, bool is_load) {
  std::string name;
  llvm::raw_string_ostream out(name);
  out << (is_load ? "argot.load." : "argot.store.")
      << run.b.function().getFnAttribute(kVersionAttribute).getValueAsString() << '.'
      << run.b.lanes() << '.' << run.count << 'x' << run.size << '.' << pointer.offset;
  for (const Index& index : pointer.indices) out << ".i" << index.scale << '_' << int{index.policy};
  ForEachPart(pointer, [&](const Lanes& part) {
    const Value* value = part.shape.is_exact() ? part.first : part.all;
    out << '.' << *value->getType()->getScalarType();
    if (part.shape.is_exact()) out << '_' << static_cast<uint32_t>(part.shape.stride);
  });
  return name;
}

// Its parameters are the mask's bits, an array of lanes for each scalar, and the pointer's parts.
void DefineLoop(llvm::Function& function, const ScalarRun& run, Pointer pointer, bool is_load) {
  function.setAttributes(llvm::AttributeList::get(
      function.getContext(), run.b.function().getAttributes().getFnAttrs(), {}, {}));
  function.removeFnAttr(llvm::Attribute::AlwaysInline);
  function.setNotConvergent();
  function.addFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(llvm::Attribute::Cold);
  // It saves the caller's few registers. On AArch64, which has more, LLVM 22 miscompiles it.
  if (function.getParent()->getTargetTriple().isX86())
    function.setCallingConv(llvm::CallingConv::PreserveMost);

  WaveBuilder b(function, run.b.lanes(), run.b.capabilities());
  llvm::Type* scalar = b.getIntNTy(8 * run.size);
  uint32_t next = 1 + run.count;
  ForEachPart(pointer, [&](Lanes& part) {
    Value* value = function.getArg(next++);
    if (!part.shape.is_exact()) value = b.CreateAlignedLoad(part.all->getType(), value, kUnaligned);
    part = Lanes::Of(part.shape, value);
  });
  for (uint32_t i = 0; is_load && i < run.count; ++i) {
    b.CreateAlignedStore(llvm::Constant::getNullValue(b.VectorOf(scalar)), function.getArg(1 + i),
                         kUnaligned);
  }
  Value* mask = b.CreateBitCast(function.getArg(0), b.AllOn()->getType());
  b.When(b.Any(mask), [&] {
    ForEachAddress(b, pointer, mask, [&](Value* lane, Value* address) {
      for (uint32_t i = 0; i < run.count; ++i) {
        Value* slot = b.CreateGEP(scalar, function.getArg(1 + i), lane);
        Value* place = b.CreateConstGEP1_32(scalar, address, i);
        b.CreateAlignedStore(b.CreateAlignedLoad(scalar, is_load ? place : slot, kUnaligned),
                             is_load ? slot : place, kUnaligned);
      }
    });
  });
  b.CreateRetVoid();
}

Value* InMemory(WaveBuilder& b, Value* vector) {
  Value* memory = b.Temporary();
  b.CreateAlignedStore(vector, memory, kUnaligned);
  return memory;
}

void CallLoop(const ScalarRun& run, const Values& arrays, bool is_load) {
  WaveBuilder& b = run.b;
  Pointer pointer = run.pointer;
  Value* bits = b.Bits(run.mask);
  if (pointer.base.shape.is_uniform()) {
    const Address start = UniformAddress(b, pointer);
    pointer.base.first = start.pointer;
    pointer.offset = 0;
    llvm::erase_if(pointer.indices, [](const Index& index) { return index.is_uniform(); });
    bits = b.Blend(start.is_valid, bits, llvm::Constant::getNullValue(bits->getType()));
  }
  Values arguments = {bits};
  arguments.append(arrays);
  ForEachPart(pointer, [&](const Lanes& part) {
    arguments.push_back(part.shape.is_exact() ? part.first : InMemory(b, part.all));
  });

  llvm::Module& module = *b.function().getParent();
  const std::string name = LoopName(run, pointer, is_load);
  llvm::Function* loop = module.getFunction(name);
  if (loop == nullptr) {
    const auto types = llvm::map_to_vector(arguments, [](Value* v) { return v->getType(); });
    loop = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), types, false),
                                  llvm::Function::InternalLinkage, name, module);
    DefineLoop(*loop, run, pointer, is_load);
  }
  b.CreateCall(loop, arguments)->setCallingConv(loop->getCallingConv());
}

// ---- A row at a time ----

// In scalars.
std::optional<int64_t> StrideInRow(const ScalarRun& run) {
  Pointer row = run.pointer;
  ForEachPart(row, [](Lanes& part) { part.shape = part.shape_in_row(); });
  const std::optional<int64_t> stride = StrideOf(row);
  return stride && *stride % run.size == 0 ? std::optional(*stride / run.size) : std::nullopt;
}

// Runs `rows` with each row's address, in the waves whose lanes are all on and lie as expected.
Values WithRows(const ScalarRun& run, absl::FunctionRef<Values(const Values&)> rows,
                absl::FunctionRef<Values()> otherwise) {
  WaveBuilder& b = run.b;
  const NarrowOffsets narrow = OffsetsOf(b, run.pointer, run.size);
  const int64_t stride = *StrideInRow(run);
  ShuffleMask starts;
  llvm::SmallVector<llvm::Constant*, 64> steps;
  for (uint32_t lane = 0; lane < b.lanes(); ++lane) {
    starts.push_back(static_cast<int>(lane - lane % b.row_lanes()));
    steps.push_back(b.getInt32(lane % b.row_lanes() * stride));
  }
  Value* expected =
      b.CreateAdd(b.CreateShuffleVector(narrow.offsets, starts), llvm::ConstantVector::get(steps));
  Value* good = b.Both(b.Both(run.mask, narrow.is_valid), b.CreateICmpEQ(narrow.offsets, expected));
  const auto usual = [&] {
    Values addresses;
    for (uint32_t lane = 0; lane < b.lanes(); lane += b.row_lanes()) {
      addresses.push_back(narrow.At(b, b.CreateExtractElement(narrow.offsets, lane)));
    }
    return rows(addresses);
  };
  return b.Choose(b.Both(narrow.fits, b.All(good)), usual, otherwise);
}

Values LoadRows(const ScalarRun& run, const Values& addresses) {
  WaveBuilder& b = run.b;
  const bool is_dense = StrideInRow(run) != 0;
  llvm::Type* type =
      llvm::FixedVectorType::get(run.type, run.count * (is_dense ? b.row_lanes() : 1));
  Values rows;
  for (Value* address : addresses) rows.push_back(b.CreateAlignedLoad(type, address, kUnaligned));
  Value* whole = llvm::concatenateVectors(b, rows);
  Values values;
  for (uint32_t i = 0; i < run.count; ++i) {
    ShuffleMask places;
    for (uint32_t lane = 0; lane < b.lanes(); ++lane) {
      places.push_back(static_cast<int>((is_dense ? lane : lane / b.row_lanes()) * run.count + i));
    }
    values.push_back(b.CreateShuffleVector(whole, places));
  }
  return values;
}

Values StoreRows(const ScalarRun& run, const Parts& parts, const Values& addresses) {
  WaveBuilder& b = run.b;
  Values vectors;
  for (const Lanes& part : parts) vectors.push_back(b.Vector(part));
  Value* whole = vectors.size() == 1 ? vectors[0] : llvm::concatenateVectors(b, vectors);
  const auto interleaved = llvm::createInterleaveMask(b.lanes(), run.count);
  const size_t length = size_t{b.row_lanes()} * run.count;
  for (size_t row = 0; row < addresses.size(); ++row) {
    Value* value =
        b.CreateShuffleVector(whole, llvm::ArrayRef(interleaved).slice(row * length, length));
    b.CreateAlignedStore(value, addresses[row], kUnaligned);
  }
  return {};
}

// ---- A lane at a time ----

// Within each block of as many lanes as there are rows, swaps rows and columns.
void Transpose(WaveBuilder& b, Values& rows) {
  for (uint32_t step = 1; step < rows.size(); step *= 2) {
    ShuffleMask low, high;
    for (uint32_t i = 0; i < b.lanes(); ++i) {
      low.push_back(static_cast<int>((i & step) != 0 ? b.lanes() + i - step : i));
      high.push_back(static_cast<int>(low.back() + step));
    }
    for (uint32_t row = 0; row < rows.size(); ++row) {
      if ((row & step) != 0) continue;
      Value* first = b.CreateShuffleVector(rows[row], rows[row + step], low);
      rows[row + step] = b.CreateShuffleVector(rows[row], rows[row + step], high);
      rows[row] = first;
    }
  }
}

// One load for each lane brings all of its run, where gathers would take one for each scalar.
Values LoadAndTranspose(const ScalarRun& run, const NarrowOffsets& narrow, Value* live) {
  WaveBuilder& b = run.b;
  // If any lane is in range, so is the offset 0.
  Value* zeros = llvm::Constant::getNullValue(narrow.offsets->getType());
  const uint32_t block = std::bit_ceil(run.count);
  Values runs;
  b.Unpack(b.Blend(live, narrow.offsets, zeros), [&](uint32_t, Value* offset) {
    llvm::Type* type = block == 1 ? run.type : llvm::FixedVectorType::get(run.type, run.count);
    runs.push_back(b.CreateAlignedLoad(type, narrow.At(b, offset), kUnaligned));
  });
  Values rows;
  for (uint32_t row = 0; row < block; ++row) {
    Value* scalars = llvm::PoisonValue::get(b.VectorOf(run.type));
    Values blocks;
    for (uint32_t lane = row; lane < b.lanes(); lane += block) {
      if (block == 1) {
        scalars = b.CreateInsertElement(scalars, runs[lane], lane);
      } else {
        blocks.push_back(b.CreateShuffleVector(
            runs[lane], llvm::createSequentialMask(0, run.count, block - run.count)));
      }
    }
    rows.push_back(block == 1 ? scalars : llvm::concatenateVectors(b, blocks));
  }
  Transpose(b, rows);
  rows.resize(run.count);
  for (Value*& row : rows)
    row = b.Blend(narrow.is_valid, row, llvm::Constant::getNullValue(row->getType()));
  return rows;
}

Values LoadEachLane(const ScalarRun& run) {
  WaveBuilder& b = run.b;
  llvm::SmallVector<LaneArray, kMaxRun> results;
  for (uint32_t i = 0; i < run.count; ++i) results.push_back(LaneArray::Zeros(b, run.type));
  ForEachAddress(b, run.pointer, run.mask, [&](Value* lane, Value* address) {
    for (uint32_t i = 0; i < run.count; ++i) {
      results[i].Set(lane, b.CreateAlignedLoad(run.type, b.CreateConstGEP1_32(run.type, address, i),
                                               kUnaligned));
    }
  });
  Values values;
  for (const LaneArray& result : results) values.push_back(result.Vector());
  return values;
}

// Straight code for all the lanes. One that is off does as the highest that is on, which wins
// anyway.
Values StoreEveryLane(const ScalarRun& run, const Parts& parts, const NarrowOffsets& narrow,
                      Value* live) {
  WaveBuilder& b = run.b;
  const auto fill = [&](const Lanes& value) {
    if (live == b.AllOn() || value.shape.is_uniform()) return b.Vector(value);
    return b.Blend(live, b.Vector(value), b.Splat(b.InHighestLane(value, live)));
  };
  const Values vectors = llvm::map_to_vector<4>(parts, fill);
  b.Unpack(fill(Lanes::Varying(narrow.offsets)), [&](uint32_t lane, Value* offset) {
    Value* address = narrow.At(b, offset);
    if (!run.pointer.is_own()) b.Prefetch(b.CreatePtrAdd(address, b.getInt64(kScatterLeadBytes)));
    for (uint32_t i = 0; i < run.count; ++i) {
      b.CreateAlignedStore(b.CreateExtractElement(vectors[i], lane),
                           b.CreateConstGEP1_32(run.type, address, i), kUnaligned);
    }
  });
  return {};
}

Values StoreEachLane(const ScalarRun& run, const Parts& parts) {
  WaveBuilder& b = run.b;
  const auto loop = [&] {
    llvm::SmallVector<LaneArray, kMaxRun> sources;
    for (const Lanes& part : parts) sources.emplace_back(b, part);
    ForEachAddress(b, run.pointer, run.mask, [&](Value* lane, Value* address) {
      for (uint32_t i = 0; i < run.count; ++i) {
        Value* value = sources[i].Get(lane);
        b.CreateAlignedStore(value, b.CreateConstGEP1_32(run.type, address, i), kUnaligned);
      }
    });
    return Values();
  };
  if (!HasNarrowOffsets(run.pointer, run.size)) return loop();
  const NarrowOffsets narrow = OffsetsOf(b, run.pointer, run.size);
  Value* live = b.Both(run.mask, narrow.is_valid);
  Value* is_usual = narrow.fits;
  if (live != b.AllOn()) {
    Value* count = b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b.Bits(live));
    is_usual = b.Both(is_usual, b.CreateICmpUGE(count, b.getIntN(b.lanes(), b.lanes() / 2)));
  }
  return b.Choose(is_usual, [&] { return StoreEveryLane(run, parts, narrow, live); }, loop);
}

// ---- With the processor's own instructions ----

// Gives `access` the addresses of each scalar in turn, and a mask.
Values WithVectorAddresses(const ScalarRun& run,
                           absl::FunctionRef<Value*(uint32_t, Value*, Value*)> access,
                           absl::FunctionRef<Values()> rarely) {
  WaveBuilder& b = run.b;
  const auto each = [&](absl::FunctionRef<Address(uint32_t)> address_of) {
    Values values;
    for (uint32_t i = 0; i < run.count; ++i) {
      const Address address = address_of(i);
      Value* value = access(i, address.pointer, b.Both(run.mask, address.is_valid));
      if (!value->getType()->isVoidTy()) values.push_back(value);
    }
    return values;
  };
  if (!HasNarrowOffsets(run.pointer, run.size)) {
    return each([&](uint32_t i) {
      Pointer component = run.pointer;
      component.offset += uint64_t{i} * run.size;
      return VectorAddress(b, component);
    });
  }
  const NarrowOffsets narrow = OffsetsOf(b, run.pointer, run.size);
  const auto address_of = [&](uint32_t i) -> Address {
    return {b.CreateGEP(run.type, b.CreateConstGEP1_32(run.type, narrow.base, i), narrow.offsets),
            narrow.is_valid};
  };
  // In a buffer of many gigabytes, the loop waits for memory no longer than a gather would.
  return b.Choose(narrow.fits, [&] { return each(address_of); }, rarely);
}

Values GatherLanes(const ScalarRun& run) {
  WaveBuilder& b = run.b;
  const auto rarely = [&] { return LoadRarely(run); };
  const bool has_gather = b.capabilities().gather && run.size >= 4;
  if ((!has_gather || run.count > 1) && HasNarrowOffsets(run.pointer, run.size)) {
    const NarrowOffsets narrow = OffsetsOf(b, run.pointer, run.size);
    Value* live = b.Both(run.mask, narrow.is_valid);
    Value* is_usual = live == run.mask ? narrow.fits : b.Both(narrow.fits, b.Any(live));
    return b.Choose(is_usual, [&] { return LoadAndTranspose(run, narrow, live); }, rarely);
  }
  if (!has_gather) return LoadEachLane(run);
  llvm::Type* type = b.VectorOf(run.type);
  const auto gather = [&](uint32_t, Value* addresses, Value* mask) {
    return b.CreateMaskedGather(type, addresses, llvm::Align(run.size), mask,
                                llvm::Constant::getNullValue(type));
  };
  return WithVectorAddresses(run, gather, rarely);
}

Values ScatterLanes(const ScalarRun& run, const Parts& parts) {
  WaveBuilder& b = run.b;
  // The instruction can't prefetch, which only memory that stays in the cache can do without.
  const bool is_better = run.pointer.is_own() || b.capabilities().is_scalable;
  if (!b.capabilities().scatter || run.size < 4 || !is_better) return StoreEachLane(run, parts);
  const auto scatter = [&](uint32_t i, Value* addresses, Value* mask) {
    return b.CreateMaskedScatter(b.Vector(parts[i]), addresses, llvm::Align(run.size), mask);
  };
  return WithVectorAddresses(run, scatter, [&] {
    StoreRarely(run, parts);
    return Values();
  });
}

}  // namespace

Values LoadRarely(const ScalarRun& run) {
  Values values(run.count);
  for (Value*& array : values) array = run.b.Temporary();
  CallLoop(run, values, true);
  for (Value*& value : values)
    value = run.b.CreateAlignedLoad(run.b.VectorOf(run.type), value, kUnaligned);
  return values;
}

void StoreRarely(const ScalarRun& run, const Parts& parts) {
  Values arrays;
  for (const Lanes& part : parts) arrays.push_back(InMemory(run.b, run.b.Vector(part)));
  CallLoop(run, arrays, false);
}

bool MovesRows(const ScalarRun& run, bool is_load) {
  if (run.b.row_lanes() == 0 || !HasNarrowOffsets(run.pointer, run.size)) return false;
  const std::optional<int64_t> stride = StrideInRow(run);
  return stride == run.count || (is_load && stride == 0);
}

Values Gather(const ScalarRun& run) {
  if (!MovesRows(run, true)) return GatherLanes(run);
  return WithRows(
      run, [&](const Values& addresses) { return LoadRows(run, addresses); },
      [&] { return run.mask == run.b.AllOn() ? LoadRarely(run) : GatherLanes(run); });
}

void Scatter(const ScalarRun& run, const Parts& parts) {
  if (!MovesRows(run, false)) {
    ScatterLanes(run, parts);
    return;
  }
  WithRows(
      run, [&](const Values& addresses) { return StoreRows(run, parts, addresses); },
      [&] {
        StoreRarely(run, parts);
        return Values();
      });
}

}  // namespace argot::cpu
