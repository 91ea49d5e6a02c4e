#include "backends/amdgpu/report.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/match.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"
#include "support/check.h"

namespace argot::amdgpu {
namespace {

constexpr uint32_t kSimds = 4;

// Of a compute unit, or on RDNA of a pair of them, whose SIMDs share the groupshared memory.
simt::Occupancy OccupancyOf(const Architecture& architecture, const simt::Resources& kernel) {
  const bool is_rdna = architecture.is_rdna;
  // For each lane of a wave of 64.
  const uint32_t registers = is_rdna && architecture.name != "gfx1102" ? 768 : 512;
  const uint32_t scale = 64 / kernel.wave_size;
  uint32_t waves_in_simd =
      simt::HowManyFit(std::max(kernel.registers, 1U), scale * registers / 64, scale * registers);
  // Only CDNA shares out its scalar registers.
  if (!is_rdna && kernel.scalar_registers > 100) waves_in_simd = std::min(waves_in_simd, 7U);
  const uint32_t waves = simt::Ceiling(kernel.invocations, kernel.wave_size);
  const uint32_t barriers = is_rdna ? 32 : 16;  // A group of one wave needs none.
  return {.waves_per_group = waves,
          .max_waves = kSimds * (is_rdna ? 16 : 8),
          .max_groups = waves == 1 ? simt::Occupancy::kNoLimit : barriers,
          .by_registers = kSimds * waves_in_simd / waves,
          .by_memory = simt::HowManyFit(kernel.group_bytes, 512, (is_rdna ? 128 : 64) * 1024)};
}

// An object holds it as MessagePack in a note, and assembly as YAML.
bool ReadMetadata(llvm::StringRef code, llvm::msgpack::Document& metadata) {
  if (!code.starts_with(llvm::ELF::ElfMagic)) {
    return metadata.fromYAML(
        code.split("\t.amdgpu_metadata").second.split("\t.end_amdgpu_metadata").first);
  }
  const auto file = llvm::cantFail(llvm::object::ELF64LEFile::create(code));
  bool found = false;
  for (const auto& section : llvm::cantFail(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_NOTE) continue;
    llvm::Error error = llvm::Error::success();
    for (const auto& note : file.notes(section, error)) {
      if (note.getType() != llvm::ELF::NT_AMDGPU_METADATA) continue;
      found = metadata.readFromBlob(note.getDescAsStringRef(section.sh_addralign), false);
    }
    llvm::cantFail(std::move(error));
  }
  return found;
}

// Two words may be just one 64-bit number, so only wider accesses count.
uint32_t WidthOf(std::string_view instruction) {
  const std::string_view name = instruction.substr(0, instruction.find(' '));
  if (name.starts_with("s_") || name.starts_with("v_") || name.starts_with("scratch_")) return 0;
  if (name.ends_with("dwordx4") || name.ends_with("_b128")) return 16;
  if (name.ends_with("dwordx3") || name.ends_with("_b96")) return 12;
  const bool is_pair = absl::StrContains(name, "read2") || absl::StrContains(name, "write2") ||
                       absl::StrContains(name, "_2addr");
  return !is_pair ? 0 : name.ends_with("_b64") ? 16 : 8;
}

}  // namespace

void Report(const simt::Compiled& compiled, const Architecture& architecture) {
  llvm::msgpack::Document metadata;
  ARGOT_CHECK(ReadMetadata(compiled.code, metadata), "the code has no metadata");
  std::map<std::string, llvm::msgpack::MapDocNode> by_symbol;
  for (llvm::msgpack::DocNode& kernel : metadata.getRoot().getMap()["amdhsa.kernels"].getArray()) {
    by_symbol[kernel.getMap()[".symbol"].getString().str()] = kernel.getMap();
  }
  for (const ir::EntryPoint& entry : compiled.module.entry_points) {
    const simt::KernelReport kernel(compiled, entry);
    kernel.AddWideAccesses(WidthOf);
    llvm::msgpack::MapDocNode& said = by_symbol.at(kernel.symbol() + ".kd");
    const auto figure = [&](const char* key) { return static_cast<uint32_t>(said[key].getUInt()); };
    const simt::Resources resources{kernel.invocations(), figure(".wavefront_size"),
                                    figure(".vgpr_count"), figure(".sgpr_count"),
                                    figure(".group_segment_fixed_size")};
    kernel.Metric("instructions", compiled.inspection.Instructions(kernel.symbol()));
    kernel.Metric("groupshared_bytes", resources.group_bytes);
    kernel.Metric("registers", resources.registers);
    kernel.Metric("scalar_registers", resources.scalar_registers);
    kernel.Metric("spilled_registers", figure(".vgpr_spill_count"));
    kernel.Metric("spilled_scalar_registers", figure(".sgpr_spill_count"));
    kernel.AddStack(figure(".private_segment_fixed_size"), figure(".vgpr_spill_count") != 0);
    kernel.AddOccupancy(OccupancyOf(architecture, resources));
  }
}

}  // namespace argot::amdgpu
