// Prefetches for a loop that walks through a buffer, as over a row of a sparse matrix. They run on
// past the loop's end, since the next such loop usually starts there.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "backends/cpu/analysis/leaves.h"
#include "backends/cpu/codegen/memory.h"
#include "ir/module.h"

namespace argot::cpu {

class LookAhead {
 public:
  LookAhead(const ir::Module& module, const ir::Function& function, WaveBuilder& b);

  // If the load walks a buffer by whole vectors, fetches further along it. If an index that was
  // walked to chose its vectors, fetches those that a later index will choose.
  void AfterLoad(ir::InstId load, const Pointer& pointer, std::span<const Leaf> leaves,
                 const Loaded& loaded);
  // Likewise for a load or store at one address.
  void AfterScalarAccess(const Pointer& pointer);

 private:
  struct Walked {
    Pointer pointer;
    Leaf leaf;
  };

  bool Advances(ir::Value index, int depth) const;
  // What `value` will be some trips on, or null if that can't be told from a walked index.
  llvm::Value* Later(llvm::Value* value, int depth);

  const ir::Function& function_;
  WaveBuilder& b_;
  absl::flat_hash_set<ir::InstId> counters_;  // Of loops, with steps of at most a wave.
  absl::flat_hash_map<llvm::Value*, Walked> indices_;
};

}  // namespace argot::cpu
