#include "tools/bench/same_output.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "support/half.h"
#include "support/status_macros.h"
#include "tools/run/npy.h"

namespace argot::tools {
namespace {

struct Number {
  std::optional<double> AsFloat() const {
    if (kind == ir::TypeKind::kF64) return std::bit_cast<double>(bits);
    if (kind == ir::TypeKind::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (kind == ir::TypeKind::kF16) return HalfToDouble(static_cast<uint16_t>(bits));
    return std::nullopt;
  }
  std::string Text() const {
    const std::optional<double> value = AsFloat();
    return value ? absl::StrFormat("%.9g", *value) : absl::StrFormat("0x%x", bits);
  }

  ir::TypeKind kind;
  uint64_t bits = 0;
};

size_t CountNumbers(const NpyArray& array) {
  const runtime::Record& record = array.header.record;
  return record.stride == 0 ? 0 : array.data.size() / record.stride * record.scalars.size();
}

Number NumberAt(const NpyArray& array, size_t index) {
  const auto& [scalars, stride] = array.header.record;
  const runtime::Record::Scalar& scalar = scalars[index % scalars.size()];
  Number number{scalar.kind};
  std::memcpy(&number.bits, &array.data[index / scalars.size() * stride + scalar.offset],
              scalar.size);
  return number;
}

}  // namespace

absl::StatusOr<std::string> CheckSameOutput(std::string_view a_file, std::string_view b_file,
                                            double tolerance) {
  ARGOT_ASSIGN_OR_RETURN(const NpyArray a, ParseNpy(a_file));
  ARGOT_ASSIGN_OR_RETURN(const NpyArray b, ParseNpy(b_file));
  const size_t count = CountNumbers(a);
  if (count != CountNumbers(b)) {
    return absl::DataLossError(absl::StrCat(count, " numbers against ", CountNumbers(b)));
  }
  double largest = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = NumberAt(a, i).AsFloat().value_or(0);
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  double worst = 0;
  for (size_t i = 0; i < count; ++i) {
    const Number left = NumberAt(a, i), right = NumberAt(b, i);
    if (left.kind == right.kind && left.bits == right.bits) continue;
    const std::optional<double> x = left.AsFloat(), y = right.AsFloat();
    if (x && y && (*x == *y || (std::isnan(*x) && std::isnan(*y)))) continue;
    if (x && y && std::abs(*x - *y) <= tolerance * largest) {
      worst = std::max(worst, std::abs(*x - *y) / largest);
      continue;
    }
    return absl::DataLossError(
        absl::StrCat("number ", i, " is ", left.Text(), " against ", right.Text()));
  }
  if (worst == 0) return absl::StrCat(count, " numbers, all equal");
  return absl::StrFormat("%d numbers, within %.1e of the largest", count, worst);
}

}  // namespace argot::tools
