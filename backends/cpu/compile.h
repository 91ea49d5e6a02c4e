#pragma once

#include <span>
#include <string>
#include <string_view>

#include "argot/backend.hpp"
#include "backends/cpu/analysis/wave_plan.h"
#include "backends/cpu/architecture.h"
#include "ir/module.h"

namespace argot::cpu {

inline constexpr char kObjectFormat[] = "object";
inline constexpr char kSharedFormat[] = "shared";
inline constexpr char kHeaderFormat[] = "header";
inline constexpr char kAssemblyFormat[] = "assembly";
inline constexpr char kLlvmFormat[] = "llvm";
inline constexpr char kMcaFormat[] = "mca";

// Gives the code for every entry point of `module`, in `options.format`, which is not the header.
// The module has been laid out, has no private globals, and uses no opcode that needs a maths
// library.
std::string Compile(backend::Host& host, ir::Module& module, std::span<const Architecture> versions,
                    const backend::TargetOptions& options, const WaveOptions& waves,
                    std::string_view module_name);

}  // namespace argot::cpu
