#include "python/native/graph.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "graph/orders.h"
#include "graph/schedule.h"

namespace argot::python {
namespace {

namespace nb = nanobind;
using graph::Lanes;
using graph::Schedule;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
template <typename T>
using Array = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

template <typename T>
std::span<T> Span(const Array<T>& array) {
  return {array.data(), array.size()};
}

}  // namespace

void DefineGraph(nb::module_& m) {
  m.def(
      "group_by_key",
      [](const Array<const uint32_t>& keys, const Array<uint32_t>& offsets,
         const Array<uint32_t>& order) {
        graph::GroupByKey(Span(keys), Span(offsets), Span(order));
      },
      Unlocked());
  m.def(
      "order_as_tree",
      [](const Array<const double>& coordinates, uint32_t leaf_size, const Array<uint32_t>& order) {
        graph::OrderAsTree(Span(coordinates), leaf_size, Span(order));
      },
      Unlocked());
  nb::enum_<Lanes>(m, "Lanes")
      .value("Rows", Lanes::kRows)
      .value("Edges", Lanes::kEdges)
      .value("Features", Lanes::kFeatures)
      .value("Packed", Lanes::kPacked);
  nb::class_<Schedule>(m, "Schedule")
      .def(
          "__init__",
          [](Schedule* self, const Array<const uint32_t>& offsets, double hit_rate,
             uint32_t features, uint32_t gathered, uint32_t streamed, uint32_t shared,
             uint32_t results, bool sums_per_wave, bool may_pack, const std::string& target,
             std::optional<Lanes> lanes) {
            new (self)
                Schedule(graph::ChooseSchedule({Span(offsets), hit_rate, features, gathered,
                                                streamed, shared, results, sums_per_wave, may_pack},
                                               target, lanes));
          },
          nb::arg("offsets"), nb::arg("hit_rate"), nb::arg("features"), nb::arg("gathered"),
          nb::arg("streamed"), nb::arg("shared"), nb::arg("results"), nb::arg("sums_per_wave"),
          nb::arg("may_pack"), nb::arg("target"), nb::arg("lanes").none())
      .def_ro("lanes", &Schedule::lanes)
      .def_ro("wave_size", &Schedule::wave_size)
      .def_ro("group_size", &Schedule::group_size)
      .def_ro("most_waves", &Schedule::most_waves)
      .def_ro("rows_per_group", &Schedule::rows_per_group)
      .def_ro("longest", &Schedule::longest)
      .def_ro("piece", &Schedule::piece)
      .def_ro("explanation", &Schedule::explanation);
}

}  // namespace argot::python
