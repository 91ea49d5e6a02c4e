// argot._native: argot/argot.h for Python. Whatever may take time releases the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <tuple>

#include "argot/argot.hpp"
#include "python/native/graph.h"
#include "python/native/hooks.h"
#include "python/native/operands.h"
#include "python/native/plan.h"

namespace argot::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Choice = std::tuple<std::string, std::string, std::string, Settings>;
using Strings = std::vector<std::string>;
using HostBytes = nb::ndarray<uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ReadOnlyHostBytes = nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// Messages quote the source, which need not be UTF-8.
nb::str Decode(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

std::string Copy(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void Translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object made =
        hooks().make_error(error.status(), Decode(error.what()), Decode(error.diagnostics()));
    PyErr_SetObject(made.type().ptr(), made.ptr());
  }
}

void Print(void* /*data*/, ArgotString text) {
  const nb::gil_scoped_acquire locked;
  try {
    hooks().print(Decode({text.data, text.size}));
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("a kernel's printf");
  }
}

Program Compile(const nb::bytes& name, const nb::bytes& text, const std::vector<Choice>& targets,
                Strings entry_points, Strings generic_arguments, Strings conformances,
                Settings defines, const std::vector<nb::bytes>& include_paths, uint32_t build_flags,
                uint32_t compile_flags, uint32_t fp_mode) {
  CompileOptions options{.source = {Copy(name), Copy(text)},
                         .entry_points = std::move(entry_points),
                         .generic_arguments = std::move(generic_arguments),
                         .conformances = std::move(conformances),
                         .defines = std::move(defines),
                         .build_flags = build_flags,
                         .compile_flags = compile_flags,
                         .fp_mode = fp_mode};
  for (const auto& [target, architecture, format, settings] : targets) {
    options.targets.push_back({target, architecture, format, settings});
  }
  for (const nb::bytes& folder : include_paths) options.include_paths.push_back(Copy(folder));
  const nb::gil_scoped_release unlocked;
  return Program::Compile(options).value();
}

// It is only advice, so a refusal is no error.
void AdviseHugePages(uintptr_t address, size_t size) {
  constexpr size_t kHugePage = 2 << 20;
  void* start = reinterpret_cast<void*>(address);
  if (std::align(kHugePage, kHugePage, start, size) == nullptr) return;
  madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void DefinePrograms(nb::module_& m) {
  m.def("compile", Compile);
  nb::class_<Program>(m, "Program")
      .def_prop_ro("is_from_cache", [](const Program& p) { return p.info().is_from_cache != 0; })
      .def("text", [](const Program& p, uint32_t part) { return Decode(p.Get(part).value()); });
  nb::class_<Function>(m, "Function")
      .def_prop_ro("group_size",
                   [](const Function& f) { return std::to_array(f.info().group_size); })
      .def(
          "find",
          [](const Function& f, std::string_view name) {
            const Slot slot = f.Find(name).value();
            return std::pair(slot.number, f.TypeOf(slot).value());
          },
          Unlocked());
  nb::class_<Sequence>(m, "Sequence")
      .def(
          "replay",
          [](const Sequence& s, uint64_t count, ArgotStream stream) {
            s.Replay(count, stream).value();
          },
          Unlocked());
}

void DefineContext(nb::module_& m) {
  nb::class_<Context>(m, "Context")
      .def("__init__",
           [](Context* self, std::string target, uint32_t index, Settings settings) {
             const nb::gil_scoped_release unlocked;
             new (self) Context(Context::Open({.target = std::move(target),
                                               .index = index,
                                               .settings = std::move(settings),
                                               .print = Print})
                                    .value());
           })
      .def_prop_ro("flags", [](const Context& c) { return c.info().flags; })
      .def_prop_ro("choice",
                   [](const Context& c) {
                     const TargetChoice own = c.target();
                     return Choice(own.name, own.architecture, own.format, own.settings);
                   })
      .def(
          "load", [](const Context& c, const Program& p) { return c.Load(p).value(); }, Unlocked())
      .def(
          "wait", [](const Context& c, ArgotStream stream) { c.Wait(stream).value(); }, Unlocked())
      .def("sequence", [](const Context& c) { return c.CreateSequence().value(); })
      .def("image", [](const Context& c, std::array<uint32_t, 8> f, const ReadOnlyHostBytes& data) {
        const ArgotTextureInfo info{sizeof(info),       f[0], f[1], f[2], f[3],
                                    {f[4], f[5], f[6]}, f[7], 1};
        const nb::gil_scoped_release unlocked;
        return c.CreateImage(info, std::span(data.data(), data.size())).value();
      });
}

void DefineMemory(nb::module_& m) {
  nb::class_<Memory>(m, "Memory")
      .def("__init__",
           [](Memory* self, const Context& context, uint64_t size, bool is_zeroed,
              std::string signature) {
             const nb::gil_scoped_release unlocked;
             new (self) Memory((is_zeroed ? context.Zeros(size) : context.Allocate(size)).value(),
                               std::move(signature));
           })
      .def_prop_ro("_address", [](const Memory& self) { return self.buffer.address(); })
      .def("_write",
           [](const Memory& self, const ReadOnlyHostBytes& data, ArgotStream stream) {
             const nb::gil_scoped_release unlocked;
             self.buffer.Write(std::span(data.data(), data.size()), 0, stream).value();
           })
      .def("_read",
           [](const Memory& self, const HostBytes& data, ArgotStream stream) {
             const nb::gil_scoped_release unlocked;
             self.buffer.Read(std::span(data.data(), data.size()), 0, stream).value();
           })
      .def("_lend", [](nb::handle self, const std::vector<size_t>& shape, uint8_t code,
                       uint8_t bits, int device_type, int device_index) {
        void* data = reinterpret_cast<void*>(nb::cast<const Memory&>(self).buffer.address());
        return nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), self, nullptr,
                                          {code, bits, 1}, device_type, device_index);
      });
  m.def("advise_huge_pages", AdviseHugePages);
  nb::class_<Image>(m, "Image").def("read", [](const Image& self, const HostBytes& data) {
    const nb::gil_scoped_release unlocked;
    self.Read(std::span(data.data(), data.size())).value();
  });
}

void DefineCalls(nb::module_& m) {
  nb::enum_<Kind>(m, "Kind")
      .value("BOOL", Kind::kBool)
      .value("INTEGER", Kind::kInteger)
      .value("REAL", Kind::kReal)
      .value("TEXT", Kind::kText)
      .value("DICT", Kind::kDict)
      .value("LIST", Kind::kList)
      .value("BUFFER", Kind::kBuffer)
      .value("TENSOR", Kind::kTensor)
      .value("DLPACK", Kind::kDlpack)
      .value("MEMORY", Kind::kMemory)
      .value("IMAGE", Kind::kImage)
      .value("OTHER", Kind::kOther);
  m.def("kind_of", KindOf, nb::arg().none());
  m.def("inspect", Operands::Inspect);
  m.def("call", Call, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  nb::class_<Plan>(m, "Plan")
      .def(nb::init<nb::object, nb::object>(), nb::arg(), nb::arg().none())
      .def("set_groups", &Plan::SetGroups)
      .def("bind_operand", &Plan::BindOperand)
      .def("bind_bytes", &Plan::BindBytes)
      .def("put_number", &Plan::PutNumber)
      .def("add_result", &Plan::AddResult)
      .def("note_written", &Plan::NoteWritten)
      .def("set_finish", &Plan::SetFinish)
      .def("record", [](const Plan& plan, const Sequence& sequence, const nb::dict& named) {
        plan.Record(sequence, Operands(nb::tuple(), named));
      });
  nb::class_<Hooks>(m, "Hooks")
      .def_rw("classify", &Hooks::classify)
      .def_rw("export_dlpack", &Hooks::export_dlpack)
      .def_rw("make_error", &Hooks::make_error)
      .def_rw("print", &Hooks::print)
      .def_rw("pack_half", &Hooks::pack_half)
      .def_rw("to_dlpack", &Hooks::to_dlpack)
      .def_rw("is_grad_enabled", &Hooks::is_grad_enabled)
      .def_rw("increment_version", &Hooks::increment_version)
      .def_rw("forward_ad", &Hooks::forward_ad);
  m.attr("hooks") = nb::cast(&hooks(), nb::rv_policy::reference);
}

}  // namespace
}  // namespace argot::python

NB_MODULE(_native, m) {  // NOLINT(performance-unnecessary-value-param)
  namespace python = argot::python;
  // The hooks keep the package's objects alive to the end, on purpose.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::Translate);
  m.attr("version") = argot::Version();
  python::DefinePrograms(m);
  python::DefineContext(m);
  python::DefineMemory(m);
  python::DefineCalls(m);
  python::DefineGraph(m);
}
