// librdkafka uses C11 threads. ThreadSanitizer does not intercept those, and crashes on a thread
// that it has not seen start, so these put them on the POSIX calls that it knows.
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace {

static_assert(sizeof(mtx_t) == sizeof(pthread_mutex_t) && sizeof(cnd_t) == sizeof(pthread_cond_t));

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

int c11_result(int error) {
  if (error == 0) return thrd_success;
  return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

struct Start {
  thrd_start_t function;
  void* argument;
};

void* run(void* given) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(given));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how a POSIX thread returns a number.
  return reinterpret_cast<void*>(std::intptr_t{start.function(start.argument)});
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,*-reserved-identifier,*-identifier-naming)
extern "C" {

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return c11_result(pthread_create(thread, nullptr, run, new Start{function, argument}));
}

int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(returned));
  return c11_result(error);
}

int thrd_detach(thrd_t thread) { return c11_result(pthread_detach(thread)); }
int mtx_lock(mtx_t* mutex) { return c11_result(pthread_mutex_lock(posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return c11_result(pthread_mutex_unlock(posix(mutex))); }
void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(posix(mutex)); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return c11_result(pthread_cond_wait(posix(condition), posix(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return c11_result(pthread_cond_timedwait(posix(condition), posix(mutex), until));
}

// librdkafka is not instrumented, so its atomics are invisible and its own memory seems to race.
const char* __tsan_default_suppressions() { return "race:librdkafka.so\ndeadlock:librdkafka.so\n"; }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,*-reserved-identifier,*-identifier-naming)
