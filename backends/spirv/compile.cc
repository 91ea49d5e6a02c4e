#include "backends/spirv/compile.h"

#include <cstdint>
#include <vector>

#include "backends/spirv/push_constants.h"
#include "backends/spirv/raise/raise.h"
#include "backends/spirv/report.h"
#include "backends/spirv/tools.h"
#include "backends/spirv/write/write_module.h"
#include "ir/call_graph.h"

namespace argot::spirv {
namespace {

void SpillPushConstantsIfTooLarge(ir::Module& module, uint64_t limit) {
  SpilledPushConstants spilled;
  std::vector<ir::GlobalId> blocks;
  bool fits = true;
  for (const ir::EntryPoint& entry : module.entry_points) {
    int count = 0;
    for (const ir::GlobalId id : ir::UsedParameters(module, entry)) {
      const ir::Global& global = module.globals[id];
      if (global.kind != ir::GlobalKind::kPushConstants) {
        spilled.AddBinding(global.set, global.binding);
        continue;
      }
      spilled.AddBlock(global.name);
      blocks.push_back(id);
      fits &= ++count == 1 && module.types[module.types[global.type].element].size <= limit;
    }
  }
  if (fits) return;
  for (const ir::GlobalId id : blocks) {
    ir::Global& global = module.globals[id];
    global.kind = ir::GlobalKind::kUniformBlock;
    global.set = 0;
    global.binding = spilled.BindingOf(global.name);
  }
}

}  // namespace

bool Handles(ir::Op op, ir::TypeKind scalar, const Options& options) {
  // Vulkan's remainder is x - y * trunc(x / y), which is far off when the quotient is large.
  if (op == ir::Op::kRem && ir::IsFloat(scalar)) return options.fp_mode == backend::FpMode::kFast;
  return scalar != ir::TypeKind::kF64 || op < ir::Op::kExp || op > ir::Op::kAtanh;
}

void Compile(ir::Module& module, Options options, backend::Host& host) {
  if (module.precise) options.fp_mode = backend::FpMode::kPrecise;
  {
    const backend::Phase phase(host, "raise");
    if (options.max_push_constant_bytes != 0) {
      SpillPushConstantsIfTooLarge(module, options.max_push_constant_bytes);
    }
    Raise(module, options, host);
  }
  std::vector<uint32_t> words;
  {
    const backend::Phase phase(host, "write");
    words = WriteModule(module, options, host);
  }
  if (host.has_errors()) return;
  if (options.optimize) {
    const backend::Phase phase(host, "spirv-opt");
    words = Optimize(words, options);
  }
  if (options.validate) {
    const backend::Phase phase(host, "validate");
    Validate(words, options);
  }
  if (options.text) {
    const backend::Phase phase(host, "disassemble");
    host.AddArtifact(kTextFormat, Disassemble(words, options));
  } else {
    host.AddArtifact(kBinaryFormat, std::as_bytes(std::span(words)));
  }
  Report(module, words, options, host);
}

}  // namespace argot::spirv
