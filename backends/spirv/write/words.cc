#include "backends/spirv/write/words.h"

#include <algorithm>
#include <string>

#include "argot/backend.hpp"

namespace argot::spirv {

void Words::Add(spv::Op op, std::initializer_list<uint32_t> head, std::span<const uint32_t> tail) {
  const size_t count = 1 + head.size() + tail.size();
  if (count > 0xffff) {
    throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                         "a table, struct or switch needs an instruction of " +
                             std::to_string(count) + " words, and SPIR-V allows 65535");
  }
  words_.push_back(count << spv::WordCountShift | op);
  words_.insert(words_.end(), head);
  words_.insert(words_.end(), tail.begin(), tail.end());
}

Operands StringWords(std::string_view text) {
  Operands words(text.size() / 4 + 1, 0);
  std::ranges::copy(text, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace argot::spirv
