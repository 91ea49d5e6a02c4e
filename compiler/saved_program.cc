#include "compiler/saved_program.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "compiler/archive.h"

namespace argot::compiler {

// The lists below are the format, and old files must stay readable: add a field only at the end of
// its list, with a default that suits those files. Raise the version if an older Argot would go
// wrong by skipping it. The counts stop the build when a struct gains a member that may need
// saving.
#define ARGOT_MEMBERS(Struct, count) \
  static_assert(__builtin_structured_binding_size(Struct) == count)

ARGOT_MEMBERS(ir::Specialization, 2);
static void Fields(auto& archive, ir::Specialization& s) { archive(s.id, s.default_bits); }

ARGOT_MEMBERS(ir::Field, 8);
static void Fields(auto& archive, ir::Field& f) {
  archive(f.name, f.type.index, f.offset, f.order, f.pinned_offset, f.is_address, f.pointee.index,
          f.specialization);
}

ARGOT_MEMBERS(ir::Type, 19);
static void Fields(auto& archive, ir::Type& t) {
  archive(t.kind, t.element.index, t.count, t.stride, t.size, t.align, t.is_matrix, t.order,
          t.layout, t.unbounded, t.space, t.buffer_kind, t.writable, t.shape, t.arrayed, t.compares,
          t.name, t.fields);
}

ARGOT_MEMBERS(ir::Global, 11);
static void Fields(auto& archive, ir::Global& g) {
  archive(g.kind, g.name, g.type.index, g.set, g.binding, g.is_transparent, g.is_coherent,
          g.entry_point, g.image_format);
}

ARGOT_MEMBERS(Reflection::Use, 2);
static void Fields(auto& archive, Reflection::Use& use) { archive(use.parameter, use.fields); }

ARGOT_MEMBERS(Reflection::EntryPoint, 5);
static void Fields(auto& archive, Reflection::EntryPoint& e) {
  archive(e.name, e.group_size, e.wave_size, e.uses, e.group_size_ids);
}

namespace {

constexpr Envelope kEnvelope{
    "\x89"
    "ARGOT\r\n",
    1, "a saved Argot program"};

// A table can only be built from its types in order, so they travel beside it.
struct Saved {
  Program program;
  std::vector<ir::Type> types;
};

bool RebuildTypes(std::vector<ir::Type> types, ir::TypeTable& table) {
  for (size_t i = 0; i < types.size(); ++i) {
    ir::Type& type = types[i];
    const auto is_whole = [&](const ir::Field& field) {
      return field.type.index < i && (!field.pointee || field.pointee.index < types.size());
    };
    const bool has_element = type.element || type.kind == ir::TypeKind::kArray;
    if (type.kind > ir::TypeKind::kSampler || (has_element && type.element.index >= i) ||
        !std::ranges::all_of(type.fields, is_whole) || table.Intern(std::move(type)).index != i) {
      return false;
    }
  }
  return true;
}

bool IndicesAreInRange(const Reflection& reflection) {
  for (const Reflection::EntryPoint& entry : reflection.entry_points) {
    for (const Reflection::Use& use : entry.uses) {
      if (use.parameter >= reflection.parameters.size()) return false;
    }
  }
  return std::ranges::all_of(reflection.parameters, [&](const ir::Global& parameter) {
    return parameter.type.index < reflection.types.size();
  });
}

}  // namespace

ARGOT_MEMBERS(Program, 7);
ARGOT_MEMBERS(Reflection, 5);
static void Fields(auto& archive, Saved& saved) {
  Program& p = saved.program;
  Reflection& r = p.reflection;
  archive(p.target, p.architecture, p.artifact.format, p.artifact.bytes, p.layout, saved.types,
          r.parameters, r.entry_points, r.uses_pointers, r.strings);
}

std::string SavePrograms(std::span<const Program> programs) {
  std::vector<Saved> all;
  for (const Program& program : programs) {
    Saved& saved = all.emplace_back(program);
    const ir::TypeTable& types = program.reflection.types;
    for (size_t i = 0; i < types.size(); ++i) saved.types.push_back(types[ir::TypeId(i)]);
  }
  Writer writer;
  writer(all);
  return kEnvelope.Seal(writer.bytes());
}

absl::StatusOr<std::vector<Program>> LoadPrograms(std::string_view file, std::string_view name) {
  const absl::StatusOr<std::string_view> contents = kEnvelope.Open(file);
  if (!contents.ok()) {
    return absl::Status(contents.status().code(),
                        absl::StrCat("'", name, "' ", contents.status().message()));
  }
  std::vector<Saved> all;
  Reader reader(*contents);
  reader(all);
  std::vector<Program> programs;
  for (Saved& saved : all) {
    Reflection& reflection = saved.program.reflection;
    if (!RebuildTypes(std::move(saved.types), reflection.types) || !IndicesAreInRange(reflection))
      break;
    programs.push_back(std::move(saved.program));
  }
  if (reader.ok() && !all.empty() && programs.size() == all.size()) return programs;
  return absl::DataLossError(absl::StrCat("'", name, "' is damaged: its contents are malformed"));
}

}  // namespace argot::compiler
