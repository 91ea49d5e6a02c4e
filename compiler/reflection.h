#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/module.h"

namespace argot::compiler {

// What a host must know of compiled code to launch it.
struct Reflection {
  struct Use {
    uint32_t parameter = 0;  // An index into `parameters`.
    // For a block of uniforms, whether each of its fields is read.
    std::vector<bool> fields;
  };

  struct EntryPoint {
    std::string name;
    std::array<uint32_t, 3> group_size = {1, 1, 1};
    uint32_t wave_size = 0;
    // In the order of the kernel's arguments.
    std::vector<Use> uses;
    std::array<std::optional<uint32_t>, 3> group_size_ids = {};
  };

  // An empty name stands for the only entry point.
  absl::StatusOr<const EntryPoint*> FindEntryPoint(std::string_view name) const;

  ir::TypeTable types;
  std::vector<ir::Global> parameters;  // All that are declared, used or not.
  std::vector<EntryPoint> entry_points;
  bool uses_pointers = false;                    // Which nothing checks.
  std::map<uint32_t, std::string> strings = {};  // What kernels print, by the hash that they give.
};

// What a field that is a pointer points to, and how far apart two of those lie.
struct Pointee {
  ir::TypeId type;
  uint64_t stride;
};
Pointee PointeeOf(const ir::TypeTable& types, const ir::Field& address);

// The first half: `module` is laid out, and still has every parameter. `declared` is the same
// module's globals from before any texture became a buffer.
Reflection ReflectParameters(const ir::Module& module, std::span<const ir::Global> declared);
// The second: `module` is what the backend is given.
void ReflectEntryPoints(const ir::Module& module, Reflection& reflection);

}  // namespace argot::compiler
