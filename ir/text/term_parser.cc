#include "ir/text/term_parser.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "ir/evaluate.h"
#include "ir/limits.h"
#include "ir/text/print.h"
#include "ir/text/syntax.h"

namespace argot::ir::text {
namespace {

using absl::StrCat;

template <typename Number, typename... Base>
bool ReadAll(std::string_view text, Number& number, Base... base) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size();
}

// A hexadecimal literal gives the bits, whatever the type.
std::optional<uint64_t> BitsOf(std::string_view text, TypeKind kind) {
  uint64_t bits = 0;
  if (absl::ConsumePrefix(&text, "0x")) {
    if (ReadAll(text, bits, 16) && Truncate(kind, bits) == bits) return bits;
  } else if (IsFloat(kind)) {
    if (double real = 0; ReadAll(text, real)) return FromDouble(kind, real);
  } else if (IsSigned(kind)) {
    int64_t number = 0;
    if (ReadAll(text, number) && Extend(kind, number) == number) return Truncate(kind, number);
  } else if (ReadAll(text, bits) && Truncate(kind, bits) == bits) {
    return bits;
  }
  return std::nullopt;
}

TypeId DefaultType(std::string_view literal) {
  if (literal.starts_with("0x")) return kU32;
  if (literal.find_first_not_of("-0123456789") != std::string_view::npos) return kF32;
  return literal.starts_with('-') ? kI32 : kU32;
}

}  // namespace

void TermParser::CheckDepth(uint32_t depth) const {
  if (depth > kMaxTypeDepth)
    Fail(tokens_.Peek(), StrCat("types nest over ", kMaxTypeDepth, " deep"));
}

bool TermParser::AcceptLayout(Type& type) {
  if (tokens_.Accept("size")) {
    type.size = tokens_.ExpectNumber(kMaxTypeSize);
  } else if (tokens_.Accept("align")) {
    const Token& token = tokens_.Peek();
    type.align = tokens_.ExpectNumber();
    if (type.align == 0) Fail(token, "an alignment can't be 0");
  } else if (tokens_.Accept("layout")) {
    const std::optional<size_t> layout = tokens_.AcceptOneOf(kLayoutWords);
    if (!layout) tokens_.FailExpected("a layout");
    type.layout = static_cast<Layout>(*layout);
  } else {
    return false;
  }
  return true;
}

void TermParser::ParseStruct() {
  const Token& symbol = tokens_.Expect(TokenKind::kStruct, "a $name");
  Type type{.kind = TypeKind::kStruct, .name = NameOf(symbol)};
  tokens_.Expect("{");
  tokens_.ListUntil("}", [&] {
    if (!tokens_.At(TokenKind::kWord) && !tokens_.At(TokenKind::kString) &&
        !tokens_.At(TokenKind::kNumber)) {
      tokens_.FailExpected("a field's name");
    }
    Field& field = type.fields.emplace_back();
    field.name = NameOf(tokens_.Next());
    tokens_.Expect(":");
    field.type = ParseType();
    const Type& part = module_.types[field.type];
    field.offset = tokens_.Accept("at") ? tokens_.ExpectNumber() : AlignUp(type.size, part.align);
    field.order = static_cast<MatrixOrder>(tokens_.AcceptOneOf(kMatrixOrderWords).value_or(0));
    if (tokens_.Accept("pinned")) field.pinned_offset = tokens_.ExpectNumber();
    field.is_address = tokens_.Accept("address");
    if (tokens_.Accept("of")) field.pointee = ParseType();
    if (tokens_.Accept("constant_id")) {
      const uint32_t id = tokens_.ExpectNumber();
      tokens_.Expect("default_bits");
      field.specialization = {id, tokens_.ExpectNumber(UINT64_MAX)};
    }
    type.size = field.offset + part.size;
    type.align = std::max(type.align, part.align);
  });
  type.size = AlignUp(type.size, type.align);
  while (AcceptLayout(type)) {
  }
  if (!structs_.emplace(symbol.text, module_.types.Intern(std::move(type))).second) {
    Fail(symbol, StrCat(symbol.text, " is already defined"));
  }
}

TypeId TermParser::ParseType(uint32_t depth) {
  CheckDepth(depth);
  if (tokens_.At(TokenKind::kStruct)) {
    const Token& symbol = tokens_.Next();
    const auto found = structs_.find(symbol.text);
    if (found == structs_.end()) Fail(symbol, StrCat(symbol.text, " is not defined"));
    return found->second;
  }
  if (const std::optional<size_t> index = tokens_.AcceptOneOf(kBufferWords)) {
    const auto kind = static_cast<BufferKind>(*index / 2);
    const bool writable = *index % 2 == 1;
    if (kind == BufferKind::kRaw && !tokens_.At("<")) {
      return module_.types.Buffer(kind, kU32, writable);
    }
    return ParseSequence({.kind = TypeKind::kBuffer, .buffer_kind = kind, .writable = writable},
                         depth);
  }
  if (const std::optional<size_t> writable = tokens_.AcceptOneOf(kTextureWords)) {
    tokens_.Expect("<");
    const std::optional<size_t> shape = tokens_.AcceptOneOf(kShapeWords);
    if (!shape) tokens_.FailExpected("a texture's shape");
    tokens_.Expect(",");
    const TypeId texel = ParseType(depth + 1);
    tokens_.Expect(">");
    return module_.types.Texture(static_cast<TextureShape>(*shape / 2), *shape % 2 == 1, texel,
                                 *writable == 1);
  }
  if (const std::optional<size_t> compares = tokens_.AcceptOneOf(kSamplerWords)) {
    return module_.types.Sampler(*compares == 1);
  }
  if (tokens_.Accept("vec")) return ParseSequence({.kind = TypeKind::kVector}, depth);
  if (tokens_.Accept("array")) return ParseSequence({.kind = TypeKind::kArray}, depth);
  if (tokens_.Accept("matrix")) {
    return ParseSequence({.kind = TypeKind::kArray, .is_matrix = true}, depth);
  }
  if (tokens_.Accept("ptr")) {
    tokens_.Expect("<");
    auto space = AddressSpace::kFunction;
    while (!tokens_.Accept(Name(space))) {
      if (space == AddressSpace::kDevice) tokens_.FailExpected("an address space");
      space = static_cast<AddressSpace>(static_cast<int>(space) + 1);
    }
    tokens_.Expect(",");
    const TypeId pointee = ParseType(depth + 1);
    tokens_.Expect(">");
    return module_.types.Pointer(space, pointee);
  }
  for (TypeId scalar = kBool; scalar <= kF64; ++scalar.index) {
    std::string_view rest = tokens_.Peek().text;
    if (!absl::ConsumePrefix(&rest, Name(module_.types.kind(scalar)))) continue;
    if (!rest.empty() && rest != "x2" && rest != "x3" && rest != "x4") break;
    tokens_.Next();
    return module_.types.Vector(scalar, rest.empty() ? 1 : rest[1] - '0');
  }
  tokens_.FailExpected("a type");
}

TypeId TermParser::ParseSequence(Type type, uint32_t depth) {
  tokens_.Expect("<");
  type.element = ParseType(depth + 1);
  type.stride = module_.types[type.element].size;
  if (type.kind != TypeKind::kBuffer) {
    tokens_.Expect(",");
    type.count = tokens_.ExpectNumber();
  }
  type = WithImpliedLayout(module_.types, type);
  while (tokens_.Accept(",")) {
    if (const std::optional<size_t> order = tokens_.AcceptOneOf(kMatrixOrderWords)) {
      type.order = static_cast<MatrixOrder>(*order);
    } else if (tokens_.Accept("unbounded")) {
      type.unbounded = true;
    } else if (tokens_.Accept("stride")) {
      type.stride = tokens_.ExpectNumber();
      type.size = WithImpliedLayout(module_.types, type).size;
    } else if (!AcceptLayout(type)) {
      tokens_.FailExpected("a matrix order, 'stride', 'size' or 'align'");
    }
  }
  tokens_.Expect(">");
  return module_.types.Intern(std::move(type));
}

bool TermParser::AtNumber() const {
  return tokens_.At(TokenKind::kNumber) || tokens_.At("inf") || tokens_.At("nan");
}

ConstantId TermParser::ParseConstant(TypeId expected, uint32_t depth) {
  CheckDepth(depth);
  if (tokens_.At("true") || tokens_.At("false")) return module_.Bool(tokens_.Next().text == "true");
  if (AtNumber()) return ParseNumber(expected ? expected : DefaultType(tokens_.Peek().text));
  if (!tokens_.At("[") && !tokens_.At(TokenKind::kWord) && !tokens_.At(TokenKind::kStruct)) {
    tokens_.FailExpected("a value");
  }
  const TypeId type = tokens_.At("[") ? expected : ParseType();
  if (!type) Fail(tokens_.Peek(), "this constant needs its type before the '['");
  if (!tokens_.Accept("(")) return ParseParts(type, depth);
  const ConstantId number = ParseNumber(type);
  tokens_.Expect(")");
  return number;
}

ConstantId TermParser::ParseNumber(TypeId type) {
  if (!AtNumber()) tokens_.FailExpected("a number");
  const Token& token = tokens_.Next();
  const TypeKind kind = module_.types.ScalarKind(type);
  const std::optional<uint64_t> bits = IsScalar(kind) ? BitsOf(token.text, kind) : std::nullopt;
  const uint32_t count = module_.types.Components(type);
  if (!bits || count > 4) {
    Fail(token, StrCat("'", token.text, "' is not a value of type ", Print(module_.types, type)));
  }
  return module_.Splat(type, module_.constants.Scalar(ScalarType(kind), *bits));
}

ConstantId TermParser::ParseParts(TypeId type, uint32_t depth) {
  const Token& open = tokens_.Peek();
  tokens_.Expect("[");
  const uint32_t count = module_.types.PartCount(type);
  const auto wrong_count = [&] {
    Fail(open, StrCat(Print(module_.types, type), " has ", count, " parts"));
  };
  std::vector<ConstantId> parts;
  tokens_.ListUntil("]", [&] {
    if (parts.size() == count) wrong_count();
    const Token& start = tokens_.Peek();
    const TypeId part = module_.types.PartType(type, parts.size());
    parts.push_back(ParseConstant(part, depth + 1));
    if (module_.constants[parts.back()].type != part) {
      Fail(start, StrCat("expected a constant of type ", Print(module_.types, part)));
    }
  });
  if (!parts.empty() && parts.size() != count) wrong_count();
  return module_.constants.Composite(type, parts);
}

}  // namespace argot::ir::text
