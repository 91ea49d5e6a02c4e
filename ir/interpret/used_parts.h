// `v.xy` loads all of `v`, and a method all of its object, whose other parts may be unwritten or
// another invocation's. This finds the parts of a loaded value that are surely used.
#pragma once

#include <cstdint>
#include <map>

#include "ir/module.h"

namespace argot::ir::interpret {

struct UsedParts {
  bool is_whole = false;
  std::map<uint32_t, UsedParts> parts;  // Those of an index that is not constant are not known.
};

class PartFinder {
 public:
  explicit PartFinder(const Module& module);

  // Null if all of what `load` gives counts as used.
  const UsedParts* Of(const Inst& load) const;

 private:
  void Find(const Function& function);

  const Module& module_;
  std::map<const Inst*, UsedParts> used_;
};

}  // namespace argot::ir::interpret
