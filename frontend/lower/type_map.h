#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/check/checker.h"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::frontend {

// The types that a program has put into each interface. Lowering finds them as it goes, and starts
// over when it finds one after it has used the union that lacks it.
struct Conformers {
  absl::flat_hash_map<Type, std::vector<Type>> members;
  absl::flat_hash_map<Type, uint32_t> tags;  // From 1, and the same in every union.
  bool has_grown = false;
};

// An interface-typed value: a struct of a tag, then words that hold any member's data, then a
// field for each member that holds a resource and so has no bits.
struct Union {
  static constexpr uint32_t kTag = 0, kWords = 1;

  std::vector<Type> members;
  absl::flat_hash_map<Type, uint32_t> field_of;
};

// Gives concrete types their IR types.
class TypeMap {
 public:
  TypeMap(Checker& checker, ir::Module& module, Conformers& conformers, Diagnostics& diagnostics)
      : checker_(checker), module_(module), conformers_(conformers), diagnostics_(diagnostics) {}

  // Void and other types with no data are an empty struct. An error is reported at `use`.
  ir::TypeId Of(Type type, SourceLoc use = {});
  // The number that an enum, pointer or atomic is; any other type itself.
  Type Underlying(Type type);
  // The types of the parts of a struct, tuple, pack or optional, as they are stored.
  const std::vector<Type>& PartsOf(Type type);
  // An IR field for the `index`th of those, but for its type.
  ir::Field DescribePart(Type type, uint32_t index);
  ir::Field DescribeVariable(Decl& variable, Type type);

  const Union& UnionOf(Type dynamic, SourceLoc use);
  // Null, and a new round, if `member` was not known to be one.
  const Union* Admit(Type dynamic, Type member, SourceLoc use);
  uint32_t TagOf(Type member) const { return conformers_.tags.at(member); }

 private:
  ir::TypeId Make(Type type, SourceLoc use);
  ir::TypeId MakeStruct(Type type, SourceLoc use);
  ir::TypeId MakeUnion(Type type, SourceLoc use);
  ir::TypeId MakeBuffer(Type type, SourceLoc use);
  ir::TypeId MakeTexture(Type type, SourceLoc use);
  ir::TypeId Refuse(SourceLoc use, std::string_view message);
  ir::TypeId Empty() { return module_.types.Struct("", {}); }

  Checker& checker_;
  ir::Module& module_;
  Conformers& conformers_;
  Diagnostics& diagnostics_;
  absl::flat_hash_map<Type, ir::TypeId> types_;  // Holds no id while a type is being made.
  absl::flat_hash_map<Type, const std::vector<Type>*> parts_;
  absl::flat_hash_map<Type, Union*> unions_;
  Arena arena_;
  int depth_ = 0;
};

ir::MatrixOrder MatrixOrderOf(const Decl& decl);
bool IsTexel(const ir::TypeTable& types, ir::TypeId id);

}  // namespace argot::frontend
