#include "backends/api/builtin.h"

#include <optional>
#include <string>
#include <utility>

#include "ir/portable/decode.h"

namespace argot::backend {

ir::Module DecodeModule(std::span<const uint32_t> words) {
  std::string error;
  std::optional<ir::Module> module = ir::Decode(words, error);
  // Only a host writes the portable form, so no mistake of the user's leads here.
  if (!module) throw Error(ARGOT_STATUS_INTERNAL, "bad portable IR: " + error);
  return *std::move(module);
}

void Forward(const Diagnostics& diagnostics, Host& host) {
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (diagnostic.severity == Severity::kError) {
      host.AddError(diagnostic.loc.raw, diagnostic.message);
    } else {
      host.AddWarning(diagnostic.loc.raw, diagnostic.message);
    }
    for (const Diagnostic::Remark& note : diagnostic.notes) {
      host.AddNote(note.loc.raw, note.message);
    }
  }
}

void BuiltinTarget::Compile(Host& host, std::span<const uint32_t> words) const {
  ir::Module module = [&] {
    const Phase phase(host, "decode");
    return DecodeModule(words);
  }();
  CompileModule(host, module);
}

bool BuiltinTarget::Handles(uint32_t opcode, uint32_t scalar_type) const {
  const std::optional<ir::Op> op = ir::OpNumbered(opcode);
  // The portable form has no such opcodes.
  if (op == ir::Op::kParam || op == ir::Op::kResult) return false;
  return op && scalar_type <= static_cast<uint32_t>(ir::TypeKind::kF64) &&
         Handles(*op, static_cast<ir::TypeKind>(scalar_type));
}

}  // namespace argot::backend
