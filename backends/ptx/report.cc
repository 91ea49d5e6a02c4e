#include "backends/ptx/report.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "backends/ptx/occupancy.h"
#include "backends/ptx/toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/JSON.h"

namespace argot::ptx {
namespace {

using backend::ListingLine;

constexpr size_t kInstructionBytes = 16;

// What `ptxas -v` says of a kernel and the functions that it calls: "N bytes spill stores" adds N
// to "bytes spill stores".
using Figures = std::map<std::string, uint32_t, std::less<>>;

std::map<std::string, Figures> ReadLog(std::string_view log) {
  constexpr std::string_view kStart = "Compiling entry function '";
  std::map<std::string, Figures> kernels;
  Figures* kernel = nullptr;
  for (std::string_view line : absl::StrSplit(log, '\n')) {
    if (const size_t at = line.find(kStart); at != std::string_view::npos) {
      line.remove_prefix(at + kStart.size());
      kernel = &kernels[std::string(line.substr(0, line.find('\'')))];
    }
    if (kernel == nullptr) continue;
    line.remove_prefix(line.find(':') + 1);
    for (std::string_view phrase : absl::StrSplit(line, ',')) {
      phrase = absl::StripPrefix(absl::StripAsciiWhitespace(phrase), "Used ");
      const std::pair<std::string_view, std::string> words =
          absl::StrSplit(phrase, absl::MaxSplits(' ', 1));
      if (uint32_t number = 0; absl::SimpleAtoi(words.first, &number)) {
        (*kernel)[words.second] += number;
      }
    }
  }
  return kernels;
}

template <typename T>
T Take(llvm::Expected<T> read) {
  if (read) return std::move(*read);
  throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                       "cannot read what ptxas wrote: " + llvm::toString(read.takeError()));
}

// By kernel. Each has a section, which also holds what it calls.
std::map<std::string, std::string_view> ReadCode(std::string_view cubin) {
  const auto file = Take(llvm::object::ELF64LEFile::create(cubin));
  std::map<std::string, std::string_view> kernels;
  for (const auto& section : Take(file.sections())) {
    llvm::StringRef name = Take(file.getSectionName(section));
    if (!name.consume_front(".text.")) continue;
    kernels[name.str()] = llvm::toStringRef(Take(file.getSectionContents(section)));
  }
  return kernels;
}

// Without the NOPs that pad the end.
size_t CountInstructions(std::string_view code) {
  size_t count = code.size() / kInstructionBytes;
  while (count != 0 && code.substr((count - 1) * kInstructionBytes).starts_with("\x18\x79"))
    --count;
  return count;
}

// Of `ld.global.v4.b32` and the like.
uint32_t WidthOf(std::string_view instruction) {
  if (instruction.starts_with('@')) instruction.remove_prefix(instruction.find(' ') + 1);
  const std::string_view name = instruction.substr(0, instruction.find_first_of(" \t"));
  const std::vector<std::string_view> parts = absl::StrSplit(name, '.');
  if (parts.size() < 3 || (parts[0] != "ld" && parts[0] != "st") || parts[1] == "param") return 0;
  std::string_view vector = parts[parts.size() - 2];
  uint32_t count = 0, bits = 0;
  const bool is_vector = absl::ConsumePrefix(&vector, "v") && absl::SimpleAtoi(vector, &count) &&
                         absl::SimpleAtoi(parts.back().substr(1), &bits);
  return is_vector ? count * bits / 8 : 0;
}

std::string RequireTool(std::string_view name) {
  std::optional<std::string> path = FindTool(name);
  if (path) return *std::move(path);
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE,
                       absl::StrCat("the CUDA toolkit's ", name, " is not on PATH"));
}

void AddMetrics(const simt::Compiled& compiled, const Architecture& architecture,
                const std::vector<simt::KernelReport>& kernels) {
  const Assembled assembled =
      Assemble(RequireTool("ptxas"), compiled.code, architecture.name(), {"-v"});
  std::map<std::string, Figures> log = ReadLog(assembled.log);
  std::map<std::string, std::string_view> code = ReadCode(assembled.cubin);
  for (const simt::KernelReport& kernel : kernels) {
    Figures& figures = log[kernel.symbol()];
    if (!figures.contains("registers") || !code.contains(kernel.symbol())) {
      throw backend::Error(ARGOT_STATUS_UNSUPPORTED, "ptxas said nothing of " + kernel.symbol());
    }
    kernel.Metric("instructions", CountInstructions(code[kernel.symbol()]));
    kernel.Metric("code_bytes", code[kernel.symbol()].size());
    kernel.Metric("groupshared_bytes", figures["bytes smem"]);
    kernel.Metric("registers", figures["registers"]);
    kernel.Metric("spill_store_bytes", figures["bytes spill stores"]);
    kernel.Metric("spill_load_bytes", figures["bytes spill loads"]);
    const auto cumulative = figures.find("bytes cumulative stack size");
    kernel.AddStack(cumulative != figures.end() ? cumulative->second : figures["bytes stack frame"],
                    figures["bytes spill stores"] != 0);
    kernel.AddOccupancy(
        OccupancyOf(architecture.capability, {.invocations = kernel.invocations(),
                                              .registers = figures["registers"],
                                              .group_bytes = figures["bytes smem"]}));
  }
}

void ListMachineCode(const simt::Compiled& compiled, const Architecture& architecture) {
  const std::string disassembler = RequireTool("nvdisasm");
  // ptxas would give code of line 0 the line before it. No source has this one.
  const std::string ptx =
      absl::StrReplaceAll(compiled.marked_assembly, {{".loc\t1 0 ", ".loc\t1 99999999 "}});
  const Assembled assembled =
      Assemble(RequireTool("ptxas"), ptx, architecture.name(), {"--generate-line-info"});
  std::string text;
  // Addresses and deep margins would push the instructions out of sight.
  for (std::string_view line : absl::StrSplit(
           RunTool(disassembler, assembled.cubin, {"--print-code", "--print-line-info"}), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    const bool is_code = line.starts_with("/*");
    if (is_code) line = absl::StripAsciiWhitespace(line.substr(line.find("*/") + 2));
    absl::StrAppend(&text, is_code ? "\t" : "", line, "\n");
  }
  const backend::Listing listing =
      compiled.inspection.rehearsal().Read(text, [](std::string_view line) {
        ListingLine mark{ListingLine::kMark};
        if (absl::ConsumePrefix(&line, "//## File \"source\", line ")) {
          return absl::SimpleAtoi(line.substr(0, line.find(' ')), &mark.line)
                     ? mark
                     : ListingLine{ListingLine::kMark};
        }
        // The assembler's own subroutines have no lines.
        if (line.starts_with(".type")) return mark;
        if (line.starts_with('\t')) return ListingLine{ListingLine::kCode};
        const bool is_label = line.ends_with(':') && !line.starts_with(".text.");
        return ListingLine{is_label || line.empty() ? ListingLine::kOther : ListingLine::kNoise};
      });
  compiled.host.AddListing("", "sass", listing.text, listing.lines);
}

}  // namespace

void Report(const simt::Compiled& compiled, const Architecture& architecture) {
  std::vector<simt::KernelReport> kernels;
  for (const ir::EntryPoint& entry : compiled.module.entry_points) {
    kernels.emplace_back(compiled, entry).AddWideAccesses(WidthOf);
  }
  // The toolkit may be too old for the architecture. That is no reason to fail the compile.
  const auto attempt = [&](std::string_view absent, absl::FunctionRef<void()> step) {
    try {
      step();
    } catch (const backend::Error& error) {
      const std::string message = absl::StrCat(absent, ": ", error.what());
      compiled.host.AddRemark(ARGOT_REMARK_ANALYSIS, 0, "", "toolkit",
                              llvm::json::isUTF8(message) ? message : llvm::json::fixUTF8(message));
    }
  };
  if (compiled.host.wants_metrics()) {
    attempt("registers, spills, instructions and occupancy are not known",
            [&] { AddMetrics(compiled, architecture, kernels); });
  }
  if (compiled.host.wants_listings()) {
    attempt("the machine code is not listed", [&] { ListMachineCode(compiled, architecture); });
  }
}

}  // namespace argot::ptx
