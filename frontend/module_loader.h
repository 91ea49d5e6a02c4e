#pragma once

#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/check/decl_info.h"
#include "frontend/core/core_library.h"
#include "frontend/frontend.h"
#include "frontend/parse/parse.h"
#include "frontend/preprocess/file_finder.h"

namespace argot::frontend {

// Reads and parses a file with all that it imports and includes, each file once.
class ModuleLoader : public ParseHooks {
 public:
  ModuleLoader(const Options& options, Arena& arena, NameTable& names, SourceManager& sources,
               Diagnostics& diagnostics, PhaseTimer& timer);

  Unit& LoadMain(const SourceFile& file);
  Expr* ParseArgument(const std::string& text);

  CoreLibrary& core() { return core_; }
  // The main one first.
  std::deque<Unit>& units() { return units_; }
  const std::vector<std::string>& paths_read() const { return finder_.paths_read(); }
  const std::vector<FileLookup>& lookups() const { return finder_.lookups(); }

  bool IsBuiltinType(Name name) override;
  void Load(Decl& reference) override;

 private:
  struct Loaded {
    Unit* unit;
    Decl* file;
  };

  Loaded Parse(const SourceFile& source, const std::string& identity, Unit& unit);
  void IdentifyMain();
  static void Import(Unit& importer, const Unit& imported);

  const Options& options_;
  SourceManager& sources_;
  PhaseTimer& timer_;
  ParseContext context_;
  FileFinder finder_;
  CoreLibrary core_;
  std::deque<Unit> units_;
  std::vector<Unit*> open_;  // The unit of each file that is being parsed.
  absl::flat_hash_map<std::string, Loaded> loaded_;
  const SourceFile* main_ = nullptr;
};

}  // namespace argot::frontend
