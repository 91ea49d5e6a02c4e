#include "bench/gpu/code_table.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/cpu/runners.h"
#include "bench/gpu/sass.h"
#include "support/status_macros.h"

namespace argot::bench::gpu {
namespace {

using Kernels = std::map<std::string, MachineCode>;

absl::StatusOr<Kernels> Ours(const cpu::Case& which, const std::string& architecture,
                             bool unchecked) {
  ARGOT_ASSIGN_OR_RETURN(
      const compiler::Program program,
      cpu::CompileCase(which, {"ptx", architecture, "ptx", {}, true}, {.unchecked = unchecked}));
  return Assemble(program.artifact.bytes, architecture);
}

std::string Beside(uint32_t ours, uint32_t theirs) {
  return absl::StrFormat("%d / %d = %.2f", ours, theirs, 1.0 * ours / theirs);
}

}  // namespace

absl::StatusOr<std::string> CodeTable(std::span<const cpu::Case> cases,
                                      const std::string& architecture, const std::string& twins) {
  Kernels theirs;
  if (!twins.empty()) {
    ARGOT_ASSIGN_OR_RETURN(theirs, Assemble(twins, architecture));
  }
  std::string text = absl::StrCat(
      "SASS for ", architecture, ": Argot's with -unchecked / nvcc's. Counted, not run.\n\n",
      "| kernel | instructions | registers | spilled bytes | checked: instructions, registers |\n",
      "|---|---:|---:|---:|---:|\n");
  for (const cpu::Case& which : cases) {
    ARGOT_ASSIGN_OR_RETURN(const Kernels unchecked, Ours(which, architecture, true));
    ARGOT_ASSIGN_OR_RETURN(const Kernels checked, Ours(which, architecture, false));
    for (const auto& [name, ours] : unchecked) {
      if (const auto twin = theirs.find(name); twin != theirs.end()) {
        absl::StrAppendFormat(&text, "| %s | %s | %s | %d / %d ", name,
                              Beside(ours.instructions, twin->second.instructions),
                              Beside(ours.registers, twin->second.registers), ours.spilled_bytes,
                              twin->second.spilled_bytes);
      } else {
        absl::StrAppendFormat(&text, "| %s | %d / missing | %d / missing | %d / missing ", name,
                              ours.instructions, ours.registers, ours.spilled_bytes);
      }
      absl::StrAppendFormat(&text, "| %d, %d |\n", checked.at(name).instructions,
                            checked.at(name).registers);
    }
  }
  return text;
}

}  // namespace argot::bench::gpu
