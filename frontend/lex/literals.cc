#include "frontend/lex/literals.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace argot::frontend {
namespace {

using ir::TypeKind;

// The double nearest to `text` may lie exactly between two floats when `text` does not. Moving it
// one step toward the correctly rounded float makes the later conversion right.
double AvoidDoubleRounding(double value, std::string_view text, absl::chars_format format) {
  // Halfway between two floats, the 29 bits that a float lacks are a one and zeros; more are zero
  // where the float is subnormal.
  constexpr uint64_t kBelowHalfway = (uint64_t{1} << 28) - 1;
  const auto bits = std::bit_cast<uint64_t>(value);
  if ((bits & kBelowHalfway) != 0 || std::abs(value) > std::numeric_limits<float>::max() ||
      static_cast<float>(value) == value)
    return value;
  float rounded = 0;
  absl::from_chars(text.data(), text.data() + text.size(), rounded, format);
  return static_cast<float>(value) == rounded ? value : std::nextafter(value, rounded);
}

std::optional<Number> ReadFloat(const Token& token, bool is_hex, Diagnostics& diagnostics) {
  const std::string_view text = token.text.substr(is_hex ? 2 : 0);
  const auto format = is_hex ? absl::chars_format::hex : absl::chars_format::general;
  double value = 0;
  const auto [end, error] = absl::from_chars(text.data(), text.data() + text.size(), value, format);
  std::string_view rest = text.substr(end - text.data());
  const bool is_infinite =
      absl::ConsumePrefix(&rest, "#INF") || (error == std::errc::result_out_of_range && value > 1);
  if (is_infinite) value = std::numeric_limits<double>::infinity();

  const std::string suffix = rest.empty() ? std::string() : absl::AsciiStrToLower(rest);
  TypeKind kind = TypeKind::kF32;
  if (suffix == "h" || suffix == "hf" || suffix == "fh") {
    kind = TypeKind::kF16;
  } else if (suffix == "l" || suffix == "lf" || suffix == "fl") {
    kind = TypeKind::kF64;
  } else if (error == std::errc::invalid_argument || (!suffix.empty() && suffix != "f")) {
    diagnostics.Error(token.loc, "'$0' is not a valid floating-point literal", token.text);
    return std::nullopt;
  } else if (!is_infinite) {
    value = AvoidDoubleRounding(value, text, format);
  }
  return Number{kind, std::bit_cast<uint64_t>(value), !suffix.empty()};
}

std::optional<Number> ReadInteger(const Token& token, bool is_negated, Diagnostics& diagnostics) {
  std::string_view text = token.text;
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    const char marker = absl::ascii_tolower(text[1]);
    base = marker == 'x' ? 16 : marker == 'b' ? 2 : absl::ascii_isdigit(marker) ? 8 : 10;
    if (base == 16 || base == 2) text.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error == std::errc::result_out_of_range) {
    diagnostics.Error(token.loc, "'$0' does not fit in 64 bits", token.text);
    return std::nullopt;
  }
  std::string_view rest = text.substr(end - text.data());
  const bool has_suffix = !rest.empty();
  const bool is_unsigned = absl::ConsumePrefix(&rest, "u") || absl::ConsumePrefix(&rest, "U") ||
                           absl::ConsumeSuffix(&rest, "u") || absl::ConsumeSuffix(&rest, "U");
  const bool is_wide = rest == "ll" || rest == "LL" || rest == "z" || rest == "Z";
  if (error != std::errc() || !(is_wide || rest.empty() || rest == "l" || rest == "L")) {
    diagnostics.Error(token.loc, "'$0' is not a valid integer literal", token.text);
    return std::nullopt;
  }

  const uint64_t slack = is_negated && base == 10 ? 1 : 0;
  TypeKind kind = TypeKind::kU64;
  if (!is_wide && !is_unsigned && value <= std::numeric_limits<int32_t>::max() + slack) {
    kind = TypeKind::kI32;
  } else if (!is_wide && (is_unsigned || base != 10) &&
             value <= std::numeric_limits<uint32_t>::max()) {
    kind = TypeKind::kU32;
  } else if (!is_unsigned && value <= std::numeric_limits<int64_t>::max() + slack) {
    kind = TypeKind::kI64;
  }
  return Number{kind, value, has_suffix};
}

std::optional<Number> ReadCharacter(const Token& token, Diagnostics& diagnostics) {
  std::string_view digits = token.text.substr(1, token.text.size() - 2);
  uint32_t code = 0;
  if (absl::ConsumePrefix(&digits, "\\x") || absl::ConsumePrefix(&digits, "\\u") ||
      absl::ConsumePrefix(&digits, "\\U")) {
    if (absl::ConsumePrefix(&digits, "{")) absl::ConsumeSuffix(&digits, "}");
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, 16);
    if (error == std::errc() && end == digits.end()) return Number{TypeKind::kU32, code};
  } else if (const std::string bytes = ReadString(token, diagnostics); !bytes.empty()) {
    const auto lead = static_cast<uint8_t>(bytes[0]);
    const size_t length = bytes.size() == 1 ? 0 : std::countl_one(lead);
    code = length == 0 ? lead : lead & (0x7F >> length);
    for (const char byte : std::string_view(bytes).substr(1)) code = code << 6 | (byte & 0x3F);
    if (bytes.size() == 1 || bytes.size() == length) return Number{TypeKind::kU32, code};
  }
  diagnostics.Error(token.loc, "a character literal holds exactly one character");
  return std::nullopt;
}

}  // namespace

std::optional<Number> ReadNumber(const Token& token, Diagnostics& diagnostics, bool is_negated) {
  if (token.Is(Tok::kCharacter)) return ReadCharacter(token, diagnostics);
  const std::string_view text = token.text;
  const bool is_hex = text.size() > 1 && text[0] == '0' && (text[1] | 0x20) == 'x';
  const bool is_float = std::ranges::any_of(text, [&](char c) {
    const char lower = static_cast<char>(c | 0x20);
    return c == '.' || (is_hex ? lower == 'p' : lower == 'e' || lower == 'f' || lower == 'h');
  });
  return is_float ? ReadFloat(token, is_hex, diagnostics)
                  : ReadInteger(token, is_negated, diagnostics);
}

std::string ReadString(const Token& token, Diagnostics& diagnostics) {
  const std::string_view text = token.text;
  if (text[0] == 'R') {
    const size_t open = text.find('(');
    return std::string(text.substr(open + 1, text.size() - 2 * open - 1));
  }
  std::string bytes;
  std::string error;
  if (!absl::CUnescape(text.substr(1, text.size() - 2), &bytes, &error)) {
    diagnostics.Error(token.loc, "bad escape in a literal: $0", error);
  }
  return bytes;
}

}  // namespace argot::frontend
