#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace argot::cpu {

// An object file, linked into this process. Failures are thrown as backend::Error.
//
// ORC links it in memory, unless it has source lines or the process runs under perf. Then it
// becomes a shared library in the temporary folder, which is what debuggers and profilers can read.
class LoadedObject {
 public:
  explicit LoadedObject(std::span<const std::byte> object);
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;
  ~LoadedObject();

  const void* Find(const std::string& symbol);

 private:
  class InMemory;
  class OnDisk;

  std::unique_ptr<InMemory> in_memory_;
  std::unique_ptr<OnDisk> on_disk_;
};

}  // namespace argot::cpu
