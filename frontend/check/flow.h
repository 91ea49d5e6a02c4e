#pragma once

#include "frontend/check/node.h"

// Where control can go in checked statements.
namespace argot::frontend {

// Whether control can pass the end of `statement`. A condition counts only if it is a literal.
bool MayRunOffEnd(const Node* statement);

bool HoldsReturn(const Node* statement);

}  // namespace argot::frontend
