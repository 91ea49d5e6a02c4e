#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace argot::kit {

struct Check {
  std::string name;
  // Passes by returning. What it gives is shown beside its name.
  std::function<std::string()> run;
  // It runs in a second process too, where it must give the same.
  bool in_two_processes = false;
  // A vendor's driver may print, which is no fault of the plugin's.
  bool may_print = false;
};

using Checks = std::vector<Check>;

// In the order in which they run. Only their `run` touches the plugin.
Checks CompileChecks();
Checks DeviceChecks();
Checks KernelChecks(uint32_t optimization);

// A check ends early by throwing one of these.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Reason>
void Require(bool holds, const Reason&... reason) {
  if (!holds) throw Failure(absl::StrCat(reason...));
}

inline void RequireOk(const absl::Status& status) { Require(status.ok(), status.message()); }

template <typename T>
T RequireOk(absl::StatusOr<T> result) {
  RequireOk(result.status());
  return *std::move(result);
}

}  // namespace argot::kit
