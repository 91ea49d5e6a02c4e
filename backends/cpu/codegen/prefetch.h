// A group's waves take turns, each touching a little of many pages, and the processor's prefetchers
// lose the thread. So a kernel with barriers asks for what it will load. One without asks a little
// ahead, which gets it over the ends of pages, where the processor's prefetchers stop.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/memory.h"
#include "backends/cpu/codegen/notes.h"

namespace argot::cpu {

// Of the innermost loop around an instruction.
enum class LoopKind : uint8_t { kNone, kWithoutBarrier, kWithBarrier };

// Emits the prefetches of one function.
class Prefetcher {
 public:
  Prefetcher(Kernel& kernel, const ir::Function& function, WaveBuilder& b);

  // Prefetches for a later run of the load that gave `loaded`. `buffer` is the parameter that it
  // read, if that is known.
  void AfterLoad(const Loaded& loaded, ir::GlobalId buffer, LoopKind loop);
  // The next tiles are fetched after a barrier, while the group works on those that it has.
  void FetchTiles();

 private:
  struct Tile {
    uint64_t slot;  // In the frame: where the wave loaded this time, and then the time before.
    uint64_t bytes;
  };

  void InNextBlock(llvm::Value* start, uint64_t bytes, ir::GlobalId buffer);
  void Fetch(llvm::Value* start, uint64_t bytes);

  Kernel& kernel_;
  WaveBuilder& b_;
  std::vector<Tile> tiles_;
  absl::flat_hash_map<ir::GlobalId, int> loads_;  // How many the function has from each buffer.
};

// These are for the entry: before its first group, after each, and after its last. A thread's next
// range usually goes on from its last, so `scratch` keeps the notes meanwhile.
void ResumePrefetching(const Kernel& kernel, WaveBuilder& b, const Notes& notes,
                       llvm::Value* scratch);
void PlanNextGroup(const Kernel& kernel, WaveBuilder& b, const Notes& notes);
void SuspendPrefetching(const Kernel& kernel, WaveBuilder& b, const Notes& notes,
                        llvm::Value* scratch);

}  // namespace argot::cpu
