#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "argot/backend.hpp"
#include "backends/api/rehearsal.h"
#include "backends/llvm/unit.h"

namespace argot::llvmgen {

// Watches a second compile, which is made only for the report, with source lines and for
// `rehearsal().host()`. Call Watch, then Emit, then the rest.
class Inspection {
 public:
  // `assembly_name` is the name of the assembly's listing.
  Inspection(backend::Host& host, std::string_view assembly_name)
      : host_(host), assembly_name_(assembly_name), rehearsal_(host) {}

  backend::Rehearsal& rehearsal() { return rehearsal_; }

  // Notes what LLVM says that it does to the unit, which is lowered and not yet optimized.
  void Watch(Unit& unit);
  // Gives the optimized unit's assembly, with its `.loc` directives, and lists the IR and it.
  std::string Emit(Unit& unit);

  // Of a function and those that it calls.
  uint64_t Instructions(const std::string& function) const;
  uint64_t StackBytes(const std::string& function) const;
  // Calls `visit(text, location)` for each of those instructions.
  void ForEachInstruction(const std::string& function,
                          absl::FunctionRef<void(std::string_view, ArgotLocation)> visit) const;
  // Tells the host what LLVM unrolled and inlined in them.
  void AddRemarks(const std::string& function, std::string_view entry_point) const;

 private:
  class Listener;

  struct Remark {
    ArgotLocation location;
    std::string_view topic;
    std::string message;
  };
  struct Function {
    std::set<std::string> callees, inlined;
    std::vector<std::pair<std::string, ArgotLocation>> instructions;
    std::vector<Remark> remarks;
    uint64_t stack_bytes = 0;
  };

  std::vector<const Function*> Reached(const std::string& root, bool with_inlined) const;
  void ListIr(const Unit& unit) const;
  void ReadAssembly(std::string_view assembly);

  backend::Host& host_;
  std::string_view assembly_name_;
  backend::Rehearsal rehearsal_;
  std::map<std::string, Function> functions_;
};

}  // namespace argot::llvmgen
