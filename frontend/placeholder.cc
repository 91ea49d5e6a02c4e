#include "frontend/frontend.h"

namespace argot::frontend {

struct Frontend::State {
  Diagnostics& diagnostics;
};

Frontend::Frontend(Options, SourceManager&, Diagnostics& diagnostics, PhaseTimer&)
    : state_(new State{diagnostics}) {}

Frontend::~Frontend() = default;

bool Frontend::Check(const SourceFile& file) {
  state_->diagnostics.Error(file.start, "this build reads only IR text");
  return false;
}

std::optional<ir::Module> Frontend::Lower() { return std::nullopt; }

ir::FunctionId Frontend::Instantiate(ir::Module&, std::string_view, std::span<const ir::TypeId>) {
  return {};
}

}  // namespace argot::frontend
