#include "core/base/problem.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/base/text.h"

namespace upsert {

std::string OptionValue::text() const { return option_named(name) + (value ? ' ' + shell_word(*value) : ""); }

OptionValue any_value(std::string option, std::optional<std::string> pattern) {
  return {std::move(option), std::move(pattern), OptionValue::Use::Choose};
}

OptionValue left_out(std::string option) { return {std::move(option), std::nullopt, OptionValue::Use::LeaveOut}; }

Remedy offer_together(std::vector<OptionValue> options, fmt::format_string<std::string> text) {
  std::string all;
  for (const OptionValue& option : options) all += (all.empty() ? "" : " ") + option.text();
  return {fmt::format(text, std::move(all)), std::move(options)};
}

Hint::Hint(std::string text) {
  if (!text.empty()) remedies.push_back({std::move(text)});
}

Hint::Hint(std::initializer_list<Hint> parts) {
  for (const Hint& part : parts) *this += part;
}

Hint& Hint::operator+=(const Hint& more) {
  remedies.insert(remedies.end(), more.remedies.begin(), more.remedies.end());
  return *this;
}

bool Hint::offers(std::string_view option) const {
  return std::ranges::any_of(remedies, [&](const Remedy& remedy) {
    return std::ranges::count(remedy.options, option, &OptionValue::name) > 0;
  });
}

void Hint::keep_to(const std::function<bool(std::string_view option)>& applies) {
  std::erase_if(remedies, [&](const Remedy& remedy) {
    return std::ranges::any_of(remedy.options, [&](const OptionValue& each) {
      return each.use != OptionValue::Use::LeaveOut && !applies(each.name);
    });
  });
}

std::string Hint::text() const {
  std::string all;
  for (const Remedy& remedy : remedies) all += (all.empty() ? "" : "; ") + remedy.text;
  return all;
}

Problem about(std::string_view subject, Problem problem) {
  problem.message = fmt::format("{}: {}", subject, problem.message);
  return problem;
}

Failure::Failure(ErrorKind kind, Code code, std::string message, Hint hint)
    : Failure(kind, Problem{std::move(code), std::move(message), std::move(hint)}) {}

Failure::Failure(ErrorKind kind, Problem problem) : kind_(kind), problems_{std::move(problem)} {}

Failure::Failure(ErrorKind kind, std::vector<Problem> problems) : kind_(kind), problems_(std::move(problems)) {}

void Failure::name_load(const std::string& load) {
  for (Problem& problem : problems_) problem.load = load;
}

Failure setup_error(Code code, std::string message, Hint hint) {
  return {ErrorKind::Setup, std::move(code), std::move(message), std::move(hint)};
}

Failure internal_error(std::string message) { return {ErrorKind::Internal, "internal"_code, std::move(message)}; }

void throw_errno(std::string_view action, ErrorKind kind) {
  const std::string cause = std::generic_category().message(errno);
  throw Failure(kind, "system-error"_code, fmt::format("cannot {}: {}", action, cause));
}

std::string option_named(std::string_view name) { return fmt::format("{0}{1}{0}", kOptionMark, name); }

std::string spell_options(std::string_view message, const OptionSpelling& spelling) {
  std::string spelt;
  for (std::size_t mark = 0; (mark = message.find(kOptionMark)) != std::string_view::npos;) {
    spelt += message.substr(0, mark);
    message.remove_prefix(mark + kOptionMark.size());
    const std::string_view name = message.substr(0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
    if (name.empty() || !message.substr(name.size()).starts_with(kOptionMark)) {  // The mark is from a user's text.
      spelt += kOptionMark;
      continue;
    }
    spelt += spelling(name);
    message.remove_prefix(name.size() + kOptionMark.size());
  }
  return spelt.append(message);
}

void spell_options_in(Problem& problem, const OptionSpelling& spelling) {
  problem.message = spell_options(problem.message, spelling);
  for (Remedy& remedy : problem.hint.remedies) remedy.text = spell_options(remedy.text, spelling);
}

}  // namespace upsert
