#include <mini_broker/registry.hpp>

int main() {
  mini_broker::SchemaRegistry registry;
  const int id = registry.add("counts-value", {R"("int")"});
  return registry.decode(mini_broker::framed(id, "\x06")).json == "3" ? 0 : 1;
}
