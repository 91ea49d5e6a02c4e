#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

// lld can optimize bitcode for any target, and so names them all. A plugin that links says this of
// each of AArch64, AMDGPU and X86 that it lacks.
#define ARGOT_OMIT_LLVM_TARGET(name)                   \
  ARGOT_OMIT_LLVM_TARGET_WITHOUT_PARSER(name);         \
  extern "C" void LLVMInitialize##name##AsmParser() {} \
  static_assert(true)
#define ARGOT_OMIT_LLVM_TARGET_WITHOUT_PARSER(name)     \
  extern "C" void LLVMInitialize##name##TargetInfo() {} \
  extern "C" void LLVMInitialize##name##Target() {}     \
  extern "C" void LLVMInitialize##name##TargetMC() {}   \
  extern "C" void LLVMInitialize##name##AsmPrinter() {} \
  static_assert(true)

namespace argot::llvmgen {

// Turns a relocatable object into a shared one, with more `flags` for lld. Nothing else may be
// using LLVM meanwhile.
std::string LinkShared(std::string_view object, std::initializer_list<const char*> flags);

}  // namespace argot::llvmgen
