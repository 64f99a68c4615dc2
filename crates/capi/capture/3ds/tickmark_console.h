// Part of tickmark_capture.h: the 3DS, with libctru. MIT licence.

#include <malloc.h>
#include <stdlib.h>

#include <3ds.h>
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/iosupport.h>

#include "tickmark_socket.h"

// It keeps this rate when a New 3DS speeds up, so the capture can measure the core's by it.
static inline uint64_t tickmark_console_ticks_(void) { return svcGetSystemTick(); }
static inline uint32_t tickmark_console_hz_(void) { return SYSCLOCK_ARM11; }

static inline tickmark_status tickmark_console_open_(tickmark_channel_ *channel) {
  return tickmark_open(channel->tm, NULL, 0);
}

static inline tickmark_status tickmark_console_equip_(tickmark_channel_ *channel) {
  return tickmark_history_clock(channel->tm, tickmark_console_ticks_, tickmark_console_hz_());
}

static inline void tickmark_console_close_(tickmark_channel_ *channel) { (void)channel; }

static inline int32_t tickmark_network_start_(tickmark_channel_ *channel) {
  const uint32_t page = 0x1000, bytes = 0x100000;
  if (FindDevice("soc:") >= 0) {
    return 0;
  }
  channel->network_memory = memalign(page, bytes);
  Result result = channel->network_memory ? socInit((u32 *)channel->network_memory, bytes) : ENOMEM;
  channel->has_network = result == 0;
  if (result != 0) {
    free(channel->network_memory);
  }
  return result;
}

static inline void tickmark_network_stop_(tickmark_channel_ *channel) {
  socExit();
  free(channel->network_memory);
}

// Connects to port 17491 of the computer whose 3dslink sent the program.
static inline tickmark_status tickmark_capture_to_3dslink(TICKMARK_CAPTURE_PARAMETERS_) {
  return tickmark_capture_to_loader_(TICKMARK_CAPTURE_ARGUMENTS_, __3dslink_host.s_addr, LINK3DS_COMM_PORT);
}
