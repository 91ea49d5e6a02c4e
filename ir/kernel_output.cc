#include "ir/kernel_output.h"

#include <algorithm>

namespace argot::ir::output {
namespace {

// Keeps what one conversion prints small.
constexpr size_t kMaxDigits = 3;

Piece::Kind KindOf(char letter) {
  const auto is_in = [&](std::string_view set) { return set.find(letter) != set.npos; };
  if (is_in("diuoxXcp")) return Piece::Kind::kInteger;
  if (is_in("fFeEgGaA")) return Piece::Kind::kFloat;
  return letter == 's' ? Piece::Kind::kString : Piece::Kind::kInvalid;
}

// `format` starts with a '%'.
Piece ParseConversion(std::string_view format) {
  size_t at = 1;
  const auto skip = [&](std::string_view set, size_t most) {
    const size_t start = at;
    at = std::min({format.find_first_not_of(set, at), format.size(), at + most});
    return at != start;
  };
  constexpr std::string_view kDigits = "0123456789";
  skip("-+ #0", 5);
  skip(kDigits, kMaxDigits);
  if (skip(".", 1)) skip(kDigits, kMaxDigits);
  const std::string_view options = format.substr(1, at - 1);
  // The argument's type says all that these would.
  if (skip("v", 1)) skip("234", 1);
  skip("hlzjtL", 2);
  if (at == format.size()) return {Piece::Kind::kInvalid, format};
  return {KindOf(format[at]), format.substr(0, at + 1), options, format[at]};
}

}  // namespace

bool Piece::Accepts(TypeKind argument) const {
  if (argument == Tag::kString) return kind == Kind::kString;
  return kind == (IsFloat(argument) ? Kind::kFloat : Kind::kInteger);
}

std::vector<Piece> ParseFormat(std::string_view format) {
  std::vector<Piece> pieces;
  while (!format.empty()) {
    const bool is_escape = format.starts_with("%%");
    pieces.push_back(is_escape ? Piece{Piece::Kind::kText, "%"}
                     : format[0] == '%'
                         ? ParseConversion(format)
                         : Piece{Piece::Kind::kText, format.substr(0, format.find('%'))});
    format.remove_prefix(is_escape ? 2 : pieces.back().text.size());
  }
  return pieces;
}

}  // namespace argot::ir::output
