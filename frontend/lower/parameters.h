#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/check/checker.h"
#include "frontend/lower/bindings.h"
#include "frontend/lower/type_map.h"
#include "ir/module.h"

namespace argot::frontend {

// Where a shader parameter, or a part of one, is found.
struct Parameter {
  enum class Kind : uint8_t {
    kData,         // In the uniform block `global`, down the fields of `path`.
    kResource,     // `global` itself.
    kParts,        // A struct with resources in it.
    kUnsupported,  // An error if it is used.
  };

  Kind kind = Kind::kUnsupported;
  Type type = nullptr;
  ir::GlobalId global = {};
  std::vector<uint32_t> path = {};
  std::vector<Parameter> parts = {};
};

// Splits what the host supplies into a global for each resource and for each block of plain data.
class Parameters {
 public:
  Parameters(Checker& checker, ir::Module& module, TypeMap& types)
      : checker_(checker), module_(module), types_(types) {}

  void AddFileScope(std::span<const Unit* const> units);
  // `uniforms` are those parameters of an entry point that the host supplies.
  void AddEntryPoint(const std::string& name, std::span<Decl* const> uniforms, Args args);
  void AssignBindings(std::span<const BindingShift> shifts);

  const Parameter& Find(const Decl& variable) const { return *by_decl_.at(&variable); }

 private:
  struct Block {
    ir::GlobalId global;
    std::vector<ir::Field> fields = {};
    std::vector<uint32_t> path = {};  // To the struct that `fields` are of.
  };
  struct Site {
    Decl* decl;  // The variable or field that is being split.
    std::string name;
    size_t claim;
  };

  void AddAll(std::span<Decl* const> variables, Args args, ir::GlobalKind loose_kind);
  Parameter Split(Type type, ir::Field field, const Site& site, Block& block);
  Parameter SplitStruct(Type type, const Site& site, Block& block);
  Parameter SplitBlock(Type type, Site site);
  ir::GlobalId AddGlobal(ir::GlobalKind kind, const Site& site);
  size_t AddClaim(Decl* variable);
  bool IsPlainData(Type type);
  bool HasPlainData(Type type);
  bool IsHandle(Type type);
  void AddSpecializationConstants(std::span<Decl* const> constants);

  Checker& checker_;
  ir::Module& module_;
  TypeMap& types_;
  std::string entry_point_;
  std::deque<Parameter> roots_;
  absl::flat_hash_map<const Decl*, const Parameter*> by_decl_;
  absl::flat_hash_map<Type, bool> is_plain_;
  std::vector<Claim> claims_;
  // The sampler of a combined texture and sampler, and the texture whose binding it shares.
  std::vector<std::pair<ir::GlobalId, ir::GlobalId>> combined_;
};

}  // namespace argot::frontend
