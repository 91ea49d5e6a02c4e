#include "runtime/record.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "runtime/slot.h"
#include "support/half.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

using ir::TypeKind;

static_assert(std::endian::native == std::endian::little);

void AddScalars(const ir::TypeTable& types, ir::TypeId id, uint64_t offset, Record& record) {
  const ir::Type& type = types[id];
  if (ir::IsScalar(type.kind)) {
    record.scalars.push_back({type.kind, static_cast<uint32_t>(type.size), offset});
  } else if (type.is_matrix && type.order == ir::MatrixOrder::kColumnMajor) {
    const ir::TypeId scalar = types.ScalarOf(type.element);
    for (uint32_t row = 0; row < types.Components(type.element); ++row) {
      for (uint32_t column = 0; column < type.count; ++column) {
        AddScalars(types, scalar, offset + types.PartOffset(id, column) + row * types[scalar].size,
                   record);
      }
    }
  } else {
    for (uint32_t i = 0; i < types.PartCount(id); ++i) {
      AddScalars(types, types.PartType(id, i), offset + types.PartOffset(id, i), record);
    }
  }
}

// Whether records of this layout are a plain array of one kind of scalar.
bool IsPlain(const Record& record) {
  const Record::Scalar first = record.scalars.front();
  uint64_t offset = 0;
  for (const Record::Scalar scalar : record.scalars) {
    if (scalar.kind != first.kind || scalar.offset != offset) return false;
    offset += scalar.size;
  }
  return offset == record.stride && first.kind != TypeKind::kBool;
}

absl::StatusOr<std::string> ZeroedRecords(uint64_t scalar_count, const Record& record) {
  const size_t each = record.scalars.size();
  if (scalar_count == 0) return std::string();
  if (each == 0 || scalar_count % each != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("it takes ", each, " numbers at a time, and is given ", scalar_count));
  }
  return std::string(scalar_count / each * record.stride, '\0');
}

// Layout turns a bool in memory into a uint.
TypeKind AsStored(TypeKind kind) { return kind == TypeKind::kBool ? TypeKind::kU32 : kind; }

absl::Status CheckKind(TypeKind given, TypeKind wanted) {
  if (AsStored(given) == AsStored(wanted)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("it takes ", ScalarName(wanted), " where it is given ", ScalarName(given)));
}

std::optional<uint64_t> ParseInteger(std::string_view text, TypeKind kind) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  uint64_t magnitude = 0;
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (!(is_hex ? absl::SimpleHexAtoi(text, &magnitude) : absl::SimpleAtoi(text, &magnitude))) {
    return std::nullopt;
  }
  const uint64_t all_ones = ~uint64_t{0} >> (64 - ir::BitWidth(kind));
  const uint64_t most =
      ir::IsSigned(kind) ? all_ones / 2 + (negative ? 1 : 0) : (negative ? 0 : all_ones);
  if (magnitude > most) return std::nullopt;
  return negative ? 0 - magnitude : magnitude;
}

std::optional<uint64_t> ParseFloat(std::string_view text, TypeKind kind) {
  double wide = 0;
  float narrow = 0;
  if (!absl::SimpleAtod(text, &wide) || !absl::SimpleAtof(text, &narrow)) return std::nullopt;
  const uint16_t half = HalfFromDouble(wide);
  const double stored = kind == TypeKind::kF64   ? wide
                        : kind == TypeKind::kF32 ? narrow
                                                 : HalfToDouble(half);
  const bool overflows = std::isinf(stored) && text.find_first_of("iI") == std::string_view::npos;
  if (overflows) return std::nullopt;
  return kind == TypeKind::kF64   ? std::bit_cast<uint64_t>(wide)
         : kind == TypeKind::kF32 ? std::bit_cast<uint32_t>(narrow)
                                  : half;
}

std::optional<uint64_t> ParseScalar(std::string_view text, TypeKind kind) {
  if (ir::IsFloat(kind)) return ParseFloat(text, kind);
  if (AsStored(kind) == TypeKind::kU32 && (text == "true" || text == "false"))
    return text == "true";
  return ParseInteger(text, kind);
}

}  // namespace

Record RecordOf(const ir::TypeTable& types, ir::TypeId type, uint64_t stride) {
  Record record{.stride = stride};
  AddScalars(types, type, 0, record);
  return record;
}

absl::StatusOr<std::string> Repack(std::string_view bytes, const Record& from, const Record& to) {
  const uint64_t count = from.stride == 0 ? 0 : bytes.size() / from.stride * from.scalars.size();
  if (!from.scalars.empty() && !to.scalars.empty()) {
    ARGOT_RETURN_IF_ERROR(CheckKind(from.scalars.front().kind, to.scalars.front().kind));
  }
  ARGOT_ASSIGN_OR_RETURN(std::string result, ZeroedRecords(count, to));
  if (count != 0 && IsPlain(from) && IsPlain(to)) {
    std::ranges::copy(bytes, result.begin());
    return result;
  }
  for (uint64_t i = 0; i < count; ++i) {
    const Record::Scalar source = from.scalars[i % from.scalars.size()];
    const Record::Scalar target = to.scalars[i % to.scalars.size()];
    ARGOT_RETURN_IF_ERROR(CheckKind(source.kind, target.kind));
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i / from.scalars.size() * from.stride + source.offset], source.size);
    if (source.kind == TypeKind::kBool || target.kind == TypeKind::kBool) bits = bits != 0 ? 1 : 0;
    std::memcpy(&result[i / to.scalars.size() * to.stride + target.offset], &bits, target.size);
  }
  return result;
}

absl::StatusOr<std::string> ParseScalars(std::span<const std::string_view> words,
                                         const Record& to) {
  ARGOT_ASSIGN_OR_RETURN(std::string result, ZeroedRecords(words.size(), to));
  for (size_t i = 0; i < words.size(); ++i) {
    const Record::Scalar target = to.scalars[i % to.scalars.size()];
    const std::optional<uint64_t> bits = ParseScalar(words[i], target.kind);
    if (!bits) {
      return absl::InvalidArgumentError(
          absl::StrCat("'", words[i], "' is not a value of type ", ScalarName(target.kind)));
    }
    std::memcpy(&result[i / to.scalars.size() * to.stride + target.offset], &*bits, target.size);
  }
  return result;
}

}  // namespace argot::runtime
