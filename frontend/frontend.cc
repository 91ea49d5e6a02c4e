#include "frontend/frontend.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "frontend/check/checker.h"
#include "frontend/declarations.h"
#include "frontend/lower/lower.h"
#include "frontend/module_loader.h"
#include "support/blame.h"
#include "support/check.h"

namespace argot::frontend {
namespace {

void GatherFunctions(std::span<Decl* const> members, std::vector<Decl*>& out) {
  for (Decl* decl : members) {
    if (decl->Is(DeclKind::kNamespace)) GatherFunctions(decl->members, out);
    if (decl->Is(DeclKind::kFunction) && decl->body != nullptr) out.push_back(decl);
  }
}

}  // namespace

struct Frontend::State {
  State(Options given, SourceManager& sources, Diagnostics& diagnostics, PhaseTimer& timer)
      : options(std::move(given)),
        sources(sources),
        diagnostics(diagnostics),
        timer(timer),
        loader(options, arena, names, sources, diagnostics, timer),
        checker(arena, names, loader.core(), diagnostics) {}

  std::vector<Decl*> FindEntryPoints();
  std::vector<Conformance> ReadConformances();

  Options options;
  SourceManager& sources;
  Diagnostics& diagnostics;
  PhaseTimer& timer;
  Arena arena;
  NameTable names;
  ModuleLoader loader;
  Checker checker;
  std::string main_path;
  Strings strings;
  ir::Derivatives derivatives;
  std::mutex library_mutex;
};

Frontend::Frontend(Options options, SourceManager& sources, Diagnostics& diagnostics,
                   PhaseTimer& timer)
    : state_(std::make_unique<State>(std::move(options), sources, diagnostics, timer)) {}

Frontend::~Frontend() = default;

bool Frontend::Check(const SourceFile& file) {
  state_->main_path = file.path;
  BlameFailuresOn("parse", [&] { state_->loader.LoadMain(file); });
  if (state_->diagnostics.has_errors()) return false;
  const ScopedPhase phase(state_->timer, "check");
  BlameFailuresOn("check", [&] {
    for (Unit& unit : state_->loader.units()) {
      for (Decl* part : unit.files) state_->checker.DeclareFile(*part, unit);
    }
    for (const Unit& unit : std::views::reverse(state_->loader.units()))
      state_->checker.Validate(unit);
  });
  return !state_->diagnostics.has_errors();
}

std::vector<Decl*> Frontend::State::FindEntryPoints() {
  std::vector<Decl*> functions;
  for (const Decl* file : loader.units().front().files) GatherFunctions(file->members, functions);
  std::vector<Decl*> marked;
  std::ranges::copy_if(functions, std::back_inserter(marked), [](const Decl* decl) {
    return absl::EqualsIgnoreCase(StageOf(*decl), "compute");
  });
  if (options.entry_points.empty()) return marked;

  for (const Unit& unit : loader.units() | std::views::drop(1)) {
    for (const Decl* file : unit.files) GatherFunctions(file->members, functions);
  }
  std::vector<Decl*> chosen;
  for (const std::string& name : options.entry_points) {
    const auto is_named = [&](const Decl* decl) { return decl->name->text == name; };
    const std::vector<Decl*>& among = std::ranges::any_of(marked, is_named) ? marked : functions;
    const auto found = std::ranges::find_if(among, is_named);
    if (found == among.end()) {
      const std::string others = absl::StrJoin(
          marked, ", ", [](std::string* out, const Decl* decl) { *out += decl->name->text; });
      diagnostics.Error({}, "there is no entry point '$0'; the file has $1", name,
                        marked.empty() ? "none" : others);
    } else if (const std::string_view stage = StageOf(**found);
               !stage.empty() && !absl::EqualsIgnoreCase(stage, "compute")) {
      diagnostics.Error((*found)->loc, "'$0' is a $1 shader; only compute shaders are supported",
                        name, stage);
    } else if (std::ranges::count(chosen, *found) == 0) {
      chosen.push_back(*found);
    }
  }
  return chosen;
}

std::vector<Conformance> Frontend::State::ReadConformances() {
  std::vector<Conformance> all;
  absl::flat_hash_map<std::pair<Type, uint32_t>, Type> numbered;
  for (const std::string& text : options.conformances) {
    const std::pair<std::string, std::string_view> sides =
        absl::StrSplit(text, absl::MaxSplits('=', 1));
    const std::vector<std::string> types =
        absl::StrSplit(absl::StrReplaceAll(sides.first, {{"::", "."}}), ':');
    const bool has_id = sides.first != text;
    uint32_t id = 0;
    if (types.size() != 2 || (has_id && !absl::SimpleAtoi(sides.second, &id))) {
      diagnostics.Error(
          {}, "expected '-conformance TYPE:INTERFACE' or 'TYPE:INTERFACE=ID', not '$0'", text);
      continue;
    }
    const Type type =
        checker.ResolveWritten(*loader.ParseArgument(types[0]), loader.units().front());
    const Type interface =
        checker.ResolveWritten(*loader.ParseArgument(types[1]), loader.units().front());
    if (type->has_error || interface->has_error) continue;
    if (!interface->is_interface() || type->is_dynamic() || !checker.Conforms(type, interface)) {
      diagnostics.Error({}, "-conformance $0: '$1' is not a type that conforms to '$2'", text,
                        types[0], types[1]);
    } else if (has_id && numbered.try_emplace({interface, id}, type).first->second != type) {
      diagnostics.Error({}, "-conformance $0: another type has the id $1", text, id);
    }
    all.push_back({type, interface, has_id ? std::optional(id) : std::nullopt});
  }
  return all;
}

std::optional<ir::Module> Frontend::Lower() {
  State& state = *state_;
  const ScopedPhase phase(state.timer, "lower");
  LowerRequest request{.units = {}, .entry_points = {}, .parameters = state.options.parameters};
  for (const Unit& unit : state.loader.units()) request.units.push_back(&unit);
  request.conformances = state.ReadConformances();
  std::span<const std::string> unused = state.options.specializations;
  for (Decl* function : state.FindEntryPoints()) {
    std::vector<Expr*> written;
    for (; written.size() < function->generics.size() && !unused.empty();
         unused = unused.subspan(1)) {
      written.push_back(state.loader.ParseArgument(unused[0]));
    }
    request.entry_points.push_back(
        {function, state.checker.Specialize(*function, written, *request.units[0])});
  }
  if (!unused.empty())
    state.diagnostics.Error({}, "no entry point has a generic parameter left for '-specialize $0'",
                            unused[0]);
  if (state.diagnostics.has_errors()) return std::nullopt;
  request.sources = &state.sources;
  std::optional<ir::Module> module;
  BlameFailuresOn("lower", [&] {
    module = frontend::Lower(state.checker, request, state.diagnostics, state.strings,
                             state.derivatives);
  });
  return module;
}

std::string Frontend::Declarations() {
  return DeclarationsJson(state_->checker, state_->loader.units());
}

const Strings& Frontend::strings() const { return state_->strings; }

ir::Derivatives Frontend::TakeDerivatives() { return std::move(state_->derivatives); }

std::vector<std::string> Frontend::dependencies() const {
  std::vector<std::string> paths = state_->loader.paths_read();
  paths.insert(paths.begin(), state_->main_path);
  return paths;
}

const std::vector<FileLookup>& Frontend::lookups() const { return state_->loader.lookups(); }

ir::FunctionId Frontend::Instantiate(ir::Module& module, std::string_view name,
                                     std::span<const ir::TypeId> parameters) {
  const std::scoped_lock lock(state_->library_mutex);
  const size_t errors_before = state_->diagnostics.error_count();
  const ir::FunctionId function = LowerCoreFunction(state_->checker, module, name, parameters);
  ARGOT_CHECK(state_->diagnostics.error_count() == errors_before,
              state_->diagnostics.all().back().message);
  return function;
}

}  // namespace argot::frontend
