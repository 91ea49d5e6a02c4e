#include "python/native/plan.h"

#include <bit>
#include <cstring>
#include <optional>
#include <utility>

namespace argot::python {
namespace {

// A program whose shapes never repeat must not grow without end.
constexpr size_t kMaxPlans = 512;
constexpr size_t kMaxKeyBytes = 1 << 16;

uint64_t RealBits(nb::handle value, uint32_t size) {
  const double real = PyFloat_AsDouble(value.ptr());
  if (real == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  if (size == sizeof(double)) return std::bit_cast<uint64_t>(real);
  if (size == sizeof(float)) return std::bit_cast<uint32_t>(static_cast<float>(real));
  return nb::cast<uint64_t>(hooks().pack_half(real));
}

std::optional<uint64_t> IntegerBits(const Operand& operand, bool is_signed, uint32_t size) {
  if (operand.kind == Kind::kBool) return PyObject_IsTrue(operand.value.ptr());
  const nb::object integer = nb::steal(PyNumber_Index(operand.value.ptr()));
  if (!integer) throw nb::python_error();
  const uint64_t bits = is_signed ? static_cast<uint64_t>(PyLong_AsLongLong(integer.ptr()))
                                  : PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    return std::nullopt;
  }
  const uint32_t unused = 64 - 8 * size;
  const uint64_t kept =
      is_signed ? static_cast<int64_t>(bits << unused) >> unused : bits << unused >> unused;
  return kept == bits ? std::optional(bits) : std::nullopt;
}

}  // namespace

Plan::Plan(nb::object function, nb::object stream)
    : owner_(std::move(function)),
      function_(nb::cast<const Function&>(owner_)),
      stream_(std::move(stream)) {}

void Plan::BindOperand(uint32_t slot, uint32_t kind, size_t operand, int64_t offset,
                       uint64_t size) {
  bindings_.push_back(
      {{.kind = kind, .slot = slot, .offset = static_cast<uint64_t>(offset), .size = size},
       operand});
}

size_t Plan::BindBytes(uint32_t slot, uint32_t kind, const nb::bytes& bytes) {
  bindings_.push_back({{.kind = kind, .slot = slot, .size = bytes.size()}, bytes_.size()});
  bytes_.append(bytes.c_str(), bytes.size());
  return bindings_.back().source;
}

void Plan::PutNumber(size_t position, char type, uint32_t size, size_t operand,
                     std::string complaint) {
  if (size > sizeof(uint64_t) || position + size > bytes_.size()) throw nb::index_error();
  numbers_.push_back({position, type, size, operand, std::move(complaint)});
}

std::vector<ArgotValue> Plan::Fill(const Operands& operands, std::string& bytes) const {
  bytes = bytes_;
  for (const Number& number : numbers_) {
    const Operand& operand = operands[number.operand];
    const std::optional<uint64_t> bits =
        number.type == 'f' ? RealBits(operand.value, number.size)
                           : IntegerBits(operand, number.type == 'i', number.size);
    if (!bits) {
      const nb::object error = hooks().make_error(
          static_cast<int>(ARGOT_STATUS_INVALID),
          nb::str("{}, and got {}").format(number.complaint.c_str(), operand.value), "");
      PyErr_SetObject(error.type().ptr(), error.ptr());
      throw nb::python_error();
    }
    std::memcpy(&bytes[number.position], &*bits, number.size);
  }
  std::vector<ArgotValue> values;
  values.reserve(bindings_.size());
  for (const auto& [blank, source] : bindings_) {
    ArgotValue& value = values.emplace_back(blank);
    switch (value.kind) {
      case ARGOT_VALUE_MEMORY:
        value.offset += operands[source].address;
        break;
      case ARGOT_VALUE_BUFFER:
        value.data = nb::cast<const Memory&>(operands[source].value).buffer.get();
        break;
      case ARGOT_VALUE_IMAGE:
        value.data = nb::cast<const Image&>(operands[source].value).get();
        break;
      default:
        value.data = &bytes[source];
    }
  }
  return values;
}

nb::object Plan::Run(Operands& operands) const {
  nb::object only = nb::none();
  std::optional<nb::list> all;
  if (finish_) all.emplace();
  for (const nb::object& allocate : allocators_) {
    only = allocate();
    operands.AddResult(only);
    if (all) all->append(only);
  }
  std::string bytes;
  const std::vector<ArgotValue> values = Fill(operands, bytes);
  const ArgotStream stream = stream_.is_none() ? 0 : nb::cast<ArgotStream>(stream_());
  for (const size_t index : written_tensors_) hooks().increment_version(operands[index].value);
  {
    const nb::gil_scoped_release unlocked;
    function_.Launch(groups(), std::span(values), stream).value();
  }
  return all ? finish_(*all.value()) : only;
}

void Plan::Record(const Sequence& sequence, const Operands& operands) const {
  std::string bytes;
  const std::vector<ArgotValue> values = Fill(operands, bytes);
  const nb::gil_scoped_release unlocked;
  sequence.Record(function_, groups(), std::span(values)).value();
}

nb::object Call(const nb::dict& plans, nb::handle planner, nb::handle head,
                const nb::tuple& positional, const nb::dict& named, bool compare_addresses) {
  Operands operands(positional, named);
  if (compare_addresses) operands.CompareAddresses();
  const nb::tuple key =
      nb::make_tuple(head, nb::bytes(operands.key().data(), operands.key().size()));
  nb::object plan = nb::borrow(PyDict_GetItemWithError(plans.ptr(), key.ptr()));
  if (!plan) {
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    plan = planner(head, positional, named);
    if (plans.size() >= kMaxPlans) PyDict_Clear(plans.ptr());
    if (operands.key().size() <= kMaxKeyBytes) plans[key] = plan;
  }
  const Plan* direct = nullptr;
  return nb::try_cast(plan, direct) ? direct->Run(operands) : plan(positional, named);
}

}  // namespace argot::python
