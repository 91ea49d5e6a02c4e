#pragma once

#include <span>
#include <string_view>

#include "ir/module.h"
#include "passes/pipeline.h"

namespace argot::opt {

struct NamedPass {
  std::string_view name;
  void (*run)(ir::Module& module, const passes::PipelineContext& context);
  // Whether a kernel still leaves the same bytes in its buffers, given the same ones.
  bool keeps_bytes = true;
};

std::span<const NamedPass> NamedPasses();

// Null if there is none.
const NamedPass* FindPass(std::string_view name);

// Runs the pass, and after each of its steps verifies the module and has the interpreter compare
// it with what it was. A difference is an internal error. Gives false if there was nothing to
// compare with, because the module faults on made-up inputs.
bool RunChecked(const NamedPass& pass, ir::Module& module, passes::PipelineContext context);

}  // namespace argot::opt
