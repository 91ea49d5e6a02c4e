#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace argot::cpu {

// An object file, linked into this process by ORC. Failures are thrown as backend::Error.
class LoadedObject {
 public:
  explicit LoadedObject(std::span<const std::byte> object);
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;
  ~LoadedObject();

  const void* Find(const std::string& symbol);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace argot::cpu
