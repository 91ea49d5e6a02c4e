// Runs named passes over IR text and prints the result. It is for Argot's own development.

#include <fstream>
#include <iostream>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "ir/verify/verify.h"
#include "support/check.h"
#include "tools/argot-opt/named_passes.h"

namespace argot::opt {
namespace {

int Usage() {
  std::cerr << "usage: argot-opt FILE [-time] [-remarks] [-quiet] [PASS...]\npasses:";
  for (const NamedPass& pass : NamedPasses()) std::cerr << ' ' << pass.name;
  std::cerr << '\n';
  return 2;
}

int Run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0].starts_with('-')) return Usage();
  bool time = false;
  bool explain = false;
  bool quiet = false;
  std::vector<const NamedPass*> passes;
  for (const std::string& argument : std::span(arguments).subspan(1)) {
    if (argument == "-time") {
      time = true;
    } else if (argument == "-remarks") {
      explain = true;
    } else if (argument == "-quiet") {
      quiet = true;
    } else if (passes.emplace_back(FindPass(argument)) == nullptr) {
      std::cerr << "error: there is no pass '" << argument << "'\n";
      return Usage();
    }
  }
  std::ifstream stream(arguments[0], std::ios::binary);
  if (!stream) {
    std::cerr << "error: can't read '" << arguments[0] << "'\n";
    return 1;
  }

  SourceManager sources;
  Diagnostics diagnostics;
  std::string text(std::istreambuf_iterator<char>(stream), {});
  std::optional<ir::Module> module =
      ir::Parse(sources.AddFile(arguments[0], std::move(text)), diagnostics);
  PhaseTimer timer;
  passes::Remarks remarks(explain);
  for (const NamedPass* pass : passes) {
    if (!module || diagnostics.has_errors()) break;
    {
      const ScopedPhase phase(timer, pass->name);
      pass->run(*module, {diagnostics, timer, remarks});
    }
    const ScopedPhase phase(timer, "verify");
    if (!diagnostics.has_errors()) ir::VerifyOrThrow(*module, pass->name);
  }
  if (time) std::cerr << Render(std::move(timer).Finish());
  for (const passes::Remark& remark : remarks.all()) {
    diagnostics.Report(Severity::kRemark, remark.loc, remark.message);
  }
  std::cerr << Render(diagnostics, sources);
  if (!module || diagnostics.has_errors()) return 1;
  if (!quiet) std::cout << ir::Print(*module);
  return 0;
}

}  // namespace
}  // namespace argot::opt

int main(int argc, char** argv) {
  try {
    return argot::opt::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "internal error: " << error.what() << '\n';
    return 70;
  }
}
