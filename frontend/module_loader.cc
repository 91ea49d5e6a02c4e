#include "frontend/module_loader.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "frontend/check/builtin_names.h"
#include "frontend/lex/lexer.h"
#include "frontend/preprocess/preprocessor.h"

namespace argot::frontend {
namespace {

constexpr size_t kMaxImportDepth = 1024;

}  // namespace

ModuleLoader::ModuleLoader(const Options& options, Arena& arena, NameTable& names,
                           SourceManager& sources, Diagnostics& diagnostics, PhaseTimer& timer)
    : options_(options),
      sources_(sources),
      timer_(timer),
      context_{arena, names, diagnostics, *this},
      finder_(options.include_dirs, options.given_files, sources, diagnostics),
      core_(context_, sources) {}

Unit& ModuleLoader::LoadMain(const SourceFile& file) {
  main_ = &file;
  Unit& main = *Parse(file, "", units_.emplace_back()).unit;
  for (const GivenFile& given : options_.given_files) {
    if (!given.is_linked) continue;
    IdentifyMain();
    const std::string identity = finder_.Identity(given.name);
    if (loaded_.contains(identity)) continue;
    Parse(sources_.AddView(given.name, given.text), identity, units_.emplace_back());
  }
  return main;
}

// The main file's identity costs system calls, which a file with no imports is spared.
void ModuleLoader::IdentifyMain() {
  if (main_ == nullptr) return;
  const Loaded main = loaded_.at("");
  loaded_[finder_.Identity(std::exchange(main_, nullptr)->path)] = main;
}

Expr* ModuleLoader::ParseArgument(const std::string& text) {
  const SourceFile& file = sources_.AddFile("<command line>", text);
  return ParseGenericArgument(Lex(file.text, file.start, context_.names, sources_), context_);
}

bool ModuleLoader::IsBuiltinType(Name name) {
  return ReadNumericName(name->text) || core_.DeclaresType(name);
}

ModuleLoader::Loaded ModuleLoader::Parse(const SourceFile& source, const std::string& identity,
                                         Unit& unit) {
  const bool is_hlsl = source.path.ends_with(".hlsl");
  Decl* file = context_.arena.New<Decl>(Decl{.kind = DeclKind::kFile, .loc = source.start});
  unit.files.push_back(file);
  loaded_[identity] = {&unit, file};

  // Only the outermost file is timed, since the others are read from inside its parse.
  const bool is_timed = open_.empty();
  if (is_timed) timer_.Begin("preprocess");
  std::vector<std::pair<std::string, std::string>> defines = {{"__ARGOT__", "1"},
                                                              {"__SLANG_COMPILER__", "1"},
                                                              {"__SLANG__", is_hlsl ? "0" : "1"},
                                                              {"__HLSL__", is_hlsl ? "1" : "0"}};
  defines.insert(defines.end(), options_.defines.begin(), options_.defines.end());
  const size_t errors_before = context_.diagnostics.error_count();
  Preprocessed text =
      Preprocess(source, defines, finder_, context_.names, sources_, context_.diagnostics);
  if (is_timed) timer_.End();
  if (context_.diagnostics.error_count() != errors_before) return {&unit, file};

  if (is_timed) timer_.Begin("parse");
  ParseContext context = context_;
  context.language_version = text.language_version;
  open_.push_back(&unit);
  ParseFile(std::move(text.tokens), context, *file);
  open_.pop_back();
  if (is_timed) timer_.End();
  if (file == unit.files[0]) {
    unit.language_version = text.language_version;
    unit.is_hlsl = is_hlsl;
    unit.is_public = file->Has(kPublic);
  }
  if (file->Has(kModule | kImplementing)) unit.is_legacy = false;
  return {&unit, file};
}

void ModuleLoader::Import(Unit& importer, const Unit& imported) {
  if (!importer.imports.insert(&imported).second) return;
  for (const Unit* exported : imported.exports) Import(importer, *exported);
}

void ModuleLoader::Load(Decl& reference) {
  Diagnostics& diagnostics = context_.diagnostics;
  const std::string& path = reference.name->text;
  if (open_.size() > kMaxImportDepth) {
    diagnostics.Error(reference.loc, "imports nest deeper than the limit of $0", kMaxImportDepth);
    return;
  }
  const bool has_extension = path.ends_with(".slang") || path.ends_with(".hlsl");
  const std::string whole = has_extension ? path : path + ".slang";
  const std::string spellings[] = {whole, absl::StrReplaceAll(whole, {{"_", "-"}})};
  std::optional<FileFinder::File> found = finder_.Find(spellings, reference.loc);
  if (!found) return;
  IdentifyMain();

  Unit& here = *open_.back();
  const bool is_import = reference.Is(DeclKind::kImport);
  const auto known = loaded_.find(found->identity);
  const bool is_new = known == loaded_.end();
  const auto [unit, file] = !is_new
                                ? known->second
                                : Parse(sources_.AddView(std::move(found->path), found->text),
                                        found->identity, is_import ? units_.emplace_back() : here);
  if (!is_import) {
    if (unit != &here || (is_new && !file->Has(kImplementing))) {
      diagnostics.Error(
          reference.loc,
          "'$0' is not part of this module; a file that is starts with 'implementing'", path);
    }
  } else if (file->Has(kImplementing)) {
    diagnostics.Error(reference.loc, "'$0' is part of another module; import that one", path);
  } else if (std::ranges::count(open_, unit) != 0) {
    diagnostics.Error(reference.loc, "the module '$0' imports itself", path);
  } else {
    Import(here, *unit);
    if (reference.Has(kExported)) here.exports.push_back(unit);
  }
}

}  // namespace argot::frontend
