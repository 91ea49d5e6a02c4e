#pragma once

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/check/checker.h"
#include "frontend/parse/parse.h"
#include "support/source.h"

namespace argot::frontend {

// The built-in declarations, which are written in the language. Start-up only finds where each
// begins and what it is called; one is lexed and parsed when its name is first looked up.
class CoreLibrary : public CoreSource {
 public:
  CoreLibrary(const ParseContext& context, SourceManager& sources);

  std::vector<Decl*> Take(Name name) override;
  bool DeclaresType(Name name) const;
  std::vector<std::string_view> Names() const override;

 private:
  struct Entry {
    absl::InlinedVector<std::string_view, 2> declarations;  // Emptied when taken.
    bool is_type = false;
  };

  ParseContext context_;
  SourceManager& sources_;
  const SourceFile& file_;
  absl::flat_hash_map<std::string_view, Entry> entries_;
};

}  // namespace argot::frontend
