// A guess may start from whatever the scratch memory held, which does a prefetch no harm.
#include "backends/cpu/codegen/prefetch.h"

#include <utility>

#include "backends/cpu/analysis/outputs.h"
#include "backends/cpu/codegen/notes.h"

namespace argot::cpu {
namespace {

using llvm::Value;

// More would push this group's data out of the second-level cache.
constexpr uint64_t kMaxBlockBytes = 128 << 10;
constexpr uint64_t kLeadBytes = 1024;

}  // namespace

Prefetcher::Prefetcher(Kernel& kernel, const ir::Function& function, WaveBuilder& b)
    : kernel_(kernel), b_(b) {
  ir::Walk(function, [&](ir::InstId id) {
    if (function[id].op == ir::Op::kLoad) ++loads_[BufferOf(function, function.operand(id, 0))];
  });
}

void Prefetcher::Fetch(Value* start, uint64_t bytes) {
  for (uint64_t offset = 0; offset < bytes; offset += kLineBytes) {
    b_.Prefetch(b_.CreatePtrAdd(b_.CreateIntToPtr(start, b_.getPtrTy()), b_.getInt64(offset)));
  }
}

// Where each group reads all of a block, it fetches the next group's, as fast as it reads its own
// but in the order of memory.
void Prefetcher::InNextBlock(Value* start, uint64_t bytes, ir::GlobalId buffer) {
  const Notes notes(b_, b_.function().getArg(kNotes));
  const uint32_t stream = Notes::OfStream(kernel_.StreamOf(buffer));
  Fetch(notes.Get(stream + Notes::kCursor), bytes);
  Value* lines = b_.getInt64(llvm::divideCeil(bytes, kLineBytes));
  notes.Add(stream + Notes::kCursor, b_.CreateMul(notes.Get(stream + Notes::kStep), lines));
  notes.Add(stream + Notes::kLines, lines);
  notes.Set(stream + Notes::kEnd, b_.CreateAdd(start, b_.getInt64(bytes)));
}

void Prefetcher::AfterLoad(const Loaded& loaded, ir::GlobalId buffer, LoopKind loop) {
  if (loaded.span_start == nullptr) return;
  Value* start = b_.CreatePtrToInt(loaded.span_start, b_.getInt64Ty());
  if (!kernel_.has_regions()) {
    // Of a stencil's loads, only one is the first to reach a line.
    if (loop == LoopKind::kNone && buffer && loads_[buffer] == 1)
      Fetch(b_.CreateAdd(start, b_.getInt64(kLeadBytes)), loaded.span_bytes);
    return;
  }
  const WavePlan& plan = kernel_.plan();
  if (loop != LoopKind::kWithBarrier && plan.group_size[0] == plan.invocations()) {
    if (buffer) InNextBlock(start, loaded.span_bytes, buffer);
  } else if (loop != LoopKind::kWithoutBarrier) {
    tiles_.push_back({kernel_.AddToFrame(2 * sizeof(uint64_t), {}), loaded.span_bytes});
    b_.CreateStore(start,
                   b_.CreatePtrAdd(b_.function().getArg(kFrame), b_.getInt64(tiles_.back().slot)));
  }
}

void Prefetcher::FetchTiles() {
  for (const Tile& tile : std::exchange(tiles_, {})) {
    Value* latest = b_.CreatePtrAdd(b_.function().getArg(kFrame), b_.getInt64(tile.slot));
    Value* earlier = b_.CreateConstGEP1_32(b_.getInt64Ty(), latest, 1);
    Value* start = b_.CreateLoad(b_.getInt64Ty(), latest);
    Value* step = b_.CreateSub(start, b_.CreateLoad(b_.getInt64Ty(), earlier));
    b_.CreateStore(start, earlier);
    Fetch(b_.CreateAdd(start, step), tile.bytes);
  }
}

void ResumePrefetching(const Kernel& kernel, WaveBuilder& b, const Notes& notes, Value* scratch) {
  for (uint32_t i = 0; i < kernel.stream_count(); ++i) {
    const Notes kept(b, b.CreatePtrAdd(scratch, b.getInt64(kernel.StreamOffset(i))));
    const uint32_t stream = Notes::OfStream(i);
    for (uint32_t field = 0; field < Notes::kStreamFields; ++field)
      notes.Set(stream + field, kept.Get(field));
  }
}

void SuspendPrefetching(const Kernel& kernel, WaveBuilder& b, const Notes& notes, Value* scratch) {
  for (uint32_t i = 0; i < kernel.stream_count(); ++i) {
    const Notes kept(b, b.CreatePtrAdd(scratch, b.getInt64(kernel.StreamOffset(i))));
    const uint32_t stream = Notes::OfStream(i);
    for (uint32_t field = 0; field < Notes::kStreamFields; ++field)
      kept.Set(field, notes.Get(stream + field));
  }
}

void PlanNextGroup(const Kernel& kernel, WaveBuilder& b, const Notes& notes) {
  for (uint32_t i = 0; i < kernel.stream_count(); ++i) {
    const uint32_t stream = Notes::OfStream(i);
    Value* end = notes.Get(stream + Notes::kEnd);
    Value* lines = notes.Get(stream + Notes::kLines);
    Value* block = b.CreateSub(end, notes.Get(stream + Notes::kPreviousEnd));
    Value* most =
        b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, b.CreateMul(lines, b.getInt64(kLineBytes)),
                                b.getInt64(kMaxBlockBytes));
    block = b.CreateSelect(b.CreateICmpULE(block, most), block, b.getInt64(0));
    Value* divisor = b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, lines, b.getInt64(1));
    notes.Set(stream + Notes::kStep, b.CreateUDiv(block, divisor));
    notes.Set(stream + Notes::kCursor, b.CreateAdd(end, block));
    notes.Set(stream + Notes::kPreviousEnd, end);
    notes.Set(stream + Notes::kLines, b.getInt64(0));
  }
}

}  // namespace argot::cpu
