#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "argot/argot.hpp"
#include "python/native/hooks.h"

namespace argot::python {

// The native part of an argot.Array.
struct Memory {
  Memory(Buffer buffer, std::string signature)
      : buffer(std::move(buffer)), signature(std::move(signature)) {}
  // A release waits for the device's kernels.
  ~Memory() {
    const nb::gil_scoped_release unlocked;
    buffer = Buffer();
  }

  Buffer buffer;
  std::string signature;  // Equal for arrays of one dtype, shape and device.
};

// What a Python type is taken for.
enum class Kind : uint8_t {
  kBool,
  kInteger,
  kReal,
  kText,
  kDict,
  kList,
  kBuffer,  // An array with the buffer protocol, such as NumPy's.
  kTensor,  // PyTorch's.
  kDlpack,  // Any other array.
  kMemory,
  kImage,
  kOther,
};

Kind KindOf(nb::handle value);

// An argument, or a part of one, that is neither a dict nor a list.
struct Operand {
  nb::object value;
  Kind kind;
  uint64_t address = 0;                     // Of an array's first element.
  std::pair<uint64_t, uint64_t> span = {};  // The addresses that it lies between.
};

// The arguments of one call, in the order of a depth-first walk, and a key that holds all that a
// plan may depend on: their nesting and kinds, and each array's dtype, layout and device. Arrays
// stay in place while this lives.
class Operands {
 public:
  Operands(const nb::tuple& positional, const nb::dict& named);
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  // The facts about one array that go into a key, or None if it can't be exchanged.
  static nb::object Inspect(nb::handle array);

  // Adds to the key which arrays share memory, and whether those start together.
  void CompareAddresses();
  // Appends an array that was made for a result.
  void AddResult(nb::object array);

  const Operand& operator[](size_t index) const { return operands_.at(index); }
  const std::string& key() const { return key_; }

 private:
  struct Layout;

  void Add(nb::handle value, int depth);
  void AddText(nb::handle text);
  void AddArray(Operand& operand);
  bool Read(nb::handle array, Kind kind, Layout& layout);
  void ReadDlpack(nb::object capsule, Layout& layout);
  template <typename T>
  void Note(const T& fact) {
    key_.append(reinterpret_cast<const char*>(&fact), sizeof(fact));
  }

  std::vector<Operand> operands_;
  std::string key_;
  // A member, so that the views are released even if the constructor throws.
  struct Views : std::vector<Py_buffer> {
    ~Views() {
      for (Py_buffer& view : *this) PyBuffer_Release(&view);
    }
  } views_;
  std::vector<nb::object> capsules_;
};

}  // namespace argot::python
