#pragma once

#include <stop_token>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

// Writes one record to "invoices" for each record of "orders", in a transaction each.
class InvoiceService {
 public:
  enum class Offsets {
    // The mistake: the output is atomic, but the input's offset is no part of it.
    committed_afterwards,
    sent_to_the_transaction,
  };

  InvoiceService(const support::Settings& settings, Offsets offsets);

  void run(const std::stop_token& stop);

 private:
  // Whether the transaction committed.
  bool invoice(const support::Received& order);
  rd_kafka_error_t* send_offset(const support::Received& order);

  Offsets offsets_;
  support::Consumer consumer_;
  support::Producer producer_;
};
