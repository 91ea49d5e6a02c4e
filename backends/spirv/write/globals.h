#pragma once

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "backends/spirv/write/declarations.h"

namespace argot::spirv {

struct GlobalVariable {
  SpvId id = 0;
  spv::StorageClass storage = spv::StorageClassPrivate;
  SpvId block = 0;  // The type of one buffer.
  ir::GlobalId global = {};
};

// The module-scope variables of a SPIR-V module, each declared when it is first used.
class Globals {
 public:
  explicit Globals(Declarations& declarations)
      : declarations_(declarations),
        module_(declarations.module()),
        views_(module_.globals.size()) {}

  // Of a variable or a uniform block.
  GlobalVariable Of(ir::GlobalId id);
  // Of a buffer, or an array of them, seen as holding `element`s. The views of one buffer share
  // its binding.
  GlobalVariable View(ir::GlobalId id, ir::TypeId element);
  GlobalVariable BuiltIn(spv::BuiltIn which, ir::TypeId type);

  // Once all code is written.
  void MarkAliases();

 private:
  void Describe(SpvId variable, const ir::Global& global);

  Declarations& declarations_;
  ir::Module& module_;
  IdVector<ir::GlobalId, std::vector<std::pair<ir::TypeId, GlobalVariable>>> views_;
  absl::flat_hash_map<spv::BuiltIn, SpvId> built_ins_;
};

}  // namespace argot::spirv
