// Part of tickmark_capture.h: the Wii U, with wut. MIT licence.

#include <arpa/inet.h>
#include <coreinit/core.h>
#include <coreinit/thread.h>
#include <coreinit/time.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "tickmark_socket.h"

static inline uint64_t tickmark_console_ticks_(void) { return (uint64_t)OSGetSystemTime(); }
static inline uint32_t tickmark_console_hz_(void) { return OSTimerClockSpeed; }

// Each core has its own counters, so the thread must stay on one.
static inline tickmark_status tickmark_console_open_(tickmark_channel_ *channel) {
  channel->saved[0] = (int32_t)OSGetThreadAffinity(OSGetCurrentThread());
  OSSetThreadAffinity(OSGetCurrentThread(), 1u << OSGetCoreId());
  return tickmark_open(channel->tm, NULL, 0);
}

// The library knows both clocks.
static inline tickmark_status tickmark_console_equip_(tickmark_channel_ *channel) {
  (void)channel;
  return TICKMARK_OK;
}

static inline void tickmark_console_close_(tickmark_channel_ *channel) {
  if (channel->saved[0]) {
    OSSetThreadAffinity(OSGetCurrentThread(), (uint32_t)channel->saved[0]);
  }
}

// wut starts the network before main, in any program that links a socket.
static inline int32_t tickmark_network_start_(tickmark_channel_ *channel) {
  (void)channel;
  return 0;
}

static inline void tickmark_network_stop_(tickmark_channel_ *channel) { (void)channel; }

// Broadcasts where WHBLogUdpInit does, but by a socket of its own: that log waits for room, and its
// lines go to the screen too.
static inline tickmark_status tickmark_capture_to_udp_log(TICKMARK_CAPTURE_PARAMETERS_) {
  return tickmark_capture_to_udp(TICKMARK_CAPTURE_ARGUMENTS_, "255.255.255.255", 4405);
}
