#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "spirv/unified1/spirv.hpp"

namespace argot::spirv {

using SpvId = uint32_t;  // Zero names nothing.
using Operands = absl::InlinedVector<uint32_t, 8>;

// A run of SPIR-V instructions.
class Words {
 public:
  // Throws if the instruction is longer than SPIR-V can say.
  void Add(spv::Op op, std::initializer_list<uint32_t> head, std::span<const uint32_t> tail = {});
  void Append(const Words& other) {
    words_.insert(words_.end(), other.words_.begin(), other.words_.end());
  }

  size_t size() const { return words_.size(); }
  uint32_t& operator[](size_t index) { return words_[index]; }
  const std::vector<uint32_t>& words() const { return words_; }

 private:
  std::vector<uint32_t> words_;
};

Operands StringWords(std::string_view text);

}  // namespace argot::spirv
