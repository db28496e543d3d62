#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/codec.hpp"
#include "protocol/field.hpp"
#include "protocol/messages.hpp"

namespace mini_broker::protocol {
namespace {

// Each partition repeats its topic's name, so an endless name would multiply a request's size.
constexpr size_t longest_subject_topic = 256;

// Fields of other versions are at their defaults, so an empty name or a zero id names nothing.
class SubjectFinder {
 public:
  template <class T>
  void operator()(const char*, const T& value, Field field = {}) {
    find(value, field.subject);
  }

  template <class T>
  void find(const T& value, Subject subject) {
    if constexpr (HasFields<T>) {
      const bool inside_topic = has_topic();
      T::fields(value, *this);
      if (!inside_topic) close_topic();
    } else if constexpr (requires { note(value, subject); }) {
      if (subject != Subject::none) note(value, subject);
    }
  }

  template <class T>
  void find(const std::optional<T>& value, Subject subject) {
    if (value) find(*value, subject);
  }

  template <class T>
  void find(const std::vector<T>& values, Subject subject) {
    for (const T& value : values) {
      find(value, subject);
      if (subject == Subject::topic) close_topic();
    }
  }

  Subjects subjects;

 private:
  void note(const std::string& name, Subject subject);
  void note(const Uuid& id, Subject) { topic_.topic_id = id; }
  void note(int32_t partition, Subject);
  bool has_topic() const { return !topic_.topic.empty() || !topic_.topic_id.is_zero(); }
  void close_topic();

  Subjects::Partition topic_;
  bool topic_has_partitions_ = false;
};

void SubjectFinder::note(const std::string& name, Subject subject) {
  if (name.empty()) return;
  if (subject == Subject::group) subjects.groups.push_back(name);
  if (subject == Subject::topic) topic_.topic.assign(name, 0, longest_subject_topic);
  if (subject == Subject::member && subjects.member_id.empty()) subjects.member_id = name;
  if (subject == Subject::transaction && subjects.transactional_id.empty()) {
    subjects.transactional_id = name;
  }
}

void SubjectFinder::note(int32_t partition, Subject) {
  subjects.partitions.push_back({topic_.topic, topic_.topic_id, partition});
  topic_has_partitions_ = true;
}

void SubjectFinder::close_topic() {
  if (has_topic() && !topic_has_partitions_) note(-1, Subject::partition);
  topic_ = {};
  topic_has_partitions_ = false;
}

struct ErrorFinder {
  template <class T>
  void operator()(const char*, const T& value, Field = {}) {
    find(value);
  }

  template <class T>
  void find(const T& value) {
    if constexpr (HasFields<T>) T::fields(value, *this);
  }

  template <class T>
  void find(const std::optional<T>& value) {
    if (value) find(*value);
  }

  template <HasFields T>
  void find(const std::vector<T>& values) {
    for (const T& value : values) find(value);
  }

  void find(ErrorCode code) {
    if (error == ErrorCode::none) error = code;
  }

  ErrorCode error = ErrorCode::none;
};

}  // namespace

template <class Request>
Subjects subjects_of(const Request& request) {
  SubjectFinder finder;
  finder.find(request, Subject::none);
  return std::move(finder.subjects);
}

template <class Response>
ErrorCode first_error(const Response& response) {
  ErrorFinder finder;
  finder.find(response);
  return finder.error;
}

#define MINI_BROKER_INSTANTIATE(Api)                  \
  template Subjects subjects_of(const Api##Request&); \
  template ErrorCode first_error(const Api##Response&);
MINI_BROKER_FOR_EACH_API(MINI_BROKER_INSTANTIATE)
#undef MINI_BROKER_INSTANTIATE

}  // namespace mini_broker::protocol
