#include "compiler/build_id.h"

#include <link.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace argot::compiler {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kOwner = "GNU\0"sv;

struct Search {
  uintptr_t address;
  std::string_view id = {};
};

std::string_view FindInNotes(std::string_view notes, size_t alignment) {
  const auto align = [&](size_t offset) {
    return (offset + alignment - 1) / alignment * alignment;
  };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof(note));
    const size_t start = align(sizeof(note) + note.n_namesz);
    if (start + note.n_descsz > notes.size()) break;
    const std::string_view owner = notes.substr(sizeof(note), note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && owner == kOwner) {
      return notes.substr(start, note.n_descsz);
    }
    notes.remove_prefix(std::min(align(start + note.n_descsz), notes.size()));
  }
  return {};
}

int Visit(dl_phdr_info* object, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const bool holds_address = std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD &&
           search.address - (object->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  });
  if (!holds_address) return 0;
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_NOTE || !search.id.empty()) continue;
    const auto* notes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    search.id = FindInNotes({notes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
  }
  return 1;
}

}  // namespace

std::string_view BuildIdAt(const void* address) {
  Search search{reinterpret_cast<uintptr_t>(address)};
  dl_iterate_phdr(Visit, &search);
  return search.id;
}

}  // namespace argot::compiler
