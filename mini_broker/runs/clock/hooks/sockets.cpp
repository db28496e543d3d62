#include "mini_broker/runs/clock/hooks/sockets.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <string_view>

#include "mini_broker/runs/clock/hooks/polling.hpp"
#include "mini_broker/runs/clock/hooks/replies.hpp"
#include "mini_broker/runs/clock/hooks/timers.hpp"
#include "mini_broker/runs/clock/hooks/waiting.hpp"

namespace mini_broker::virtual_time {
namespace {

// How long a connection is taken to be in use after its last traffic, where we cannot tell.
constexpr Nanos linger = second;
// How long after a refused connection the program is taken to be waiting for that server to start.
constexpr Nanos retry_time = 2 * second;
// How long a server that speaks first may take to.
constexpr Nanos greeting_time = 5 * second;

enum class Leads : std::uint8_t {
  unknown,
  nowhere,  // It is no socket.
  to_pair,  // To the other end of a socketpair.
  inside,   // To the cluster, or to a process on this clock.
  to_server,
  to_client,
  datagrams,
  listens,
};

// What is known of one descriptor. Threads that share a socket may race on the plain fields, at
// the cost of some time at the real pace.
struct Link {
  [[nodiscard]] bool is_outside() const {
    const Leads to = leads;
    return to == Leads::to_server || to == Leads::to_client || to == Leads::datagrams;
  }

  std::atomic<Leads> leads;
  // Its last traffic was a request, or what it read was only a part of the reply.
  std::atomic<bool> awaits_reply;
  // The program has shown that it reads this socket.
  std::atomic<bool> is_read;
  // A thread that sent no request, or an event loop, waits for it.
  std::atomic<bool> is_watched;
  bool has_had_traffic;
  bool has_timeout;
  std::uint16_t port;
  const Member* writer;
  Nanos last_traffic;
  Page* page;
  std::atomic<PaceSlot*> pace;
  ReplyReader replies;
};

std::array<Link, 65536> links;
std::atomic<int> links_used;

Link* link_at(int descriptor) {
  return descriptor >= 0 && descriptor < std::ssize(links) ? &links[descriptor] : nullptr;
}

struct Address {
  bool read(int (*call)(int, sockaddr*, socklen_t*), int descriptor) {
    return call(descriptor, &any, &length) == 0;
  }
  [[nodiscard]] bool is_ip() const { return any.sa_family == AF_INET || any.sa_family == AF_INET6; }
  [[nodiscard]] std::uint16_t port() const { return ntohs(v4.sin_port); }
  [[nodiscard]] bool has_host_of(const Address& other) const {
    return any.sa_family == AF_INET ? v4.sin_addr.s_addr == other.v4.sin_addr.s_addr
                                    : IN6_ARE_ADDR_EQUAL(&v6.sin6_addr, &other.v6.sin6_addr);
  }

  union {
    sockaddr_storage storage{};
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  };
  socklen_t length = sizeof(sockaddr_storage);
};

int socket_option(int descriptor, int name) {
  int value = 0;
  socklen_t length = sizeof value;
  getsockopt(descriptor, SOL_SOCKET, name, &value, &length);
  return value;
}

void keep_pace(Member& member, Link& link) {
  Nanos until = 0;
  if (link.awaits_reply && link.is_read) {
    until = never;
  } else if (link.leads != Leads::datagrams && (link.is_watched || !link.has_had_traffic)) {
    until = link.last_traffic + linger;
  }
  if (link.pace == nullptr && until != 0 && link.page == member.page)
    link.pace = member.claim_pace();
  PaceSlot* pace = link.pace;
  if (pace != nullptr && link.page == member.page) pace->until = until;
}

// `peer` is null if the socket has none.
void classify(Member& member, Link& link, int descriptor, const Address* peer, bool was_accepted) {
  raise_to(links_used, descriptor + 1);
  link.page = member.page;
  Address own;
  const bool is_socket = own.read(getsockname, descriptor);
  const bool is_unnamed = peer != nullptr && peer->length <= sizeof(sa_family_t) && !was_accepted;
  const bool is_stream = is_socket && socket_option(descriptor, SO_TYPE) != SOCK_DGRAM;
  if (!is_socket || (peer == nullptr && is_stream) || descriptor == STDOUT_FILENO ||
      descriptor == STDERR_FILENO) {
    link.leads = Leads::nowhere;
    return;
  }
  if (is_unnamed) {
    link.leads = Leads::to_pair;
    return;
  }
  if (is_stream && own.is_ip() && own.has_host_of(*peer) &&
      (was_accepted
           ? member.page->find_caller(Caller::ports_of(peer->port(), own.port())) != nullptr
           : member.page->served[peer->port()].load())) {
    // Nagle's algorithm would keep a request back for 40 ms of real time, where nobody sees it.
    const int on = 1;
    MINI_BROKER_REAL(setsockopt)(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    link.port = own.port();
    link.leads = Leads::inside;
    return;
  }
  constexpr int dns_port = 53;
  const bool has_replies =
      is_stream || (peer != nullptr && peer->is_ip() && peer->port() == dns_port);
  link.last_traffic = real_now();
  link.leads = !has_replies ? Leads::datagrams : was_accepted ? Leads::to_client : Leads::to_server;
}

// Null unless it is a socket that matters. One that was inherited or copied is first seen here.
Link* link_of(Member& member, int descriptor) {
  Link* link = link_at(descriptor);
  if (link == nullptr) return nullptr;
  if (link->leads == Leads::unknown && !borrows_memory()) {
    const KeptErrno kept;
    Address peer;
    classify(member, *link, descriptor, peer.read(getpeername, descriptor) ? &peer : nullptr,
             false);
  }
  const Leads to = link->leads;
  return to == Leads::inside || to == Leads::to_pair || link->is_outside() ? link : nullptr;
}

// Returns whether the thread waits for a reply to what it wrote itself.
bool note_listening(Member& member, Link& link, bool is_only_concern) {
  const bool is_own = is_only_concern && link.writer == &member &&
                      (link.has_had_traffic || real_now() < link.last_traffic + greeting_time);
  link.is_read = true;
  if (!is_own) link.is_watched = true;
  keep_pace(member, link);
  return is_own;
}

std::string_view first_bytes(const iovec* parts, std::size_t count, ssize_t moved) {
  if (count == 0 || moved <= 0) return {};
  return {static_cast<const char*>(parts->iov_base),
          std::min(parts->iov_len, static_cast<std::size_t>(moved))};
}

// Before the call, or another thread could read the reply first.
void note_sending(int descriptor, const iovec* parts, std::size_t count) {
  Member* member = Member::self();
  Link* link = member == nullptr ? nullptr : link_of(*member, descriptor);
  if (link == nullptr || !link->is_outside()) return;
  link->replies.wrote(first_bytes(parts, count, SSIZE_MAX));
  link->awaits_reply = link->leads == Leads::to_server;
  link->writer = link->leads == Leads::to_client ? nullptr : member;
  link->last_traffic = real_now();
  keep_pace(*member, *link);
  link->has_had_traffic = true;
}

void note_received(Link& link, const iovec* parts, std::size_t count, ssize_t received) {
  for (ssize_t left = received; count > 0 && left > 0; ++parts, --count) {
    const std::string_view bytes = first_bytes(parts, count, left);
    link.replies.read(bytes);
    left -= std::ssize(bytes);
  }
  link.awaits_reply = received > 0 && link.leads == Leads::to_server && link.replies.expects_more();
  link.has_had_traffic = true;
  link.last_traffic = real_now();
  if (received <= 0) link.is_watched = false;
}

template <class Call>
ssize_t receive_on(int descriptor, const iovec* parts, std::size_t count, int flags,
                   const Call& call) {
  Member* member = Member::self();
  if (member != nullptr && is_timer(descriptor)) wait_for_timer(*member, descriptor);
  Link* link = member == nullptr ? nullptr : link_of(*member, descriptor);
  if (link == nullptr) return call();
  const bool is_outside = link->is_outside();
  const bool awaits_reply = is_outside && note_listening(*member, *link, true);
  ssize_t received = 0;
  {
    // A socket's own timeout is real.
    const Wait wait(*member, {.is_outside = awaits_reply || link->has_timeout, .may_block = false});
    received = call();
  }
  if (!is_outside || (flags & MSG_PEEK) != 0) return received;
  if (received >= 0 || (errno != EAGAIN && errno != EINTR))
    note_received(*link, parts, (flags & MSG_TRUNC) != 0 ? 0 : count, received);
  keep_pace(*member, *link);
  return received;
}

void reset(Link& link) {
  link.awaits_reply = link.is_read = link.is_watched = false;
  link.has_had_traffic = link.has_timeout = false;
  link.port = 0;
  link.writer = nullptr;
  link.pace = nullptr;
  link.replies = {};
  link.leads = Leads::unknown;
}

int note_accepted(int descriptor) {
  Member* member = Member::self();
  forget_descriptor(descriptor);
  Link* link = link_at(descriptor);
  const KeptErrno kept;
  Address peer;
  if (member != nullptr && link != nullptr && peer.read(getpeername, descriptor))
    classify(*member, *link, descriptor, &peer, true);
  return descriptor;
}

}  // namespace

bool leads_inside(Member& member, int descriptor) {
  const Link* link = link_of(member, descriptor);
  return link != nullptr && link->leads == Leads::inside;
}

bool note_waiting(Member& member, std::span<const pollfd> polled) {
  const bool includes_cluster =
      std::ranges::any_of(polled, [&](const pollfd& one) { return leads_inside(member, one.fd); });
  bool is_outside = false;
  for (const pollfd& one : polled) {
    Link* link = link_of(member, one.fd);
    if (link == nullptr || !link->is_outside()) continue;
    // It is connecting, or the other side is slow to read.
    if ((one.events & POLLOUT) != 0) is_outside = true;
    if ((one.events & POLLIN) != 0 && note_listening(member, *link, !includes_cluster))
      is_outside = true;
  }
  return is_outside;
}

void forget_descriptor(int descriptor) {
  forget_timer(descriptor);
  Link* link = link_at(descriptor);
  if (link == nullptr || (link->leads == Leads::unknown && !link->has_timeout) || borrows_memory())
    return;
  // The page of another thread's clock may be gone.
  Member* member = Member::self();
  if (member != nullptr && member->page == link->page) {
    const KeptErrno kept;
    if (link->leads == Leads::to_server && !link->has_had_traffic &&
        !Address().read(getpeername, descriptor)) {
      raise_to(member->page->paced_until, real_now() + retry_time);
    }
    if (link->leads == Leads::listens) link->page->served[link->port] = false;
    if (PaceSlot* pace = link->pace.exchange(nullptr)) {
      pace->until = 0;
      pace->process = 0;
    }
  }
  reset(*link);
}

void forget_sockets() {
  for (Link& link : std::span(links.data(), links_used)) reset(link);
}

MINI_BROKER_HOOK int connect(int descriptor, const sockaddr* address, socklen_t length) {
  Member* member = Member::self();
  Link* link = link_at(descriptor);
  const int result = MINI_BROKER_REAL(connect)(descriptor, address, length);
  const bool has_begun = result == 0 || errno == EINPROGRESS || errno == ECONNREFUSED;
  if (member == nullptr || link == nullptr || !has_begun) return result;
  const KeptErrno kept;
  Address peer;
  peer.length = std::min(length, peer.length);
  std::memcpy(&peer.storage, address, peer.length);
  const bool has_timeout = link->has_timeout;
  forget_descriptor(descriptor);
  link->has_timeout = has_timeout;
  classify(*member, *link, descriptor, &peer, false);
  link->writer = member;
  if (link->leads == Leads::inside) {
    member->page->add_caller(Caller::ports_of(link->port, peer.port()), getpid(),
                             mix(member->slot->lineage, ++member->connections));
  } else if (link->is_outside()) {
    keep_pace(*member, *link);
  }
  return result;
}

MINI_BROKER_HOOK int listen(int descriptor, int backlog) noexcept {
  const int result = MINI_BROKER_REAL(listen)(descriptor, backlog);
  Member* member = result == 0 ? Member::self() : nullptr;
  Link* link = link_at(descriptor);
  Address own;
  if (member == nullptr || link == nullptr || !own.read(getsockname, descriptor) || !own.is_ip())
    return result;
  raise_to(links_used, descriptor + 1);
  link->page = member->page;
  link->port = own.port();
  link->leads = Leads::listens;
  member->page->served[own.port()] = true;
  return result;
}

MINI_BROKER_HOOK int accept(int listening, sockaddr* address, socklen_t* length) {
  return note_accepted(MINI_BROKER_REAL(accept)(listening, address, length));
}

MINI_BROKER_HOOK int accept4(int listening, sockaddr* address, socklen_t* length, int flags) {
  return note_accepted(MINI_BROKER_REAL(accept4)(listening, address, length, flags));
}

MINI_BROKER_HOOK int setsockopt(int descriptor, int level, int name, const void* value,
                                socklen_t length) noexcept {
  const int result = MINI_BROKER_REAL(setsockopt)(descriptor, level, name, value, length);
  Link* link = link_at(descriptor);
  if (result == 0 && link != nullptr && level == SOL_SOCKET && name == SO_RCVTIMEO)
    link->has_timeout = timerisset(static_cast<const timeval*>(value));
  return result;
}

MINI_BROKER_HOOK int epoll_ctl(int epoll, int operation, int descriptor,
                               epoll_event* event) noexcept {
  const int result = MINI_BROKER_REAL(epoll_ctl)(epoll, operation, descriptor, event);
  Member* member = result == 0 ? Member::self() : nullptr;
  Link* link = member == nullptr ? nullptr : link_of(*member, descriptor);
  if (link != nullptr && link->is_outside() && operation != EPOLL_CTL_DEL)
    note_listening(*member, *link, false);
  return result;
}

MINI_BROKER_HOOK int close(int descriptor) {
  forget_descriptor(descriptor);
  return MINI_BROKER_REAL(close)(descriptor);
}

MINI_BROKER_HOOK int dup2(int from, int to) noexcept {
  if (from != to) forget_descriptor(to);
  return MINI_BROKER_REAL(dup2)(from, to);
}

MINI_BROKER_HOOK ssize_t write(int descriptor, const void* bytes, size_t size) {
  const iovec part{const_cast<void*>(bytes), size};
  note_sending(descriptor, &part, 1);
  return MINI_BROKER_REAL(write)(descriptor, bytes, size);
}

MINI_BROKER_HOOK ssize_t writev(int descriptor, const iovec* parts, int count) {
  note_sending(descriptor, parts, count);
  return MINI_BROKER_REAL(writev)(descriptor, parts, count);
}

MINI_BROKER_HOOK ssize_t sendto(int descriptor, const void* bytes, size_t size, int flags,
                                const sockaddr* address, socklen_t length) {
  const iovec part{const_cast<void*>(bytes), size};
  note_sending(descriptor, &part, 1);
  return MINI_BROKER_REAL(sendto)(descriptor, bytes, size, flags, address, length);
}

MINI_BROKER_HOOK ssize_t send(int descriptor, const void* bytes, size_t size, int flags) {
  return sendto(descriptor, bytes, size, flags, nullptr, 0);
}

MINI_BROKER_HOOK ssize_t sendmsg(int descriptor, const msghdr* message, int flags) {
  note_sending(descriptor, message->msg_iov, message->msg_iovlen);
  return MINI_BROKER_REAL(sendmsg)(descriptor, message, flags);
}

MINI_BROKER_HOOK ssize_t read(int descriptor, void* bytes, size_t size) {
  const iovec part{bytes, size};
  return receive_on(descriptor, &part, 1, 0,
                    [&] { return MINI_BROKER_REAL(read)(descriptor, bytes, size); });
}

MINI_BROKER_HOOK ssize_t readv(int descriptor, const iovec* parts, int count) {
  return receive_on(descriptor, parts, count, 0,
                    [&] { return MINI_BROKER_REAL(readv)(descriptor, parts, count); });
}

MINI_BROKER_HOOK ssize_t recvfrom(int descriptor, void* bytes, size_t size, int flags,
                                  sockaddr* address, socklen_t* length) {
  const iovec part{bytes, size};
  return receive_on(descriptor, &part, 1, flags, [&] {
    return MINI_BROKER_REAL(recvfrom)(descriptor, bytes, size, flags, address, length);
  });
}

MINI_BROKER_HOOK ssize_t recv(int descriptor, void* bytes, size_t size, int flags) {
  return recvfrom(descriptor, bytes, size, flags, nullptr, nullptr);
}

MINI_BROKER_HOOK ssize_t recvmsg(int descriptor, msghdr* message, int flags) {
  return receive_on(descriptor, message->msg_iov, message->msg_iovlen, flags,
                    [&] { return MINI_BROKER_REAL(recvmsg)(descriptor, message, flags); });
}

// What _FORTIFY_SOURCE turns the calls into.
// NOLINTBEGIN(readability-identifier-naming)
MINI_BROKER_HOOK ssize_t __read_chk(int descriptor, void* bytes, size_t size, size_t room) {
  require_room(size, room);
  return read(descriptor, bytes, size);
}

MINI_BROKER_HOOK ssize_t __recv_chk(int descriptor, void* bytes, size_t size, size_t room,
                                    int flags) {
  require_room(size, room);
  return recv(descriptor, bytes, size, flags);
}

MINI_BROKER_HOOK ssize_t __recvfrom_chk(int descriptor, void* bytes, size_t size, size_t room,
                                        int flags, sockaddr* address, socklen_t* length) {
  require_room(size, room);
  return recvfrom(descriptor, bytes, size, flags, address, length);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace mini_broker::virtual_time
