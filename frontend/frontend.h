#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/lower/parameter_options.h"
#include "frontend/preprocess/files.h"
#include "ir/derivatives.h"
#include "ir/library.h"
#include "ir/module.h"
#include "support/diagnostics.h"
#include "support/phase_timer.h"
#include "support/source.h"

namespace argot::frontend {

struct Options {
  std::vector<std::string> include_dirs;
  std::vector<std::pair<std::string, std::string>> defines;
  // When empty: each compute entry point of the file, which `[numthreads]` or
  // `[shader("compute")]` marks.
  std::vector<std::string> entry_points;
  // Types or integers for the generic parameters of the entry points, in order.
  std::vector<std::string> specializations;
  ParameterOptions parameters;
  // Each is `TYPE:INTERFACE` or `TYPE:INTERFACE=ID`.
  std::vector<std::string> conformances;
  std::vector<GivenFile> given_files = {};
};

// One compilation, from source to IR. It outlives lowering to serve as the passes' library, where
// it is thread-safe.
class Frontend : public ir::Library {
 public:
  Frontend(Options options, SourceManager& sources, Diagnostics& diagnostics, PhaseTimer& timer);
  ~Frontend() override;

  // Preprocesses, parses and checks all of `file`, which `sources` holds, and what it imports.
  bool Check(const SourceFile& file);

  // After a successful Check: JSON that lists the file's functions and the shader parameters.
  std::string Declarations();

  // After a successful Check. The module has a parameter for each one declared, used or not, in
  // order, and no entry point if the file has none.
  std::optional<ir::Module> Lower();

  // After Lower: what each string that a kernel may print is, by its hash.
  const std::map<uint32_t, std::string>& strings() const;
  // After Lower, once: the derivatives that the module awaits, for passes::Differentiate.
  ir::Derivatives TakeDerivatives();

  // The paths of the files read.
  std::vector<std::string> dependencies() const;
  // Every path that an import or an include tried, whether or not a file was there.
  const std::vector<FileLookup>& lookups() const;

  ir::FunctionId Instantiate(ir::Module& module, std::string_view name,
                             std::span<const ir::TypeId> parameters) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace argot::frontend
