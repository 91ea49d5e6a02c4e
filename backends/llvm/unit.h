#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "argot/backend.hpp"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
}  // namespace llvm

namespace argot::llvmgen {

// A machine to compile for. The plugin has registered its LLVM target (LLVMInitializeX86Target and
// the rest) beforehand, once.
struct Machine {
  std::string triple;
  std::string processor;
  std::string features = {};  // Such as "+avx2,-sse4a".
  uint32_t optimization = 2;  // Of the code generator, 0 to 3.
};

bool IsKnownProcessor(std::string_view triple, std::string_view processor);

enum class FileType : uint8_t { kAssembly, kObject };

// One LLVM module with a context and a target machine of its own, so that any number compile at
// once. While it lives, LLVM neither prints nor exits: errors and warnings go to the host, and a
// fatal error is thrown as a backend::Error.
class Unit {
 public:
  Unit(backend::Host& host, const Machine& machine);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;
  ~Unit();

  backend::Host& host() const { return host_; }
  llvm::LLVMContext& context() const;
  llvm::Module& module() const;  // Has the machine's triple and data layout.
  llvm::TargetMachine& machine() const;

  // Throws an InternalError unless the module is well formed.
  void Verify() const;
  std::string Print() const;
  // Objects are position-independent. This changes the module, so call it last, and once.
  std::string Emit(FileType type);

 private:
  struct State;

  backend::Host& host_;
  std::unique_ptr<State> state_;
};

// LLVM is built without exceptions, so a fatal error unwinds past its destructors and leaves its
// objects pointing into dead frames. Whatever was in use then must be leaked, as this does.
template <typename T>
struct DeleteUnlessUnwinding {
  void operator()(T* object) const {
    if (std::uncaught_exceptions() == exceptions) delete object;
  }
  int exceptions = std::uncaught_exceptions();
};
template <typename T>
using LeakedOnError = std::unique_ptr<T, DeleteUnlessUnwinding<T>>;

}  // namespace argot::llvmgen
