#pragma once

#include "absl/functional/function_ref.h"
#include "frontend/check/node.h"

// Where control can go in checked statements.
namespace argot::frontend {

// Whether control can pass the end of `statement`.
bool MayRunOffEnd(const Node* statement, absl::FunctionRef<bool(const Node*)> is_always_true);

bool HoldsReturn(const Node* statement);

}  // namespace argot::frontend
