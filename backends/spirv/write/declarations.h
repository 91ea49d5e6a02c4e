#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "argot/backend.hpp"
#include "backends/spirv/options.h"
#include "backends/spirv/write/words.h"
#include "ir/module.h"

namespace argot::spirv {

// Everything in a SPIR-V module that comes before its functions. Each type, constant and
// capability is declared when it is first asked for, so the module has only what it uses.
class Declarations {
 public:
  Declarations(ir::Module& module, const Options& options, backend::Host& host);

  ir::Module& module() const { return module_; }
  const Options& options() const { return options_; }
  SpvId NewId() { return next_id_++; }

  // Where errors are reported.
  SourceLoc loc() const { return loc_; }
  void set_loc(SourceLoc loc) { loc_ = loc; }
  void Error(std::string_view message) { host_.AddError(loc_.raw, message); }
  // Declares what `feature` needs, or reports, once, that `what` can't be done without it.
  void Require(Feature feature, std::string_view what);
  // The same for a feature that the code can do without. Says whether it is there.
  bool Request(Feature feature);
  bool Uses(Feature feature) const { return used_.Has(feature); }
  void AddCapability(uint32_t capability);
  void AddExtension(std::string_view name);

  // The type of a value, which states no layout.
  SpvId Type(ir::TypeId type);
  bool HasType(ir::TypeId type) const { return type.index < types_.size() && types_[type] != 0; }
  // The type of memory in `storage`. Where the host sees it, it states its layout and leaves out
  // the fields that take no room.
  SpvId MemoryType(ir::TypeId type, spv::StorageClass storage);
  uint32_t MemberIndex(ir::TypeId type, uint32_t field, spv::StorageClass storage);
  // A struct decorated as a block: `type` itself, or one that holds a run-time array of it.
  SpvId UniformBlock(ir::TypeId type, spv::StorageClass storage);
  SpvId StorageBlock(ir::TypeId element, uint32_t stride, bool writable);
  SpvId Array(SpvId element, uint32_t count);
  SpvId Pointer(spv::StorageClass storage, SpvId pointee);
  // Of the kinds that may be declared only once: functions, images and samplers.
  SpvId UniqueType(spv::Op op, const Operands& operands);

  SpvId Constant(ir::ConstantId id);
  SpvId U32(uint32_t number) { return Constant(module_.U32(number)); }
  // The words of a scalar, as OpConstant and OpSwitch take them.
  Operands Literal(ir::ConstantId id) const;
  SpvId SpecializationConstant(const ir::Field& field, const ir::Specialization& constant);
  // Of a lone entry point whose sizes may be specialization constants.
  SpvId GroupSize(uint32_t axis);
  void DeclareWorkgroupSize();
  SpvId Undefined(ir::TypeId type);
  SpvId Variable(spv::StorageClass storage, SpvId type, SpvId initializer = 0);
  SpvId GlslInstructions();

  void Name(SpvId id, std::string_view name);
  void Decorate(SpvId id, spv::Decoration decoration, std::initializer_list<uint32_t> values = {});
  // Adds an OpLine for `loc` to `code`.
  void AddLine(SourceLoc loc, Words& code);

  std::vector<uint32_t> Assemble(const Words& entry_points, const Words& modes,
                                 const Words& functions) const;

 private:
  SpvId DeclareType(spv::Op op, std::initializer_list<uint32_t> head,
                    std::span<const uint32_t> tail = {});
  SpvId DeclareScalar(ir::TypeKind kind);
  SpvId DeclareStruct(ir::TypeId id, spv::StorageClass storage);
  void RequireAccess(ir::TypeId type, spv::StorageClass storage);
  void RequireLayout(bool is_standard);
  uint32_t StandardAlignment(ir::TypeId id, spv::StorageClass storage);

  ir::Module& module_;
  const Options& options_;
  backend::Host& host_;
  SourceLoc loc_;
  SpvId next_id_ = 1;
  std::array<SpvId, 3> group_size_ = {};
  SpvId glsl_ = 0;

  FeatureSet used_;
  std::vector<uint32_t> capabilities_;
  std::vector<std::string_view> extensions_;
  Words strings_;
  Words names_;
  Words decorations_;
  Words definitions_;

  IdVector<ir::TypeId, SpvId> types_;
  IdVector<ir::ConstantId, SpvId> constants_;
  absl::flat_hash_map<std::pair<ir::TypeId, spv::StorageClass>, SpvId> memory_types_;
  absl::flat_hash_map<std::pair<ir::TypeId, spv::StorageClass>, uint32_t> alignments_;
  absl::flat_hash_map<std::tuple<ir::TypeId, uint32_t, bool>, SpvId> storage_blocks_;
  absl::flat_hash_map<std::pair<spv::StorageClass, SpvId>, SpvId> pointers_;
  absl::flat_hash_map<std::pair<spv::Op, Operands>, SpvId> unique_types_;
  absl::flat_hash_map<const ir::Field*, SpvId> specializations_;
  absl::flat_hash_map<ir::TypeId, std::vector<uint32_t>> member_indices_;
  absl::flat_hash_map<ir::TypeId, SpvId> undefined_;
  absl::flat_hash_map<std::string, SpvId> files_;
};

}  // namespace argot::spirv
