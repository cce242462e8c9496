// Each remedy of each code is followed as a program would follow it, and must then give the right rows.
#include <algorithm>
#include <map>

#include "tests/behaviour/harness/load_test.h"
#include "tests/hints/code_list.h"
#include "tests/hints/remedy_cases.h"

namespace upsert::test {
namespace {

bool is_text(const Json& option) { return option.at("").find(R"("value":")") != std::string::npos; }
bool is_open(const Json& option) { return !is_text(option) && option.at("/value") == "null"; }

struct Choice {
  std::string option;
  std::optional<std::string> value;
};

/// A case's `remedy`, taken apart.
struct WantedRemedy {
  explicit WantedRemedy(const RemedyCase& each) {
    for (const std::string& word : words(each.remedy)) {
      const std::size_t equals = word.find('=');
      choices.push_back({word.substr(0, equals),
                         equals == std::string::npos ? std::nullopt : std::optional(word.substr(equals + 1))});
    }
    code = choices.front().option;
    choices.erase(choices.begin());
  }

  bool is(const Json& remedy) const {
    return std::ranges::equal(remedy.elements("/options"), choices, [](const Json& offered, const Choice& choice) {
      const std::string value = offered.at("/value");
      return offered.at("/option") == choice.option &&
             (is_open(offered) ? choice.value.has_value() : choice.value.value_or(value) == value);
    });
  }

  std::string code;
  std::vector<Choice> choices;
};

void leave_out(Arguments& arguments, const std::string& flag) {
  for (auto use = arguments.end(); (use = std::ranges::find(arguments, flag)) != arguments.end();) {
    const bool has_value = use + 1 != arguments.end() && !use[1].starts_with("--");
    arguments.erase(use, use + (has_value ? 2 : 1));
  }
}

/// `arguments` as `remedy` would have them. A value of the user's choice takes the place of the earlier ones.
Arguments mended(Arguments arguments, const Json& remedy, const std::vector<Choice>& choices) {
  auto choice = choices.begin();
  for (const Json& offered : remedy.elements("/options")) {
    const std::string flag = "--" + offered.at("/option");
    const std::string value = offered.at("/value");
    const bool is_left_out = !is_text(offered) && value == "false";
    if (is_left_out || is_open(offered)) leave_out(arguments, flag);
    if (!is_left_out) arguments.push_back(flag);
    if (is_open(offered)) arguments.push_back(choice->value.value());
    if (is_text(offered)) arguments.push_back(value);
    ++choice;
  }
  return arguments;
}

/// A second row of headings may be blamed for any cell that is not of its type, and any option may be idle.
void expect_documented(const Json& problem) {
  static const CodeList documented = documented_codes();
  const std::string code = problem.at("/code");
  for (const Json& remedy : problem.elements("/remedies")) {
    const std::vector<Json> options = remedy.elements("/options");
    if (code == "idle-option" || (options.size() == 2 && code.starts_with("not-a-"))) continue;
    for (const Json& option : options)
      EXPECT_THAT(documented.at(code), testing::Contains(option.at("/option"))) << code;
  }
}

/// One case, with a database and a folder of its own.
class Following {
 public:
  Following(const RemedyCase& each, Engine engine) : case_(&each), db_(engine) {}

  void check() {
    db_.execute("create table t" + case_->columns);
    folder_.write(case_->file, case_->contents);
    for (const std::string& step : case_->before) take(step);
    const bool is_whole_line = !case_->flags.empty() && !case_->flags.starts_with("--");
    const Arguments first =
        arguments_of(is_whole_line ? case_->flags : fmt::format("load {} --table t {}", case_->file, case_->flags));

    std::unique_ptr<Session> other = db_.connect();
    if (case_->is_locked_at_first) other->execute(db_.is_postgres() ? "begin; lock table t" : "begin immediate");
    const Outcome outcome = run_upsert(first, {.folder = folder_.path()});
    other.reset();

    const WantedRemedy wanted(*case_);
    const std::optional<Json> remedy = find_remedy(outcome.report(), wanted);
    ASSERT_TRUE(remedy) << outcome;
    const Outcome followed = run_upsert(mended(first, *remedy, wanted.choices), {.folder = folder_.path()});
    ASSERT_EQ(followed.exit, 0) << followed;
    for (const std::string& step : case_->after) take(step);
    EXPECT_THAT(db_.rows("select * from t"), testing::UnorderedElementsAreArray(case_->rows));
  }

 private:
  static std::optional<Json> find_remedy(const Report& report, const WantedRemedy& wanted) {
    for (const char* list : {"/problems", "/notice_details"}) {
      for (const Json& problem : report.elements(list)) {
        expect_documented(problem);
        if (problem.at("/code") != wanted.code) continue;
        for (const Json& remedy : problem.elements("/remedies")) {
          if (wanted.is(remedy)) return remedy;
        }
      }
    }
    return std::nullopt;
  }

  Arguments arguments_of(const std::string& line) const {
    Arguments arguments = words(fmt::format(fmt::runtime(line), fmt::arg("db", db_.url())));
    arguments.insert(arguments.begin() + 1, {"--db", db_.url(), "--json"});
    return arguments;
  }

  void take(const std::string& step) {
    if (!step.starts_with("upsert ")) {
      db_.execute(step);
      return;
    }
    const Outcome outcome = run_upsert(arguments_of(step.substr(step.find(' '))), {.folder = folder_.path()});
    EXPECT_EQ(outcome.exit, 0) << step << outcome;
  }

  const RemedyCase* case_;
  TestDatabase db_;
  Scratch folder_;
};

using Remedies = testing::TestWithParam<Engine>;
ON_BOTH_ENGINES(Remedies);

TEST_P(Remedies, GiveTheRightRowsWhenFollowed) {
  for (const RemedyCase& each : remedy_cases()) {
    SCOPED_TRACE(each.remedy + " " + each.flags + "\n" + each.contents.substr(0, 100));
    if (each.only.value_or(GetParam()) == GetParam()) Following(each, GetParam()).check();
  }
}

TEST(Codes, HaveACaseForEachRemedy) {
  CodeList followed;
  for (const RemedyCase& each : remedy_cases()) {
    const WantedRemedy wanted(each);
    for (const Choice& choice : wanted.choices) followed[wanted.code].insert(choice.option);
  }
  for (const auto& [code, options] : documented_codes()) {
    EXPECT_THAT(followed[code], testing::IsSupersetOf(options)) << "remedy_cases.cpp lacks a case for " << code;
  }
}

}  // namespace
}  // namespace upsert::test
