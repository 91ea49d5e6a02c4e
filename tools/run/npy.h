#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/types.h"
#include "runtime/record.h"

namespace argot::tools {

// What a NumPy file says of its array, which is little-endian and in C order.
struct NpyHeader {
  std::string dtype;       // The Python literal, such as "'<f4'" or "[('x', '<f4', (3,))]".
  runtime::Record record;  // The layout of one item of that type.
  std::vector<uint64_t> shape;
};

struct NpyArray {
  NpyHeader header;
  std::string_view data;  // Points into the file's bytes.
};

absl::StatusOr<NpyArray> ParseNpy(std::string_view file);
std::string FormatNpy(const NpyHeader& header, std::string_view data);

// The array with a value of `type` at each point of `axes`. Vectors, matrices and arrays add axes,
// and a struct is a structured dtype.
NpyHeader NpyHeaderFor(const ir::TypeTable& types, ir::TypeId type, std::vector<uint64_t> axes);

}  // namespace argot::tools
