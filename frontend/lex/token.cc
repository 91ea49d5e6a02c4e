#include "frontend/lex/token.h"

namespace argot::frontend {

std::string_view Spelling(Tok kind) {
  switch (kind) {
#define ARGOT_PUNCTUATOR(name, text) \
  case Tok::k##name:                 \
    return text;
    ARGOT_PUNCTUATORS(ARGOT_PUNCTUATOR)
#undef ARGOT_PUNCTUATOR
    default:
      return {};
  }
}

int Precedence(Tok kind) {
  switch (kind) {
    case Tok::kOrOr:
      return 1;
    case Tok::kAndAnd:
      return 2;
    case Tok::kPipe:
      return 3;
    case Tok::kCaret:
      return 4;
    case Tok::kAmp:
      return 5;
    case Tok::kEqual:
    case Tok::kNotEqual:
      return 6;
    case Tok::kLess:
    case Tok::kGreater:
    case Tok::kLessEqual:
    case Tok::kGreaterEqual:
      return 7;
    case Tok::kShiftLeft:
    case Tok::kShiftRight:
      return 8;
    case Tok::kPlus:
    case Tok::kMinus:
      return 9;
    case Tok::kStar:
    case Tok::kSlash:
    case Tok::kPercent:
      return 10;
    default:
      return 0;
  }
}

}  // namespace argot::frontend
