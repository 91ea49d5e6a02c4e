#include "ir/text/parse.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/builder.h"
#include "ir/limits.h"
#include "ir/text/syntax.h"
#include "ir/text/term_parser.h"
#include "ir/text/tokens.h"
#include "ir/verify/verify.h"
#include "support/check.h"

namespace argot::ir::text {
namespace {

using absl::StrCat;

template <typename T>
class Names {
 public:
  void Define(const Token& name, T item) {
    if (!items_.emplace(name.text, item).second)
      Fail(name, StrCat(name.text, " is already defined"));
  }
  T Find(const Token& name) const {
    const auto found = items_.find(name.text);
    if (found == items_.end()) Fail(name, StrCat(name.text, " is not defined"));
    return found->second;
  }

 private:
  absl::flat_hash_map<std::string_view, T> items_;
};

struct FileState {
  explicit FileState(const SourceFile& file) : tokens(file) {}

  Tokens tokens;
  Module module;
  TermParser terms{tokens, module};
  Names<GlobalId> globals;
  Names<FunctionId> functions;
};

class FunctionParser {
 public:
  FunctionParser(FileState& file, Function& function)
      : file_(file),
        tokens_(file.tokens),
        module_(file.module),
        function_(function),
        builder_(file.module, function) {}

  // Leaves the body for later, when every function that it may call is known.
  void ParseHeader() {
    ParseParams(function_.body);
    if (tokens_.Accept("->")) function_.result = file_.terms.ParseType();
    function_.inlining = static_cast<Inlining>(tokens_.AcceptOneOf(kInliningWords).value_or(0));
    is_builtin_ = tokens_.Accept("builtin");
    if (is_builtin_) function_.loc = {};
    body_start_ = tokens_.position();
    tokens_.SkipBraces();
  }

  void ParseBody() {
    tokens_.Seek(body_start_);
    ParseBlock(function_.body);
  }

 private:
  struct Definition {
    const Token* name;
    TypeId type;
  };

  void MoveTo(const Token& token) { builder_.set_loc(is_builtin_ ? SourceLoc() : token.loc); }

  void ParseParams(BlockId block) {
    tokens_.Expect("(");
    tokens_.ListUntil(")", [&] {
      const Token& name = tokens_.Expect(TokenKind::kValue, "a %name");
      tokens_.Expect(":");
      values_.Define(name, function_.AddParam(block, file_.terms.ParseType()));
    });
  }

  void ParseBlock(BlockId block) {
    const InBlock inside(builder_, block);
    tokens_.Expect("{");
    while (!tokens_.At("}")) {
      if (const InstId construct = ParseHead()) {
        ParseBlocks(construct);
        enclosing_.pop_back();
      }
    }
    MoveTo(tokens_.Next());
    Terminate(block);
  }

  [[gnu::noinline]] void Terminate(BlockId block) {
    const InBlock inside(builder_, block);
    if (builder_.is_terminated()) return;
    if (enclosing_.empty()) return builder_.Return();
    const InstId construct = enclosing_.back().id;
    if (function_[construct].op != Op::kLoop) return builder_.Exit(construct);
    if (block == function_.blocks(construct)[0]) return builder_.Continue(construct);
    builder_.Repeat(construct, module_.Bool(true));
  }

  void ParseBlocks(InstId construct) {
    const Op op = function_[construct].op;
    if (op == Op::kSwitch) {
      tokens_.Expect("{");
      while (!tokens_.Accept("}")) ParseBlock(ParseCases(construct));
      return;
    }
    // A `continue` needs the types of the continuing block's parameters, which are written later.
    const size_t continuing = op == Op::kLoop ? ParseContinuingHeader(construct) : 0;
    ParseBlock(function_.blocks(construct)[0]);
    if (op == Op::kScope) return;
    if (continuing != 0) tokens_.Seek(continuing);
    if (continuing != 0 || (op == Op::kIf && tokens_.Accept("else"))) {
      ParseBlock(function_.blocks(construct)[1]);
    } else {
      Terminate(function_.blocks(construct)[1]);
    }
  }

  // Gives the position of the continuing block, or 0 if there is none.
  [[gnu::noinline]] size_t ParseContinuingHeader(InstId loop) {
    const size_t body = tokens_.position();
    size_t continuing = 0;
    tokens_.SkipBraces();
    if (tokens_.Accept("continuing")) {
      if (tokens_.At("(")) ParseParams(function_.blocks(loop)[1]);
      continuing = tokens_.position();
    }
    tokens_.Seek(body);
    return continuing;
  }

  [[gnu::noinline]] BlockId ParseCases(InstId construct) {
    const BlockId block = function_.AddBlockTo(construct);
    if (tokens_.Accept("default")) return block;
    if (!tokens_.Accept("case")) tokens_.FailExpected("'case', 'default' or '}'");
    const TypeId type = builder_.TypeOf(function_.operand(construct, 0));
    do {
      function_[block].cases.push_back(file_.terms.ParseConstant(type));
    } while (tokens_.Accept(","));
    return block;
  }

  // Parses all of an instruction but its blocks. If it is a construct, enters it and gives it. It
  // stays out of line to keep the recursion's frames small.
  [[gnu::noinline]] InstId ParseHead() {
    std::vector<Definition> defined;
    if (tokens_.At(TokenKind::kValue)) {
      tokens_.ListUntil("=", [&] {
        const Token& name = tokens_.Expect(TokenKind::kValue, "a %name");
        defined.push_back({&name, tokens_.Accept(":") ? file_.terms.ParseType() : TypeId()});
      });
    }
    const Token& word = tokens_.Expect(TokenKind::kWord, "an instruction");
    Inst inst = ParseOpcode(word);
    MoveTo(word);
    if (IsConstruct(inst.op)) return ParseConstructHead(word, inst, defined);

    if (defined.size() > 1) Fail(*defined[1].name, "only a construct has several results");
    if (!defined.empty()) inst.type = defined[0].type;
    if (!inst.type && StatesType(inst.op)) {
      Fail(word, StrCat("the result of '", word.text, "' needs a type, as in '%name: type ='"));
    }
    const Values operands = ParseOperands(word, inst);
    if (!inst.type) inst.type = ImpliedType(inst, operands);
    const InstId id = builder_.Append(inst.op, inst.type, operands, inst.imm);
    if (!defined.empty()) values_.Define(*defined[0].name, id);
    return {};
  }

  static Inst ParseOpcode(const Token& word) {
    std::string_view rest = word.text;
    const auto take = [&] {
      const std::string_view piece = rest.substr(0, rest.find('.'));
      rest.remove_prefix(std::min(rest.size(), piece.size() + 1));
      return piece;
    };
    const std::string_view name = take();
    const std::optional<Op> op = OpNamed(name);
    if (!op) Fail(word, StrCat("'", name, "' is not an opcode"));
    const Immediate immediate = Info(*op).immediate;
    const std::span<const std::string_view> words = ImmediateWords(immediate);
    Inst inst{.op = *op, .type = {}};
    const bool is_set = immediate == Immediate::kMemory;
    if (rest.empty() && (is_set || words.empty())) return inst;
    do {
      const size_t index = std::ranges::find(words, take()) - words.begin();
      if (index == words.size() || (!is_set && !rest.empty())) {
        if (words.empty()) Fail(word, StrCat("'", name, "' takes no suffix"));
        Fail(word, StrCat("the suffix of '", name, "' is one of .",
                          absl::StrJoin(words.subspan(words[0].empty() ? 1 : 0), " .")));
      }
      inst.imm |= is_set ? 1 << index : index;
    } while (!rest.empty());
    return inst;
  }

  InstId ParseConstructHead(const Token& word, const Inst& inst,
                            std::span<const Definition> results) {
    if (enclosing_.size() == kMaxBlockDepth) {
      Fail(word, StrCat("blocks nest over ", kMaxBlockDepth, " deep"));
    }
    const std::string_view label = tokens_.At(TokenKind::kLabel) ? tokens_.Next().text : "";
    const InstId construct = inst.op == Op::kIf       ? builder_.If(ParseValue({}))
                             : inst.op == Op::kSwitch ? builder_.Switch(ParseValue({}))
                             : inst.op == Op::kScope  ? builder_.Scope()
                                                      : ParseLoopHead(inst);
    for (const auto& [name, type] : results) {
      if (!type) Fail(*name, "the result of a construct needs a type, as in '%name: type'");
      values_.Define(*name, function_.AddResult(construct, type));
    }
    enclosing_.push_back({construct, label});
    return construct;
  }

  InstId ParseLoopHead(const Inst& inst) {
    std::vector<const Token*> names;
    Values initial;
    if (tokens_.Accept("(")) {
      tokens_.ListUntil(")", [&] {
        names.push_back(&tokens_.Expect(TokenKind::kValue, "a %name"));
        tokens_.Expect("=");
        initial.push_back(ParseValue({}));
      });
    }
    const InstId loop = builder_.Loop(initial, static_cast<Unroll>(inst.imm));
    for (size_t i = 0; i < names.size(); ++i) {
      values_.Define(*names[i], function_[function_.blocks(loop)[0]].params[i]);
    }
    return loop;
  }

  InstId ParseTarget(const Token& word, Op op) {
    const Token* label = tokens_.At(TokenKind::kLabel) ? &tokens_.Next() : nullptr;
    for (const Enclosing& outer : std::views::reverse(enclosing_)) {
      const bool fits = op == Op::kExit || function_[outer.id].op == Op::kLoop;
      if (label != nullptr ? outer.label == label->text : fits) return outer.id;
    }
    if (label != nullptr) Fail(*label, StrCat(label->text, " labels no enclosing construct"));
    Fail(word, StrCat("'", word.text, "' is in no ", op == Op::kExit ? "construct" : "loop"));
  }

  // Fills in the immediate too.
  Values ParseOperands(const Token& word, Inst& inst) {
    const OpInfo& info = Info(inst.op);
    if (info.immediate == Immediate::kConstruct) inst.imm = ParseTarget(word, inst.op).index;
    if (info.immediate == Immediate::kFunction) {
      inst.imm = file_.functions.Find(tokens_.Expect(TokenKind::kSymbol, "a function")).index;
    }
    Values operands;
    const auto parse = [&] {
      operands.push_back(ParseValue(LiteralType(module_, function_, inst, operands)));
    };
    if (info.operands != OpInfo::kAny) {
      for (int i = 0; i < info.operands; ++i) {
        if (i != 0) tokens_.Expect(",");
        parse();
        if (i == 0 && info.immediate == Immediate::kIndex) {
          tokens_.Expect(",");
          inst.imm = tokens_.ExpectNumber();
        }
      }
    } else if (inst.op == Op::kRepeat) {
      parse();
      if (tokens_.Accept("(")) tokens_.ListUntil(")", parse);
      if (const uint32_t next = function_[inst.target()].operand_count;
          operands.size() != next + 1) {
        Fail(word, StrCat("the loop has ", next, " parameters, not ", operands.size() - 1));
      }
      if (tokens_.Accept("else")) {
        tokens_.Expect("(");
        tokens_.ListUntil(")", parse);
      }
    } else if (!IsTerminator(inst.op)) {
      tokens_.Expect("(");
      tokens_.ListUntil(")", parse);
    } else if (!tokens_.At("}")) {
      do {
        parse();
      } while (tokens_.Accept(","));
    }
    return operands;
  }

  Value ParseValue(TypeId expected) {
    if (tokens_.At(TokenKind::kValue)) return values_.Find(tokens_.Next());
    if (tokens_.At(TokenKind::kSymbol)) return file_.globals.Find(tokens_.Next());
    return file_.terms.ParseConstant(expected);
  }

  // Where the operands make no sense this gives void, and the verifier then says what is wrong.
  TypeId ImpliedType(const Inst& inst, std::span<const Value> operands) {
    TypeTable& types = module_.types;
    const TypeId first = operands.empty() ? kVoid : builder_.TypeOf(operands[0]);
    const TypeId element = types[first].element ? types[first].element : kVoid;
    const auto part = [&](TypeId whole, uint32_t index) {
      return index < types.PartCount(whole) ? types.PartType(whole, index) : kVoid;
    };
    switch (inst.op) {
      case Op::kCall:
        return module_[inst.callee()].result;
      case Op::kSelect:
        return builder_.TypeOf(operands[1]);
      case Op::kExtract:
      case Op::kExtractAt:
        return part(first, inst.imm);
      case Op::kLoad:
        return element;
      case Op::kFieldPtr:
      case Op::kElementPtr:
        return types.Pointer(types[first].space, part(element, inst.imm));
      case Op::kTextureLoad:
      case Op::kTextureSample:
        return element;
      case Op::kTextureSize:
        return types.Vector(kU32, 3);
      case Op::kTextureCompare:
        return kF32;
      case Op::kTextureGather:
        return types.Vector(IsScalar(types.ScalarKind(element)) ? types.ScalarOf(element) : kF32,
                            4);
      case Op::kTextureGatherCompare:
        return types.Vector(kF32, 4);
      case Op::kTexelPtr:
      case Op::kBufferElement:
        return types.Pointer(AddressSpace::kStorage, element);
      case Op::kBufferLength:
      case Op::kToAddress:
        return kU64;
      case Op::kBufferStride:
      case Op::kTextureLevels:
        return kU32;
      case Op::kWaveBallot:
        return types.Vector(kU32, 4);
      case Op::kStore:
      case Op::kAtomicStore:
        return kVoid;
      default:
        break;
    }
    switch (Info(inst.op).typing) {
      case Typing::kEquality:
      case Typing::kOrder:
        return types.Vector(kBool, std::clamp(types.Components(first), 1U, 4U));
      case Typing::kAtomic:
      case Typing::kAtomicInteger:
        return element;
      case Typing::kPosition:
        return kU32;
      default:
        return IsTerminator(inst.op) ? kVoid : first;
    }
  }

  struct Enclosing {
    InstId id;
    std::string_view label;
  };

  FileState& file_;
  Tokens& tokens_;
  Module& module_;
  Function& function_;
  Builder builder_;
  bool is_builtin_ = false;
  size_t body_start_ = 0;
  Names<InstId> values_;
  std::vector<Enclosing> enclosing_;
};

void ParseGlobal(FileState& file, GlobalKind kind) {
  Tokens& tokens = file.tokens;
  const Token& symbol = tokens.Expect(TokenKind::kSymbol, "a @name");
  tokens.Expect(":");
  Global global{
      .kind = kind, .name = NameOf(symbol), .type = file.terms.ParseType(), .loc = symbol.loc};
  if (tokens.Accept("set")) global.set = tokens.ExpectNumber();
  if (tokens.Accept("binding")) global.binding = tokens.ExpectNumber();
  global.is_transparent = tokens.Accept("transparent");
  global.is_coherent = tokens.Accept("coherent");
  if (tokens.Accept("format")) {
    global.image_format = NameOf(tokens.Expect(TokenKind::kString, "a string"));
  }
  if (tokens.Accept("of"))
    global.entry_point = NameOf(tokens.Expect(TokenKind::kString, "a string"));
  if (tokens.Accept("=")) {
    global.initializer = file.terms.ParseConstant(file.module.types[global.type].element);
  }
  file.globals.Define(symbol, file.module.globals.Add(std::move(global)));
}

// Gives the symbol of the function, which may be defined later.
const Token& ParseEntryPoint(FileState& file) {
  Tokens& tokens = file.tokens;
  const Token& symbol = tokens.Expect(TokenKind::kSymbol, "a function");
  EntryPoint& entry = file.module.entry_points.emplace_back();
  if (tokens.Accept("group_size")) {
    tokens.Expect("(");
    size_t axis = 0;
    do {
      entry.group_size[axis++] = tokens.ExpectNumber();
    } while (axis < 3 && tokens.Accept(","));
    tokens.Expect(")");
  }
  while (const std::optional<size_t> axis = tokens.AcceptOneOf(kSizeIdWords)) {
    entry.group_size_ids[*axis] = tokens.ExpectNumber();
  }
  if (tokens.Accept("wave_size")) entry.wave_size = tokens.ExpectNumber();
  entry.name =
      NameOf(tokens.Accept("named") ? tokens.Expect(TokenKind::kString, "a string") : symbol);
  return symbol;
}

Module ParseModule(const SourceFile& source) {
  FileState file(source);
  Tokens& tokens = file.tokens;
  std::vector<FunctionParser> functions;
  std::vector<const Token*> entry_symbols;
  while (!tokens.At(TokenKind::kEnd)) {
    if (tokens.Accept("precise")) {
      file.module.precise = true;
    } else if (tokens.Accept("struct")) {
      file.terms.ParseStruct();
    } else if (const std::optional<size_t> kind = tokens.AcceptOneOf(kGlobalWords)) {
      ParseGlobal(file, static_cast<GlobalKind>(*kind));
    } else if (tokens.Accept("entry")) {
      entry_symbols.push_back(&ParseEntryPoint(file));
    } else if (tokens.Accept("func")) {
      const Token& symbol = tokens.Expect(TokenKind::kSymbol, "a @name");
      const FunctionId id = file.module.AddFunction({});
      file.functions.Define(symbol, id);
      file.module[id].name = NameOf(symbol);
      file.module[id].loc = symbol.loc;
      functions.emplace_back(file, file.module[id]).ParseHeader();
    } else {
      tokens.FailExpected("a declaration");
    }
  }
  for (size_t i = 0; i < entry_symbols.size(); ++i) {
    file.module.entry_points[i].function = file.functions.Find(*entry_symbols[i]);
  }
  for (FunctionParser& function : functions) function.ParseBody();
  return std::move(file.module);
}

}  // namespace
}  // namespace argot::ir::text

namespace argot::ir {

std::optional<Module> Parse(const SourceFile& file, Diagnostics& diagnostics) {
  try {
    Module module = text::ParseModule(file);
    const std::optional<Violation> violation = Verify(module);
    if (!violation) return module;
    diagnostics.Report(Severity::kError, violation->loc, violation->message);
  } catch (const text::SyntaxError& error) {
    diagnostics.Report(Severity::kError, error.loc, error.message);
  }
  return std::nullopt;
}

Module ParseOrThrow(std::string_view text) {
  SourceManager sources;
  Diagnostics diagnostics;
  std::optional<Module> module = Parse(sources.AddView("test.ir", text), diagnostics);
  if (!module) ARGOT_UNREACHABLE(Render(diagnostics, sources));
  return *std::move(module);
}

}  // namespace argot::ir
