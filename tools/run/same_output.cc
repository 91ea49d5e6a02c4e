#include "tools/run/same_output.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/evaluate.h"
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
    if (const std::optional<double> value = AsFloat()) {
      return absl::StrFormat("%.*g", kind == ir::TypeKind::kF64 ? 17 : 9, *value);
    }
    return ir::IsSigned(kind) ? absl::StrCat(static_cast<int64_t>(ir::Extend(kind, bits)))
                              : absl::StrCat(bits);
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

// As NumPy would index it, and in a structured array also by where it lies in its item.
std::string PlaceOf(const NpyHeader& header, size_t index) {
  const std::vector<runtime::Record::Scalar>& scalars = header.record.scalars;
  std::vector<uint64_t> position(header.shape.size());
  for (size_t item = index / scalars.size(), axis = position.size(); axis-- > 0;) {
    position[axis] = item % header.shape[axis];
    item /= header.shape[axis];
  }
  std::string item = absl::StrCat("[", absl::StrJoin(position, ", "), "]");
  if (scalars.size() == 1) return item;
  return absl::StrCat("byte ", scalars[index % scalars.size()].offset, " of ", item);
}

// Of the floats. A large one that both have exactly, such as a sentinel, is no cause of rounding.
double ScaleOf(const NpyArray& a, const NpyArray& b, size_t count) {
  std::vector<double> magnitudes;
  double largest_unequal = 0;
  for (size_t i = 0; i < count; ++i) {
    const double magnitude = std::abs(NumberAt(a, i).AsFloat().value_or(0));
    if (magnitude == 0 || !std::isfinite(magnitude)) continue;
    magnitudes.push_back(magnitude);
    if (NumberAt(a, i).bits != NumberAt(b, i).bits)
      largest_unequal = std::max(largest_unequal, magnitude);
  }
  if (magnitudes.empty()) return 0;
  const auto median = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, median);
  return std::max(largest_unequal, *median);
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
  const double scale = ScaleOf(a, b, count);
  constexpr size_t kMaxShown = 4;
  std::vector<std::string> shown;
  size_t differing = 0;
  double worst = 0;
  for (size_t i = 0; i < count; ++i) {
    const Number left = NumberAt(a, i), right = NumberAt(b, i);
    if (left.kind == right.kind && left.bits == right.bits) continue;
    const std::optional<double> x = left.AsFloat(), y = right.AsFloat();
    if (x && y && (*x == *y || (std::isnan(*x) && std::isnan(*y)))) continue;
    if (x && y && std::abs(*x - *y) <= tolerance * scale) {
      worst = std::max(worst, std::abs(*x - *y) / scale);
      continue;
    }
    if (++differing > kMaxShown) continue;
    shown.push_back(
        absl::StrCat(PlaceOf(a.header, i), " is ", left.Text(), " against ", right.Text()));
  }
  if (differing != 0) {
    return absl::DataLossError(absl::StrCat(absl::StrJoin(shown, "; "), " (", differing, " of ",
                                            count, " numbers differ)"));
  }
  if (worst == 0) return absl::StrCat(count, " numbers, all equal");
  return absl::StrFormat("%d numbers, within %.1e of their scale", count, worst);
}

}  // namespace argot::tools
