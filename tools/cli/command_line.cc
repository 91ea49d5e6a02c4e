#include "tools/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <ranges>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

// Takes away a flag's second dash, and moves it and its placeholder to the column of the others.
void Undouble(const std::string& flag, std::string& help) {
  const size_t dash = help.find("-" + flag);
  const size_t column = help.rfind('\n', dash) + 3;
  const size_t end = help.find(' ', dash + flag.size() + 2);
  help[dash] = ' ';
  std::rotate(&help[column], &help[dash + 1], &help[end]);
}

}  // namespace

CommandLine::CommandLine(const std::string& program, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, program)) {
  app_->allow_non_standard_option_names();
  app_->set_help_flag("-help,--help", "Print this help.");
  app_->set_version_flag("-version,--version", VersionLine(program), "Print the version.");
}

CommandLine::~CommandLine() = default;

void CommandLine::Positional(const std::string& name, const std::string& help, std::string& value) {
  app_->add_option(name, value, help)->type_name("");
}

void CommandLine::Positional(const std::string& name, const std::string& help,
                             std::vector<std::string>& values) {
  const auto keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  app_->add_option(name, keep, help)->type_name("")->expected(0, -1)->allow_extra_args();
}

void CommandLine::Switch(const std::string& flag, const std::string& help,
                         std::function<void()> handler) {
  app_->add_flag_callback(flag, std::move(handler), help)->trigger_on_parse();
}

void CommandLine::Switch(const std::string& flag, const std::string& help, bool& value) {
  Switch(flag, help, [&value] { value = true; });
}

void CommandLine::Value(const std::string& flag, const std::string& placeholder,
                        const std::string& help, Handler handler) {
  const auto handle = [flag, handler = std::move(handler)](const std::string& value) {
    const absl::Status status = handler(value);
    if (!status.ok()) throw UsageError(absl::StrCat(flag, " '", value, "': ", status.message()));
  };
  // CLI11 would read -option as -o with a value.
  const bool is_doubled =
      flag.size() > 2 && app_->get_option_no_throw(flag.substr(0, 2)) != nullptr;
  if (is_doubled) doubled_.push_back(flag);
  app_->add_option_function<std::string>(is_doubled ? "-" + flag : flag, handle, help)
      ->type_name(placeholder)
      ->trigger_on_parse();
}

void CommandLine::Value(const std::string& flag, const std::string& placeholder,
                        const std::string& help, std::string& value) {
  Value(flag, placeholder, help, [&value](const std::string& given) {
    value = given;
    return absl::OkStatus();
  });
}

void CommandLine::TwoValues(
    const std::string& flag, const std::string& placeholder, const std::string& help,
    std::function<absl::Status(const std::string&, const std::string&)> handler) {
  const auto handle = [flag, handler = std::move(handler)](const CLI::results_t& values) {
    const absl::Status status = handler(values.at(0), values.at(1));
    if (status.ok()) return true;
    throw UsageError(absl::StrCat(flag, " '", values[0], " ", values[1], "': ", status.message()));
  };
  app_->add_option(flag, handle, help)->type_name(placeholder)->type_size(2)->trigger_on_parse();
}

void CommandLine::Number(const std::string& flag, const std::string& help, uint32_t least,
                         uint32_t most, uint32_t& value) {
  Value(flag, "N", help, [least, most, &value](const std::string& given) {
    if (absl::SimpleAtoi(given, &value) && value >= least && value <= most) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("expected a number from ", least, " to ", most));
  });
}

bool CommandLine::Parse(int argc, const char* const* argv) {
  return Parse({argv + std::min(argc, 1), argv + argc});
}

bool CommandLine::Parse(std::vector<std::string> arguments) {
  // CLI11 takes the arguments backwards, and knows -flag=value only for flags with two dashes.
  std::vector<std::string> backwards;
  for (std::string& argument : std::views::reverse(arguments)) {
    if (std::ranges::count(doubled_, argument.substr(0, argument.find('='))) != 0)
      argument.insert(0, "-");
    const size_t equals = argument.find('=');
    if (argument.starts_with('-') && equals != std::string::npos && equals > 2 &&
        app_->get_option_no_throw(argument.substr(0, equals)) != nullptr) {
      backwards.push_back(argument.substr(equals + 1));
      argument.resize(equals);
    }
    backwards.push_back(std::move(argument));
  }
  try {
    // As a flag of its own, -h would rule out every longer flag that begins with h.
    if (backwards.size() == 1 && backwards[0] == "-h") throw CLI::CallForHelp();
    app_->parse(std::move(backwards));
    return true;
  } catch (const CLI::CallForHelp&) {
    std::string help = app_->help();
    for (const std::string& flag : doubled_) Undouble(flag, help);
    std::fputs(help.c_str(), stdout);
    if (footer_) std::fputs(absl::StrCat("\n", footer_()).c_str(), stdout);
    return false;
  } catch (const CLI::CallForVersion& version) {
    std::fputs(version.what(), stdout);
    return false;
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    for (const std::string& flag : doubled_) absl::StrReplaceAll({{"-" + flag, flag}}, &message);
    throw UsageError(message);
  }
}

}  // namespace argot::tools
