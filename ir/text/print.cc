#include "ir/text/print.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "ir/evaluate.h"
#include "ir/text/syntax.h"

namespace argot::ir {
namespace {

using absl::StrAppend;
using absl::StrCat;

std::string Quoted(std::string_view text) { return StrCat("\"", absl::CEscape(text), "\""); }

std::string NameOrQuoted(std::string_view name) {
  const bool is_plain = !name.empty() && std::ranges::all_of(name, text::IsNameCharacter);
  return is_plain ? std::string(name) : Quoted(name);
}

// Tells things of one name apart, as `@f`, `@f#1` and so on.
class Symbols {
 public:
  std::string Add(std::string_view sigil, std::string_view name) {
    const uint32_t repeats = uses_[name]++;
    return StrCat(sigil, NameOrQuoted(name), repeats == 0 ? "" : StrCat("#", repeats));
  }

 private:
  absl::flat_hash_map<std::string, uint32_t> uses_;
};

template <typename Enum>
void AppendWord(std::string& out, std::string_view before, std::span<const std::string_view> words,
                Enum value) {
  const std::string_view word = words[static_cast<size_t>(value)];
  if (!word.empty()) StrAppend(&out, before, word);
}

std::string FloatText(TypeKind kind, uint64_t bits) {
  const double value = ToDouble(kind, bits);
  if (std::isnan(value)) return StrCat("0x", absl::Hex(bits));
  char digits[32];
  char* const end = std::end(digits);
  std::string text(digits, kind == TypeKind::kF64
                               ? std::to_chars(digits, end, value).ptr
                               : std::to_chars(digits, end, static_cast<float>(value)).ptr);
  // The parser rounds through a double, which for a few floats needs all of a double's digits.
  double parsed = 0;
  std::from_chars(text.data(), text.data() + text.size(), parsed);
  if (FromDouble(kind, parsed) != bits) text.assign(digits, std::to_chars(digits, end, value).ptr);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

// Spells types, and gathers a declaration for each struct at its first mention.
class TypePrinter {
 public:
  explicit TypePrinter(const TypeTable& types) : types_(types) {}

  const std::string& declarations() const { return declarations_; }

  std::string Spell(TypeId id) {
    const Type& type = types_[id];
    switch (type.kind) {
      case TypeKind::kVector:
      case TypeKind::kArray:
      case TypeKind::kBuffer:
        return SpellSequence(type);
      case TypeKind::kTexture:
        return StrCat(text::kTextureWords[type.writable ? 1 : 0], "<",
                      text::kShapeWords[static_cast<int>(type.shape) * 2 + (type.arrayed ? 1 : 0)],
                      ", ", Spell(type.element), ">");
      case TypeKind::kSampler:
        return std::string(text::kSamplerWords[type.compares ? 1 : 0]);
      case TypeKind::kStruct:
        if (!structs_.contains(id)) Declare(id);
        return structs_[id];
      case TypeKind::kPointer:
        return StrCat("ptr<", Name(type.space), ", ", Spell(type.element), ">");
      default:
        return std::string(Name(type.kind));
    }
  }

 private:
  std::string SpellSequence(const Type& type) {
    const Type implied = text::WithImpliedLayout(types_, type);
    std::string layout;
    AppendWord(layout, ", ", text::kMatrixOrderWords, type.order);
    AppendWord(layout, ", layout ", text::kLayoutWords, type.layout);
    if (type.unbounded) layout += ", unbounded";
    if (type.stride != types_[type.element].size) StrAppend(&layout, ", stride ", type.stride);
    if (type.size != implied.size) StrAppend(&layout, ", size ", type.size);
    if (type.align != implied.align) StrAppend(&layout, ", align ", type.align);
    const std::string element = Spell(type.element);
    if (type.kind == TypeKind::kBuffer) {
      const std::string_view word =
          text::kBufferWords[static_cast<int>(type.buffer_kind) * 2 + (type.writable ? 1 : 0)];
      if (type.buffer_kind == BufferKind::kRaw && type.element == kU32 && layout.empty()) {
        return std::string(word);
      }
      return StrCat(word, "<", element, layout, ">");
    }
    if (type.kind == TypeKind::kVector && layout.empty()) return StrCat(element, "x", type.count);
    return StrCat(type.is_matrix ? "matrix" : Name(type.kind), "<", element, ", ", type.count,
                  layout, ">");
  }

  void Declare(TypeId id) {
    const Type& type = types_[id];
    std::string fields;
    uint64_t end = 0;
    uint32_t align = 1;
    for (const Field& field : type.fields) {
      const Type& part = types_[field.type];
      StrAppend(&fields, fields.empty() ? " " : ", ", NameOrQuoted(field.name), ": ",
                Spell(field.type));
      if (field.offset != AlignUp(end, part.align)) StrAppend(&fields, " at ", field.offset);
      AppendWord(fields, " ", text::kMatrixOrderWords, field.order);
      if (field.pinned_offset) StrAppend(&fields, " pinned ", *field.pinned_offset);
      if (field.is_address) fields += " address";
      if (field.pointee) StrAppend(&fields, " of ", Spell(field.pointee));
      if (const auto& constant = field.specialization) {
        StrAppend(&fields, " constant_id ", constant->id, " default_bits ", constant->default_bits);
      }
      end = field.offset + part.size;
      align = std::max(align, part.align);
    }
    structs_[id] = symbols_.Add("$", type.name);
    StrAppend(&declarations_, "struct ", structs_[id], " {", fields, " }");
    if (type.size != AlignUp(end, align)) StrAppend(&declarations_, " size ", type.size);
    if (type.align != align) StrAppend(&declarations_, " align ", type.align);
    AppendWord(declarations_, " layout ", text::kLayoutWords, type.layout);
    declarations_ += '\n';
  }

  const TypeTable& types_;
  Symbols symbols_;
  absl::flat_hash_map<TypeId, std::string> structs_;
  std::string declarations_;
};

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module), types_(module.types) {}

  std::string Print(std::vector<SourceLoc>* lines) {
    Symbols global_symbols;
    Symbols function_symbols;
    for (const Global& global : module_.globals) globals_.Add(global_symbols.Add("@", global.name));
    for (const Function& f : module_.functions) functions_.Add(function_symbols.Add("@", f.name));

    for (const GlobalId id : module_.globals.ids()) PrintGlobal(id);
    for (const EntryPoint& entry : module_.entry_points) PrintEntryPoint(entry);
    for (const FunctionId id : functions_.ids()) PrintFunction(id);
    std::string all = StrCat(module_.precise ? "precise\n" : "", types_.declarations(), out_);
    if (all.starts_with('\n')) all.erase(0, 1);
    if (lines != nullptr) *lines = LocationsOfLines(all);
    return all;
  }

 private:
  struct Enclosing {
    InstId construct;
    InstId loop;
  };

  // `all` ends as `out_` does.
  std::vector<SourceLoc> LocationsOfLines(std::string_view all) const {
    std::vector<SourceLoc> lines(1);
    auto mark = marks_.begin();
    for (size_t i = 0; i < all.size(); ++i) {
      if (mark != marks_.end() && out_.size() - mark->first == all.size() - i) {
        lines.back() = mark++->second;
      }
      if (all[i] == '\n') lines.emplace_back();
    }
    lines.pop_back();
    return lines;
  }

  template <typename Range, typename PrintItem>
  void PrintList(const Range& items, PrintItem print) {
    const char* separator = "";
    for (const auto& item : items) {
      out_ += std::exchange(separator, ", ");
      print(item);
    }
  }

  void PrintGlobal(GlobalId id) {
    const Global& global = module_.globals[id];
    AppendWord(out_, "", text::kGlobalWords, global.kind);
    StrAppend(&out_, " ", globals_[id], ": ", types_.Spell(global.type));
    if (global.set != 0) StrAppend(&out_, " set ", global.set);
    if (global.binding != 0) StrAppend(&out_, " binding ", global.binding);
    if (global.is_transparent) out_ += " transparent";
    if (global.is_coherent) out_ += " coherent";
    if (!global.image_format.empty()) StrAppend(&out_, " format ", Quoted(global.image_format));
    if (!global.entry_point.empty()) StrAppend(&out_, " of ", Quoted(global.entry_point));
    if (global.initializer) {
      out_ += " = ";
      PrintConstant(global.initializer, module_.types[global.type].element);
    }
    out_ += '\n';
  }

  void PrintEntryPoint(const EntryPoint& entry) {
    const auto [x, y, z] = entry.group_size;
    StrAppend(&out_, "entry ", functions_[entry.function], " group_size(", x, ", ", y, ", ", z,
              ")");
    for (size_t axis = 0; const std::optional<uint32_t> id : entry.group_size_ids) {
      if (id) StrAppend(&out_, " ", text::kSizeIdWords[axis], " ", *id);
      ++axis;
    }
    if (entry.wave_size != 0) StrAppend(&out_, " wave_size ", entry.wave_size);
    if (entry.name != module_[entry.function].name) StrAppend(&out_, " named ", Quoted(entry.name));
    out_ += '\n';
  }

  void PrintConstant(ConstantId id, TypeId expected) {
    const Constant& constant = module_.constants[id];
    const TypeKind kind = module_.types.kind(constant.type);
    if (!IsScalar(kind)) {
      if (constant.type != expected) out_ += types_.Spell(constant.type);
      out_ += '[';
      uint32_t index = 0;
      PrintList(constant.parts, [&](ConstantId part) {
        PrintConstant(part, module_.types.PartType(constant.type, index++));
      });
      out_ += ']';
      return;
    }
    if (kind == TypeKind::kBool) {
      out_ += constant.is_zero() ? "false" : "true";
      return;
    }
    const std::string number = IsFloat(kind)    ? FloatText(kind, constant.bits)
                               : IsSigned(kind) ? StrCat(Extend(kind, constant.bits))
                                                : StrCat(constant.bits);
    if (!expected) {
      const bool is_real = IsFloat(kind) && !number.starts_with("0x");
      expected = is_real ? kF32 : number.starts_with('-') ? kI32 : kU32;
    }
    out_ += constant.type == expected ? number : StrCat(Name(kind), "(", number, ")");
  }

  void PrintFunction(FunctionId id) {
    function_ = &module_[id];
    numbers_ = IdVector<InstId, uint32_t>(function_->inst_count(), kUnnumbered);
    labelled_ = IdVector<InstId, bool>(function_->inst_count());
    next_value_ = next_label_ = 0;
    FindLabels(function_->body, {});
    StrAppend(&out_, "\nfunc ", functions_[id], "(");
    PrintList(function_->params(), [&](InstId param) { Define(param, true); });
    out_ += ')';
    if (function_->result != kVoid) StrAppend(&out_, " -> ", types_.Spell(function_->result));
    AppendWord(out_, " ", text::kInliningWords, function_->inlining);
    PrintBlock(function_->body, {});
    out_ += '\n';
  }

  Enclosing Inside(InstId construct, Enclosing outer) const {
    return {construct, (*function_)[construct].op == Op::kLoop ? construct : outer.loop};
  }

  static bool NeedsLabel(const Inst& inst, Enclosing enclosing) {
    return Info(inst.op).immediate == Immediate::kConstruct &&
           inst.target() != (inst.op == Op::kExit ? enclosing.construct : enclosing.loop);
  }

  void FindLabels(BlockId block, Enclosing enclosing) {
    for (const InstId id : (*function_)[block].insts) {
      if (NeedsLabel((*function_)[id], enclosing)) labelled_[(*function_)[id].target()] = true;
      for (const BlockId child : function_->blocks(id)) FindLabels(child, Inside(id, enclosing));
    }
  }

  // Whether `id` is the terminator that the parser supplies when a block has none.
  bool IsImplied(InstId id, Enclosing enclosing) const {
    const Inst& inst = (*function_)[id];
    if (!IsTerminator(inst.op)) return false;
    if (!enclosing.construct) return inst.op == Op::kReturn && inst.operand_count == 0;
    if (inst.op == Op::kRepeat) {
      return inst.operand_count == 1 && module_.AsInteger(function_->operand(id, 0)) == 1;
    }
    const Op usual = enclosing.construct == enclosing.loop ? Op::kContinue : Op::kExit;
    return inst.op == usual && inst.target() == enclosing.construct && inst.operand_count == 0;
  }

  bool IsBlank(BlockId id, Enclosing enclosing) const {
    const Block& block = (*function_)[id];
    return block.insts.size() == 1 && IsImplied(block.insts[0], enclosing);
  }

  void StartLine() { StrAppend(&out_, "\n", std::string(size_t{2} * depth_, ' ')); }

  void PrintBlock(BlockId block, Enclosing enclosing) {
    out_ += " {";
    if (!IsBlank(block, enclosing)) {
      ++depth_;
      for (const InstId id : (*function_)[block].insts) {
        if (IsImplied(id, enclosing)) continue;
        StartLine();
        PrintHead(id, enclosing);
        if (IsConstruct((*function_)[id].op)) PrintBlocks(id, Inside(id, enclosing));
      }
      --depth_;
      StartLine();
    }
    out_ += '}';
  }

  void PrintBlocks(InstId construct, Enclosing inside) {
    const Op op = (*function_)[construct].op;
    const std::span<const BlockId> blocks = function_->blocks(construct);
    if (op == Op::kSwitch) out_ += " {";
    for (const BlockId& block : blocks) {
      if (op == Op::kSwitch) {
        PrintCases(construct, (*function_)[block]);
      } else if (&block != blocks.data()) {
        const std::vector<InstId>& params = (*function_)[block].params;
        if (params.empty() && IsBlank(block, inside)) break;
        out_ += op == Op::kIf ? " else" : " continuing";
        if (!params.empty()) out_ += " (";
        PrintList(params, [&](InstId param) { Define(param, true); });
        if (!params.empty()) out_ += ')';
      }
      PrintBlock(block, inside);
    }
    if (op == Op::kSwitch) {
      StartLine();
      out_ += '}';
    }
  }

  [[gnu::noinline]] void PrintCases(InstId construct, const Block& block) {
    StartLine();
    out_ += block.cases.empty() ? "default" : "case ";
    const TypeId type = module_.TypeOf(*function_, function_->operand(construct, 0));
    PrintList(block.cases, [&](ConstantId value) { PrintConstant(value, type); });
  }

  [[gnu::noinline]] void Define(InstId id, bool with_type) {
    numbers_[id] = next_value_++;
    StrAppend(&out_, "%", numbers_[id]);
    if (with_type) StrAppend(&out_, ": ", types_.Spell((*function_)[id].type));
  }

  // All of an instruction but its blocks. It stays out of line to keep the recursion's frames
  // small.
  [[gnu::noinline]] void PrintHead(InstId id, Enclosing enclosing) {
    const Inst& inst = (*function_)[id];
    const Immediate immediate = Info(inst.op).immediate;
    marks_.emplace_back(out_.size(), inst.loc);
    PrintList(function_->results(id), [&](InstId result) { Define(result, true); });
    if (inst.type != kVoid) Define(id, text::StatesType(inst.op));
    if (inst.type != kVoid || !function_->results(id).empty()) out_ += " = ";
    out_ += Name(inst.op);
    const std::span<const std::string_view> words = text::ImmediateWords(immediate);
    for (uint32_t i = 0; i < words.size(); ++i) {
      const bool applies =
          immediate == Immediate::kMemory ? (inst.imm >> i & 1) != 0 : inst.imm == i;
      if (applies) AppendWord(out_, ".", words, i);
    }
    if (labelled_[id]) StrAppend(&out_, " ^", numbers_[id] = next_label_++);
    if (NeedsLabel(inst, enclosing)) StrAppend(&out_, " ^", numbers_[inst.target()]);
    PrintOperands(id);
  }

  void PrintOperands(InstId id) {
    const Inst& inst = (*function_)[id];
    const uint32_t count = inst.operand_count;
    const auto print = [&](std::string_view open, uint32_t begin, uint32_t end,
                           std::string_view close = "") {
      out_ += open;
      PrintList(std::views::iota(begin, end), [&](uint32_t i) { PrintOperand(id, i); });
      out_ += close;
    };
    if (inst.op == Op::kCall) {
      print(StrCat(" ", functions_[inst.callee()], "("), 0, count, ")");
    } else if (inst.op == Op::kConstruct) {
      print("(", 0, count, ")");
    } else if (count == 0) {
      return;
    } else if (inst.op == Op::kLoop) {
      print(" (", 0, count, ")");
    } else if (inst.op == Op::kRepeat) {
      const uint32_t split = std::min(count, 1 + (*function_)[inst.target()].operand_count);
      print(" ", 0, 1);
      if (split > 1) print(" (", 1, split, ")");
      if (count > split) print(" else (", split, count, ")");
    } else {
      print(" ", 0, 1);
      if (Info(inst.op).immediate == Immediate::kIndex) StrAppend(&out_, ", ", inst.imm);
      if (count > 1) print(", ", 1, count);
    }
  }

  void PrintOperand(InstId id, uint32_t index) {
    const Inst& inst = (*function_)[id];
    if (inst.op == Op::kLoop) {
      Define((*function_)[function_->blocks(id)[0]].params[index], false);
      out_ += " = ";
    }
    const Value value = function_->operand(id, index);
    if (value.is_constant()) {
      PrintConstant(value.constant(), text::LiteralType(module_, *function_, inst,
                                                        function_->operands(id).first(index)));
    } else if (value.is_global()) {
      out_ += globals_[value.global()];
    } else if (value && numbers_[value.inst()] != kUnnumbered) {
      StrAppend(&out_, "%", numbers_[value.inst()]);
    } else {
      out_ += "%undefined";
    }
  }

  static constexpr uint32_t kUnnumbered = ~uint32_t{0};

  const Module& module_;
  TypePrinter types_;
  IdVector<GlobalId, std::string> globals_;
  IdVector<FunctionId, std::string> functions_;
  std::string out_;
  std::vector<std::pair<size_t, SourceLoc>> marks_;  // Where each instruction starts in it.

  const Function* function_ = nullptr;
  IdVector<InstId, uint32_t> numbers_;  // Of values, and of constructs' labels.
  IdVector<InstId, bool> labelled_;
  uint32_t next_value_ = 0;
  uint32_t next_label_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace

std::string Print(const Module& module) { return Printer(module).Print(nullptr); }

std::string Print(const Module& module, std::vector<SourceLoc>& lines) {
  return Printer(module).Print(&lines);
}

std::string Print(const TypeTable& types, TypeId type) { return TypePrinter(types).Spell(type); }

}  // namespace argot::ir
