#pragma once

#include <cstdint>
#include <map>

#include <mini_broker/snapshot.hpp>

namespace mini_broker {

class Broker;

// Fails the test if topology or assignment changes while a guard stands.
class Guards {
 public:
  explicit Guards(Broker& broker) : broker_(broker) {}

  int add(SourceLine where);
  void remove(int id) { guards_.erase(id); }
  void review();

 private:
  struct Standing {
    Snapshot layout;
    SourceLine where;
  };

  Broker& broker_;
  std::map<int, Standing> guards_;
  int added_ = 0;
  std::int64_t reviewed_through_ = 0;
};

}  // namespace mini_broker
