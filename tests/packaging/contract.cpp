#include <mini_broker/pact.hpp>

int main() {
  using namespace mini_broker::pact;
  const Pact pact = PactBuilder({"mail", "1", "orders"}).expects("an id").json(uuid()).build();
  return pact.interactions().front().matches({.value = "7"}) ? 1 : 0;
}
