#include "tools/run/npy.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "support/status_macros.h"

namespace argot::tools {
namespace {

using ir::TypeKind;
using runtime::Record;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kDataAlignment = 64;
constexpr int kMaxNesting = 32;
constexpr uint64_t kMaxItemBytes = uint64_t{1} << 24;

constexpr std::pair<std::string_view, TypeKind> kDtypes[] = {
    {"|b1", TypeKind::kBool}, {"|i1", TypeKind::kI8},  {"<i2", TypeKind::kI16},
    {"<i4", TypeKind::kI32},  {"<i8", TypeKind::kI64}, {"|u1", TypeKind::kU8},
    {"<u2", TypeKind::kU16},  {"<u4", TypeKind::kU32}, {"<u8", TypeKind::kU64},
    {"<f2", TypeKind::kF16},  {"<f4", TypeKind::kF32}, {"<f8", TypeKind::kF64}};

// Saturates, so that an absurd shape fails the size checks.
uint64_t Product(uint64_t product, const std::vector<uint64_t>& factors) {
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) product = ~uint64_t{0};
  }
  return product;
}

// Reads the Python dictionary that heads the file.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  absl::StatusOr<NpyHeader> Dictionary() {
    NpyHeader header;
    bool has_shape = false;
    bool fortran_order = false;
    if (!Accept("{")) return Damaged();
    while (!Accept("}")) {
      ARGOT_ASSIGN_OR_RETURN(const std::string_view key, String());
      if (!Accept(":")) return Damaged();
      if (key == "descr") {
        const std::string_view start = absl::StripLeadingAsciiWhitespace(rest_);
        ARGOT_ASSIGN_OR_RETURN(header.record, Dtype(0));
        header.dtype = start.substr(0, start.size() - rest_.size());
      } else if (key == "shape") {
        ARGOT_ASSIGN_OR_RETURN(header.shape, Shape());
        has_shape = true;
      } else if (key == "fortran_order") {
        fortran_order = Accept("True");
        if (!fortran_order && !Accept("False")) return Damaged();
      } else {
        return Damaged();
      }
      Accept(",");
    }
    if (header.dtype.empty() || !has_shape) return Damaged();
    if (fortran_order && header.shape.size() > 1) {
      return absl::InvalidArgumentError(
          "the array is in Fortran order; save numpy.ascontiguousarray of it");
    }
    return header;
  }

  absl::StatusOr<Record> Dtype(int depth) {
    if (!Accept("[")) return PlainDtype();
    if (depth > kMaxNesting) return Damaged();
    Record record;
    while (!Accept("]")) {
      if (!Accept("(") || !String().ok() || !Accept(",")) return Damaged();
      ARGOT_ASSIGN_OR_RETURN(const Record field, Dtype(depth + 1));
      std::vector<uint64_t> shape;
      if (Accept(",")) {
        ARGOT_ASSIGN_OR_RETURN(shape, Shape());
      }
      if (!Accept(")")) return Damaged();
      Accept(",");
      const uint64_t bytes = Product(field.stride, shape);
      if (bytes > kMaxItemBytes - record.stride) {
        return absl::InvalidArgumentError("one item of the array's dtype is over 16 MB");
      }
      for (const uint64_t end = record.stride + bytes; record.stride < end;) {
        for (Record::Scalar scalar : field.scalars) {
          scalar.offset += record.stride;
          record.scalars.push_back(scalar);
        }
        record.stride += field.stride;
      }
    }
    return record;
  }

 private:
  static absl::Status Damaged() { return absl::InvalidArgumentError("the .npy header is damaged"); }

  bool Accept(std::string_view token) {
    std::string_view after = absl::StripLeadingAsciiWhitespace(rest_);
    if (!absl::ConsumePrefix(&after, token)) return false;
    rest_ = after;
    return true;
  }

  absl::StatusOr<std::string_view> String() {
    for (const std::string_view quote : {"'", "\""}) {
      if (!Accept(quote)) continue;
      const size_t end = rest_.find(quote);
      if (end == std::string_view::npos) break;
      const std::string_view text = rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      return text;
    }
    return Damaged();
  }

  absl::StatusOr<std::vector<uint64_t>> Shape() {
    std::vector<uint64_t> shape;
    if (!Accept("(")) return Damaged();
    while (!Accept(")")) {
      const std::string_view number = rest_.substr(0, rest_.find_first_of(",)"));
      if (!absl::SimpleAtoi(number, &shape.emplace_back())) return Damaged();
      rest_.remove_prefix(number.size());
      Accept(",");
    }
    return shape;
  }

  absl::StatusOr<Record> PlainDtype() {
    ARGOT_ASSIGN_OR_RETURN(const std::string_view code, String());
    for (const auto& [known, kind] : kDtypes) {
      const auto size = static_cast<uint32_t>(known.back() - '0');
      if (code == known) return Record{{{kind, size, 0}}, size};
    }
    uint32_t padding = 0;
    if (code.starts_with("|V") && absl::SimpleAtoi(code.substr(2), &padding)) {
      return Record{{}, padding};
    }
    return absl::InvalidArgumentError(absl::StrCat(
        "dtype '", code, "' is not a little-endian bool, integer or float of up to 64 bits"));
  }

  std::string_view rest_;
};

std::string FormatShape(const std::vector<uint64_t>& shape) {
  std::string text = "(";
  for (const uint64_t extent : shape) absl::StrAppend(&text, text.size() > 1 ? ", " : "", extent);
  return text + (shape.size() == 1 ? ",)" : ")");
}

// Appends to `shape` the axes of `id`, and returns the dtype that is left.
std::string DtypeOf(const ir::TypeTable& types, ir::TypeId id, std::vector<uint64_t>& shape) {
  const ir::Type& type = types[id];
  if (type.is_matrix) {
    const uint64_t inner = types.Components(type.element);
    const bool by_columns = type.order == ir::MatrixOrder::kColumnMajor;
    shape.insert(shape.end(), {by_columns ? inner : type.count, by_columns ? type.count : inner});
    return DtypeOf(types, types.ScalarOf(type.element), shape);
  }
  if (type.kind == TypeKind::kArray || type.kind == TypeKind::kVector) {
    shape.push_back(type.count);
    return DtypeOf(types, type.element, shape);
  }
  for (const auto& [code, kind] : kDtypes) {
    if (kind == type.kind) return absl::StrCat("'", code, "'");
  }
  std::string text = "[";
  for (const ir::Field& field : type.fields) {
    std::vector<uint64_t> axes;
    absl::StrAppend(&text, text.size() > 1 ? ", ('" : "('", field.name, "', ",
                    DtypeOf(types, field.type, axes));
    absl::StrAppend(&text, axes.empty() ? "" : ", " + FormatShape(axes), ")");
  }
  return text + "]";
}

}  // namespace

absl::StatusOr<NpyArray> ParseNpy(std::string_view file) {
  if (!absl::ConsumePrefix(&file, kMagic) || file.size() < 6) {
    return absl::InvalidArgumentError("it is not a .npy file");
  }
  const int version = static_cast<unsigned char>(file.front());
  if (version < 1 || version > 3) {
    return absl::InvalidArgumentError(absl::StrCat("version ", version, " of .npy is unknown"));
  }
  const size_t length_size = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &file[2], length_size);
  file.remove_prefix(2 + length_size);
  if (length > file.size()) return absl::InvalidArgumentError("the file ends inside its header");

  ARGOT_ASSIGN_OR_RETURN(NpyHeader header, HeaderParser(file.substr(0, length)).Dictionary());
  file.remove_prefix(length);
  if (const uint64_t expected = Product(header.record.stride, header.shape);
      expected != file.size()) {
    return absl::InvalidArgumentError(absl::StrCat("an array of shape ", FormatShape(header.shape),
                                                   " takes ", expected, " bytes, but the file has ",
                                                   file.size()));
  }
  return NpyArray{std::move(header), file};
}

std::string FormatNpy(const NpyHeader& header, std::string_view data) {
  std::string dictionary =
      absl::StrCat("{'descr': ", header.dtype,
                   ", 'fortran_order': False, 'shape': ", FormatShape(header.shape), ", }");
  // Version 3 has room for a long header, and its text is UTF-8.
  const bool is_simple = dictionary.size() + kDataAlignment < 0xFFFF &&
                         std::ranges::all_of(dictionary, absl::ascii_isascii);
  const size_t length_size = is_simple ? 2 : 4;
  const size_t prefix = kMagic.size() + 2 + length_size;
  dictionary.resize(ir::AlignUp(prefix + dictionary.size() + 1, kDataAlignment) - prefix, ' ');
  dictionary.back() = '\n';
  std::string file(kMagic);
  file += {is_simple ? '\1' : '\3', '\0'};
  for (size_t i = 0; i < length_size; ++i) file += static_cast<char>(dictionary.size() >> (8 * i));
  absl::StrAppend(&file, dictionary, data);
  return file;
}

NpyHeader NpyHeaderFor(const ir::TypeTable& types, ir::TypeId type, std::vector<uint64_t> axes) {
  NpyHeader header{.shape = std::move(axes)};
  header.dtype = DtypeOf(types, type, header.shape);
  // The item is what remains inside the axes, with no padding.
  while (types.kind(type) == TypeKind::kArray || types.kind(type) == TypeKind::kVector) {
    type = types[type].element;
  }
  for (const Record::Scalar scalar : runtime::RecordOf(types, type, 0).scalars) {
    const uint32_t size = scalar.kind == TypeKind::kBool ? 1 : scalar.size;
    header.record.scalars.push_back({scalar.kind, size, header.record.stride});
    header.record.stride += size;
  }
  return header;
}

}  // namespace argot::tools
