// The driver for librdkafka. It is built on 2.0.2 and also runs with the current library.
// ../driver.py gives the protocol. Admin calls leak their small arguments, which keeps them short.
#include <array>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include <librdkafka/rdkafka.h>
#include <nlohmann/json.hpp>

namespace {

using nlohmann::json;
using Client = std::unique_ptr<rd_kafka_t, decltype(&rd_kafka_destroy)>;
using Partitions = rd_kafka_topic_partition_list_t;

constexpr int forever = -1;

void write_line(const json& line) {
  static std::mutex output;
  const std::lock_guard lock(output);
  std::cout << line << '\n' << std::flush;
}

struct Command {
  json fields;
  std::atomic<bool> stopped = false;
  rd_kafka_resp_err_t delivery_error = RD_KAFKA_RESP_ERR_NO_ERROR;

  const char* text(const char* name) const {
    return fields.at(name).get_ref<const std::string&>().c_str();
  }
  bool is(const char* name, const char* value) const { return fields.at(name) == value; }
  void emit(const char* event, const json& value) const {
    write_line({{"id", fields.at("id")}, {event, value}});
  }
};

void check(rd_kafka_resp_err_t error) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error(rd_kafka_err2str(error));
}

void check(const rd_kafka_error_t* error) {
  if (error != nullptr) throw std::runtime_error(rd_kafka_error_string(error));
}

void on_delivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* command) {
  if (message->err != 0) static_cast<Command*>(command)->delivery_error = message->err;
}

void on_rebalance(rd_kafka_t* client, rd_kafka_resp_err_t kind, Partitions* list, void* command) {
  const bool assigned = kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  json numbers = json::array();
  for (int i = 0; i < list->cnt; ++i) numbers.push_back(list->elems[i].partition);
  static_cast<Command*>(command)->emit(assigned ? "assigned" : "revoked", numbers);
  if (rd_kafka_rebalance_protocol(client) == std::string("COOPERATIVE")) {
    (assigned ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(client, list);
  } else {
    rd_kafka_assign(client, assigned ? list : nullptr);
  }
}

Client new_client(rd_kafka_type_t type, const json& settings, Command& command) {
  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] : settings.get<std::map<std::string, std::string>>()) {
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size()) != 0) {
      throw std::runtime_error(error.data());
    }
  }
  rd_kafka_conf_set_opaque(conf, &command);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
  if (type == RD_KAFKA_CONSUMER) rd_kafka_conf_set_rebalance_cb(conf, on_rebalance);
  Client client(rd_kafka_new(type, conf, error.data(), error.size()), rd_kafka_destroy);
  if (!client) throw std::runtime_error(error.data());
  return client;
}

Client new_producer(json settings, Command& command) {
  const bool transactional = command.fields.contains("transactional_id");
  if (transactional) settings["transactional.id"] = command.text("transactional_id");
  Client producer = new_client(RD_KAFKA_PRODUCER, settings, command);
  if (transactional) check(rd_kafka_init_transactions(producer.get(), forever));
  return producer;
}

auto list_of(const char* topic, int partition, std::int64_t offset) {
  Partitions* list = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(list, topic, partition)->offset = offset;
  return std::shared_ptr<Partitions>(list, rd_kafka_topic_partition_list_destroy);
}

void send(rd_kafka_t* producer, const char* topic, const json& record) {
  std::string key = record.at("key");
  std::string value = record.at("value");
  const std::string header = record.at("header");
  check(rd_kafka_producev(producer, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_PARTITION(0),
                          RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                          RD_KAFKA_V_KEY(key.data(), key.size()),
                          RD_KAFKA_V_VALUE(value.data(), value.size()),
                          RD_KAFKA_V_HEADER("h", header.c_str(), -1), RD_KAFKA_V_END));
}

void produce(Command& command) {
  json settings = command.fields.at("settings");
  settings["compression.type"] = command.text("codec");
  const bool transactional = command.fields.contains("transactional_id");
  const Client client = new_producer(settings, command);
  rd_kafka_t* producer = client.get();
  for (const json& batch : command.fields.at("batches")) {
    if (transactional) check(rd_kafka_begin_transaction(producer));
    for (const json& record : batch.at("records")) send(producer, command.text("topic"), record);
    check(rd_kafka_flush(producer, forever));
    check(command.delivery_error);
    if (batch.at("abort")) {
      check(rd_kafka_abort_transaction(producer, forever));
    } else if (transactional) {
      check(rd_kafka_commit_transaction(producer, forever));
    }
  }
}

json record_of(const rd_kafka_message_t& message) {
  const auto text = [](const void* data, std::size_t size) {
    return std::string(static_cast<const char*>(data), size);
  };
  rd_kafka_headers_t* headers = nullptr;
  const void* header = nullptr;
  std::size_t header_size = 0;
  check(rd_kafka_message_headers(&message, &headers));
  check(rd_kafka_header_get_last(headers, "h", &header, &header_size));
  return {{"partition", message.partition},
          {"offset", message.offset},
          {"key", text(message.key, message.key_len)},
          {"value", text(message.payload, message.len)},
          {"header", text(header, header_size)}};
}

void forward(const Command& command, rd_kafka_t* consumer, rd_kafka_t* producer,
             const rd_kafka_message_t& message) {
  const auto position = list_of(command.text("topic"), message.partition, message.offset + 1);
  const std::shared_ptr<rd_kafka_consumer_group_metadata_t> group(
      rd_kafka_consumer_group_metadata(consumer), rd_kafka_consumer_group_metadata_destroy);
  check(rd_kafka_begin_transaction(producer));
  send(producer, command.text("forward_to"), record_of(message));
  check(rd_kafka_send_offsets_to_transaction(producer, position.get(), group.get(), forever));
  check(rd_kafka_commit_transaction(producer, forever));
}

void consume(Command& command) {
  json settings = command.fields.at("settings");
  settings.update({{"group.id", command.text("group")},
                   {"auto.offset.reset", "earliest"},
                   {"enable.auto.commit", "false"}});
  if (command.is("protocol", "cooperative")) {
    settings["partition.assignment.strategy"] = "cooperative-sticky";
  }
  const Client forwarder = command.fields.contains("forward_to")
                               ? new_producer(command.fields.at("producer_settings"), command)
                               : Client(nullptr, rd_kafka_destroy);
  const Client client = new_client(RD_KAFKA_CONSUMER, settings, command);
  rd_kafka_t* consumer = client.get();
  check(rd_kafka_poll_set_consumer(consumer));
  check(rd_kafka_subscribe(consumer, list_of(command.text("topic"), -1, 0).get()));
  while (!command.stopped) {
    const std::unique_ptr<rd_kafka_message_t, decltype(&rd_kafka_message_destroy)> message(
        rd_kafka_consumer_poll(consumer, 50), rd_kafka_message_destroy);
    if (!message) continue;
    if (message->err != 0) {
      command.emit("note", rd_kafka_message_errstr(message.get()));
      continue;
    }
    command.emit("record", record_of(*message));
    if (forwarder) {
      forward(command, consumer, forwarder.get(), *message);
    } else if (const auto error = rd_kafka_commit_message(consumer, message.get(), 0)) {
      command.emit("note", rd_kafka_err2str(error));
    }
  }
  check(rd_kafka_consumer_close(consumer));
}

json administer(Command& command) {
  const Client client = new_client(RD_KAFKA_PRODUCER, command.fields.at("settings"), command);
  const std::shared_ptr<rd_kafka_queue_t> queue(rd_kafka_queue_new(client.get()),
                                                rd_kafka_queue_destroy);
  std::shared_ptr<rd_kafka_event_t> reply;
  std::size_t count = 0;
  // Makes an admin call on one item, and gives the reply's part about that item.
  const auto call = [&](auto request, auto* item, auto parts_of) {
    request(client.get(), &item, 1, nullptr, queue.get());
    reply.reset(rd_kafka_queue_poll(queue.get(), forever), rd_kafka_event_destroy);
    check(rd_kafka_event_error(reply.get()));
    return parts_of(reply.get(), &count)[0];
  };
  if (command.is("op", "group_members")) {
    const auto* group = call(rd_kafka_DescribeConsumerGroups, command.text("group"),
                             rd_kafka_DescribeConsumerGroups_result_groups);
    check(rd_kafka_ConsumerGroupDescription_error(group));
    json clients = json::array();
    for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(group); ++i) {
      clients.push_back(
          rd_kafka_MemberDescription_client_id(rd_kafka_ConsumerGroupDescription_member(group, i)));
    }
    return clients;
  }
  if (command.is("op", "group_offset")) {
    const auto* group = call(rd_kafka_ListConsumerGroupOffsets,
                             rd_kafka_ListConsumerGroupOffsets_new(command.text("group"), nullptr),
                             rd_kafka_ListConsumerGroupOffsets_result_groups);
    check(rd_kafka_group_result_error(group));
    return rd_kafka_group_result_partitions(group)->elems[0].offset;
  }
  const char* topic = command.text("topic");
  const int partitions = command.fields.value("partitions", 0);
  rd_kafka_ConfigResource_t* resource = rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
  if (command.is("op", "create_topic")) {
    check(rd_kafka_topic_result_error(call(rd_kafka_CreateTopics,
                                           rd_kafka_NewTopic_new(topic, partitions, 3, nullptr, 0),
                                           rd_kafka_CreateTopics_result_topics)));
  } else if (command.is("op", "grow_topic")) {
    check(rd_kafka_topic_result_error(
        call(rd_kafka_CreatePartitions, rd_kafka_NewPartitions_new(topic, partitions, nullptr, 0),
             rd_kafka_CreatePartitions_result_topics)));
  } else if (command.is("op", "delete_topic")) {
    check(rd_kafka_topic_result_error(call(rd_kafka_DeleteTopics, rd_kafka_DeleteTopic_new(topic),
                                           rd_kafka_DeleteTopics_result_topics)));
  } else if (command.is("op", "set_config")) {
    check(
        rd_kafka_ConfigResource_set_config(resource, command.text("name"), command.text("value")));
    check(rd_kafka_ConfigResource_error(
        call(rd_kafka_AlterConfigs, resource, rd_kafka_AlterConfigs_result_resources)));
  } else if (command.is("op", "get_config")) {
    const auto** entries = rd_kafka_ConfigResource_configs(
        call(rd_kafka_DescribeConfigs, resource, rd_kafka_DescribeConfigs_result_resources),
        &count);
    for (std::size_t i = 0; i < count; ++i) {
      if (command.is("name", rd_kafka_ConfigEntry_name(entries[i]))) {
        return rd_kafka_ConfigEntry_value(entries[i]);
      }
    }
  } else if (command.is("op", "delete_records")) {
    const auto before = list_of(topic, 0, command.fields.at("before"));
    check(call(rd_kafka_DeleteRecords, rd_kafka_DeleteRecords_new(before.get()),
               [](auto* result, auto*) {
                 return rd_kafka_DeleteRecords_result_offsets(result)->elems;
               })
              .err);
  }
  return nullptr;
}

void run(Command& command) {
  try {
    json result;
    if (command.is("op", "produce")) {
      produce(command);
    } else if (command.is("op", "consume")) {
      consume(command);
    } else {
      result = administer(command);
    }
    command.emit("done", result);
  } catch (const std::exception& error) {
    command.emit("error", error.what());
  }
}

}  // namespace

int main() {
  std::cin.tie(nullptr);
  write_line({{"version", rd_kafka_version_str()}});
  std::map<int, Command> commands;
  for (std::string line; std::getline(std::cin, line);) {
    json fields = json::parse(line);
    Command& command = commands[fields.at("id")];
    if (fields.at("op") == "stop") {
      command.stopped = true;
    } else {
      command.fields = std::move(fields);
      std::thread(run, std::ref(command)).detach();
    }
  }
  std::_Exit(0);
}
