#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/device.h"
#include "runtime/kernel.h"

// What the examples share. They are short programs, so whatever fails ends them.
namespace argot::examples {

// Prints the error and exits, unless there is none.
void OrExit(const absl::Status& status);

template <typename T>
T OrExit(absl::StatusOr<T> result) {
  OrExit(result.status());
  return *std::move(result);
}

// A loaded kernel, with vectors for its buffers.
class Runner {
 public:
  explicit Runner(std::unique_ptr<runtime::Kernel> kernel) : kernel_(std::move(kernel)) {}

  template <typename T>
  void Set(std::string_view name, const T& value) {
    OrExit(kernel_->Bind(OrExit(kernel_->Find(name)), std::as_bytes(std::span(&value, 1))));
  }

  template <typename T>
  std::shared_ptr<runtime::Buffer> Bind(std::string_view name, const std::vector<T>& elements) {
    auto buffer = OrExit(kernel_->device().Upload(std::as_bytes(std::span(elements))));
    Bind(name, buffer);
    return buffer;
  }

  void Bind(std::string_view name, const std::shared_ptr<runtime::Buffer>& buffer) {
    OrExit(kernel_->Bind(OrExit(kernel_->Find(name)), buffer));
  }

  // Launches enough groups for this many invocations, and waits for them.
  void Launch(uint32_t width, uint32_t height = 1);

 private:
  std::unique_ptr<runtime::Kernel> kernel_;
};

template <typename T>
std::vector<T> Download(const runtime::Buffer& buffer) {
  std::vector<T> elements(buffer.size() / sizeof(T));
  OrExit(buffer.Read(0, std::as_writable_bytes(std::span(elements))));
  return elements;
}

// The same numbers in [0, 1) each time, for a given seed.
std::vector<float> RandomFloats(size_t count, uint32_t seed);

// Fails, naming the first difference, unless the numbers agree to within `tolerance`, relatively.
absl::Status CheckClose(std::span<const float> actual, std::span<const double> expected,
                        double tolerance);

// An example's `main`. For each target on the command line, or else cpu and spirv, it compiles the
// kernel in `path` and calls `run`, which checks the results and says what it found.
int RunOnTargets(int argc, char** argv, const std::string& path,
                 absl::FunctionRef<absl::StatusOr<std::string>(Runner&)> run);

}  // namespace argot::examples
