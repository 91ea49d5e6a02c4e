#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/api/loader.h"
#include "compiler/options.h"
#include "compiler/program.h"
#include "compiler/report/observer.h"
#include "frontend/frontend.h"
#include "ir/module.h"
#include "passes/remarks.h"
#include "support/diagnostics.h"
#include "support/phase_timer.h"
#include "support/source.h"

namespace argot::compiler {

// Takes one source file to any number of targets. Whatever fails leaves an error in
// `diagnostics()`.
class Compilation {
 public:
  Compilation(backend::Loader& loader, Options options, PhaseTimer& timer);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  // Call one of these, once. They check the whole program, and return whether it is right.
  bool CheckFile(const std::string& path);
  bool CheckSource(std::string path, std::string text);
  bool CheckIr(std::string path, std::string text);

  // Of a source that is right: its functions and parameters, as JSON.
  std::string Declarations();

  // Then call this, once. It gives a result for each target, and one that fails stops no other.
  // The plugins run in parallel; the diagnostics are in the order of the targets all the same.
  std::vector<std::optional<Program>> Build(std::span<const Target> targets);

  const Diagnostics& diagnostics() const { return diagnostics_; }
  const SourceManager& sources() const { return sources_; }
  // The paths of the source files that were read.
  std::vector<std::string> dependencies() const { return frontend_.dependencies(); }
  const std::vector<frontend::FileLookup>& lookups() const { return frontend_.lookups(); }
  // Whether a failure was the fault of a pass or a plugin, not of the input.
  bool has_internal_error() const { return has_internal_error_; }

 private:
  struct Job;

  bool LowerAndOptimize();
  // Takes `module` as far as the portable form. It uses the frontend, so jobs take turns.
  bool Prepare(Job& job, ir::Module module);
  // Several targets may find the same fault in the program.
  void AddUnlessRepeated(const Diagnostics& found);

  backend::Loader& loader_;
  Options options_;
  PhaseTimer& timer_;
  SourceManager sources_;
  Diagnostics diagnostics_;
  frontend::Frontend frontend_;
  std::string path_;
  std::optional<ir::Module> module_;
  passes::Remarks remarks_;
  Reachers reachers_;
  bool has_internal_error_ = false;
};

}  // namespace argot::compiler
