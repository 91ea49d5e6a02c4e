#pragma once

#include <string>
#include <string_view>

namespace argot::amdgpu {

// Turns a relocatable object into the shared object that HIP loads. Nothing else may be using
// LLVM meanwhile.
std::string LinkCodeObject(std::string_view object);

}  // namespace argot::amdgpu
