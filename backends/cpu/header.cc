#include "backends/cpu/header.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"
#include "argot/backend.hpp"
#include "ir/call_graph.h"

namespace argot::cpu {
namespace {

using absl::StrAppend;
using absl::StrCat;
using ir::TypeKind;

// The keywords of C and C++, and the common macros in lower case.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl complex concept const const_cast consteval "
    "constexpr constinit continue decltype default delete do double dynamic_cast else enum errno "
    "explicit export extern false float for friend goto if inline int linux long mutable namespace "
    "new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signed size_t sizeof static static_assert "
    "static_cast stderr stdin stdout struct switch template this thread_local throw true try "
    "typedef typeid typename typeof union unix unsigned using virtual void volatile wchar_t while "
    "xor xor_eq NULL ";

std::string Identifier(std::string_view text) {
  std::string name = !text.empty() && absl::ascii_isdigit(text[0]) ? "_" : "";
  for (const char c : text) name += absl::ascii_isalnum(c) ? c : '_';
  return name;
}

// Hands out names that are valid and distinct, by adding underscores.
class Scope {
 public:
  std::string Add(std::string_view wanted) {
    std::string name = Identifier(wanted);
    while (name.empty() || absl::StrContains(kReserved, StrCat(" ", name, " ")) ||
           !names_.insert(name).second) {
      name += '_';
    }
    return name;
  }

 private:
  std::set<std::string> names_;
};

std::string ScalarName(TypeKind kind) {
  if (kind == TypeKind::kF32) return "float";
  if (kind == TypeKind::kF64) return "double";
  if (kind == TypeKind::kBool) return "uint32_t";
  return StrCat(ir::IsSigned(kind) ? "int" : "uint", ir::BitWidth(kind), "_t");
}

class HeaderWriter {
 public:
  HeaderWriter(const ir::Module& module, std::string_view module_name)
      : module_(module), types_(module.types), prefix_(module_name) {}

  std::string Write() {
    // Functions take their names first, so that adding a type renames none.
    std::vector<std::string> names;
    for (const ir::EntryPoint& entry : module_.entry_points)
      names.push_back(globals_.Add(StrCat(prefix_, "_", entry.name)));
    std::string launches;
    for (size_t i = 0; i < names.size(); ++i) launches += Launch(module_.entry_points[i], names[i]);
    return StrCat(
        "/* Written by argotc. Link with the object that it wrote, and with -largot-cpu. */\n"
        "#pragma once\n\n#include <argot/cpu.h>\n#include <stddef.h>\n#include <stdint.h>\n"
        "#include <string.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
        structs_, launches, "#ifdef __cplusplus\n}\n#endif\n");
  }

 private:
  // The parts of one launch function.
  struct Parts {
    Scope names;
    std::string fields;
    std::string statements;
    std::string list;
  };

  // A type as C has it: `base name dimensions`.
  struct Spelling {
    std::string base;
    std::string dimensions = {};
  };

  Spelling Spell(ir::TypeId id) {
    const ir::Type& type = types_[id];
    if (ir::IsScalar(type.kind)) return {ScalarName(type.kind)};
    if (type.kind == TypeKind::kStruct) return {StructName(id)};
    if (type.holds_resource || type.stride != types_[type.element].size) Refuse();
    const Spelling element = Spell(type.element);
    return {element.base, StrCat("[", type.count, "]", element.dimensions)};
  }

  [[noreturn]] void Refuse() const {
    throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                         "a C header can't express the type of '" + current_->name + "'",
                         current_->loc.raw);
  }

  std::string Declare(const ir::Field& field, const std::string& name) {
    Spelling spelling = Spell(field.type);
    if (field.is_address) spelling.base = "const void*";
    const std::string note =
        field.specialization ? absl::StrFormat(" /* Its default in the source has the bits %#x. */",
                                               field.specialization->default_bits)
                             : "";
    return StrCat("  ", spelling.base, " ", name, spelling.dimensions, ";", note, "\n");
  }

  // The source may ask for a layout that aligns it to more.
  uint32_t AlignmentInC(ir::TypeId id) const {
    const ir::Type& type = types_[id];
    if (ir::IsScalar(type.kind)) return type.size;
    if (type.kind != TypeKind::kStruct) return type.holds_resource ? 1 : AlignmentInC(type.element);
    uint32_t most = 1;
    for (const ir::Field& field : type.fields) most = std::max(most, AlignmentInC(field.type));
    return most;
  }

  // Defines the struct at its first use.
  std::string StructName(ir::TypeId id) {
    if (const auto known = struct_names_.find(id); known != struct_names_.end())
      return known->second;
    const ir::Type& type = types_[id];
    if (type.size == 0) Refuse();
    std::vector<ir::Field> fields = type.fields;
    std::erase_if(fields, [&](const ir::Field& field) { return types_[field.type].size == 0; });
    std::ranges::stable_sort(fields, {}, &ir::Field::offset);

    Scope scope;
    std::vector<std::string> names;
    for (const ir::Field& field : fields) names.push_back(scope.Add(field.name));
    std::string body;
    uint64_t end = 0;
    const auto reach = [&](uint64_t offset, uint32_t align) {
      if (offset < end || offset % align != 0) Refuse();
      if (offset == ir::AlignUp(end, align)) return;
      StrAppend(&body, "  uint8_t ", scope.Add("padding"), "[", offset - end, "];\n");
    };
    for (size_t i = 0; i < fields.size(); ++i) {
      const ir::Type& part = types_[fields[i].type];
      reach(fields[i].offset, AlignmentInC(fields[i].type));
      body += Declare(fields[i], names[i]);
      end = fields[i].offset + part.size;
    }
    reach(type.size, AlignmentInC(id));
    const std::string name = globals_.Add(StrCat(prefix_, "_", type.name));
    StrAppend(&structs_, "typedef struct ", name, " {\n", body, "} ", name, ";\n\n");
    return struct_names_[id] = name;
  }

  void AddBuffer(const ir::Global& global, bool is_used, Parts& parts) {
    const ir::Type* type = &types_[global.type];
    const bool is_array = type->kind == TypeKind::kArray;
    uint64_t count = 1;
    for (; type->kind == TypeKind::kArray; type = &types_[type->element]) count *= type->count;
    if (type->kind != TypeKind::kBuffer) Refuse();

    const bool is_raw = type->buffer_kind == ir::BufferKind::kRaw;
    const Spelling element = is_raw ? Spelling{"void"} : Spell(type->element);
    const std::string name = parts.names.Add(global.name);
    const std::string_view length = is_raw ? "size" : "count";
    absl::SubstituteAndAppend(
        &parts.fields, "  struct {\n    $0$1* data;\n    size_t $2;$3\n  } $4$5;\n",
        type->writable ? "" : "const ", element.base, length,
        element.dimensions.empty() ? ""
                                   : StrCat(" /* Of ", element.base, element.dimensions, ". */"),
        name, is_array ? StrCat("[", count, "]") : "");
    for (uint64_t i = 0; is_used && i < count; ++i) {
      absl::SubstituteAndAppend(
          &parts.list, "      {arguments->$0.data, arguments->$0.$1 * $2u},\n",
          is_array ? StrCat(name, "[", i, "]") : name, length, is_raw ? 1 : type->stride);
    }
  }

  void AddBlock(const ir::Global& global, size_t number, bool is_used, Parts& parts) {
    const ir::TypeId id = types_[global.type].element;
    const ir::Type& type = types_[id];
    if (type.size == 0) {
      if (is_used) parts.list += "      {NULL, 0},\n";
      return;
    }
    if (!global.is_transparent) {
      const std::string name = parts.names.Add(global.name);
      parts.fields += Declare({.type = id}, name);
      if (is_used) StrAppend(&parts.list, "      {&arguments->", name, ", ", type.size, "},\n");
      return;
    }
    const std::string block = StrCat("block", number);
    std::string copies;
    for (const ir::Field& field : type.fields) {
      if (types_[field.type].size == 0) continue;
      const std::string name = parts.names.Add(field.name);
      parts.fields += Declare(field, name);
      absl::SubstituteAndAppend(&copies, "  memcpy($0 + $1, &arguments->$2, $3);\n", block,
                                field.offset, name, types_[field.type].size);
    }
    if (!is_used) return;
    StrAppend(&parts.statements, "  unsigned char ", block, "[", type.size, "] = {0};\n", copies);
    StrAppend(&parts.list, "      {", block, ", ", type.size, "},\n");
  }

  std::string Launch(const ir::EntryPoint& entry, const std::string& name) {
    // Those that it doesn't use get fields too, so that a program outlasts changes to the body.
    const std::vector<ir::GlobalId> used = ir::UsedParameters(module_, entry);
    Parts parts;
    for (size_t i = 0; i < module_.globals.size(); ++i) {
      const ir::Global& global = *(current_ = &module_.globals[ir::GlobalId(i)]);
      if (!global.is_parameter() ||
          (!global.entry_point.empty() && global.entry_point != entry.name))
        continue;
      const bool is_used = std::ranges::count(used, ir::GlobalId(i)) != 0;
      if (global.kind == ir::GlobalKind::kResource) {
        AddBuffer(global, is_used, parts);
      } else {
        AddBlock(global, i, is_used, parts);
      }
    }
    const std::string body = parts.list.empty()
                                 ? "  const ArgotCpuArgument* list = NULL;\n  (void)arguments;\n"
                                 : StrCat(parts.statements, "  const ArgotCpuArgument list[] = {\n",
                                          parts.list, "  };\n");
    const std::string symbol = KernelSymbol(prefix_, entry.name);
    const std::string arguments = globals_.Add(name + "_arguments");
    const std::string size = globals_.Add(name + "_group_size");
    return absl::Substitute(
        R"(typedef struct $1 {
$2} $1;

enum { $3_x = $4, $3_y = $5, $3_z = $6 };

extern const ArgotCpuKernel $7;

/* Runs the groups and waits for them. Unless it returns ARGOT_CPU_OK, see argot_cpu_error. */
static inline int $0(const $1* arguments,
    uint32_t groups_x, uint32_t groups_y, uint32_t groups_z) {
$8  return argot_cpu_launch(&$7, list, groups_x, groups_y, groups_z);
}

)",
        name, arguments, parts.fields.empty() ? "  char unused;\n" : parts.fields, size,
        entry.group_size[0], entry.group_size[1], entry.group_size[2], symbol, body);
  }

  const ir::Module& module_;
  const ir::TypeTable& types_;
  std::string_view prefix_;
  Scope globals_;
  std::map<ir::TypeId, std::string> struct_names_;
  std::string structs_;
  const ir::Global* current_ = nullptr;
};

}  // namespace

std::string KernelSymbol(std::string_view module_name, std::string_view entry_point) {
  return Identifier(
      StrCat("argot_kernel_", module_name, module_name.empty() ? "" : "_", entry_point));
}

std::string WriteHeader(const ir::Module& module, std::string_view module_name) {
  if (module_name.empty())
    throw backend::Error(ARGOT_STATUS_INVALID, "a header needs -module-name");
  return HeaderWriter(module, module_name).Write();
}

}  // namespace argot::cpu
