#pragma once

#include "frontend/check/checker.h"

namespace argot::frontend {

// Reports where the checked body of a differentiable function is sure to lose a derivative, so that
// one which nothing differentiates yet is checked too. It gives up on a variable where control
// flow joins. Differentiation itself finds the rest.
void ReportLostDerivatives(Checker& checker, Decl& function, Diagnostics& diagnostics);

}  // namespace argot::frontend
