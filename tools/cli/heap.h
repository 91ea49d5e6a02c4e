#pragma once

namespace argot::tools {

// Suits malloc to a short process that only grows, where faulting pages in one by one takes a third
// of the time. The heap goes on in huge pages once it outgrows a small program's, and is never
// given back. Call it first in `main`.
void PrepareHeap();

}  // namespace argot::tools
