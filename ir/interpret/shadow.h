#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/interpret/ordering.h"

namespace argot::ir::interpret {

// Remembers enough of the accesses to one kind of memory to find those that race.
class Shadow {
 public:
  struct Verdict {
    Access conflict;  // An earlier access that races with this one, if any.
    bool was_written = true;
  };

  Shadow(const Ordering& ordering, Memory memory) : ordering_(ordering), memory_(memory) {}

  void Clear() { pages_.clear(); }
  // Two plain writes don't race if the second `changes_nothing`: either order has one result.
  Verdict Record(const Access& access, uint64_t address, uint64_t size, bool changes_nothing);

 private:
  struct Cell {
    Access write;  // The last plain one.
    // Reads and atomics since. Of two by different invocations, one is not the next access's own.
    std::array<Access, 2> others;
    bool was_written = false;
  };
  // A cell for each word, or for each byte once something has touched part of a word.
  using Page = std::vector<Cell>;

  void Record(const Access& access, bool changes_nothing, Cell& cell, Verdict& verdict) const;

  const Ordering& ordering_;
  Memory memory_;
  absl::flat_hash_map<uint64_t, Page> pages_;
};

}  // namespace argot::ir::interpret
