#include "bench/gpu/sass.h"

#include <regex>

#include "absl/strings/str_split.h"
#include "bench/process.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace argot::bench::gpu {

absl::StatusOr<std::map<std::string, MachineCode>> Assemble(std::string_view ptx,
                                                            const std::string& architecture) {
  ScratchFolder folder;
  ARGOT_RETURN_IF_ERROR(folder.Create());
  ARGOT_RETURN_IF_ERROR(WriteFile(folder / "k.ptx", ptx));
  const RunOptions keep = {.keep_output = true, .errors_as_output = true};
  ARGOT_ASSIGN_OR_RETURN(
      const std::string log,
      RunProgram({"ptxas", "-v", "-arch", architecture, folder / "k.ptx", "-o", folder / "k.cubin"},
                 keep));
  ARGOT_ASSIGN_OR_RETURN(const std::string sass,
                         RunProgram({"nvdisasm", "-c", "-ndf", folder / "k.cubin"}, keep));

  const std::regex start(R"((?:Compiling entry function '|\.section\s+\.text\.)(\w+))");
  const std::regex registers(R"(Used (\d+) registers)");
  const std::regex spills(R"((\d+) bytes stack frame, (\d+) bytes spill stores)");
  const std::regex instruction(R"(^\s+/\*[0-9a-f]+\*/\s+(?!NOP)\S)");
  std::map<std::string, MachineCode> kernels;
  std::string name;
  for (const std::string& text : {log, sass}) {
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
      std::cmatch match;
      const auto has = [&](const std::regex& pattern) {
        return std::regex_search(line.begin(), line.end(), match, pattern);
      };
      if (has(instruction)) {
        ++kernels[name].instructions;
      } else if (has(start)) {
        name = match[1];
      } else if (has(registers)) {
        kernels[name].registers = std::stoul(match[1]);
      } else if (has(spills)) {
        kernels[name].stack_bytes += std::stoul(match[1]);
        kernels[name].spilled_bytes += std::stoul(match[2]);
      }
    }
  }
  return kernels;
}

}  // namespace argot::bench::gpu
