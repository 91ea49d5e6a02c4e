// Types and signatures as diagnostics show them.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

// A type can be exponentially longer to write than to store.
constexpr size_t kMaxLength = 200;

std::string_view SymbolOf(ir::Op op) {
  switch (op) {
    case ir::Op::kAdd:
      return " + ";
    case ir::Op::kSub:
      return " - ";
    case ir::Op::kMul:
      return " * ";
    case ir::Op::kDiv:
      return " / ";
    default:
      return ", ";
  }
}

void Append(const Term* term, std::string& out);

void AppendAll(std::string_view open, std::span<const Term* const> terms,
               std::string_view separator, std::string_view close, std::string& out) {
  out += open;
  for (size_t i = 0; i < terms.size(); ++i) {
    if (i != 0) out += separator;
    if (out.size() > kMaxLength) {
      out += "...";
      break;
    }
    Append(terms[i], out);
  }
  out += close;
}

void AppendNamed(const Decl& decl, std::span<const Term* const> args, std::string& out) {
  const Decl& parent = *decl.info->parent;
  const size_t outer = parent.info->all_generics.size();
  if (parent.Is(DeclKind::kNamespace) || parent.Is(DeclKind::kStruct)) {
    AppendNamed(parent, args.first(outer), out);
    out += '.';
  }
  out += decl.name->text;
  if (args.size() > outer) AppendAll("<", args.subspan(outer), ", ", ">", out);
}

// Users know these by their aliases.
bool IsNamedTexture(const Term* type) {
  return (type->Is(Builtin::kTexture) || type->decl->FindAttribute("__combined") != nullptr) &&
         std::ranges::none_of(type->args.subspan(1), &Term::is_dependent);
}

void AppendTexture(const Term* type, std::string& out) {
  constexpr std::string_view kShapes[] = {"1D", "2D", "3D", "Cube"};
  const auto args = type->args;
  const bool is_combined = !type->Is(Builtin::kTexture);
  if (!is_combined && args[3]->value != 0) out += "RW";
  absl::StrAppend(&out, is_combined ? "Sampler" : "Texture", kShapes[(args[1]->value - 1) & 3],
                  args[2]->value != 0 ? "Array" : "");
  if (is_combined && args[5]->value != 0) {
    out += "Shadow";
  } else {
    AppendAll("<", args.first(1), "", ">", out);
  }
}

void AppendNominal(const Term* type, std::string& out) {
  const auto args = type->args;
  if ((type->Is(Builtin::kVector) || type->Is(Builtin::kMatrix)) && !type->is_dependent &&
      args[0]->Is(Builtin::kScalar)) {
    Append(args[0], out);
    AppendAll("", args.subspan(1), "x", "", out);
  } else if (type->Is(Builtin::kSampler) && !type->is_dependent) {
    out += args[0]->value != 0 ? "SamplerComparisonState" : "SamplerState";
  } else if (IsNamedTexture(type)) {
    AppendTexture(type, out);
  } else if (type->Is(Builtin::kArray)) {
    Append(args[0], out);
    AppendAll("[", args.subspan(1, type->is_unsized_array() ? 0 : 1), "", "]", out);
  } else if (type->Is(Builtin::kPointer) && args[1]->value == 0 && args[2]->value == 0) {
    AppendAll("", args.first(1), "", "*", out);
  } else if (type->Is(Builtin::kPointer) && !type->is_dependent) {
    const std::string_view access = args[1]->value == 0   ? "ReadWrite"
                                    : args[1]->value == 1 ? "Read"
                                                          : "Immutable";
    AppendAll("Ptr<", args.first(1), "",
              absl::StrCat(", Access.", access,
                           type->is_group_pointer() ? ", AddressSpace.GroupShared>" : ">"),
              out);
  } else {
    AppendNamed(*type->decl,
                type->Is(Builtin::kBuffer) || type->Is(Builtin::kBlock) ? args.first(1) : args,
                out);
  }
}

void Append(const Term* term, std::string& out) {
  switch (term->kind) {
    case TermKind::kError:
      out += "<error>";
      return;
    case TermKind::kNominal:
      return AppendNominal(term, out);
    case TermKind::kParameter:
      out += term->decl->name->text;
      return;
    case TermKind::kMember:
      return AppendAll("", term->args.last(1), "", "." + term->decl->name->text, out);
    case TermKind::kConjunction:
      return AppendAll("", term->args, " & ", "", out);
    case TermKind::kConstant:
      return absl::StrAppend(&out, term->value);
    case TermKind::kOperation: {
      const ir::Op op = OperationOf(*term).op;
      return AppendAll(SymbolOf(op) == ", " ? absl::StrCat(ir::Name(op), "(") : "(", term->args,
                       SymbolOf(op), ")", out);
    }
    case TermKind::kSizeOf:
      return AppendAll("sizeof(", term->args, "", ")", out);
    case TermKind::kAlignOf:
      return AppendAll("alignof(", term->args, "", ")", out);
    case TermKind::kCountOf:
      return AppendAll("countof(", term->args, "", ")", out);
    case TermKind::kExpand:
      return AppendAll("expand ", term->args.first(1), "", "", out);
    case TermKind::kPackEnd:
      return AppendAll(term->value != 0 ? "__last(" : "__first(", term->args, "", ")", out);
    case TermKind::kPackRest:
      return AppendAll(term->value != 0 ? "__trimLast(" : "__trimFirst(", term->args, "", ")", out);
    case TermKind::kPackBranch:
      return AppendAll("__packBranch(", term->args, ", ", ")", out);
    case TermKind::kEach:
      return AppendAll("each ", term->args, "", "", out);
    case TermKind::kPack:
    case TermKind::kList:
      return AppendAll("", term->args, ", ", "", out);
  }
}

}  // namespace

std::string Checker::Describe(const Term* term) {
  std::string out;
  Append(term, out);
  return out;
}

std::string Checker::Describe(Decl& callable, Args args) {
  if (callable.Is(DeclKind::kAssociatedType)) return "associatedtype " + callable.name->text;
  std::string out = callable.Has(kStatic) ? "static " : "";
  if (!callable.Is(DeclKind::kConstructor))
    absl::StrAppend(&out, Describe(Substitute(TypeOf(callable), args)), " ");
  out += callable.name->text;
  if (!callable.generics.empty()) {
    absl::StrAppend(&out, "<",
                    absl::StrJoin(callable.generics, ", ",
                                  [](std::string* text, const Decl* parameter) {
                                    *text += parameter->name->text;
                                  }),
                    ">");
  }
  if (!IsOverloadable(callable)) return out;
  return absl::StrCat(
      out, "(",
      absl::StrJoin(callable.info->parameters, ", ",
                    [&](std::string* text, Decl* parameter) {
                      const std::string_view direction = !parameter->Has(kOut) ? ""
                                                         : parameter->Has(kIn) ? "inout "
                                                                               : "out ";
                      absl::StrAppend(text, direction,
                                      Describe(Substitute(TypeOf(*parameter), args)));
                    }),
      ")");
}

}  // namespace argot::frontend
