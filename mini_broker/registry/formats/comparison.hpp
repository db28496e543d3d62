#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mini_broker::registry {

// Whether a reader takes all that a writer can write. In this order, "and" is the minimum and "or"
// is the maximum.
enum class Verdict { no, unknown, yes };

inline Verdict& operator&=(Verdict& left, Verdict right) { return left = std::min(left, right); }

// The setting `compatibilityPolicy`. Lenient lets a JSON Schema gain and lose properties freely.
enum class Policy { strict, lenient };

struct Outcome {
  Verdict verdict = Verdict::yes;
  // Empty exactly if the verdict is yes.
  std::vector<std::string> reasons;
};

// The bookkeeping of a walk over two schemas: the place, the reasons, recursion and the limits.
class Comparison {
 public:
  using Check = std::function<Verdict()>;
  // A part of the reader, and a part of the writer.
  using Question = std::pair<const void*, const void*>;

  // Past a limit, the verdict is unknown.
  Outcome run(const Check& check);

  Verdict no(std::string_view reason);
  // Ends the whole comparison, whose verdict is then unknown.
  [[noreturn]] static void give_up(const std::string& reason);

  // Runs the check one field further down.
  Verdict at(std::string_view field, const Check& check);
  Verdict deeper(const Check& check);
  // Answers each question once. While it is open, a recursive schema may assume a yes.
  Verdict once(const Question& question, const Check& check);
  // The best verdict of `count` ways to match. If one passes, the others' reasons are dropped.
  Verdict any(std::size_t count, const std::function<Verdict(std::size_t)>& check);
  // Runs a check whose reasons are of no interest.
  Verdict quietly(const Check& check);
  void spend(std::size_t steps = 1);

 private:
  std::vector<std::string_view> path_;
  std::vector<std::string> reasons_;
  std::map<Question, Verdict> answers_;
  std::set<Question> explained_;
  // The questions whose answer is yes, in the order asked.
  std::vector<Question> assumed_;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
  bool is_quiet_ = false;
};

}  // namespace mini_broker::registry
