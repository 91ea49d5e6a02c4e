#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ir/types.h"

namespace argot::runtime {

// Where the scalars of one value lie in its bytes. They are listed as an initializer would list
// them, a matrix by rows, so two layouts of the same data have them in the same order.
struct Record {
  struct Scalar {
    ir::TypeKind kind;
    uint32_t size;
    uint64_t offset;
  };

  std::vector<Scalar> scalars;
  uint64_t stride = 0;
};

Record RecordOf(const ir::TypeTable& types, ir::TypeId type, uint64_t stride);

// Lays out again the scalars of `bytes`, which holds whole `from` records. They must fill whole
// `to` records, each with a scalar of its own kind. Padding is zero.
absl::StatusOr<std::string> Repack(std::string_view bytes, const Record& from, const Record& to);

// Parses numbers, `true` and `false` into whole records.
absl::StatusOr<std::string> ParseScalars(std::span<const std::string_view> words, const Record& to);

}  // namespace argot::runtime
