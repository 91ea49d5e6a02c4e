#include "ir/interpret/shadow.h"

#include <utility>

namespace argot::ir::interpret {
namespace {

constexpr uint64_t kPageBytes = 256;
constexpr uint64_t kWordBytes = 4;

bool Conflict(const Access& a, const Access& b) {
  return (a.writes() || b.writes()) && !(a.is_atomic() && b.is_atomic());
}

}  // namespace

Shadow::Verdict Shadow::Record(const Access& access, uint64_t address, uint64_t size,
                               bool changes_nothing) {
  const bool splits_words = (address | size) % kWordBytes != 0;
  Verdict verdict;
  for (const uint64_t end = address + size; address < end;) {
    Page& page = pages_[address / kPageBytes];
    if (page.empty()) page.resize(kPageBytes / kWordBytes);
    if (splits_words && page.size() != kPageBytes) {
      Page bytes(kPageBytes);
      for (size_t i = 0; i < kPageBytes; ++i) bytes[i] = page[i / kWordBytes];
      page = std::move(bytes);
    }
    const uint64_t cell_bytes = kPageBytes / page.size();
    Record(access, changes_nothing, page[address % kPageBytes / cell_bytes], verdict);
    address += cell_bytes;
  }
  return verdict;
}

void Shadow::Record(const Access& access, bool changes_nothing, Cell& cell,
                    Verdict& verdict) const {
  const auto is_past = [&](const Access& earlier) {
    return !earlier || ordering_.IsBefore(earlier, access, memory_);
  };
  const auto check = [&](const Access& earlier) {
    if (!verdict.conflict && Conflict(earlier, access) && !is_past(earlier)) {
      verdict.conflict = earlier;
    }
  };
  if (!changes_nothing) check(cell.write);
  for (const Access& other : cell.others) check(other);

  verdict.was_written &= cell.was_written;
  cell.was_written |= access.writes();
  if (access.kind == Access::kWrite) {
    cell.write = access;
    cell.others = {};
  } else {
    cell.others[is_past(cell.others[0]) ? 0 : 1] = access;
  }
}

}  // namespace argot::ir::interpret
