#include "compiler/cached_build.h"

#include <algorithm>
#include <utility>

#include "compiler/archive.h"
#include "compiler/build_id.h"
#include "compiler/code_generator.h"
#include "compiler/json.h"
#include "compiler/saved_program.h"
#include "support/check.h"
#include "support/files.h"

namespace argot::compiler {
namespace {

using Values = decltype(frontend::ParameterOptions::values);

// A frontend::FileLookup, with a digest in place of the text.
struct Lookup {
  std::string path;
  std::string identity;
  std::optional<Digest> contents;
};

struct Entry {
  std::vector<Lookup> lookups;
  Values group_sizes;
  BuildResult::Replay replay;
  std::string programs;
};

// There is none if a target can't be set up, which the compile will explain, or if some code has no
// build ID to be known by.
std::optional<Digest> KeyFor(backend::Loader& loader, const BuildRequest& request) {
  const std::string_view compiler = BuildIdAt(reinterpret_cast<const void*>(&KeyFor));
  if (compiler.empty()) return std::nullopt;
  // Every member of the options goes in, so a new one can't be forgotten. The exception holds a
  // run's arguments, few of which matter: see GroupSizesAmong.
  Options options = request.options;
  options.frontend.parameters.values.clear();
  Writer key;
  key(compiler, request.path, request.text, options, request.targets);

  for (const Target& target : request.targets) {
    const absl::StatusOr<const backend::Plugin*> plugin = loader.Load(target.name);
    if (!plugin.ok()) return std::nullopt;
    const std::string_view build =
        BuildIdAt(reinterpret_cast<const void*>((*plugin)->table().compile));
    Diagnostics repeated_later;
    CodeGenerator generator(**plugin, {}, repeated_later);
    try {
      if (build.empty() || !generator.SetUp(target, options)) return std::nullopt;
    } catch (const InternalError&) {
      return std::nullopt;
    }
    key(build, generator.architecture(), generator.fingerprint());
  }
  return Hash(key.bytes());
}

// The values that may be compiled in: those of specialization constants that are a group's size.
Values GroupSizesAmong(const Values& values, const Reflection& reflection) {
  const auto is_group_size = [&](const ir::Field& field) {
    return field.specialization &&
           std::ranges::any_of(reflection.entry_points, [&](const Reflection::EntryPoint& entry) {
             return std::ranges::count(entry.group_size_ids, field.specialization->id) != 0;
           });
  };
  Values found;
  for (const ir::Global& parameter : reflection.parameters) {
    if (parameter.kind == ir::GlobalKind::kResource) continue;
    const ir::Type& block = reflection.types[reflection.types[parameter.type].element];
    for (const ir::Field& field : block.fields) {
      if (!is_group_size(field)) continue;
      std::ranges::copy_if(values, std::back_inserter(found),
                           [&](const auto& value) { return field.name.ends_with(value.first); });
    }
  }
  return found;
}

bool StillHolds(const Lookup& lookup) {
  if (frontend::FileLookup::IdentityOf(lookup.path) != lookup.identity) return false;
  if (!lookup.contents) return true;
  const absl::StatusOr<std::string> text = ReadFile(lookup.path);
  return text.ok() && Hash(*text) == *lookup.contents;
}

std::optional<BuildResult> Find(const DiskCache& cache, const Digest& key, const Values& values) {
  const std::optional<std::string> bytes = cache.Find(key);
  if (!bytes) return std::nullopt;
  Entry entry;
  Reader reader(*bytes);
  reader(entry);
  if (!reader.ok() || !std::ranges::all_of(entry.lookups, StillHolds)) return std::nullopt;
  absl::StatusOr<std::vector<Program>> programs = LoadPrograms(entry.programs, {});
  if (!programs.ok()) return std::nullopt;
  if (GroupSizesAmong(values, programs->front().reflection) != entry.group_sizes) {
    return std::nullopt;
  }
  BuildResult result{.replay = std::move(entry.replay)};
  std::ranges::move(*programs, std::back_inserter(result.programs));
  return result;
}

void Store(const DiskCache& cache, const Digest& key, const Values& values,
           const BuildResult& result) {
  std::vector<Program> programs;
  for (const std::optional<Program>& program : result.programs) programs.push_back(*program);
  Entry entry{.group_sizes = GroupSizesAmong(values, programs.front().reflection),
              .replay = {result.messages(), result.dependencies()},
              .programs = SavePrograms(programs)};
  // Of the text that was compiled: the file may have changed since.
  for (const auto& [path, identity, text] : result.compilation->lookups()) {
    entry.lookups.push_back({path, identity, text ? std::optional(Hash(*text)) : std::nullopt});
  }
  Writer writer;
  writer(entry);
  cache.Store(key, writer.bytes());
}

BuildResult Compile(backend::Loader& loader, BuildRequest& request, PhaseTimer& timer) {
  BuildResult result{.compilation = std::make_unique<Compilation>(loader, request.options, timer)};
  Compilation& compilation = *result.compilation;
  const bool is_right = request.text
                            ? compilation.CheckSource(request.path, *std::move(request.text))
                            : compilation.CheckFile(request.path);
  if (is_right && !request.targets.empty()) result.programs = compilation.Build(request.targets);
  result.programs.resize(request.targets.size());
  return result;
}

}  // namespace

Transcript BuildResult::messages() const {
  if (is_hit()) return replay.messages;
  Transcript transcript;
  const SourceManager& sources = compilation->sources();
  for (const Diagnostic& diagnostic : compilation->diagnostics().all()) {
    transcript.text += Render(diagnostic, sources);
    transcript.colored += Render(diagnostic, sources, /*color=*/true);
    transcript.json += DiagnosticJson(diagnostic, sources);
  }
  return transcript;
}

BuildResult BuildWithCache(backend::Loader& loader, const std::optional<DiskCache>& cache,
                           BuildRequest request, PhaseTimer& timer) {
  if (!cache || request.options.report != 0 || request.targets.empty()) {
    return Compile(loader, request, timer);
  }
  const Values& values = request.options.frontend.parameters.values;
  std::optional<Digest> key;
  {
    const ScopedPhase phase(timer, "cache");
    if (!request.text) {
      absl::StatusOr<std::string> text = ReadFile(request.path);
      if (text.ok()) request.text = *std::move(text);
    }
    if (request.text) key = KeyFor(loader, request);
    std::optional<BuildResult> hit = key ? Find(*cache, *key, values) : std::nullopt;
    if (hit) return *std::move(hit);
  }
  BuildResult result = Compile(loader, request, timer);
  if (key && !result.has_errors()) {
    const ScopedPhase phase(timer, "cache");
    Store(*cache, *key, values, result);
  }
  return result;
}

}  // namespace argot::compiler
