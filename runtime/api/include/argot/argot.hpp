// argot/argot.h for C++20, with handles that release themselves. See that header for what each
// call does. Only Result::value throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "argot/argot.h"

namespace argot {
namespace detail {

inline ArgotString ToC(std::string_view text) {
  return {text.empty() ? "" : text.data(), text.size()};
}
inline std::string_view FromC(ArgotString text) { return {text.data, text.size}; }

}  // namespace detail

class Error : public std::exception {
 public:
  explicit Error(ArgotError* error) : error_(error, argot_error_release) {}

  ArgotStatus status() const { return error_->status; }
  const char* what() const noexcept override { return error_->message.data; }
  std::string_view diagnostics() const { return detail::FromC(error_->diagnostics); }

 private:
  std::shared_ptr<ArgotError> error_;
};

// A value or an error.
template <typename T = void>
class Result;

template <>
class [[nodiscard]] Result<void> {
 public:
  explicit Result(ArgotError* error) {
    if (error != nullptr) error_.emplace(error);
  }

  bool ok() const { return !error_; }
  const Error& error() const { return *error_; }
  void value() const {
    if (error_) throw Error(*error_);
  }

 private:
  std::optional<Error> error_;
};

template <typename T>
class [[nodiscard]] Result : public Result<void> {
 public:
  Result(ArgotError* error, T value) : Result<void>(error), value_(std::move(value)) {}

  T& value() & {
    Result<void>::value();
    return value_;
  }
  T value() && { return std::move(value()); }

 private:
  T value_;
};

// Owns a handle of the C interface.
template <typename Raw, void (*kRelease)(Raw*)>
class Handle {
 public:
  explicit Handle(Raw* raw = nullptr) : raw_(raw) {}
  Raw* get() const { return raw_.get(); }

 private:
  struct Release {
    void operator()(Raw* raw) const { kRelease(raw); }
  };
  std::unique_ptr<Raw, Release> raw_;
};

using Settings = std::vector<std::pair<std::string, std::string>>;

namespace detail {

// Calls a function whose last parameter receives a handle.
template <typename T, typename Create, typename... Arguments>
Result<T> Make(Create create, Arguments... arguments) {
  decltype(std::declval<T>().get()) raw = nullptr;
  ArgotError* error = create(arguments..., &raw);
  return {error, T(raw)};
}

inline ArgotSetting ToC(const Settings::value_type& pair) {
  return {ToC(pair.first), ToC(pair.second)};
}

}  // namespace detail

inline std::string_view Version() { return detail::FromC(argot_version()); }
inline Result<> LoadPlugin(std::string_view path) {
  return Result<>(argot_load_plugin(detail::ToC(path)));
}

// ---- Programs ----

struct Source {
  std::string name;
  std::optional<std::string> contents = {};  // If there are none, `name` is a path to read.
};

struct TargetChoice {
  std::string name;
  std::string architecture = {};
  std::string format = {};
  Settings settings = {};
  uint32_t flags = 0;
};

struct CompileOptions {
  Source source;
  std::vector<TargetChoice> targets;
  std::vector<std::string> entry_points = {};
  std::vector<std::string> generic_arguments = {};
  std::vector<std::string> conformances = {};
  Settings defines = {};
  std::vector<std::string> include_paths = {};
  std::vector<Source> files = {};
  std::vector<Source> linked_files = {};
  uint32_t build_flags = 0;
  uint32_t compile_flags = 0;
  uint32_t optimization = ARGOT_OPTIMIZE_DEFAULT;
  uint32_t fp_mode = ARGOT_FP_DEFAULT;
  uint32_t wave_size = 0;
};

namespace detail {

inline ArgotSource ToC(const Source& source) {
  return {ToC(source.name), source.contents ? ToC(*source.contents) : ArgotString{}};
}

template <typename T>
auto ListToC(const std::vector<T>& items) {
  std::vector<decltype(ToC(items[0]))> list;
  for (const T& item : items) list.push_back(ToC(item));
  return list;
}

}  // namespace detail

class Program : public Handle<ArgotProgram, argot_program_release> {
 public:
  using Handle::Handle;

  static Result<Program> Compile(const CompileOptions& options) {
    using detail::ListToC, detail::ToC;
    std::vector<std::vector<ArgotSetting>> settings;
    std::vector<ArgotTargetChoice> choices;
    for (const TargetChoice& target : options.targets) {
      settings.push_back(ListToC(target.settings));
      choices.push_back({sizeof(ArgotTargetChoice), target.flags, ToC(target.name),
                         ToC(target.architecture), ToC(target.format), settings.back().data(),
                         settings.back().size()});
    }
    std::vector<const ArgotTargetChoice*> targets;
    for (const ArgotTargetChoice& choice : choices) targets.push_back(&choice);
    const auto entry_points = ListToC(options.entry_points);
    const auto generic_arguments = ListToC(options.generic_arguments);
    const auto conformances = ListToC(options.conformances);
    const auto defines = ListToC(options.defines);
    const auto include_paths = ListToC(options.include_paths);
    const auto files = ListToC(options.files);
    const auto linked_files = ListToC(options.linked_files);
    const ArgotCompileOptions all{.struct_size = sizeof(all),
                                  .build_flags = options.build_flags,
                                  .compile_flags = options.compile_flags,
                                  .optimization = options.optimization,
                                  .fp_mode = options.fp_mode,
                                  .wave_size = options.wave_size,
                                  .source = ToC(options.source),
                                  .targets = targets.data(),
                                  .target_count = targets.size(),
                                  .entry_points = entry_points.data(),
                                  .entry_point_count = entry_points.size(),
                                  .generic_arguments = generic_arguments.data(),
                                  .generic_argument_count = generic_arguments.size(),
                                  .conformances = conformances.data(),
                                  .conformance_count = conformances.size(),
                                  .defines = defines.data(),
                                  .define_count = defines.size(),
                                  .include_paths = include_paths.data(),
                                  .include_path_count = include_paths.size(),
                                  .files = files.data(),
                                  .file_count = files.size(),
                                  .linked_files = linked_files.data(),
                                  .linked_file_count = linked_files.size()};
    return detail::Make<Program>(argot_program_compile, &all);
  }
  static Result<Program> Load(const Source& saved) {
    const ArgotSource source = detail::ToC(saved);
    return detail::Make<Program>(argot_program_load, &source);
  }

  const ArgotProgramInfo& info() const { return *argot_program_info(get()); }
  Result<> Save(std::string_view path) const {
    return Result<>(argot_program_save(get(), detail::ToC(path)));
  }
  // `part` is an ARGOT_PART_ constant. The result lasts as long as the program.
  Result<std::string_view> Get(uint32_t part, uint32_t target = 0) const {
    ArgotString contents = {};
    ArgotError* error = argot_program_get(get(), part, target, &contents);
    return {error, detail::FromC(contents)};
  }
};

// ---- Memory ----

template <typename T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

class Buffer : public Handle<ArgotBuffer, argot_buffer_release> {
 public:
  using Handle::Handle;

  uint64_t size() const { return argot_buffer_size(get()); }
  uint64_t address() const { return argot_buffer_address(get()); }
  // `offset` counts bytes.
  template <Plain T, size_t kSize>
  Result<> Write(std::span<T, kSize> data, uint64_t offset = 0, ArgotStream stream = 0) const {
    return Result<>(argot_buffer_write(get(), stream, offset, data.data(), data.size_bytes()));
  }
  template <Plain T, size_t kSize>
  Result<> Read(std::span<T, kSize> data, uint64_t offset = 0, ArgotStream stream = 0) const {
    return Result<>(argot_buffer_read(get(), stream, offset, data.data(), data.size_bytes()));
  }
};

class Image : public Handle<ArgotImage, argot_image_release> {
 public:
  using Handle::Handle;

  template <Plain T, size_t kSize>
  Result<> Read(std::span<T, kSize> data) const {
    return Result<>(argot_image_read(get(), data.data(), data.size_bytes()));
  }
};

// ---- Launching ----

// A parameter, by its name or as Function::Find gave it.
struct Slot {
  // NOLINTBEGIN(google-explicit-constructor)
  Slot(const char* name) : name(name) {}
  Slot(std::string_view name) : name(name) {}
  Slot(const std::string& name) : name(name) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Slot(uint32_t number) : number(number) {}

  uint32_t number = 0;
  std::string_view name;
};

namespace detail {

inline ArgotValue Value(uint32_t kind, Slot slot, const void* data, uint64_t offset = 0,
                        uint64_t size = 0) {
  return {kind, slot.number, ToC(slot.name), data, offset, size};
}

}  // namespace detail

// Each of these refers to what it is given, so call it in the launch's own list of arguments.
template <Plain T>
ArgotValue Bind(Slot slot, const T& uniform) {
  return detail::Value(ARGOT_VALUE_BYTES, slot, &uniform, 0, sizeof(uniform));
}
// A kernel's bool takes four bytes.
inline ArgotValue Bind(Slot slot, const bool& uniform) {
  static constexpr uint32_t kWords[] = {0, 1};
  return Bind(slot, kWords[uniform ? 1 : 0]);
}
inline ArgotValue Bind(Slot slot, const Buffer& buffer) {
  return detail::Value(ARGOT_VALUE_BUFFER, slot, buffer.get());
}
inline ArgotValue Bind(Slot slot, const Buffer& buffer, uint64_t offset, uint64_t size) {
  return detail::Value(ARGOT_VALUE_RANGE, slot, buffer.get(), offset, size);
}
// Memory that the device itself can reach, which for a GPU is not the host's.
template <Plain T, size_t kSize>
ArgotValue Bind(Slot slot, const std::span<T, kSize>& memory) {
  return detail::Value(ARGOT_VALUE_MEMORY, slot, nullptr,
                       reinterpret_cast<uintptr_t>(memory.data()), memory.size_bytes());
}
inline ArgotValue Bind(Slot slot, const Image& image) {
  return detail::Value(ARGOT_VALUE_IMAGE, slot, image.get());
}
inline ArgotValue Bind(Slot slot, const ArgotSampler& sampler) {
  return detail::Value(ARGOT_VALUE_SAMPLER, slot, &sampler);
}

struct Groups {
  uint32_t x = 1, y = 1, z = 1;
};

// A launch's arguments: a list in braces, or a span.
class Values {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Values(const std::initializer_list<ArgotValue>& values) : values_(values) {}
  Values(std::span<const ArgotValue> values) : values_(values) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Function;
  friend class Sequence;

  ArgotDispatch For(Groups groups) const {
    return {sizeof(ArgotDispatch), {groups.x, groups.y, groups.z}, values_.data(), values_.size()};
  }

  std::span<const ArgotValue> values_;
};

class Function : public Handle<ArgotFunction, argot_function_release> {
 public:
  using Handle::Handle;

  const ArgotFunctionInfo& info() const { return *argot_function_info(get()); }
  Result<Slot> Find(std::string_view name) const {
    uint32_t number = 0;
    ArgotError* error = argot_function_find(get(), detail::ToC(name), &number);
    return {error, Slot(number)};
  }
  // The result lasts as long as the function.
  Result<std::string_view> TypeOf(Slot slot) const {
    if (slot.number == 0) {
      ArgotError* error = argot_function_find(get(), detail::ToC(slot.name), &slot.number);
      if (error != nullptr) return {error, {}};
    }
    ArgotString type = {};
    ArgotError* error = argot_function_slot_type(get(), slot.number, &type);
    return {error, detail::FromC(type)};
  }
  Result<> Launch(Groups groups, Values values, ArgotStream stream = 0) const {
    const ArgotDispatch dispatch = values.For(groups);
    return Result<>(argot_function_launch(get(), stream, &dispatch));
  }
};

class Sequence : public Handle<ArgotSequence, argot_sequence_release> {
 public:
  using Handle::Handle;

  Result<> Record(const Function& function, Groups groups, Values values) const {
    const ArgotDispatch dispatch = values.For(groups);
    return Result<>(argot_sequence_record(get(), function.get(), &dispatch));
  }
  Result<> Replay(uint64_t count = 1, ArgotStream stream = 0) const {
    return Result<>(argot_sequence_replay(get(), stream, count));
  }
};

// ---- Devices ----

struct ContextOptions {
  std::string target = {};
  uint32_t index = 0;
  uint32_t threads = 0;
  Settings settings = {};
  void (*print)(void* print_data, ArgotString text) = nullptr;
  void* print_data = nullptr;
};

class Context : public Handle<ArgotContext, argot_context_release> {
 public:
  using Handle::Handle;

  static Result<Context> Open(const ContextOptions& options = {}) {
    const std::vector<ArgotSetting> settings = detail::ListToC(options.settings);
    const ArgotContextOptions all{.struct_size = sizeof(all),
                                  .index = options.index,
                                  .target = detail::ToC(options.target),
                                  .threads = options.threads,
                                  .reserved = 0,
                                  .settings = settings.data(),
                                  .setting_count = settings.size(),
                                  .print = options.print,
                                  .print_data = options.print_data};
    return detail::Make<Context>(argot_context_open, &all);
  }

  const ArgotContextInfo& info() const { return *argot_context_info(get()); }
  TargetChoice target() const {
    using detail::FromC;
    const ArgotTargetChoice& own = *info().target;
    TargetChoice choice{std::string(FromC(own.name)), std::string(FromC(own.architecture)),
                        std::string(FromC(own.format))};
    for (const ArgotSetting& setting : std::span(own.settings, own.setting_count)) {
      choice.settings.emplace_back(FromC(setting.name), FromC(setting.value));
    }
    return choice;
  }
  Result<> Wait(ArgotStream stream = 0) const {
    return Result<>(argot_context_wait(get(), stream));
  }

  template <Plain T, size_t kSize>
  Result<Buffer> Upload(std::span<T, kSize> data) const {
    return detail::Make<Buffer>(argot_buffer_create, get(), data.data(), data.size_bytes());
  }
  Result<Buffer> Zeros(uint64_t size) const {
    return detail::Make<Buffer>(argot_buffer_create, get(), nullptr, size);
  }
  Result<Buffer> Allocate(uint64_t size) const {
    return detail::Make<Buffer>(argot_buffer_allocate, get(), size);
  }
  Result<Buffer> Borrow(uint64_t address, uint64_t size) const {
    return detail::Make<Buffer>(argot_buffer_borrow, get(), address, size);
  }
  template <Plain T, size_t kSize>
  Result<Image> CreateImage(const ArgotTextureInfo& info, std::span<T, kSize> data) const {
    return detail::Make<Image>(argot_image_create, get(), &info, data.data(), data.size_bytes());
  }
  Result<Function> Load(const Program& program, std::string_view entry_point = {}) const {
    return detail::Make<Function>(argot_function_load, get(), program.get(),
                                  detail::ToC(entry_point));
  }
  Result<Sequence> CreateSequence() const {
    return detail::Make<Sequence>(argot_sequence_create, get());
  }
};

}  // namespace argot
