#pragma once

#include <cstdint>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "ir/module.h"
#include "ir/text/tokens.h"

namespace argot::ir::text {

// Parses types and constants, and remembers the structs that were declared.
class TermParser {
 public:
  TermParser(Tokens& tokens, Module& module) : tokens_(tokens), module_(module) {}

  // What follows the word `struct`.
  void ParseStruct();
  TypeId ParseType(uint32_t depth = 0);
  // A bare literal takes the `expected` type, if there is one.
  ConstantId ParseConstant(TypeId expected, uint32_t depth = 0);

 private:
  TypeId ParseSequence(Type type, uint32_t depth);
  bool AcceptLayout(Type& type);
  ConstantId ParseNumber(TypeId type);
  ConstantId ParseParts(TypeId type, uint32_t depth);
  bool AtNumber() const;
  void CheckDepth(uint32_t depth) const;

  Tokens& tokens_;
  Module& module_;
  absl::flat_hash_map<std::string_view, TypeId> structs_;
};

}  // namespace argot::ir::text
