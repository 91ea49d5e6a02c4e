#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/check/checker.h"
#include "frontend/lower/discoveries.h"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::frontend {

// Thrown where lowering can't go on, as when a type has no IR type.
struct Refusal {
  SourceLoc loc;
  std::string message;
};

// An interface-typed value: a struct of a tag, then words that hold any member's data, then a
// field for each member that holds a resource and so has no bits, or that has a derivative. One
// that the host sees has slangc's unused words around its tag.
struct Union {
  Conformers conformers;
  uint32_t tag_field = 0;
  uint32_t words_field = 1;
  absl::flat_hash_map<Type, uint32_t> field_of;
};

// Gives concrete types their IR types.
class TypeMap {
 public:
  TypeMap(Checker& checker, ir::Module& module, Discoveries& discoveries)
      : checker_(checker), module_(module), discoveries_(discoveries) {}

  // Void and other types with no data are an empty struct. Throws a Refusal at `use`.
  ir::TypeId Of(Type type, SourceLoc use = {});
  // The number that an enum, pointer or atomic is; any other type itself.
  Type Underlying(Type type);
  // The types of the parts of a struct, tuple, pack or optional, as they are stored.
  const std::vector<Type>& PartsOf(Type type);
  // An IR field for the `index`th of those, but for its type.
  ir::Field DescribePart(Type type, uint32_t index);
  ir::Field DescribeVariable(Decl& variable, Type type);

  void set_resource_array_length(uint32_t length) { resource_array_length_ = length; }
  // An array of `element` with the length of `array`.
  ir::TypeId ArrayLike(Type array, ir::TypeId element);
  // A buffer whose elements lie as those that `pointer` points to do.
  ir::TypeId BufferBehind(Type pointer, SourceLoc use);
  // A buffer whose counter is used is a pair of buffers, of its elements and of that counter.
  bool HasCounter(Type buffer) const { return discoveries_.counted.contains(buffer); }
  std::pair<Type, Type> CountedParts(Type buffer);

  const Union& UnionOf(Type dynamic, SourceLoc use);
  // Null, and a new round, if `member` was not known to be one.
  const Union* Admit(Type dynamic, Type member, SourceLoc use);
  // Whether its values may carry derivatives in this program.
  bool IsDifferentiated(Type dynamic) {
    return checker_.has_derivatives() && checker_.IsDifferentiable(dynamic);
  }
  // Notes that the host sees the interface-typed values in `type`.
  void Expose(Type type);

 private:
  ir::TypeId Make(Type type, SourceLoc use);
  ir::TypeId MakeStruct(Type type, SourceLoc use);
  ir::TypeId MakeUnion(Type type, SourceLoc use);
  ir::TypeId MakeBuffer(Type type, SourceLoc use);
  ir::TypeId MakeTexture(Type type, SourceLoc use);
  [[noreturn]] static ir::TypeId Refuse(SourceLoc use, std::string_view message);
  uint64_t CountFields(ir::TypeId type);
  uint64_t ExposedSize(Type dynamic, uint64_t largest, SourceLoc use);
  ir::TypeId Empty() { return module_.types.Struct("", {}); }

  Checker& checker_;
  ir::Module& module_;
  Discoveries& discoveries_;
  absl::flat_hash_set<Type> exposed_;
  absl::flat_hash_map<Type, ir::TypeId> types_;  // Holds no id while a type is being made.
  absl::flat_hash_map<Type, const std::vector<Type>*> parts_;
  absl::flat_hash_map<Type, Union*> unions_;
  absl::flat_hash_map<ir::TypeId, uint64_t> field_counts_;
  Arena arena_;
  uint32_t resource_array_length_ = 1;
  int depth_ = 0;
};

// What the last argument of a buffer, block or pointer asks for.
struct StatedLayout {
  ir::Layout layout = ir::Layout::kDefault;
  ir::MatrixOrder order = ir::MatrixOrder::kDefault;
};
StatedLayout LayoutOf(Type argument);

bool IsTexel(const ir::TypeTable& types, ir::TypeId id);

}  // namespace argot::frontend
