// The guesses start from whatever the scratch memory held, which does a prefetch no harm.
#include "backends/cpu/codegen/prefetch.h"

#include <cstddef>

namespace argot::cpu {
namespace {

using llvm::Value;

constexpr uint64_t kLineBytes = 64;
// More would push this group's data out of the second-level cache.
constexpr uint64_t kMaxBlockBytes = 128 << 10;

// What a thread knows of how its groups go through one buffer.
struct Stream {
  uint64_t group;  // The last to load from it.
  uint64_t start;  // Where its first load was.
  uint64_t block;  // How far that was past the group before's, or 0 if that one skipped some.
  uint64_t bytes;  // How much it has loaded.
};

// As far past `address` as that is past the wave's last, which is the next tile.
Value* InNextTile(Kernel& kernel, WaveBuilder& b, Value* address) {
  Value* slot = b.CreatePtrAdd(b.function().getArg(kFrame),
                               b.getInt64(kernel.AddToFrame(sizeof(uint64_t), {})));
  Value* step = b.CreateSub(address, b.CreateLoad(b.getInt64Ty(), slot));
  b.CreateStore(address, slot);
  return b.CreateAdd(address, step);
}

// Where each group reads all of a block, it fetches the next group's, as fast as it reads its own
// but in the order of memory.
Value* InNextBlock(Kernel& kernel, WaveBuilder& b, Value* address, uint64_t bytes,
                   ir::GlobalId buffer) {
  const uint64_t offset = kernel.NotesOffset(buffer, sizeof(Stream));
  const auto field = [&](size_t at) {
    return b.CreatePtrAdd(b.function().getArg(kGroupMemory), b.getInt64(offset + at));
  };
  const auto load = [&](size_t at) { return b.CreateLoad(b.getInt64Ty(), field(at)); };
  const auto smaller = [&](Value* x, Value* y) {
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, x, y);
  };

  Value* group = b.CreateZExt(b.function().getArg(kGroupX), b.getInt64Ty());
  b.Choose(
      b.CreateICmpEQ(load(offsetof(Stream, group)), group), [] { return Values(); },
      [&] {
        Value* step = b.CreateSub(address, load(offsetof(Stream, start)));
        Value* is_dense = b.CreateICmpULE(
            step, smaller(load(offsetof(Stream, bytes)), b.getInt64(kMaxBlockBytes)));
        Value* block = b.CreateSelect(is_dense, step, b.getInt64(0));
        b.CreateStore(group, field(offsetof(Stream, group)));
        b.CreateStore(address, field(offsetof(Stream, start)));
        b.CreateStore(block, field(offsetof(Stream, block)));
        b.CreateStore(b.getInt64(0), field(offsetof(Stream, bytes)));
        return Values();
      });
  Value* done = load(offsetof(Stream, bytes));
  Value* block = load(offsetof(Stream, block));
  Value* next = b.CreateAdd(load(offsetof(Stream, start)), block);
  Value* total = b.CreateAdd(done, b.getInt64(bytes));
  b.CreateStore(total, field(offsetof(Stream, bytes)));
  return b.CreateAdd(next, smaller(done, block));
}

}  // namespace

void EmitPrefetch(Kernel& kernel, WaveBuilder& b, const Loaded& loaded, ir::GlobalId buffer,
                  LoopKind loop) {
  if (!kernel.has_regions() || loaded.span_start == nullptr) return;
  const bool is_tile =
      loop == LoopKind::kWithBarrier || kernel.plan().group_size[0] != kernel.plan().invocations();
  if (is_tile ? loop == LoopKind::kWithoutBarrier : !buffer) return;
  Value* address = b.CreatePtrToInt(loaded.span_start, b.getInt64Ty());
  Value* ahead =
      b.CreateIntToPtr(is_tile ? InNextTile(kernel, b, address)
                               : InNextBlock(kernel, b, address, loaded.span_bytes, buffer),
                       b.getPtrTy());
  for (uint64_t offset = 0; offset < loaded.span_bytes; offset += kLineBytes) {
    // To read, into the second level, as data.
    b.CreateIntrinsic(
        llvm::Intrinsic::prefetch, {b.getPtrTy()},
        {b.CreatePtrAdd(ahead, b.getInt64(offset)), b.getInt32(0), b.getInt32(2), b.getInt32(1)});
  }
}

}  // namespace argot::cpu
