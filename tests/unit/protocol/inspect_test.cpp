#include <gtest/gtest.h>

#include <string>

#include "protocol/codec.hpp"
#include "protocol/messages.hpp"
#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

std::string spell(const Subjects& subjects) {
  std::string text;
  for (const auto& group : subjects.groups) text += "group " + group + "; ";
  if (!subjects.member_id.empty()) text += "member " + subjects.member_id + "; ";
  if (!subjects.transactional_id.empty()) text += "txn " + subjects.transactional_id + "; ";
  for (const auto& [topic, id, partition] : subjects.partitions) {
    text += topic + (id.is_zero() ? "" : "#" + std::to_string(id.bytes[0]));
    text += "/" + std::to_string(partition) + "; ";
  }
  return text;
}

TEST(Subjects, ListTheGroupTheMemberAndEachPartition) {
  const OffsetCommitRequest request{.group_id = "g",
                                    .member_id = "m",
                                    .topics = {{.name = "a", .partitions = {{0}, {2}}},
                                               {.name = "b"},
                                               {.topic_id = {{7}}, .partitions = {{1}}}}};
  EXPECT_EQ(spell(subjects_of(request)), "group g; member m; a/0; a/2; b/-1; #7/1; ");
}

TEST(Subjects, ComeFromListsOfNamesAndNumbers) {
  EXPECT_EQ(spell(subjects_of(DeleteTopicsRequest{.topic_names = {"a", "b"}})), "a/-1; b/-1; ");
  EXPECT_EQ(spell(subjects_of(DeleteGroupsRequest{{"g", "h"}})), "group g; group h; ");
  OffsetFetchRequest request{.groups = {{.group_id = "g"}, {.group_id = "h"}}};
  request.groups[0].topics->push_back({.name = "a", .partition_indexes = {3, 4}});
  EXPECT_EQ(spell(subjects_of(request)), "group g; group h; a/3; a/4; ");
}

TEST(Subjects, FollowTheTypeOfAKeyOrResource) {
  EXPECT_EQ(spell(subjects_of(FindCoordinatorRequest{.coordinator_key = "g"})), "group g; ");
  EXPECT_EQ(spell(subjects_of(FindCoordinatorRequest{.key_type = 1, .coordinator_keys = {"t"}})),
            "txn t; ");
  EXPECT_EQ(spell(subjects_of(AlterConfigsRequest{{{2, "a"}, {4, "1"}, {32, "g"}}})),
            "group g; a/-1; ");
}

TEST(Subjects, LeaveOutForgottenTopicsAndOtherMembers) {
  EXPECT_EQ(spell(subjects_of(FetchRequest{.forgotten_topics_data = {{"a", {}, {0}}}})), "");
  EXPECT_EQ(spell(subjects_of(SyncGroupRequest{.assignments = {{"other"}}})), "");
}

TEST(Subjects, DoNotRepeatAnEndlessTopicName) {
  const DescribeProducersRequest request{{{std::string(30000, 'a'), {0}}}};
  EXPECT_EQ(subjects_of(request).partitions.at(0).topic.size(), 256U);
}

TEST(FirstError, IsTheFirstAtAnyDepth) {
  OffsetCommitResponse reply{.topics = {{.partitions = {{0}}}}};
  EXPECT_EQ(first_error(reply), ErrorCode::none);
  reply.topics.push_back(
      {.partitions = {{0, ErrorCode::illegal_generation}, {1, ErrorCode::not_coordinator}}});
  EXPECT_EQ(first_error(reply), ErrorCode::illegal_generation);
}

TEST(ErrorResponse, FailsAFetchByPartitionOnly) {
  const FetchRequest request{.topics = {{.topic = "a", .topic_id = {{7}}, .partitions = {{3}}}}};
  const FetchResponse reply = error_response(request, ErrorCode::not_leader_or_follower);
  EXPECT_EQ(reply.error_code, ErrorCode::none);
  EXPECT_EQ(reply.responses.at(0).topic, "a");
  EXPECT_TRUE(reply.responses.at(0).topic_id == request.topics[0].topic_id);
  const auto& partition = reply.responses.at(0).partitions.at(0);
  EXPECT_EQ(partition.partition_index, 3);
  EXPECT_EQ(partition.error_code, ErrorCode::not_leader_or_follower);
  EXPECT_EQ(partition.high_watermark, -1);
}

TEST(ErrorResponse, NeverClaimsACommittedOffset) {
  OffsetFetchRequest request;
  request.topics->push_back({.name = "a", .partition_indexes = {3}});
  const auto reply = error_response(request, ErrorCode::not_coordinator);
  EXPECT_EQ(reply.topics.at(0).partitions.at(0).committed_offset, -1);
}

}  // namespace

}  // namespace mini_broker::protocol
