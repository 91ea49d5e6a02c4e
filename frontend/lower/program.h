#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/check/checker.h"
#include "frontend/lower/addressed_variables.h"
#include "frontend/lower/derivative_table.h"
#include "frontend/lower/output_buffer.h"
#include "frontend/lower/parameters.h"
#include "frontend/lower/type_map.h"
#include "ir/module.h"

namespace argot::frontend {

// A function at particular arguments. Beyond its generic ones, that is the address space of each
// reference, and the real type behind an interface or an array with no length where the caller
// knows it.
struct Instance {
  struct Input {
    friend bool operator==(const Input&, const Input&) = default;
    template <typename H>
    friend H AbslHashValue(H state, const Input& input) {
      return H::combine(std::move(state), input.type, input.space, input.is_address);
    }

    Type type;
    ir::AddressSpace space = ir::AddressSpace::kFunction;
    // A reference that is passed as a u64. Its space is then kDevice, or kGroup if it is known to
    // be marked.
    bool is_address = false;
  };

  friend bool operator==(const Instance&, const Instance&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Instance& instance) {
    return H::combine(std::move(state), instance.decl, instance.args, instance.inputs,
                      instance.lanes);
  }

  Decl* decl;
  Args args;
  absl::InlinedVector<Input, 4> inputs = {};  // `this` first.
  uint32_t lanes = 1;  // Over 1, each scalar of the function is a vector this long.
};

// `this`, unless it is a constructor's, then the parameters.
absl::InlinedVector<Decl*, 4> InputsOf(const Decl& callable);

// One round of lowering: the worklist of instances, and the variables that they share.
class Program {
 public:
  // A static or groupshared variable is memory; a constant is a value, or a function that gives it.
  struct Static {
    ir::Value pointer = {};
    ir::Value constant = {};
    ir::FunctionId initializer = {};
    ir::Value guard = {};  // Of a static local that is initialized when first reached.
  };

  Program(Checker& checker, ir::Module& module, Discoveries& discoveries, Diagnostics& diagnostics);

  Checker& checker() const { return checker_; }
  ir::Module& module() const { return module_; }
  Diagnostics& diagnostics() const { return diagnostics_; }
  TypeMap& types() { return types_; }
  Parameters& parameters() { return parameters_; }
  Discoveries& discoveries() { return discoveries_; }
  AddressedVariables& addressed() { return addressed_; }
  OutputBuffer& output() { return output_; }
  DerivativeTable& derivatives() { return derivatives_; }

  // The function has its signature at once, and its body after Drain. `use` is in the user's code.
  ir::FunctionId Request(const Instance& instance, SourceLoc use);
  // What a call gives: with `throws`, a pack of whether it threw, the result and the error.
  Type ResultOf(Decl& callable, Args args, uint32_t lanes = 1);
  Static StaticOf(Decl& variable, Args args, SourceLoc use);
  // Refuses one that is past the limit for the memory of an invocation or a group.
  void CheckSize(const Decl& variable, ir::TypeId type, SourceLoc loc) const;
  void Drain();
  // Reports recursion, which no target runs.
  bool CheckCallGraph();
  // The initializers of the static variables that `function` reaches, each after those it needs.
  std::vector<std::pair<ir::GlobalId, ir::FunctionId>> InitializersFor(ir::FunctionId function);

 private:
  struct Pending {
    Instance instance;
    ir::FunctionId id;
    SourceLoc use;
  };

  void LowerPending();
  Static MakeStatic(Decl& variable, Args args, SourceLoc use);

  Checker& checker_;
  ir::Module& module_;
  Diagnostics& diagnostics_;
  Discoveries& discoveries_;
  AddressedVariables addressed_;
  OutputBuffer output_;
  DerivativeTable derivatives_;
  TypeMap types_;
  Parameters parameters_;
  absl::flat_hash_map<Instance, ir::FunctionId> instances_;
  std::deque<Pending> pending_;
  absl::flat_hash_map<ir::FunctionId, Pending> lowered_;  // If the program has derivatives.
  absl::flat_hash_map<std::pair<const Decl*, Args>, Static> statics_;
  absl::flat_hash_map<ir::GlobalId, ir::FunctionId> initializers_;
  size_t generic_instances_ = 0;
  size_t generic_instructions_ = 0;
  int open_statics_ = 0;
};

}  // namespace argot::frontend
