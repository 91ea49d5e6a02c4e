// An ordinary store first reads the line that it is about to replace. In a launch that is too large
// for the caches, whole lines go straight to memory instead.
#pragma once

#include "backends/cpu/codegen/notes.h"
#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

// Notes that `store`, of a vector, may stream.
void AllowStreaming(llvm::StoreInst& store);

// Gives each such store of `function` a second form, for when the dispatch asks for streaming and
// the address starts a line.
void EmitStreamingStores(llvm::Function& function);

// Where a wave stores part of a line, the processor reads the lines around it too, and streaming
// those is slower than storing them. This ends it for the rest of the thread's range of groups.
void StopStreaming(WaveBuilder& b);

// These are for the entry. Streamed lines are not ordered with other stores until the second.
void StartStreaming(WaveBuilder& b, llvm::Value* dispatch, const Notes& notes);
void FinishStreaming(WaveBuilder& b, llvm::Value* dispatch);

}  // namespace argot::cpu
