#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "compiler/disk_cache.h"
#include "compiler/options.h"
#include "compiler/program.h"
#include "support/phase_timer.h"

namespace argot::compiler {

struct BuildRequest {
  std::string path;
  std::optional<std::string> text = {};  // If there is none, the file is read.
  Options options = {};
  std::vector<Target> targets = {};  // With none, the source is only checked.
};

// A compilation's diagnostics in each form that is shown, since a hit has no sources to show them
// from.
struct Transcript {
  std::string text;
  std::string colored;
  std::string json;
};

struct BuildResult {
  // What a hit keeps of the compilation that it stands for.
  struct Replay {
    Transcript messages;
    std::vector<std::string> dependencies;
  };

  bool is_hit() const { return compilation == nullptr; }
  bool has_errors() const { return !is_hit() && compilation->diagnostics().has_errors(); }
  bool has_internal_error() const { return !is_hit() && compilation->has_internal_error(); }
  Transcript messages() const;
  std::vector<std::string> dependencies() const {
    return is_hit() ? replay.dependencies : compilation->dependencies();
  }

  std::vector<std::optional<Program>> programs = {};  // As Compilation::Build gives them.
  std::unique_ptr<Compilation> compilation = {};
  Replay replay = {};
};

// Compiles, unless `cache` has the result of the same inputs. The key holds all that is known
// beforehand. The entry lists what the compile then found, or did not find, on the disk, and is
// served only if that still holds. Failures and compiles that are to be reported on are not cached.
BuildResult BuildWithCache(backend::Loader& loader, const std::optional<DiskCache>& cache,
                           BuildRequest request, PhaseTimer& timer);

}  // namespace argot::compiler
