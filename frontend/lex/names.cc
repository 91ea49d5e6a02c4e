#include "frontend/lex/names.h"

#include <utility>

namespace argot::frontend {
namespace {

constexpr std::pair<std::string_view, Keyword> kKeywords[] = {
#define ARGOT_KEYWORD(name, text) {text, Keyword::k##name},
#include "frontend/lex/keywords.def"
#undef ARGOT_KEYWORD
    {"__alignOf", Keyword::kAlignof},
    {"__bwd_diff", Keyword::kBwdDiff},
    {"__extension", Keyword::kExtension},
    {"__fwd_diff", Keyword::kFwdDiff},
    {"__import", Keyword::kImport},
    {"__sizeOf", Keyword::kSizeof},
    {"coherent", Keyword::kCoherent},
    {"tbuffer", Keyword::kCbuffer},
    {"__intrinsic_asm", Keyword::kInternalSyntax},
    {"__stage_switch", Keyword::kInternalSyntax},
    {"spirv_asm", Keyword::kInternalSyntax},
};

// Modifiers that mean nothing to a compute kernel.
constexpr std::string_view kIgnored[] = {
    "__extern_cpp", "__global",    "__prefix",   "__postfix", "centroid",        "dyn",
    "indices",      "line",        "lineadj",    "linear",    "nointerpolation", "noperspective",
    "payload",      "point",       "primitives", "sample",    "shared",          "snorm",
    "triangle",     "triangleadj", "unorm",      "vertices",  "dynamic_uniform", "highp",
    "mediump",      "lowp",
};

}  // namespace

NameTable::NameTable() {
  index_.reserve(512);
  for (const auto& [text, keyword] : kKeywords) Entry(text)->keyword = keyword;
  for (const std::string_view text : kIgnored) Entry(text)->keyword = Keyword::kIgnored;
}

NameInfo* NameTable::Entry(std::string_view text) {
  return index_
      .lazy_emplace(text,
                    [&](const auto& construct) {
                      NameInfo& info = names_.emplace_back(std::string(text));
                      construct(info.text, &info);
                    })
      ->second;
}

}  // namespace argot::frontend
