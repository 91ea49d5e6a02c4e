#include "backends/cpu/codegen/triples.h"

#include <algorithm>

#include "llvm/Analysis/VectorUtils.h"

namespace argot::cpu {
namespace {

using llvm::Value;
using ShuffleMask = llvm::SmallVector<int, 64>;

constexpr uint32_t kThree = 3;

class Registers {
 public:
  Registers(WaveBuilder& b, llvm::Type* scalar)
      : b_(b),
        width_(std::min(b.lanes(), b.capabilities().vector_bits / scalar->getScalarSizeInBits())) {}

  uint32_t per_vector() const { return b_.lanes() / width_; }
  Value* Take(Value* vector, uint32_t index) const {
    return b_.CreateShuffleVector(vector, llvm::createSequentialMask(index * width_, width_, 0));
  }
  Value* Join(llvm::ArrayRef<Value*> registers) const {
    return registers.size() == 1 ? registers[0] : llvm::concatenateVectors(b_, registers);
  }

  // Moves each lane of `component` to the place that it has in some register of memory, or back.
  Value* Permute(Value* value, uint32_t component, bool is_to_memory) const {
    ShuffleMask sources(width_);
    for (uint32_t lane = 0; lane < width_; ++lane) {
      const uint32_t place = (lane * kThree + component) % width_;
      sources[is_to_memory ? place : lane] = static_cast<int>(is_to_memory ? lane : place);
    }
    return b_.CreateShuffleVector(value, sources);
  }

  // Takes each lane from the one of three registers that `choose` names for it.
  Value* Blend(llvm::ArrayRef<Value*> three, absl::FunctionRef<uint32_t(uint32_t)> choose) const {
    Value* result = three[0];
    for (uint32_t i = 1; i < kThree; ++i) {
      ShuffleMask sources;
      for (uint32_t lane = 0; lane < width_; ++lane)
        sources.push_back(static_cast<int>(choose(lane) == i ? width_ + lane : lane));
      result = b_.CreateShuffleVector(result, three[i], sources);
    }
    return result;
  }

  // Which component a lane holds in the `index`th of three registers of memory.
  uint32_t ComponentAt(uint32_t index, uint32_t lane) const {
    return (index * width_ + lane) % kThree;
  }

 private:
  WaveBuilder& b_;
  uint32_t width_;
};

}  // namespace

Values InterleaveThree(WaveBuilder& b, const Parts& components) {
  Values vectors;
  for (const Lanes& component : components) vectors.push_back(b.Vector(component));
  const Registers registers(b, vectors[0]->getType());
  Values memory;
  for (uint32_t i = 0; i < registers.per_vector(); ++i) {
    Values permuted;
    for (uint32_t c = 0; c < kThree; ++c)
      permuted.push_back(registers.Permute(registers.Take(vectors[c], i), c, true));
    for (uint32_t index = 0; index < kThree; ++index) {
      memory.push_back(registers.Blend(
          permuted, [&](uint32_t lane) { return registers.ComponentAt(index, lane); }));
    }
  }
  Values pieces;
  for (size_t first = 0; first < memory.size(); first += registers.per_vector())
    pieces.push_back(registers.Join(llvm::ArrayRef(memory).slice(first, registers.per_vector())));
  return pieces;
}

Values SeparateThree(WaveBuilder& b, const Values& pieces) {
  const Registers registers(b, pieces[0]->getType());
  Values memory;
  for (Value* piece : pieces) {
    for (uint32_t i = 0; i < registers.per_vector(); ++i)
      memory.push_back(registers.Take(piece, i));
  }
  Values components;
  for (uint32_t c = 0; c < kThree; ++c) {
    const auto holder = [&](uint32_t lane) {
      uint32_t index = 0;
      while (registers.ComponentAt(index, lane) != c) ++index;
      return index;
    };
    Values parts;
    for (size_t first = 0; first < memory.size(); first += kThree) {
      parts.push_back(registers.Permute(
          registers.Blend(llvm::ArrayRef(memory).slice(first, kThree), holder), c, false));
    }
    components.push_back(registers.Join(parts));
  }
  return components;
}

}  // namespace argot::cpu
