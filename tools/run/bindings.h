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
#include "runtime/texture.h"
#include "tools/run/npy.h"

namespace argot::tools {

// Gives a kernel its arguments from the text of `-bind`, and writes its memory for `-save`.
class Bindings {
 public:
  explicit Bindings(runtime::Kernel& kernel) : kernel_(kernel) {}

  // After a texture, `NAME.mips[1]` and so on add its smaller levels.
  absl::Status Bind(std::string_view name, const std::string& value);

  // Fails as Save would for a wrong name or extension.
  absl::Status CheckSave(std::string_view name, const std::string& path) const;
  // A .npy file has the dtype and shape of the one that was bound, or else of the parameter's type.
  absl::Status Save(std::string_view name, const std::string& path) const;

  // The buffers, pointers and textures that are bound.
  std::vector<runtime::Slot> Readable() const;
  // The contents of one of those.
  absl::StatusOr<std::string> Read(std::string_view name) const;
  // The same, as Save would write them to a .npy file.
  absl::StatusOr<std::string> ReadAsNpy(std::string_view name) const;

 private:
  struct Bound {
    runtime::Slot slot;
    std::optional<NpyHeader> npy;
    std::shared_ptr<runtime::Buffer> buffer;
    std::shared_ptr<runtime::Texture> texture;
    std::vector<std::string> levels;
  };

  absl::Status Fill(Bound& bound, const std::string& text);
  absl::Status AddLevel(Bound& bound, const std::string& text);
  absl::StatusOr<const Bound*> FindReadable(std::string_view name) const;
  NpyHeader HeaderFor(const Bound& bound) const;

  runtime::Kernel& kernel_;
  std::vector<Bound> bound_;
};

}  // namespace argot::tools
