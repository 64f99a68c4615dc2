// Part of tickmark_capture.h: the Switch, with libnx. MIT licence.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <switch.h>

#include "tickmark_socket.h"

static inline uint64_t tickmark_console_ticks_(void) { return armGetSystemTick(); }
static inline uint32_t tickmark_console_hz_(void) { return (uint32_t)armGetSystemTickFreq(); }

// Each core has its own counters, so the thread must stay on one.
static inline tickmark_status tickmark_console_open_(tickmark_channel_ *channel) {
  u32 core = svcGetCurrentProcessorNumber();
  s32 preferred = 0;
  u64 allowed = 0;
  Result result = svcGetThreadCoreMask(&preferred, &allowed, CUR_THREAD_HANDLE);
  if (R_SUCCEEDED(result)) {
    result = svcSetThreadCoreMask(CUR_THREAD_HANDLE, (s32)core, 1u << core);
  }
  if (R_FAILED(result)) {
    return tickmark_refuse_(channel->tm, TICKMARK_ERROR_SYSTEM, (int32_t)result);
  }
  channel->saved[0] = (int32_t)allowed;
  channel->saved[1] = preferred;
  return tickmark_open(channel->tm, NULL, 0);
}

static inline tickmark_status tickmark_console_equip_(tickmark_channel_ *channel) {
  return tickmark_history_clock(channel->tm, tickmark_console_ticks_, tickmark_console_hz_());
}

static inline void tickmark_console_close_(tickmark_channel_ *channel) {
  if (channel->saved[0]) {
    svcSetThreadCoreMask(CUR_THREAD_HANDLE, channel->saved[1], (u32)channel->saved[0]);
  }
}

static inline int32_t tickmark_network_start_(tickmark_channel_ *channel) {
  Result result = socketInitializeDefault();
  channel->has_network = R_SUCCEEDED(result);
  return result == MAKERESULT(Module_Libnx, LibnxError_AlreadyInitialized) ? 0 : (int32_t)result;
}

static inline void tickmark_network_stop_(tickmark_channel_ *channel) {
  (void)channel;
  socketExit();
}

// Connects to port 28771 of the computer whose nxlink sent the program.
static inline tickmark_status tickmark_capture_to_nxlink(TICKMARK_CAPTURE_PARAMETERS_) {
  return tickmark_capture_to_loader_(TICKMARK_CAPTURE_ARGUMENTS_, __nxlink_host.s_addr, NXLINK_CLIENT_PORT);
}
