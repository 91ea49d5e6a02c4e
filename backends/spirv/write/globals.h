#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "backends/spirv/write/declarations.h"

namespace argot::spirv {

struct GlobalVariable {
  SpvId id = 0;
  spv::StorageClass storage = spv::StorageClassPrivate;
  SpvId resource_type = 0;  // Of one buffer, texture or sampler.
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
  // Of a resource, or an array of them. A buffer is seen as holding `element`s, and its views share
  // its binding.
  GlobalVariable View(ir::GlobalId id, ir::TypeId element);
  GlobalVariable BuiltIn(spv::BuiltIn which, ir::TypeId type);

  // Once all code is written.
  void MarkAliases();

 private:
  SpvId ImageType(const ir::Type& texture, std::string_view format_name);
  void Describe(SpvId variable, const ir::Global& global);

  Declarations& declarations_;
  ir::Module& module_;
  IdVector<ir::GlobalId, std::vector<std::pair<ir::TypeId, GlobalVariable>>> views_;
  absl::flat_hash_map<spv::BuiltIn, SpvId> built_ins_;
};

}  // namespace argot::spirv
