#pragma once

#include <stop_token>

#include "examples/explore/cases/ledger.hpp"
#include "tests/support/handle.hpp"

// Each service passes its test as long as nothing goes wrong. Its name is that of its mistake.
enum class Version { faulty, fixed };

struct Deployment {
  Version version;
  support::Settings settings;
  Ledger& ledger;
  std::stop_token stop;

  [[nodiscard]] bool fixed() const { return version == Version::fixed; }
};

// These read "orders" and book each one.
void no_commit_on_revoke(const Deployment& app);
void offsets_stored_after_revoke(const Deployment& app);
void batch_kept_across_revoke(const Deployment& app);
void offsets_stored_before_the_work(const Deployment& app);
void commit_before_processing(const Deployment& app);
void commit_errors_ignored(const Deployment& app);
void commit_errors_fatal(const Deployment& app);
void deduplication_dropped_on_revoke(const Deployment& app);
void resumes_at_the_last_record(const Deployment& app);
void never_resumed_after_revoke(const Deployment& app);

// These write the values "0" to `count` - 1 to "orders".
void retries_without_idempotence(Version version, const support::Settings& settings, int count);
void delivery_reports_ignored(Version version, const support::Settings& settings, int count);
