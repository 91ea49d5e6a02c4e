#pragma once

#include <memory>

#include "argot/backend.hpp"
#include "support/source_loc.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Module;
}  // namespace llvm

namespace argot::llvmgen {

// Gives a module the DWARF that maps code to source lines, and no more. If it is not enabled, it
// does nothing.
class SourceLines {
 public:
  SourceLines(backend::Host& host, llvm::Module& module, bool is_enabled);
  SourceLines(const SourceLines&) = delete;
  SourceLines& operator=(const SourceLines&) = delete;
  ~SourceLines();

  // What `b` makes from now on belongs to `loc`, or to the last one if that is nowhere. The first
  // call in a function says where the function is.
  void MoveTo(llvm::IRBuilderBase& b, SourceLoc loc);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace argot::llvmgen
