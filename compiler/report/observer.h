#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/program.h"
#include "ir/module.h"
#include "passes/remarks.h"
#include "support/phase_timer.h"

namespace argot::compiler {

// For the location of each call and loop, the entry points that reach it.
using Reachers = absl::flat_hash_map<uint32_t, std::vector<std::string>>;
// `module` has had nothing inlined.
Reachers FindReachers(const ir::Module& module);

// Adds the host's part to one program's report. It does only what the ARGOT_WANT_ flags ask for,
// and times that as the phase "report".
class Observer {
 public:
  Observer(uint32_t wants, const Reachers& reachers) : wants_(wants), reachers_(reachers) {}

  void SeeLaidOut(const ir::Module& module, PhaseTimer& timer);
  void SeeLegalized(const ir::Module& module, PhaseTimer& timer);
  // Once the plugin has had its say.
  void Finish(const passes::Remarks& remarks, Program& program, PhaseTimer& timer);

 private:
  void AddRemarks(const passes::Remarks& remarks, backend::Report& report) const;

  uint32_t wants_;
  const Reachers& reachers_;
  std::optional<ir::Module> laid_out_;
  std::optional<backend::Report::Listing> listing_;
};

}  // namespace argot::compiler
