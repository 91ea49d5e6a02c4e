#pragma once

#include "absl/container/flat_hash_set.h"
#include "ir/module.h"

namespace argot::cpu {

// The parameter that `pointer` plainly points into, if any.
ir::GlobalId BufferOf(const ir::Function& function, ir::Value pointer);

// The buffers that `entry` only ever stores to. There are none if it orders its stores for other
// groups to see.
absl::flat_hash_set<ir::GlobalId> FindOutputs(const ir::Module& module,
                                              const ir::EntryPoint& entry);

}  // namespace argot::cpu
