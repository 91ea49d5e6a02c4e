#include "backends/llvm/simt/arguments.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "ir/types.h"

namespace argot::simt {
namespace {

constexpr uint32_t kWidestAccess = 16;

// Gives the end of the slots that are on the side that `overflows` names.
uint64_t AssignOffsets(std::span<Slot> slots, bool overflows) {
  uint64_t end = 0;
  for (Slot& slot : slots) {
    if (slot.overflows != overflows) continue;
    slot.offset = ir::AlignUp(end, slot.align);
    end = slot.offset + slot.size;
  }
  return end;
}

}  // namespace

Slot Slot::Block(uint64_t size) {
  const uint32_t align = size >= kWidestAccess ? kWidestAccess : 8;
  return {.size = ir::AlignUp(std::max<uint64_t>(size, 1), align), .align = align};
}

ArgumentLayout LayOutArguments(std::vector<Slot> slots) {
  ArgumentLayout layout{.slots = std::move(slots)};
  layout.size = AssignOffsets(layout.slots, false);
  if (layout.size <= kMaxArgumentBytes) return layout;

  std::vector<Slot*> smallest_first;
  for (Slot& slot : layout.slots) smallest_first.push_back(&slot);
  std::ranges::stable_sort(smallest_first, {}, &Slot::size);
  uint64_t needed = kWidestAccess;  // For the overflow block's address.
  for (Slot* slot : smallest_first) {
    needed += ir::AlignUp(slot->size, kWidestAccess);
    slot->overflows = needed > kMaxArgumentBytes;
  }
  layout.overflow_size = AssignOffsets(layout.slots, true);
  layout.overflow_address_offset = AssignOffsets(layout.slots, false);
  layout.size = layout.overflow_address_offset + sizeof(uint64_t);
  return layout;
}

uint32_t BufferAlignment(uint64_t stride) { return 1U << std::countr_zero(stride | kWidestAccess); }

std::string SymbolName(std::string_view name) {
  const bool is_reserved = name == "_" || name == "WARP_SZ";
  std::string symbol;
  for (const char c : name) {
    const bool is_plain = absl::ascii_isalpha(c) || c == '_' || absl::ascii_isdigit(c);
    if (is_plain && !(symbol.empty() && (is_reserved || absl::ascii_isdigit(c)))) {
      symbol += c;
    } else {
      absl::StrAppend(&symbol, "$", absl::Hex(static_cast<uint8_t>(c), absl::kZeroPad2));
    }
  }
  return symbol;
}

}  // namespace argot::simt
