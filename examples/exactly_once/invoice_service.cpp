#include "invoice_service.hpp"

using support::must;
using support::Owned;
using support::with;

namespace {

constexpr int call_timeout_ms = 30'000;

}  // namespace

InvoiceService::InvoiceService(const support::Settings& settings, Offsets offsets)
    : offsets_(offsets),
      consumer_(with(settings, {{"group.id", "invoicing"},
                                {"auto.offset.reset", "earliest"},
                                {"enable.auto.commit", "false"}})),
      producer_(with(settings, {{"transactional.id", "invoicing-1"}})) {}

void InvoiceService::run(const std::stop_token& stop) {
  must(rd_kafka_init_transactions(producer_.handle(), call_timeout_ms), "init_transactions");
  consumer_.subscribe({"orders"});
  while (const auto order = consumer_.poll(stop)) {
    if (!invoice(*order)) {
      // An abort undoes the output, but does not move the consumer back.
      consumer_.seek(order->partition, {order->offset});
    } else if (offsets_ == Offsets::committed_afterwards) {
      consumer_.commit(*order);
    }
  }
}

bool InvoiceService::invoice(const support::Received& order) {
  rd_kafka_t* producer = producer_.handle();
  must(rd_kafka_begin_transaction(producer), "begin_transaction");
  producer_.produce("invoices", mini_broker::Message{.value = order.value});
  producer_.flush();
  rd_kafka_error_t* error =
      offsets_ == Offsets::sent_to_the_transaction ? send_offset(order) : nullptr;
  if (error == nullptr) error = rd_kafka_commit_transaction(producer, call_timeout_ms);
  if (error == nullptr) return true;
  if (rd_kafka_error_txn_requires_abort(error) == 0) {
    must(error, "the transaction");
  } else {
    rd_kafka_error_destroy(error);
  }
  must(rd_kafka_abort_transaction(producer, call_timeout_ms), "abort_transaction");
  return false;
}

// The group's metadata lets the broker refuse a member that no longer owns the partition.
rd_kafka_error_t* InvoiceService::send_offset(const support::Received& order) {
  const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> offsets(
      rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(offsets.get(), order.partition.topic.c_str(),
                                    order.partition.partition)
      ->offset = order.offset + 1;
  const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> member(
      rd_kafka_consumer_group_metadata(consumer_.handle()));
  return rd_kafka_send_offsets_to_transaction(producer_.handle(), offsets.get(), member.get(),
                                              call_timeout_ms);
}
