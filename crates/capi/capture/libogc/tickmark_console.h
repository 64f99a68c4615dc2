// Part of tickmark_capture.h: the GameCube and Wii, with libogc 3, libogc 2.14 or libogc2. MIT licence.
// It needs tickmark_ogc.c in the program.

#include <errno.h>

#include <network.h>
#include <ogc/exi.h>
#include <ogc/libversion.h>
#include <ogc/lwp_watchdog.h>
#include <ogc/usbgecko.h>

#include "tickmark_ogc.h"

#define TICKMARK_OWN_SOCKETS_
#ifndef HW_RVL
// The broadband adapter's TCP waits for room, even on a non-blocking socket.
#define TICKMARK_NO_TCP_
#endif
#include "tickmark_socket.h"

// Samples a second, or 0 for none. A program may define any of these three first.
#ifndef TICKMARK_OGC_CAPTURE_HZ
#define TICKMARK_OGC_CAPTURE_HZ 499
#endif
// The most callers that a sample keeps.
#ifndef TICKMARK_OGC_CAPTURE_DEPTH
#define TICKMARK_OGC_CAPTURE_DEPTH 32
#endif
// With 12 callers each, these hold the samples of nearly a second.
#ifndef TICKMARK_OGC_CAPTURE_SLOTS
#define TICKMARK_OGC_CAPTURE_SLOTS 4096
#endif

static inline uint64_t tickmark_console_ticks_(void) { return gettime(); }
static inline uint32_t tickmark_console_hz_(void) { return TB_TIMER_CLOCK * 1000; }

static inline tickmark_status tickmark_console_open_(tickmark_channel_ *channel) {
  return tickmark_open(channel->tm, NULL, 0);
}

static inline tickmark_status tickmark_console_equip_(tickmark_channel_ *channel) {
#if TICKMARK_OGC_CAPTURE_HZ
  static tickmark_slot slots[TICKMARK_OGC_CAPTURE_SLOTS];
  tickmark_status status = tickmark_log_thread(channel->tm, TICKMARK_OGC_IDLE_THREAD, "idle");
  if (status == TICKMARK_OK) {
    status = tickmark_stack_buffer(channel->tm, slots, TICKMARK_OGC_CAPTURE_SLOTS,
                                   TICKMARK_WALK_NATIVE, TICKMARK_OGC_CAPTURE_DEPTH);
  }
  // The program samples already, and the capture sends those.
  if (status == TICKMARK_ERROR_OUT_OF_ORDER) return TICKMARK_OK;
  if (status == TICKMARK_OK) status = tickmark_ogc_sampling_start(channel->tm, TICKMARK_OGC_CAPTURE_HZ);
  return status;
#else
  (void)channel;
  return TICKMARK_OK;
#endif
}

// This also gives back sampling that the program started for the capture.
static inline void tickmark_console_close_(tickmark_channel_ *channel) {
  if (channel->has_begun) {
    tickmark_ogc_sampling_stop(channel->tm);
  }
}

// ---- Dolphin's log ----

static inline tickmark_status tickmark_dolphin_open_(tickmark_channel_ *channel) {
  (void)channel;
  return TICKMARK_OK;
}

static inline int32_t tickmark_dolphin_send_(tickmark_channel_ *channel, const char *text,
                                             uint32_t length) {
  (void)channel;
  // libogc drops the text while the bus is locked, as by the memory card in slot A.
  if (!EXI_Lock(EXI_CHANNEL_0, EXI_DEVICE_1, NULL)) {
    return 0;
  }
  EXI_Unlock(EXI_CHANNEL_0);
  return tickmark_ogc_write(NULL, text, length) ? -1 : (int32_t)length;
}

// Writes to SYS_Report, which Dolphin logs as OSREPORT.
static inline tickmark_status tickmark_capture_to_dolphin(TICKMARK_CAPTURE_PARAMETERS_) {
  static const tickmark_carrier_ dolphin = {tickmark_dolphin_open_, tickmark_dolphin_send_, NULL, 1024, 0, 131072};
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &dolphin, tickmark_target_of_(NULL, 0, 0));
}

// ---- The USB Gecko ----

static inline tickmark_status tickmark_gecko_open_(tickmark_channel_ *channel) {
  int32_t slot = channel->target.number;
  return (slot == 0 || slot == 1) && usb_isgeckoalive(slot) ? TICKMARK_OK : TICKMARK_ERROR_NO_GECKO;
}

// This stops at the first byte that finds no room, where usb_sendbuffer_safe would wait.
static inline int32_t tickmark_gecko_send_(tickmark_channel_ *channel, const char *text,
                                           uint32_t length) {
  return usb_sendbuffer(channel->target.number, text, (int)length);
}

// Writes to the USB Gecko in a memory card `slot`: 0 for A, or 1 for B.
static inline tickmark_status tickmark_capture_to_gecko(TICKMARK_CAPTURE_PARAMETERS_, int32_t slot) {
  // The processor moves each byte itself, hence the low rate.
  static const tickmark_carrier_ gecko = {tickmark_gecko_open_, tickmark_gecko_send_, NULL, 1024, 0, 49152};
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &gecko, tickmark_target_of_(NULL, 0, slot));
}

// ---- The SD card ----

#if __has_include(<fat.h>)
#include <fat.h>

// The card stays mounted, since the program's own fatInitDefault would by now rely on that.
static inline tickmark_status tickmark_sd_open_(tickmark_channel_ *channel) {
  tickmark_status status = tickmark_file_open_(channel);
  int is_unmounted = channel->error == ENODEV || channel->error == ENOSYS;
  return is_unmounted && fatInitDefault() ? tickmark_file_open_(channel) : status;
}

// Writes the file at `path`, and first mounts the cards if its device is missing. Link with -lfat.
static inline tickmark_status tickmark_capture_to_sd(TICKMARK_CAPTURE_PARAMETERS_, const char *path) {
  static const tickmark_carrier_ sd = TICKMARK_FILE_CARRIER_(tickmark_sd_open_);
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &sd, tickmark_target_of_(path, 0, 0));
}
#endif

// ---- Sockets ----

#ifdef HW_RVL

static inline int32_t tickmark_network_start_(tickmark_channel_ *channel) {
  if (net_gethostip() != 0) {
    return 0;
  }
  // IOS says this while it joins the network.
  uint64_t deadline = tickmark_after_ms_(10000);
  int32_t result;
  do {
    result = net_init();
  } while ((result == -EAGAIN || result == -ETIMEDOUT) && !tickmark_has_come_(deadline));
  channel->has_network = result >= 0;
  return result < 0 ? -result : 0;
}

static inline void tickmark_network_stop_(tickmark_channel_ *channel) {
  (void)channel;
  net_deinit();
}

// Gives 0 if a packet may be sent. After a partial send libogc tries the rest, and if that finds no
// room it forgets the first part. And a send on a broken connection ends Dolphin, by SIGPIPE.
static inline int32_t tickmark_socket_obstacle_(int descriptor) {
  // POLLOUT, and POLLERR, POLLHUP and POLLNVAL, which libogc 3's network.h lacks.
  const u32 writable = 0x08, broken = 0xE0;
  struct pollsd query = {descriptor, writable, 0};
  if (net_poll(&query, 1, 0) < 0 || query.revents & broken) {
    return -ECONNRESET;
  }
  return query.revents & writable ? 0 : -EAGAIN;
}

#else

// The adapter cannot be stopped again. Link with -lbba.
static inline int32_t tickmark_network_start_(tickmark_channel_ *channel) {
  struct in_addr address = {0}, mask = {0}, gateway = {0};
  (void)channel;
#ifdef _LIBOGC2_REVISION_
  int32_t result = if_configex(&address, &mask, &gateway, true);
#else
  int32_t result = if_configex(&address, &mask, &gateway, true, 20);
#endif
  return result < 0 ? result : 0;
}

static inline void tickmark_network_stop_(tickmark_channel_ *channel) { (void)channel; }

static inline int32_t tickmark_socket_obstacle_(int descriptor) {
  (void)descriptor;
  return 0;
}

#endif

static inline int tickmark_socket_new_(int type) {
  u32 is_on = 1;
  s32 descriptor = net_socket(AF_INET, (u32)type, 0);
  s32 result = descriptor < 0 ? descriptor : net_ioctl(descriptor, FIONBIO, &is_on);
  if (descriptor >= 0 && result < 0) {
    net_close(descriptor);
  }
  return result < 0 ? result : descriptor;
}

static inline int tickmark_socket_connect_(int descriptor, struct sockaddr_in *host) {
  return net_connect(descriptor, (struct sockaddr *)host, sizeof *host);
}

static inline int32_t tickmark_socket_send_(int descriptor, const char *text, uint32_t length,
                                            struct sockaddr_in *host) {
  // IOS's addresses have no padding.
  const socklen_t address_bytes = 8;
  if (host) {
    return net_sendto(descriptor, text, length, 0, (struct sockaddr *)host, address_bytes);
  }
  int32_t obstacle = tickmark_socket_obstacle_(descriptor);
  return obstacle ? obstacle : net_send(descriptor, text, length, 0);
}

static inline void tickmark_socket_close_(int descriptor) { net_close(descriptor); }
