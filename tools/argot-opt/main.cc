// Runs named passes over IR text, or over what the frontend makes of a source file, and prints the
// result. It is for Argot's own development.

#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "frontend/frontend.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "ir/verify/verify.h"
#include "passes/autodiff/differentiate.h"
#include "support/files.h"
#include "tools/argot-opt/named_passes.h"

namespace argot::opt {
namespace {

struct Request {
  std::string path;
  frontend::Options frontend;
  std::vector<const NamedPass*> passes;
  bool check = false;
  bool time = false;
  bool remarks = false;
  bool quiet = false;
};

int Usage() {
  std::cerr << "usage: argot-opt FILE [OPTION...] [PASS...]\n"
               "  -check       compare each step of each pass with the interpreter\n"
               "  -entry=NAME  of a source file\n"
               "  -quiet       don't print the module\n"
               "  -remarks     explain what was inlined and unrolled\n"
               "  -time        print the time of each pass\n"
               "passes:";
  for (const NamedPass& pass : NamedPasses()) std::cerr << ' ' << pass.name;
  std::cerr << '\n';
  return 2;
}

std::optional<Request> ParseArguments(std::span<char*> arguments) {
  if (arguments.empty() || arguments[0][0] == '-') return std::nullopt;
  Request request;
  request.path = arguments[0];
  for (const std::string_view argument : arguments.subspan(1)) {
    if (argument == "-check") {
      request.check = true;
    } else if (argument.starts_with("-entry=")) {
      request.frontend.entry_points.emplace_back(argument.substr(argument.find('=') + 1));
    } else if (argument == "-quiet") {
      request.quiet = true;
    } else if (argument == "-remarks") {
      request.remarks = true;
    } else if (argument == "-time") {
      request.time = true;
    } else if (request.passes.emplace_back(FindPass(argument)) == nullptr) {
      std::cerr << "error: there is no option or pass '" << argument << "'\n";
      return std::nullopt;
    }
  }
  return request;
}

void RunPasses(const Request& request, ir::Module& module, const passes::PipelineContext& context) {
  ir::VerifyOrThrow(module, "the frontend");
  for (const NamedPass* pass : request.passes) {
    {
      const ScopedPhase phase(context.timer, pass->name);
      if (!request.check) {
        pass->run(module, context);
      } else if (!RunChecked(*pass, module, context)) {
        context.diagnostics.Warning(
            {}, "'$0' was only verified: the kernel faults on made-up inputs", pass->name);
      }
    }
    if (context.diagnostics.has_errors()) return;
    ir::VerifyOrThrow(module, pass->name);
  }
}

int Run(const Request& request) {
  absl::StatusOr<std::string> text = ReadFile(request.path);
  if (!text.ok()) {
    std::cerr << "error: " << text.status().message() << '\n';
    return 1;
  }
  SourceManager sources;
  Diagnostics diagnostics;
  PhaseTimer timer;
  const SourceFile& file = sources.AddFile(request.path, *std::move(text));
  std::optional<frontend::Frontend> frontend;
  std::optional<ir::Module> module;
  if (request.path.ends_with(".ir")) {
    module = ir::Parse(file, diagnostics);
  } else if (frontend.emplace(request.frontend, sources, diagnostics, timer).Check(file)) {
    module = frontend->Lower();
  }

  passes::Remarks remarks(request.remarks);
  if (module && frontend &&
      !passes::Differentiate(*module, frontend->TakeDerivatives(), *frontend, diagnostics, remarks))
    module.reset();
  if (module) {
    RunPasses(request, *module,
              {.diagnostics = diagnostics,
               .timer = timer,
               .remarks = remarks,
               .library = frontend ? &*frontend : nullptr});
  }
  if (request.time) std::cerr << Render(std::move(timer).Finish());
  for (const passes::Remark& remark : remarks.all()) {
    diagnostics.Report(Severity::kRemark, remark.loc, remark.message);
  }
  std::cerr << Render(diagnostics, sources);
  if (!module || diagnostics.has_errors()) return 1;
  if (!request.quiet) std::cout << ir::Print(*module);
  return 0;
}

}  // namespace
}  // namespace argot::opt

int main(int argc, char** argv) {
  try {
    const auto request = argot::opt::ParseArguments({argv + 1, argv + argc});
    return request ? argot::opt::Run(*request) : argot::opt::Usage();
  } catch (const std::exception& error) {
    std::cerr << "internal error: " << error.what() << '\n';
    return 70;
  }
}
