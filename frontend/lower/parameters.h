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
    kData,         // The memory that `path` leads to from `global`.
    kResource,     // The handle, or array of handles, that it leads to.
    kParts,        // A struct with resources in it.
    kArray,        // Of such structs, or of blocks. Its one part stands for every element.
    kUnsupported,  // An error if it is used.
  };

  // The steps of a path that are not the number of a field.
  static constexpr uint32_t kIndex = UINT32_MAX;  // Takes the index of the next enclosing kArray.
  static constexpr uint32_t kEnter = kIndex - 1;  // From a constant buffer to its contents.

  Kind kind = Kind::kUnsupported;
  Type type = nullptr;
  ir::GlobalId global = {};
  std::vector<uint32_t> path = {};
  std::vector<Parameter> parts = {};
  ir::TypeId data = {};  // What it adds to the enclosing block, if anything.
};

// Splits what the host supplies into a global for each resource and for each block of plain data.
class Parameters {
 public:
  Parameters(Checker& checker, ir::Module& module, TypeMap& types)
      : checker_(checker), module_(module), types_(types) {}

  // Comes first. `options` must outlive this.
  void AddFileScope(std::span<const Unit* const> units, const ParameterOptions& options);
  // `uniforms` are those parameters of an entry point that the host supplies.
  void AddEntryPoint(const std::string& name, std::span<Decl* const> uniforms, Args args);
  void AssignBindings();

  const Parameter& Find(const Decl& variable) const { return *by_decl_.at(&variable); }
  // Of a specialization constant.
  std::optional<uint32_t> IdOf(const Decl& constant) const;
  std::optional<int64_t> GivenValue(const Decl& constant) const;

 private:
  // Where in a variable the splitting has got to.
  struct Site {
    Decl* root;
    Decl* decl;  // The nearest variable or field.
    std::string name;
    size_t claim;
    std::optional<size_t> claimed_block = {};  // Inside a parameter block.
    bool is_coherent = false;
    std::vector<Type> arrays = {};  // Those around it, the outermost first.
    // The way to its plain data.
    ir::GlobalId block = {};
    std::vector<uint32_t> path = {};
  };
  struct Counter {
    ir::GlobalId global;
    Site site;
  };

  void AddAll(std::span<Decl* const> variables, Args args, ir::GlobalKind loose_kind);
  size_t AddClaim(Decl& variable, Type type);
  void AddSpecializationConstants(std::span<Decl* const> constants);

  Parameter Split(Type type, const Site& site);
  Parameter SplitField(Type type, ir::Field field, Site site, std::vector<ir::Field>& fields);
  Parameter SplitStruct(Type type, const Site& site);
  Parameter SplitArray(Type type, Site site);
  Parameter SplitBlock(Type type, Site site);
  Parameter SplitCounted(Type type, const Site& site);
  Parameter AddResource(Type type, const Site& site);
  Parameter HoldPlace(Type type, const Site& site);

  ir::GlobalId AddGlobal(ir::GlobalKind kind, const Site& site);
  ir::TypeId InArrays(ir::TypeId handle, const Site& site);
  std::vector<Claim::Slot>& SlotsAt(const Site& site);
  bool PinCounter(ir::GlobalId counter, const Site& site);
  bool IsPlainData(Type type);
  bool HasPlainData(Type type);
  bool IsHandle(Type type);

  Checker& checker_;
  ir::Module& module_;
  TypeMap& types_;
  const ParameterOptions* options_ = nullptr;
  std::string entry_point_;
  std::deque<Parameter> roots_;
  absl::flat_hash_map<const Decl*, const Parameter*> by_decl_;
  absl::flat_hash_map<Type, bool> is_plain_;
  std::vector<Claim> claims_;
  std::vector<Counter> counters_;  // They are bound last, so that they move nothing else.
  // The sampler of a combined texture and sampler, and the texture whose binding it shares.
  std::vector<std::pair<ir::GlobalId, ir::GlobalId>> combined_;
};

}  // namespace argot::frontend
