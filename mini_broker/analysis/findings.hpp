#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>

#include <mini_broker/report.hpp>

#include "mini_broker/analysis/ranges.hpp"

namespace mini_broker {

// Collects what the checks find, and which of them had anything to look at.
class Findings {
 public:
  void looked(Check check) { looked_ |= 1U << static_cast<unsigned>(check); }
  // The check met something that it cannot judge.
  void doubt(Check check) { doubted_.insert(check); }
  [[nodiscard]] bool doubts(Check check) const { return doubted_.contains(check); }
  // Whether any check on consumers, as opposed to producers, had something to look at.
  [[nodiscard]] bool looked_at_a_group() const;

  // Findings from now on cite this action, unless it only prepares, paces or heals a fault.
  void note_action(const Event& action);

  // Reads "<records> of <partition> <predicate>". `about` gives the group and partition,
  // and null causes are left out. Records that go on from the check's last finding extend it.
  void add(Check check, const Event& about, Range records, const std::string& predicate,
           std::initializer_list<const Event*> causes);
  // With a whole sentence.
  void add(Check check, const Event& about, const std::string& message,
           std::initializer_list<const Event*> causes);

  Report report(bool partial) &&;

 private:
  struct Entry {
    Finding finding;
    std::string predicate;
  };

  Entry* start(Check check, const Event& about, std::initializer_list<const Event*> causes);

  std::map<Check, std::vector<Entry>> entries_;
  unsigned looked_ = 0;
  const Event* last_fault_ = nullptr;
  std::set<Check> doubted_;
};

}  // namespace mini_broker
