#pragma once

#include "argot/backend.h"
#include "support/diagnostics.h"

namespace argot::runtime {

// The reference interpreter as the target `interpreter`, for Loader::Add. Its artifact is the
// portable IR, and its device is the host.
const ArgotBackend* InterpreterBackend();

// While one lives, the launches that its thread makes on the interpreter are watched for the
// mistakes that ir::Launch::findings lists. Code that was compiled at -O0 shows the most.
class CheckedLaunches {
 public:
  CheckedLaunches();
  CheckedLaunches(const CheckedLaunches&) = delete;
  CheckedLaunches& operator=(const CheckedLaunches&) = delete;
  ~CheckedLaunches();

  // Their locations are those of the compilation that made the code.
  const Diagnostics& findings() const { return findings_; }

 private:
  Diagnostics findings_;
  Diagnostics* outer_;
};

}  // namespace argot::runtime
