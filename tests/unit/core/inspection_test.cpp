#include "mini_broker/core/topology/inspection.hpp"

#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

class Inspection : public testing::Test, public Script {};

TEST_F(Inspection, NamesTheRecordsThatItRejectsAndSeesARetryOnce) {
  create_topic("bound");
  const auto inspector = std::make_shared<Inspector>(Inspector{.rejects = true, .fails = false});
  inspector->objections = [](const Message& record) {
    return std::vector<std::string>(record.value == "bad" ? 1 : 0, "it is bad");
  };
  broker.inspectors.emplace("bound", inspector);
  const auto reply = produce({"writer"}, {"bound", 0}, batch({"good", "bad"})).get();
  const auto& answer = reply.responses.at(0).partition_responses.at(0);
  EXPECT_EQ(answer.error_code, ErrorCode::invalid_record);
  ASSERT_EQ(answer.record_errors.size(), 1);
  EXPECT_EQ(answer.record_errors[0].batch_index, 1);
  EXPECT_EQ(answer.record_errors[0].batch_index_error_message, "it is bad");
  EXPECT_EQ(answer.log_start_offset, 0);

  protocol::BatchHeader idempotent;
  idempotent.producer_id = 7;
  idempotent.producer_epoch = 0;
  idempotent.base_sequence = 0;
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_EQ(produce({"writer"}, {"bound", 0}, batch({"good"}, idempotent)).error(),
              ErrorCode::none);
  idempotent.base_sequence = 5;
  EXPECT_EQ(produce({"writer"}, {"bound", 0}, batch({"bad"}, idempotent)).error(),
            ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(inspector->checked, 3);
}

}  // namespace
}  // namespace mini_broker
