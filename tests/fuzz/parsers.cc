#include "tests/fuzz/parsers.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "frontend/frontend.h"
#include "ir/portable/decode.h"
#include "ir/portable/encode.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "ir/verify/verify.h"
#include "passes/autodiff/differentiate.h"
#include "passes/pipeline.h"
#include "support/check.h"
#include "support/large_stack.h"
#include "tests/harness/kernel_case.h"
#include "tools/run/npy.h"

namespace argot::tests {
namespace {

using Seeds = std::vector<std::string>;

bool FeedSource(std::string_view input) {
  // An include must not reach the machine's files and devices.
  for (const std::string_view escape : {"\"/", "</", "../"}) {
    if (absl::StrContains(input, escape)) return false;
  }
  SourceManager sources;
  Diagnostics diagnostics;
  PhaseTimer timer;
  frontend::Frontend frontend({}, sources, diagnostics, timer);
  std::optional<ir::Module> module;
  if (frontend.Check(sources.AddFile("fuzz.slang", std::string(input)))) module = frontend.Lower();
  ARGOT_CHECK(module.has_value() != diagnostics.has_errors(), Render(diagnostics, sources));
  Render(diagnostics, sources);
  if (!module) return false;
  ir::VerifyOrThrow(*module, "the frontend");
  passes::Remarks remarks;
  if (!passes::Differentiate(*module, frontend.TakeDerivatives(), frontend, diagnostics, remarks))
    return false;
  ir::VerifyOrThrow(*module, "differentiation");
  if (!passes::Optimize(*module, {diagnostics, timer, remarks, 2, &frontend})) return false;
  ir::VerifyOrThrow(*module, "the optimizations");
  return true;
}

std::optional<ir::Module> ParseIr(std::string_view text) {
  SourceManager sources;
  Diagnostics diagnostics;
  std::optional<ir::Module> module =
      ir::Parse(sources.AddFile("fuzz.ir", std::string(text)), diagnostics);
  ARGOT_CHECK(module || !Render(diagnostics, sources).empty());
  return module;
}

bool FeedIrText(std::string_view input) {
  const std::optional<ir::Module> module = ParseIr(input);
  if (!module) return false;
  const std::string printed = ir::Print(*module);
  ARGOT_CHECK(ir::Print(ir::ParseOrThrow(printed)) == printed, printed);
  return true;
}

bool FeedPortableIr(std::string_view input) {
  std::vector<uint32_t> words(input.size() / sizeof(uint32_t));
  std::copy_n(input.data(), words.size() * sizeof(uint32_t), reinterpret_cast<char*>(words.data()));
  std::string error;
  const std::optional<ir::Module> module = ir::Decode(words, error);
  ARGOT_CHECK(module.has_value() == error.empty());
  if (module) ARGOT_CHECK(ir::Decode(ir::Encode(*module), error), error);
  return module.has_value();
}

bool FeedNpy(std::string_view input) {
  const absl::StatusOr<tools::NpyArray> array = tools::ParseNpy(input);
  if (!array.ok()) return false;
  const std::string written = tools::FormatNpy(array->header, array->data);
  const absl::StatusOr<tools::NpyArray> again = tools::ParseNpy(written);
  ARGOT_CHECK(again.ok(), again.status().message());
  ARGOT_CHECK(again->data == array->data && again->header.shape == array->header.shape);
  return true;
}

Seeds Programs(const std::string& path, std::string_view text) {
  Seeds seeds;
  auto cases = ParseKernelCases(path, text);
  ARGOT_CHECK(cases.ok(), cases.status().message());
  for (KernelCase& test : *cases) seeds.push_back(std::move(test.source));
  return seeds;
}

Seeds SourceSeeds(const std::string& path, std::string_view text) {
  if (!path.ends_with(".errors")) return path.ends_with(".ir") ? Seeds() : Programs(path, text);
  Seeds seeds = absl::StrSplit(text, "\n===");
  for (std::string& seed : seeds) seed.insert(0, "//");
  return seeds;
}

Seeds IrTextSeeds(const std::string& path, std::string_view text) {
  return path.ends_with(".ir") ? Programs(path, text) : Seeds();
}

Seeds PortableIrSeeds(const std::string& path, std::string_view text) {
  Seeds seeds;
  for (const std::string& program : IrTextSeeds(path, text)) {
    const std::vector<uint32_t> words = ir::Encode(ir::ParseOrThrow(program));
    seeds.emplace_back(reinterpret_cast<const char*>(words.data()),
                       words.size() * sizeof(uint32_t));
  }
  return seeds;
}

// Two elements of each buffer.
Seeds NpySeeds(const std::string& path, std::string_view text) {
  Seeds seeds;
  for (const std::string& program : IrTextSeeds(path, text)) {
    const ir::Module module = ir::ParseOrThrow(program);
    for (const ir::Global& global : module.globals) {
      const ir::Type& type = module.types[global.type];
      if (type.kind != ir::TypeKind::kBuffer) continue;
      const tools::NpyHeader header = tools::NpyHeaderFor(module.types, type.element, {2});
      size_t size = header.record.stride;
      for (const uint64_t extent : header.shape) size *= extent;
      seeds.push_back(tools::FormatNpy(header, std::string(size, '\1')));
    }
  }
  return seeds;
}

// As the compiler runs it.
template <bool (*Feed)(std::string_view)>
bool WithRoom(std::string_view input) {
  return OnLargeStack([&] { return Feed(input); });
}

constexpr Parser kParsers[] = {{"source", WithRoom<FeedSource>, SourceSeeds},
                               {"ir_text", WithRoom<FeedIrText>, IrTextSeeds},
                               {"portable_ir", WithRoom<FeedPortableIr>, PortableIrSeeds},
                               {"npy", FeedNpy, NpySeeds}};

}  // namespace

std::span<const Parser> Parsers() { return kParsers; }

}  // namespace argot::tests
