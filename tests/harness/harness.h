#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "backends/api/loader.h"
#include "compiler/program.h"
#include "runtime/record.h"
#include "tests/harness/kernel_case.h"

namespace argot::tests {

struct BufferContents {
  std::string bytes;
  runtime::Record element;  // Plain bytes count as uints.
};
// By the names that they were bound to.
using Buffers = std::map<std::string, BufferContents>;

// What the functions below use. It has the interpreter, and the plugins of ARGOT_PLUGIN_PATH.
backend::Loader& SharedLoader();

// A failure's message is the diagnostics.
absl::StatusOr<compiler::Program> Compile(const KernelCase& test, const compiler::Target& target);

// Compiles for the device of `target`, which may be `interpreter`, launches, and reads back.
absl::StatusOr<Buffers> Run(const KernelCase& test, std::string_view target);
// The same for a program that was compiled some other way that its target's device can run.
absl::StatusOr<Buffers> Run(const KernelCase& test, const compiler::Program& program);

// Both name the first differences.
absl::Status CheckExpectations(const KernelCase& test, const Buffers& actual);
absl::Status Compare(const KernelCase& test, const Buffers& actual, const Buffers& expected);

}  // namespace argot::tests
