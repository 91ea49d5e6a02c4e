#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/differential/choices.h"

namespace argot::tests {

// A scalar or vector, or one of the program's arrays and structs.
struct RandomType {
  friend bool operator==(const RandomType&, const RandomType&) = default;

  bool is_aggregate() const { return aggregate >= 0; }
  bool is_float() const;
  std::string Name() const;

  uint32_t scalar = 0;  // 0 is uint.
  uint32_t count = 1;
  int aggregate = -1;
};

struct Aggregate {
  std::vector<RandomType> parts;  // Of an array, all the same.
  bool is_array = false;
};

// Something with a name, or a part of that.
struct Place {
  std::string text;
  RandomType type = {};
  bool is_writable = false;
  bool is_uniform = false;  // Across the group.
};

// Makes expressions with no side effect, whose value every target must agree on. Floats are kept to
// small multiples of a quarter, which no target may round or flush.
class Expressions {
 public:
  explicit Expressions(Chooser& choose) : choose_(choose) {}

  RandomType NumericType();
  RandomType AnyType();
  std::string Of(RandomType type, uint32_t depth, bool is_uniform = false);
  std::string Uint(uint32_t depth, bool is_uniform = false) { return Of({}, depth, is_uniform); }
  std::string Condition(uint32_t depth, bool is_uniform = false);
  // A writable place or a part of one; with `type`, one of that type, or else it has no text.
  Place Target(const RandomType* type = nullptr);
  // `value` as one or two uints, which between them show all of it.
  static std::vector<std::string> Digest(const Place& value);

  std::vector<Aggregate> aggregates;
  std::vector<Place> visible;
  bool has_waves = false;
  bool has_other_scalars = false;  // Than those of 32 bits.

 private:
  std::string Literal(RandomType type);
  std::string Read(RandomType type, uint32_t depth, bool is_uniform);
  std::string OfAggregate(RandomType type, uint32_t depth);
  std::string Integer(RandomType type, uint32_t depth, bool is_uniform);
  std::string Float(RandomType type, uint32_t depth, bool is_uniform);
  std::string Wave(uint32_t depth);
  std::string Convert(Place from, RandomType to);
  Place PartOf(Place whole, uint32_t depth, bool is_uniform);
  bool Holds(RandomType whole, RandomType part) const;
  Place Find(const RandomType* type, bool must_be_writable, uint32_t depth);

  Chooser& choose_;
};

}  // namespace argot::tests
