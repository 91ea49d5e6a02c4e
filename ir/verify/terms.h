#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"

namespace argot::ir {

// Says what is wrong with a type or a constant, or with any of its parts; null if nothing is.
class TermProblems {
 public:
  explicit TermProblems(const Module& module);

  const char* Of(TypeId id) const {
    return id.index < types_.size() ? types_[id.index] : "a type does not exist";
  }
  const char* Of(ConstantId id) const {
    return id.index < constants_.size() ? constants_[id.index] : "a constant does not exist";
  }

 private:
  const char* Find(const Type& type);
  const char* FindInPart(TypeId part);
  const char* FindInSequence(const Type& type) const;
  const char* Find(const Constant& constant) const;

  const Module& module_;
  std::vector<const char*> types_;
  std::vector<uint32_t> depths_;
  std::vector<const char*> constants_;
};

}  // namespace argot::ir
