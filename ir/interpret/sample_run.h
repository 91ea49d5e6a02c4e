#pragma once

#include <map>
#include <optional>
#include <string>

#include "ir/interpret/interpret.h"
#include "ir/module.h"

namespace argot::ir {

// What a module's kernels do to made-up inputs: small numbers that depend only on a parameter's
// name and on the place of each scalar in it. A pass must leave this as it was.
struct SampleRun {
  std::optional<Fault> fault;
  // The scalars that changed, by entry point and parameter, as " element=scalar,scalar" each.
  std::map<std::string, std::string> writes;
};

SampleRun RunOnSamples(const Module& module,
                       const Launch& launch = {
                           .group_count = {2, 1, 1}, .wave_size = 4, .max_steps = 2'000'000});

// One line for each parameter written, or the fault.
std::string Describe(const SampleRun& run);

// Holds a module to what it did when this was made.
class BehaviorCheck {
 public:
  explicit BehaviorCheck(const Module& module) : before_(RunOnSamples(module)) {}

  // A difference, or invalid IR, is an internal error that is blamed on `pass`. A module that
  // faulted at first is only verified.
  void After(std::string_view pass, const Module& module) const;
  bool faulted() const { return before_.fault.has_value(); }

 private:
  SampleRun before_;
};

}  // namespace argot::ir
