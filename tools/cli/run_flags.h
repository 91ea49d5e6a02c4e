#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/device.h"
#include "tools/cli/command_line.h"
#include "tools/cli/compile_flags.h"

namespace argot::tools {

// How to compile and launch a kernel: the flags that argot-run and argot-bench share.
struct RunFlags {
  struct Assignment {
    std::string name, value;
  };

  // Takes NAME=VALUE.
  static CommandLine::Handler AppendTo(std::vector<Assignment>& list);

  // This object must outlive the parsing.
  void AddTo(CommandLine& command_line);
  void RequireOneKernel() const;
  // The device's target, with the values of -option.
  compiler::Target TargetOf(const runtime::Device& opened) const;

  CompileFlags compile;
  std::string target = "cpu";
  runtime::DeviceOptions device;
  std::array<uint32_t, 3> dispatch = {1, 1, 1};
  std::vector<Assignment> binds;
};

// -tolerance, for the tools that compare what kernels give.
void AddToleranceFlag(CommandLine& command_line, double& tolerance);

}  // namespace argot::tools
