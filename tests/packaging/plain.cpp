#include <mini_broker/cluster.hpp>

int main() {
  mini_broker::Cluster kafka;
  kafka.create_topic("orders").append(mini_broker::numbered(3));
  return kafka.records({"orders", 0}).size() == 3 ? 0 : 1;
}
