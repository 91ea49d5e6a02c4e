#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace argot::frontend {

// No word is reserved: each of these is an ordinary name wherever its syntax can't start.
enum class Keyword : uint8_t {
  kNone,
#define ARGOT_KEYWORD(name, text) k##name,
#include "frontend/lex/keywords.def"
#undef ARGOT_KEYWORD
};

// These look like calls, and may give a type.
constexpr bool IsPackOperator(Keyword keyword) {
  return keyword == Keyword::kFirst || keyword == Keyword::kLast ||
         keyword == Keyword::kTrimFirst || keyword == Keyword::kTrimLast ||
         keyword == Keyword::kPackBranch;
}

struct NameInfo {
  std::string text;
  Keyword keyword = Keyword::kNone;
  // Hints that spare the preprocessor a lookup, and tell the parser a cast from a parenthesis.
  mutable bool was_macro = false;
  mutable bool names_a_type = false;
  mutable uint32_t variables_in_scope = 0;
};

// An interned identifier: equal names are equal pointers.
using Name = const NameInfo*;

class NameTable {
 public:
  NameTable();

  Name Intern(std::string_view text) { return Entry(text); }

 private:
  NameInfo* Entry(std::string_view text);

  std::deque<NameInfo> names_;
  absl::flat_hash_map<std::string_view, NameInfo*> index_;
};

}  // namespace argot::frontend
