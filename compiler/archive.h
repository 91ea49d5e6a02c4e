#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

// Values as bytes. A number has its own size, little-endian, and a string or a list follows its
// length. A struct is a record: its length in bytes, then its fields. Fields that a record lacks at
// its end keep their defaults, so a format can grow.
//
// `Fields(archive, value)`, if this namespace has one for the struct, lists the fields by calling
// `archive(a, b, ...)`. Otherwise they are all its members.
namespace argot::compiler {

using Digest = std::array<uint8_t, 32>;
Digest Hash(std::string_view bytes);

// A kind of file: its first eight bytes, and the latest version of what follows them.
struct Envelope {
  // Adds a header with the size and the digest of `contents`.
  std::string Seal(std::string_view contents) const;
  // The error completes a sentence about the file, as in "is truncated".
  absl::StatusOr<std::string_view> Open(std::string_view file) const;

  std::string_view magic;
  uint32_t version;
  std::string_view description;
};

template <typename Archive, typename Struct>
void ListFields(Archive& archive, Struct& value) {
  if constexpr (requires { Fields(archive, value); }) {
    Fields(archive, value);
  } else {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
    auto& [... members] = value;
#pragma clang diagnostic pop
    archive(members...);
  }
}

class Writer {
 public:
  template <typename... Values>
  void operator()(const Values&... values) {
    (Put(values), ...);
  }
  const std::string& bytes() const { return bytes_; }

 private:
  void Put(std::string_view text) {
    Put(uint64_t{text.size()});
    bytes_ += text;
  }
  void Put(const std::string& text) { Put(std::string_view(text)); }
  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <typename T, size_t kSize>
  void Put(const std::array<T, kSize>& values) {
    for (const T& value : values) Put(value);
  }
  template <typename T>
  void Put(const std::vector<T>& values) {
    Put(uint64_t{values.size()});
    for (const T& value : values) Put(value);
  }
  template <typename Key, typename T>
  void Put(const std::map<Key, T>& entries) {
    Put(std::vector<std::pair<Key, T>>(entries.begin(), entries.end()));
  }
  template <typename T>
  void Put(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else {
      const size_t start = bytes_.size();
      Put(uint64_t{0});
      ListFields(*this, const_cast<T&>(value));  // One list serves for reading too.
      const uint64_t size = bytes_.size() - start - sizeof(uint64_t);
      std::memcpy(&bytes_[start], &size, sizeof(size));
    }
  }

  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    ((rest_.empty() ? void() : Get(values)), ...);
  }
  // Whether all that was read lay inside the bytes.
  bool ok() const { return ok_; }

 private:
  std::string_view Take(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, ok_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <typename T>
  T Next() {
    T value = {};
    Get(value);
    return value;
  }

  void Get(bool& truth) { truth = Next<uint8_t>() != 0; }
  void Get(std::string_view& text) { text = Take(Next<uint64_t>()); }
  void Get(std::string& text) { text = Next<std::string_view>(); }
  template <typename T>
  void Get(std::optional<T>& value) {
    if (Next<bool>()) value = Next<T>();
  }
  template <typename T, size_t kSize>
  void Get(std::array<T, kSize>& values) {
    for (T& value : values) Get(value);
  }
  template <typename T>
  void Get(std::vector<T>& values) {
    for (auto left = Next<uint64_t>(); left != 0 && ok_; --left) values.push_back(Next<T>());
  }
  template <typename Key, typename T>
  void Get(std::map<Key, T>& entries) {
    for (auto& entry : Next<std::vector<std::pair<Key, T>>>()) entries.insert(std::move(entry));
  }
  template <typename T>
  void Get(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      const std::string_view bytes = Take(sizeof(value));
      if (ok_) std::memcpy(&value, bytes.data(), sizeof(value));
    } else {
      Reader record(Next<std::string_view>());
      ListFields(record, value);
      ok_ = ok_ && record.ok_;
    }
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace argot::compiler
