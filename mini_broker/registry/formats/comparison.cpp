#include "mini_broker/registry/formats/comparison.hpp"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/text.hpp"
#include "mini_broker/registry/formats/limits.hpp"

namespace mini_broker::registry {
namespace {

constexpr std::size_t max_reasons = 20;
constexpr std::string_view as_elsewhere = "the same two types fail here as elsewhere";

class Undecided : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace

Outcome Comparison::run(const Check& check) {
  try {
    const Verdict verdict = check();
    return {verdict, std::move(reasons_)};
  } catch (const Undecided& cause) {
    return {Verdict::unknown, {cause.what()}};
  }
}

void Comparison::give_up(const std::string& reason) { throw Undecided(reason); }

Verdict Comparison::no(std::string_view reason) {
  if (is_quiet_ || reasons_.size() == max_reasons) return Verdict::no;
  spend(path_.size());
  std::string text = "$";
  for (const std::string_view field : path_) text += '.' + printable(field.substr(0, 80));
  text.append(": ").append(reason);
  if (std::ranges::count(reasons_, text) == 0) reasons_.push_back(std::move(text));
  return Verdict::no;
}

Verdict Comparison::at(std::string_view field, const Check& check) {
  path_.push_back(field);
  const Verdict verdict = check();
  path_.pop_back();
  return verdict;
}

Verdict Comparison::deeper(const Check& check) {
  spend();
  if (++depth_ > max_comparison_depth) {
    throw Undecided(fmt::format("the comparison goes more than {} deep", max_comparison_depth));
  }
  const Verdict verdict = check();
  --depth_;
  return verdict;
}

Verdict Comparison::once(const Question& question, const Check& check) {
  const auto [answer, is_new] = answers_.emplace(question, Verdict::yes);
  if (!is_new) {
    spend();
    if (answer->second == Verdict::yes) return Verdict::yes;
    if (is_quiet_ || explained_.contains(question)) return no(as_elsewhere);
  }
  if (!is_quiet_) explained_.insert(question);
  const std::size_t earlier = assumed_.size();
  assumed_.push_back(question);
  // A no that was found quietly is asked again only for its reasons.
  Verdict verdict = deeper(check);
  if (!is_new && verdict == Verdict::yes) verdict = no(as_elsewhere);
  if (verdict != Verdict::yes) {
    // Answers found while this question was open may have assumed a yes to it, so forget them.
    for (; assumed_.size() > earlier; assumed_.pop_back()) answers_.erase(assumed_.back());
    answers_[question] = verdict;
  }
  return verdict;
}

Verdict Comparison::any(std::size_t count, const std::function<Verdict(std::size_t)>& check) {
  const std::size_t earlier = reasons_.size();
  Verdict best = Verdict::no;
  for (std::size_t index = 0; index < count && best != Verdict::yes; ++index) {
    spend();
    best = std::max(best, check(index));
  }
  if (best == Verdict::yes) reasons_.resize(earlier);
  return best;
}

Verdict Comparison::quietly(const Check& check) {
  const bool was_quiet = std::exchange(is_quiet_, true);
  const Verdict verdict = check();
  is_quiet_ = was_quiet;
  return verdict;
}

void Comparison::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > max_steps) {
    throw Undecided(fmt::format("the comparison takes more than {} steps", max_steps));
  }
}

}  // namespace mini_broker::registry
