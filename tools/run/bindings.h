#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/kernel.h"
#include "runtime/slot.h"
#include "tools/run/npy.h"

namespace argot::tools {

// Gives a kernel its arguments from the text of `-bind`, and writes its buffers for `-save`.
class Bindings {
 public:
  explicit Bindings(runtime::Kernel& kernel) : kernel_(kernel) {}

  // `value` is a .npy file, a .bin file, a number, a list or zeros:N.
  absl::Status Bind(std::string_view name, const std::string& value);

  // Fails as Save would for a wrong name or extension.
  absl::Status CheckSave(std::string_view name, const std::string& path) const;
  // A .npy file has the dtype and shape of the one that was bound, or else of the buffer's type.
  absl::Status Save(std::string_view name, const std::string& path) const;

  // The contents of a bound buffer.
  absl::StatusOr<std::string> Read(std::string_view name) const;

 private:
  struct Bound {
    runtime::Slot slot;
    std::shared_ptr<runtime::Buffer> buffer;  // Null for a uniform.
    std::optional<NpyHeader> npy;
  };

  absl::StatusOr<const Bound*> FindBuffer(std::string_view name) const;

  runtime::Kernel& kernel_;
  std::vector<Bound> bound_;
};

}  // namespace argot::tools
