#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

// Generated programs that each grow in one way, for measuring compile time.
namespace argot::bench {

struct Source {
  std::string name;
  std::string text;
};

struct Workload {
  std::string_view name;
  std::string_view grows;  // What the size counts.
  // The first file is the one to compile. Its entry point is `main`.
  std::vector<Source> (*generate)(uint32_t size);
  uint32_t usual_size;
  // A sweep doubles from one to the other.
  uint32_t smallest_size;
  uint32_t largest_size;
  // Whether it stresses only the frontend, and so is timed with -no-codegen.
  bool check_only = false;
};

// One store. What it costs is subtracted from the others.
const Workload& MinimalWorkload();
// All but the minimal one.
std::span<const Workload> GrowingWorkloads();
absl::StatusOr<const Workload*> FindWorkload(std::string_view name);

// Creates `folder` if it is missing, and gives the path of the file to compile.
absl::StatusOr<std::string> WriteWorkload(const Workload& workload, uint32_t size,
                                          const std::string& folder);

}  // namespace argot::bench
