#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/builder.h"
#include "passes/peephole.h"

namespace argot::passes {

// Emits straight-line code, and reuses what is already known at that point: an equal computation,
// a load or store with no write since, or the condition of an enclosing branch.
class ValueTable {
 public:
  ValueTable(ir::Builder& builder, size_t expected_size);

  // `effects` are the instruction's OpFlags.
  ir::Value Emit(Candidate candidate, uint16_t effects);

  void Assume(ir::Value condition, bool truth);
  // The constant that `condition` is assumed to be, or else itself.
  ir::Value Known(ir::Value condition) const;
  void ForgetMemory();

  // Restore forgets all that was learned since the mark, as when leaving a block.
  size_t Mark() const { return log_.size(); }
  void Restore(size_t mark);

 private:
  struct Key {
    friend bool operator==(const Key&, const Key&) = default;
    template <typename H>
    friend H AbslHashValue(H state, const Key& key) {
      return H::combine_contiguous(std::move(state), reinterpret_cast<const char*>(&key),
                                   sizeof(key));
    }

    uint32_t op;
    ir::TypeId type;
    uint32_t detail;  // The immediate; for a load, the version of its memory.
    std::array<ir::Value, 5> operands;
  };
  static_assert(std::has_unique_object_representations_v<Key>);

  struct Entry {
    Key key;
    ir::Value value;
  };

  static Key KeyOf(ir::Op op, ir::TypeId type, uint32_t detail,
                   std::span<const ir::Value> operands);
  uint32_t& VersionOf(ir::Value pointer);
  void NoteStore(ir::Value pointer, ir::Value value);
  static ir::InstId AnchorOf(const Key& key);
  ir::Value Find(const Key& key) const;
  void Add(const Key& key, ir::Value value);
  void Learn(const Key& key, ir::Value value);

  ir::Builder& builder_;
  std::vector<Entry> log_;
  // Most values are used once, soon after they are made. So the first entry whose newest operand is
  // a given instruction is found from that, as a position in the log from 1, and only the others
  // are hashed. That keeps a long function's look-ups in the cache.
  IdVector<ir::InstId, uint32_t> first_;
  absl::flat_hash_map<Key, ir::Value> others_;
  // Each goes up at a write that may reach that address space.
  std::array<uint32_t, static_cast<size_t>(ir::AddressSpace::kDevice)> versions_ = {};
};

}  // namespace argot::passes
