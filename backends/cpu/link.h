#pragma once

#include <shared_mutex>
#include <string>
#include <string_view>

namespace argot::cpu {

// Turns an object into a shared library, once no other thread is using LLVM.
std::string LinkSharedLibrary(std::string_view object);

// Hold this while using LLVM: the linker keeps its state in globals, and resets LLVM's options.
std::shared_lock<std::shared_mutex> KeepLinkerOut();

}  // namespace argot::cpu
