#include "python/native/operands.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>

namespace argot::python {
namespace {

constexpr int kMaxDepth = 64;
constexpr int kMaxAxes = 64;
constexpr uint64_t kMaxAlignment = 16;  // That any device needs of an element.

// DLPack 1.x's DLManagedTensorVersioned. The earlier DLManagedTensor starts with its tensor.
struct VersionedTensor {
  uint32_t major;
  uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  nb::dlpack::dltensor tensor;
};
constexpr char kVersionedCapsule[] = "dltensor_versioned";
constexpr uint64_t kReadOnlyOrCopied = 3;

struct Names {
  nb::object requires_grad = Intern("requires_grad");
  nb::object is_neg = Intern("is_neg");
  nb::object data_ptr = Intern("data_ptr");
  nb::object current_level = Intern("_current_level");

  static nb::object Intern(const char* name) { return nb::steal(PyUnicode_InternFromString(name)); }
};

const Names& names() {
  static const auto* const all = new Names;
  return *all;
}

}  // namespace

struct Operands::Layout {
  struct Facts {
    nb::dlpack::dtype dtype = {};  // Unless there is a `format`.
    int32_t device_type = nb::device::cpu::value;
    int32_t device_index = 0;
    int32_t axes = 0;
    int32_t item_size = 0;
    bool is_read_only = false;
    bool needs_gradient = false;
    bool may_have_tangent = false;
    bool is_negated = false;  // PyTorch can put off a change of sign.
  };

  Facts facts;
  uint64_t address = 0;
  std::string_view format;
  std::array<int64_t, kMaxAxes> shape;
  std::array<int64_t, kMaxAxes> strides;  // In bytes.

  void SetAxes(int axes, const int64_t* sizes, const int64_t* steps, int64_t unit) {
    if (axes > kMaxAxes) throw nb::value_error("an array has more than 64 axes");
    facts.axes = axes;
    int64_t dense = facts.item_size;
    for (int axis = axes - 1; axis >= 0; --axis) {
      shape[axis] = sizes[axis];
      strides[axis] = steps != nullptr ? steps[axis] * unit : dense;
      dense *= sizes[axis];
    }
  }
};

Kind KindOf(nb::handle value) {
  static auto* const known = new std::unordered_map<PyObject*, Kind>;
  const nb::handle type = value.type();
  if (const auto found = known->find(type.ptr()); found != known->end()) return found->second;
  const auto kind = nb::cast<Kind>(hooks().classify(type));
  // The reference keeps another type from taking the address.
  return (*known)[type.inc_ref().ptr()] = kind;
}

Operands::Operands(const nb::tuple& positional, const nb::dict& named) {
  operands_.reserve(8);
  key_.reserve(512);
  Add(positional, 0);
  Add(named, 0);
}

void Operands::Add(nb::handle value, int depth) {
  if (depth > kMaxDepth) throw nb::value_error("an argument nests deeper than 64 levels");
  const Kind kind = KindOf(value);
  Note(kind);
  if (kind == Kind::kDict) {
    Note(PyDict_Size(value.ptr()));
    for (const auto [name, item] : nb::borrow<nb::dict>(value)) {
      AddText(name);
      Add(item, depth + 1);
    }
    return;
  }
  if (kind == Kind::kList) {
    const size_t size = nb::len(value);
    Note(size);
    for (size_t i = 0; i < size; ++i) Add(nb::object(value[i]), depth + 1);
    return;
  }
  Operand& operand = operands_.emplace_back(nb::borrow(value), kind);
  if (kind <= Kind::kReal) Note(reinterpret_cast<uintptr_t>(value.type().ptr()));  // Its dtype.
  if (kind == Kind::kText) AddText(value);
  if (kind >= Kind::kBuffer && kind <= Kind::kDlpack) AddArray(operand);
  if (kind == Kind::kMemory) {
    const Memory& memory = nb::cast<const Memory&>(value);
    operand.address = memory.buffer.address();
    operand.span = {operand.address, operand.address + memory.buffer.size()};
    Note(memory.signature.size());
    key_ += memory.signature;
  }
}

void Operands::AddText(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) {
    PyErr_Clear();
    throw nb::type_error("the keys of a dict in an argument must be the names of fields");
  }
  Note(size);
  key_.append(bytes, size);
}

void Operands::AddArray(Operand& operand) {
  Layout layout;
  if (!Read(operand.value, operand.kind, layout)) return Note(Kind::kOther);
  Note(layout.facts);
  Note(static_cast<uint8_t>(layout.address % kMaxAlignment));
  Note(layout.format.size());
  key_ += layout.format;
  operand.address = layout.address;
  operand.span = {layout.address, layout.address + layout.facts.item_size};
  for (int axis = 0; axis < layout.facts.axes; ++axis) {
    Note(std::array{layout.shape[axis], layout.strides[axis]});
    const int64_t reach = std::max<int64_t>(layout.shape[axis] - 1, 0) * layout.strides[axis];
    (reach < 0 ? operand.span.first : operand.span.second) += reach;
  }
}

bool Operands::Read(nb::handle array, Kind kind, Layout& layout) {
  if (kind == Kind::kDlpack) {
    ReadDlpack(hooks().export_dlpack(array), layout);
  } else if (kind == Kind::kTensor) {
    try {
      ReadDlpack(hooks().to_dlpack(array), layout);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      return false;  // It is sparse, say. The planner names it.
    }
    layout.facts.needs_gradient = nb::getattr(array, names().requires_grad).is(Py_True) &&
                                  hooks().is_grad_enabled().is(Py_True);
    layout.facts.may_have_tangent =
        nb::cast<int>(nb::getattr(hooks().forward_ad, names().current_level)) >= 0;
    layout.facts.is_negated = array.attr(names().is_neg)().is(Py_True);
  } else {
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_RECORDS_RO) != 0) {
      PyErr_Clear();
      return false;
    }
    views_.reserve(8);
    views_.push_back(view);
    layout.facts.item_size = static_cast<int32_t>(view.itemsize);
    layout.facts.is_read_only = view.readonly != 0;
    layout.address = reinterpret_cast<uintptr_t>(view.buf);
    layout.format = view.format != nullptr ? view.format : "B";
    layout.SetAxes(view.ndim, view.shape, view.strides, 1);
  }
  return true;
}

// The capsule is never consumed: its own destructor ends the loan.
void Operands::ReadDlpack(nb::object capsule, Layout& layout) {
  const nb::dlpack::dltensor* tensor = nullptr;
  if (PyCapsule_IsValid(capsule.ptr(), kVersionedCapsule) != 0) {
    const auto* managed =
        static_cast<const VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kVersionedCapsule));
    if (managed->major != 1) throw nb::value_error("an array speaks a later DLPack than 1.x");
    layout.facts.is_read_only = (managed->flags & kReadOnlyOrCopied) != 0;
    tensor = &managed->tensor;
  } else {
    tensor =
        static_cast<const nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    if (tensor == nullptr) throw nb::python_error();
  }
  capsules_.reserve(8);
  capsules_.push_back(std::move(capsule));
  layout.facts.dtype = tensor->dtype;
  layout.facts.device_type = tensor->device.device_type;
  layout.facts.device_index = tensor->device.device_id;
  layout.facts.item_size = (tensor->dtype.bits * tensor->dtype.lanes + 7) / 8;
  layout.address = reinterpret_cast<uintptr_t>(tensor->data) + tensor->byte_offset;
  layout.SetAxes(tensor->ndim, tensor->shape, tensor->strides, layout.facts.item_size);
}

nb::object Operands::Inspect(nb::handle array) {
  Operands holder{nb::tuple(), nb::dict()};
  Layout layout;
  if (!holder.Read(array, KindOf(array), layout)) return nb::none();
  const Layout::Facts& facts = layout.facts;
  nb::list shape, strides;
  for (int axis = 0; axis < facts.axes; ++axis) {
    shape.append(layout.shape[axis]);
    strides.append(layout.strides[axis]);
  }
  return nb::make_tuple(nb::make_tuple(facts.dtype.code, facts.dtype.bits, facts.dtype.lanes),
                        nb::make_tuple(facts.device_type, facts.device_index), shape, strides,
                        layout.address,
                        nb::make_tuple(facts.is_read_only, facts.needs_gradient,
                                       facts.may_have_tangent, facts.is_negated));
}

void Operands::CompareAddresses() {
  for (size_t i = 0; i < operands_.size(); ++i) {
    const Operand& a = operands_[i];
    for (size_t j = 0; j < i && (a.address != 0 || a.kind == Kind::kMemory); ++j) {
      const Operand& b = operands_[j];
      // Some devices give their memory no address.
      if (a.address == 0 ? a.value.is(b.value)
                         : a.span.first < b.span.second && b.span.first < a.span.second) {
        Note(std::array<size_t, 3>{i, j, a.address == b.address ? 1U : 0U});
      }
    }
  }
}

void Operands::AddResult(nb::object array) {
  const Kind kind = KindOf(array);
  Operand& operand = operands_.emplace_back(std::move(array), kind);
  if (kind == Kind::kTensor) {
    operand.address = nb::cast<uint64_t>(operand.value.attr(names().data_ptr)());
  } else if (kind == Kind::kMemory) {
    operand.address = nb::cast<const Memory&>(operand.value).buffer.address();
  } else {
    Py_buffer view;
    if (PyObject_GetBuffer(operand.value.ptr(), &view, PyBUF_STRIDES) != 0)
      throw nb::python_error();
    operand.address = reinterpret_cast<uintptr_t>(view.buf);
    PyBuffer_Release(&view);
  }
}

}  // namespace argot::python
