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
  if (theirs == 0) return absl::StrCat(ours, " / 0");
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
      "SASS for ", architecture, ": Argot's with -unchecked / nvcc's. The last column has ",
      "Argot's instructions and registers with bounds checks. Counted, not run.\n\n",
      "| kernel | instructions | registers | spilled bytes | stack bytes | checked |\n",
      "|---|---:|---:|---:|---:|---:|\n");
  for (const cpu::Case& which : cases) {
    ARGOT_ASSIGN_OR_RETURN(const Kernels unchecked, Ours(which, architecture, true));
    ARGOT_ASSIGN_OR_RETURN(const Kernels checked, Ours(which, architecture, false));
    for (const auto& [name, ours] : unchecked) {
      const auto twin = theirs.find(name);
      absl::StrAppend(&text, "| ", name, " ");
      for (const auto field : {&MachineCode::instructions, &MachineCode::registers,
                               &MachineCode::spilled_bytes, &MachineCode::stack_bytes}) {
        absl::StrAppend(&text, "| ",
                        twin == theirs.end() ? absl::StrCat(ours.*field, " / missing")
                                             : Beside(ours.*field, twin->second.*field),
                        " ");
      }
      absl::StrAppendFormat(&text, "| %d, %d |\n", checked.at(name).instructions,
                            checked.at(name).registers);
    }
  }
  return text;
}

}  // namespace argot::bench::gpu
