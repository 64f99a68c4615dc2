// Part of tickmark_capture.h: TCP and UDP. MIT licence.

#ifndef TICKMARK_SOCKET_H
#define TICKMARK_SOCKET_H

#include "tickmark_channel.h"

// It fits one Ethernet frame.
#define TICKMARK_PACKET_BYTES_ 1400

// ---- What each console defines ----

// Gives 0, or the system's code for the failure. It sets `has_network` if the network was not up.
static inline int32_t tickmark_network_start_(tickmark_channel_ *channel);
static inline void tickmark_network_stop_(tickmark_channel_ *channel);

// A console that lacks BSD's calls defines these too. None waits, and a failure is a negated errno.
static inline int tickmark_socket_new_(int type);
static inline int tickmark_socket_connect_(int descriptor, struct sockaddr_in *host);
// `host` is null on a connected socket.
static inline int32_t tickmark_socket_send_(int descriptor, const char *text, uint32_t length,
                                            struct sockaddr_in *host);
static inline void tickmark_socket_close_(int descriptor);

#ifndef TICKMARK_OWN_SOCKETS_

// libctru's fcntl leaves errno negative.
static inline int tickmark_socket_failure_(void) { return errno > 0 ? -errno : -EIO; }

static inline int tickmark_socket_new_(int type) {
  int descriptor = socket(AF_INET, type, 0);
  if (descriptor < 0) {
    return tickmark_socket_failure_();
  }
  if (fcntl(descriptor, F_SETFL, O_NONBLOCK) < 0) {
    int failure = tickmark_socket_failure_();
    close(descriptor);
    return failure;
  }
  if (type == SOCK_DGRAM) {
    // Only a broadcast needs this, and the 3DS allows those without it.
    int is_on = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_BROADCAST, &is_on, sizeof is_on);
  }
  return descriptor;
}

static inline int tickmark_socket_connect_(int descriptor, struct sockaddr_in *host) {
  return connect(descriptor, (struct sockaddr *)host, sizeof *host) < 0 ? tickmark_socket_failure_() : 0;
}

static inline int32_t tickmark_socket_send_(int descriptor, const char *text, uint32_t length,
                                            struct sockaddr_in *host) {
#ifdef MSG_NOSIGNAL
  const int flags = MSG_NOSIGNAL;
#else
  const int flags = 0;
#endif
  int32_t taken =
      (int32_t)(host ? sendto(descriptor, text, length, flags, (struct sockaddr *)host, sizeof *host)
                     : send(descriptor, text, length, flags));
  return taken < 0 ? tickmark_socket_failure_() : taken;
}

static inline void tickmark_socket_close_(int descriptor) { close(descriptor); }

#endif // TICKMARK_OWN_SOCKETS_

// ---- Either protocol ----

static inline struct sockaddr_in tickmark_host_of_(const tickmark_channel_ *channel) {
  struct sockaddr_in host;
  memset(&host, 0, sizeof host);
  host.sin_family = AF_INET;
  host.sin_port = htons((uint16_t)channel->target.number);
  host.sin_addr.s_addr = channel->target.address;
  return host;
}

// Four numbers with dots between, in the network's order, or else 0. inet_addr would take three
// numbers, and its error is the broadcast address.
static inline uint32_t tickmark_read_address_(const char *text) {
  uint32_t address = 0;
  for (int part = 0; part < 4; part++) {
    uint32_t number = 0, digits = 0;
    for (; *text >= '0' && *text <= '9' && digits < 3; digits++) {
      number = number * 10 + (uint32_t)(*text++ - '0');
    }
    if (digits == 0 || number > 255 || *text++ != (part < 3 ? '.' : '\0')) {
      return 0;
    }
    address = address << 8 | number;
  }
  return htonl(address);
}

static inline tickmark_target_ tickmark_host_at_(const char *address, uint16_t port) {
  return tickmark_target_of_(NULL, address ? tickmark_read_address_(address) : 0, port);
}

static inline tickmark_status tickmark_network_open_(tickmark_channel_ *channel) {
  channel->descriptor = -1;
  if (channel->target.address == 0 || channel->target.number == 0) {
    return TICKMARK_ERROR_BAD_ADDRESS;
  }
  channel->error = tickmark_network_start_(channel);
  return channel->error ? TICKMARK_ERROR_NO_NETWORK : TICKMARK_OK;
}

static inline void tickmark_hang_up_(tickmark_channel_ *channel) {
  if (channel->descriptor >= 0) {
    tickmark_socket_close_(channel->descriptor);
  }
  channel->descriptor = -1;
  channel->is_connected = 0;
}

static inline int tickmark_network_close_(tickmark_channel_ *channel) {
  tickmark_hang_up_(channel);
  if (channel->has_network) {
    tickmark_network_stop_(channel);
  }
  return 0;
}

// Whether a send failed only for want of room.
static inline int tickmark_is_congested_(int32_t result) {
  return result == -EAGAIN || result == -EWOULDBLOCK || result == -ENOBUFS || result == -EINTR;
}

// ---- UDP ----

static inline tickmark_status tickmark_udp_open_(tickmark_channel_ *channel) {
  tickmark_status status = tickmark_network_open_(channel);
  if (status != TICKMARK_OK) {
    return status;
  }
  channel->descriptor = tickmark_socket_new_(SOCK_DGRAM);
  if (channel->descriptor < 0) {
    channel->error = -channel->descriptor;
    tickmark_network_close_(channel);
    return TICKMARK_ERROR_NO_NETWORK;
  }
  return TICKMARK_OK;
}

static inline int32_t tickmark_udp_send_(tickmark_channel_ *channel, const char *text,
                                         uint32_t length) {
  struct sockaddr_in host = tickmark_host_of_(channel);
  int32_t result = tickmark_socket_send_(channel->descriptor, text, length, &host);
  return result >= 0 ? result : tickmark_is_congested_(result) ? 0 : -1;
}

// Sends datagrams of whole lines to `address`, such as "192.168.1.20". Nothing shows whether they arrive.
static inline tickmark_status tickmark_capture_to_udp(TICKMARK_CAPTURE_PARAMETERS_,
                                                      const char *address, uint16_t port) {
  static const tickmark_carrier_ udp = {
      tickmark_udp_open_, tickmark_udp_send_, tickmark_network_close_, TICKMARK_PACKET_BYTES_, 50, 65536};
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &udp, tickmark_host_at_(address, port));
}

// ---- TCP ----

#ifndef TICKMARK_NO_TCP_

// Takes one step towards a connection, and says whether there is one. It dials at most once a second.
// Asking `connect` again is the one way to learn the outcome that all these systems share.
static inline int tickmark_tcp_dial_(tickmark_channel_ *channel) {
  if (channel->descriptor < 0) {
    if (!tickmark_has_come_(channel->chore_due)) {
      return 0;
    }
    channel->chore_due = tickmark_after_ms_(1000);
    channel->descriptor = tickmark_socket_new_(SOCK_STREAM);
  }
  struct sockaddr_in host = tickmark_host_of_(channel);
  int result = channel->descriptor;
  if (result >= 0) {
    result = tickmark_socket_connect_(channel->descriptor, &host);
  }
  int is_pending = result == -EINPROGRESS || result == -EALREADY || result == -EWOULDBLOCK;
  channel->is_connected = result == 0 || result == -EISCONN;
  channel->error = is_pending ? ETIMEDOUT : -result;
  if (!channel->is_connected && !is_pending) {
    tickmark_hang_up_(channel);
  }
  return channel->is_connected;
}

// Only a refusal is final, since a console may still be joining its network as a program starts.
static inline tickmark_status tickmark_tcp_open_(tickmark_channel_ *channel) {
  tickmark_status status = tickmark_network_open_(channel);
  if (status != TICKMARK_OK) {
    return status;
  }
  uint64_t deadline = tickmark_after_ms_(5000);
  while (!tickmark_tcp_dial_(channel)) {
    if (channel->error == ECONNREFUSED || tickmark_has_come_(deadline)) {
      tickmark_network_close_(channel);
      return TICKMARK_ERROR_NO_LISTENER;
    }
  }
  return TICKMARK_OK;
}

static inline int32_t tickmark_tcp_send_(tickmark_channel_ *channel, const char *text,
                                         uint32_t length) {
  if (!channel->is_connected && !tickmark_tcp_dial_(channel)) {
    return -1;
  }
  int32_t result = tickmark_socket_send_(channel->descriptor, text, length, NULL);
  if (result < 0 && !tickmark_is_congested_(result)) {
    tickmark_hang_up_(channel);
    return -1;
  }
  return result < 0 ? 0 : result;
}

#define TICKMARK_TCP_CARRIER_(take) \
  {take, tickmark_tcp_send_, tickmark_network_close_, TICKMARK_PACKET_BYTES_, 50, 262144}

// Connects to `address`, such as "192.168.1.20", within five seconds, and again whenever that breaks.
static inline tickmark_status tickmark_capture_to_tcp(TICKMARK_CAPTURE_PARAMETERS_,
                                                      const char *address, uint16_t port) {
  static const tickmark_carrier_ tcp = TICKMARK_TCP_CARRIER_(tickmark_tcp_open_);
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &tcp, tickmark_host_at_(address, port));
}

static inline tickmark_status tickmark_loader_open_(tickmark_channel_ *channel) {
  return channel->target.address ? tickmark_tcp_open_(channel) : TICKMARK_ERROR_NO_LOADER;
}

// Connects to the computer that sent the program, whose `address` is 0 if none did.
static inline tickmark_status tickmark_capture_to_loader_(TICKMARK_CAPTURE_PARAMETERS_,
                                                          uint32_t address, uint16_t port) {
  static const tickmark_carrier_ loader = TICKMARK_TCP_CARRIER_(tickmark_loader_open_);
  tickmark_target_ host = tickmark_target_of_(NULL, address, port);
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &loader, host);
}

#endif // TICKMARK_NO_TCP_

#endif // TICKMARK_SOCKET_H
