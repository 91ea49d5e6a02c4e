#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "argot/argot.hpp"
#include "python/native/hooks.h"
#include "python/native/operands.h"

namespace argot::python {

// One launch, with blanks for what changes from call to call: arrays' addresses and numbers'
// values. Python checks the arguments and writes the plan once for each key of Operands. An
// `operand` is an index into those, which the results follow.
class Plan {
 public:
  // `stream` is None, or gives the stream for each launch.
  Plan(nb::object function, nb::object stream);

  void SetGroups(std::array<uint32_t, 3> groups) { groups_ = groups; }
  // `kind` is ARGOT_VALUE_BUFFER, MEMORY or IMAGE. Memory is `size` bytes from `offset` past the
  // operand's address.
  void BindOperand(uint32_t slot, uint32_t kind, size_t operand, int64_t offset, uint64_t size);
  // `kind` is ARGOT_VALUE_BYTES or SAMPLER. Gives the position of the bytes, for PutNumber.
  size_t BindBytes(uint32_t slot, uint32_t kind, const nb::bytes& bytes);
  // `type` is NumPy's letter for the kind of number. `complaint` starts the error for a value that
  // is out of range.
  void PutNumber(size_t position, char type, uint32_t size, size_t operand, std::string complaint);
  void AddResult(nb::object allocate) { allocators_.push_back(std::move(allocate)); }
  // Tells autograd of each write to this tensor.
  void NoteWritten(size_t operand) { written_tensors_.push_back(operand); }
  // It is given the results. Without it, a call returns its only result, or None.
  void SetFinish(nb::object finish) { finish_ = std::move(finish); }

  nb::object Run(Operands& operands) const;
  void Record(const Sequence& sequence, const Operands& operands) const;

 private:
  struct Binding {
    ArgotValue value;
    size_t source;  // An operand, or a position in `bytes_`.
  };
  struct Number {
    size_t position;
    char type;
    uint32_t size;
    size_t operand;
    std::string complaint;
  };

  // The values point into `bytes`.
  std::vector<ArgotValue> Fill(const Operands& operands, std::string& bytes) const;
  Groups groups() const { return {groups_[0], groups_[1], groups_[2]}; }

  nb::object owner_;
  const Function& function_;
  nb::object stream_;
  std::array<uint32_t, 3> groups_ = {};
  std::vector<Binding> bindings_;
  std::string bytes_;
  std::vector<Number> numbers_;
  std::vector<nb::object> allocators_;
  std::vector<size_t> written_tensors_;
  nb::object finish_;
};

// Runs what `plans` has for `head` and these arguments, first asking `planner` for it if there is
// nothing. That is a Plan, or a Python function of the positional and the named arguments.
nb::object Call(const nb::dict& plans, nb::handle planner, nb::handle head,
                const nb::tuple& positional, const nb::dict& named, bool compare_addresses);

}  // namespace argot::python
