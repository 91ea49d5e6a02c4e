#pragma once

#include <nanobind/nanobind.h>

namespace argot::python {

// The host code of graph/, for argot.graph.
void DefineGraph(nanobind::module_& m);

}  // namespace argot::python
