#include "backends/spirv/report.h"

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "backends/api/rehearsal.h"
#include "backends/spirv/tools.h"
#include "backends/spirv/write/write_module.h"
#include "spirv/unified1/spirv.hpp"

namespace argot::spirv {
namespace {

using backend::ListingLine;

constexpr size_t kHeaderWords = 5;

struct Function {
  uint32_t instructions = 0;
  uint32_t words = 0;
  std::vector<uint32_t> callees;
};

void AddMetrics(const ir::Module& module, std::span<const uint32_t> words, backend::Host& host) {
  std::vector<uint32_t> entry_points;
  std::map<uint32_t, Function> functions;
  Function* function = nullptr;
  uint32_t capabilities = 0;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const uint32_t op = words[at] & spv::OpCodeMask;
    if (op == spv::OpCapability) ++capabilities;
    if (op == spv::OpEntryPoint) entry_points.push_back(words[at + 2]);
    if (op == spv::OpFunction) function = &functions[words[at + 2]];
    if (function == nullptr) continue;
    if (op == spv::OpFunctionCall) function->callees.push_back(words[at + 3]);
    function->words += words[at] >> spv::WordCountShift;
    if (op != spv::OpLine && op != spv::OpNoLine) ++function->instructions;
  }
  host.AddMetric("", "spirv_version",
                 absl::StrCat(words[1] >> 16 & 0xFF, ".", words[1] >> 8 & 0xFF));
  host.AddMetric("", "capabilities", capabilities);
  for (size_t i = 0; i < entry_points.size(); ++i) {
    Function all{.callees = {entry_points[i]}};
    std::set<uint32_t> seen;
    while (!all.callees.empty()) {
      const uint32_t id = all.callees.back();
      all.callees.pop_back();
      if (!seen.insert(id).second) continue;
      const Function& reached = functions[id];
      all.instructions += reached.instructions;
      all.words += reached.words;
      all.callees.insert(all.callees.end(), reached.callees.begin(), reached.callees.end());
    }
    host.AddMetric(module.entry_points[i].name, "instructions", all.instructions);
    host.AddMetric(module.entry_points[i].name, "code_bytes", 4.0 * all.words);
  }
}

void AddListing(ir::Module& module, Options options, backend::Host& host) {
  backend::Rehearsal rehearsal(host);
  options.debug_lines = true;
  std::vector<uint32_t> words = WriteModule(module, options, rehearsal.host());
  if (options.optimize) words = Optimize(words, options);
  bool has_line = false;
  const backend::Listing listing =
      rehearsal.Read(Disassemble(words, options), [&](std::string_view line) {
        line = absl::StripAsciiWhitespace(line);
        if (line.starts_with("OpLine ") || line == "OpNoLine") {
          has_line = true;
          return backend::MarkOf(line);
        }
        if (line.ends_with("= OpString \"source\"")) return ListingLine{ListingLine::kNoise};
        has_line &= line != "OpFunctionEnd";
        return ListingLine{has_line ? ListingLine::kCode : ListingLine::kOther};
      });
  host.AddListing("", "assembly", listing.text, listing.lines);
}

}  // namespace

void Report(ir::Module& module, std::span<const uint32_t> words, const Options& options,
            backend::Host& host) {
  if (!host.wants_metrics() && !host.wants_listings()) return;
  const backend::Phase phase(host, "report");
  if (host.wants_metrics()) AddMetrics(module, words, host);
  if (host.wants_listings()) AddListing(module, options, host);
}

}  // namespace argot::spirv
