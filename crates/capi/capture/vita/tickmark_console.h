// Part of tickmark_capture.h: the Vita, with vitasdk. MIT licence.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <psp2/kernel/modulemgr.h>
#include <psp2/kernel/processmgr.h>
#include <sys/socket.h>

#include "tickmark_socket.h"

// ScePerf's time base would not link with the older libperf.
static inline uint64_t tickmark_console_ticks_(void) { return sceKernelGetProcessTimeWide(); }
static inline uint32_t tickmark_console_hz_(void) { return 1000000; }

// A program that keeps the module elsewhere, or loads it itself, opens the handle first.
static inline tickmark_status tickmark_console_open_(tickmark_channel_ *channel) {
  int status = 0;
  channel->saved[0] = sceKernelLoadStartModule("app0:libperf.suprx", 0, NULL, 0, NULL, &status);
  return tickmark_open_vita_counters_(channel->tm, channel->saved[0], status);
}

static inline tickmark_status tickmark_console_equip_(tickmark_channel_ *channel) {
  return tickmark_history_clock(channel->tm, tickmark_console_ticks_, tickmark_console_hz_());
}

static inline void tickmark_console_close_(tickmark_channel_ *channel) {
  int status = 0;
  if (channel->saved[0] > 0) {
    sceKernelStopUnloadModule(channel->saved[0], 0, NULL, 0, NULL, &status);
  }
}

// vitasdk's C library starts the network at the first socket, and keeps it.
static inline int32_t tickmark_network_start_(tickmark_channel_ *channel) {
  (void)channel;
  return 0;
}

static inline void tickmark_network_stop_(tickmark_channel_ *channel) { (void)channel; }
