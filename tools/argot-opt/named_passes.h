#pragma once

#include <span>
#include <string_view>

#include "ir/module.h"
#include "passes/pipeline.h"

namespace argot::opt {

struct NamedPass {
  std::string_view name;
  void (*run)(ir::Module& module, const passes::PipelineContext& context);
  // Whether a kernel still leaves the same bytes in its buffers, given the same ones. Tests check
  // that with the interpreter.
  bool keeps_bytes = true;
};

std::span<const NamedPass> NamedPasses();

// Null if there is none.
const NamedPass* FindPass(std::string_view name);

}  // namespace argot::opt
