// Loads and stores whose lanes' addresses are not known to be adjacent.
#pragma once

#include <cstdint>

#include "backends/cpu/codegen/address.h"

namespace argot::cpu {

// The most scalars that one access moves for each lane.
inline constexpr uint32_t kMaxRun = 4;

// One access, to `count` scalars of one type that are neighbours in memory.
struct ScalarRun {
  WaveBuilder& b;
  Pointer pointer;
  llvm::Value* mask;
  llvm::Type* type;
  uint32_t size;  // Of one scalar, in bytes.
  uint32_t count;
};

// These call a loop over the lanes that all accesses of one form share, which keeps the waves at a
// buffer's edge from costing compile time and registers.
Values LoadRarely(const ScalarRun& run);
void StoreRarely(const ScalarRun& run, const Parts& parts);

Values Gather(const ScalarRun& run);
void Scatter(const ScalarRun& run, const Parts& parts);

// Where a wave spans several rows of a group: whether, as a rule, each row's lanes use neighbouring
// runs or, for a load, the same one. Then Gather and Scatter move a row at a time.
bool MovesRows(const ScalarRun& run, bool is_load);

}  // namespace argot::cpu
