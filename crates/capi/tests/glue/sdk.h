// A model of what the glue uses of each console's SDK, on a PC. xtask defines ON_3DS or one of its kin.

#ifndef SDK_H
#define SDK_H

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../check.h"

typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;

static struct {
  // Time passes only as it is read, or as a test says.
  uint64_t microseconds;
  // How many bytes the link takes before it has no room.
  uint32_t room;
  // From this time on, unless it is 0, the link gains room for a byte each millisecond.
  uint64_t trickles_from;
  int is_network_up, is_network_missing, is_pinned, has_module, is_sampling, is_mounted, syncs;
  uint16_t loader_port, broadcast_port;
} sdk;

static inline uint64_t now(void) {
  if (sdk.trickles_from && sdk.microseconds >= sdk.trickles_from) {
    sdk.room++;
    sdk.trickles_from += 1000;
  }
  return sdk.microseconds += 100;
}

// How much of `length` the link takes.
static inline uint32_t take_room(size_t length) {
  uint32_t taken = length < sdk.room ? (uint32_t)length : sdk.room;
  sdk.room -= taken;
  return taken;
}

static inline int start_network(void) {
  CHECK(!sdk.is_network_up);
  sdk.is_network_up = !sdk.is_network_missing;
  return sdk.is_network_missing ? -ENODEV : 0;
}

static inline void stop_network(void) { EQUAL(sdk.is_network_up--, 1); }

static inline ssize_t send_some(int descriptor, const void *text, size_t length, int flags) {
  CHECK(fcntl(descriptor, F_GETFL) & O_NONBLOCK);
  errno = EAGAIN;
  return sdk.room ? send(descriptor, text, take_room(length), flags) : -1;
}

// A broadcast never leaves the test.
static inline ssize_t send_datagram(int descriptor, const void *text, size_t length, int flags,
                                    const struct sockaddr *to, socklen_t size) {
  const struct sockaddr_in *host = (const struct sockaddr_in *)to;
  CHECK(fcntl(descriptor, F_GETFL) & O_NONBLOCK);
  if (host->sin_addr.s_addr == htonl(INADDR_LOOPBACK)) {
    return sendto(descriptor, text, length, flags, to, size);
  }
  int may_broadcast = 0;
  size = sizeof may_broadcast;
  getsockopt(descriptor, SOL_SOCKET, SO_BROADCAST, &may_broadcast, &size);
  CHECK(host->sin_addr.s_addr == INADDR_BROADCAST && may_broadcast);
  sdk.broadcast_port = ntohs(host->sin_port);
  capture(printed, (const char *)text, (uint32_t)length);
  return (ssize_t)length;
}

#define send send_some
#define sendto send_datagram
#define fsync(descriptor) ((void)(descriptor), sdk.syncs++)

#if defined(ON_WIIU) || defined(ON_GAMECUBE) || defined(ON_WII)
// These consoles' archives have a frame clock of their own.
static inline tickmark_status with_clock(tickmark_status status) {
  return status ? status : tickmark_history_clock(&tm, now, 1000000);
}
#define tickmark_capture_begin(...) with_clock(tickmark_capture_begin(__VA_ARGS__))
#endif

#if defined(ON_3DS)

typedef int32_t Result;
#define SYSCLOCK_ARM11 1000000
#define LINK3DS_COMM_PORT sdk.loader_port
#define LOADER __3dslink_host
#define capture_to_loader tickmark_capture_to_3dslink
static struct in_addr LOADER;
static inline u64 svcGetSystemTick(void) { return now(); }
static inline int FindDevice(const char *name) { return !strcmp(name, "soc:") && sdk.is_network_up ? 3 : -1; }
static inline Result socInit(u32 *memory, u32 bytes) {
  CHECK((uintptr_t)memory % 0x1000 == 0 && bytes % 0x1000 == 0);
  return start_network();
}
#define socExit stop_network

#elif defined(ON_SWITCH)

typedef uint32_t Result;
enum { Module_Libnx = 345, LibnxError_AlreadyInitialized = 7, CUR_THREAD_HANDLE = 1 };
#define MAKERESULT(module, code) ((Result)(module) | (Result)(code) << 9)
#define R_SUCCEEDED(result) ((result) == 0)
#define R_FAILED(result) ((result) != 0)
#define NXLINK_CLIENT_PORT sdk.loader_port
#define LOADER __nxlink_host
#define capture_to_loader tickmark_capture_to_nxlink
static struct in_addr LOADER;
static inline u64 armGetSystemTick(void) { return now(); }
static inline u64 armGetSystemTickFreq(void) { return 1000000; }
static inline u32 svcGetCurrentProcessorNumber(void) { return 2; }
static inline Result svcGetThreadCoreMask(s32 *preferred, u64 *allowed, int thread) {
  *preferred = 1, *allowed = 7;
  return thread != CUR_THREAD_HANDLE;
}
static inline Result svcSetThreadCoreMask(int thread, s32 preferred, u32 allowed) {
  sdk.is_pinned = preferred == 2 && allowed == 4;
  CHECK(sdk.is_pinned || (preferred == 1 && allowed == 7));
  return thread != CUR_THREAD_HANDLE;
}
static inline Result socketInitializeDefault(void) {
  return sdk.is_network_up ? MAKERESULT(Module_Libnx, LibnxError_AlreadyInitialized) : (Result)start_network();
}
#define socketExit stop_network

#elif defined(ON_WIIU)

#define OSTimerClockSpeed 1000000
static inline int64_t OSGetSystemTime(void) { return (int64_t)now(); }
static inline u32 OSGetCoreId(void) { return 2; }
static inline int OSGetCurrentThread(void) { return 1; }
static inline u32 OSGetThreadAffinity(int thread) { return thread ? 7 : 0; }
static inline void OSSetThreadAffinity(int thread, u32 allowed) {
  sdk.is_pinned = allowed == 4;
  CHECK(thread && (sdk.is_pinned || allowed == 7));
}

#elif defined(ON_VITA)

static inline u64 sceKernelGetProcessTimeWide(void) { return now(); }
#define sceKernelLoadStartModule(path, size, arguments, flags, options, status) (sdk.has_module = 77)
#define sceKernelStopUnloadModule(id, size, arguments, flags, options, status) \
  (*(status) = 0, sdk.has_module -= (id))
#define tickmark_open_vita_counters_(tm, id, status) (EQUAL((id) + (status), 77), tickmark_open(tm, NULL, 0))

#else // the GameCube and the Wii

#define ON_LIBOGC
#ifdef ON_WII
#define HW_RVL
#endif
#define TB_TIMER_CLOCK 1000
#define FIONBIO 1
struct pollsd {
  s32 socket;
  u32 events, revents;
};
static inline s32 negated(ssize_t result) { return result < 0 ? -errno : (s32)result; }
static inline u64 gettime(void) { return now(); }
static inline u32 net_gethostip(void) { return (u32)sdk.is_network_up; }
static inline s32 if_configex(void *address, void *mask, void *gateway, bool uses_dhcp, int tries) {
  CHECK(address && mask && gateway && uses_dhcp && tries);
  return sdk.is_network_missing ? -ENODEV : 0;
}
#define net_init start_network
#define net_deinit stop_network
#define net_socket(domain, type, protocol) negated(socket(domain, (int)(type), protocol))
#define net_ioctl(descriptor, command, is_on) fcntl(descriptor, F_SETFL, *(is_on) ? O_NONBLOCK : 0)
#define net_connect(descriptor, host, size) negated(connect(descriptor, host, size))
static inline s32 net_poll(struct pollsd *query, s32 count, s32 timeout) {
  struct pollfd own = {query->socket, POLLOUT, 0};
  CHECK(query->events == 8 && count == 1 && timeout == 0 && poll(&own, 1, 0) >= 0);
  query->revents = own.revents & (POLLERR | POLLHUP) ? 0x48 : sdk.room ? 8 : 0;
  return query->revents != 0;
}
// As Dolphin does, this risks SIGPIPE.
#define net_send(descriptor, text, length, flags) negated(send(descriptor, text, length, flags))
#define net_sendto(descriptor, text, length, flags, host, size) \
  (EQUAL(size, 8), negated(sendto(descriptor, text, length, flags, host, sizeof(struct sockaddr_in))))
#define net_close close

static inline bool fatInitDefault(void) { return ++sdk.is_mounted; }
enum { EXI_CHANNEL_0, EXI_DEVICE_1 };
#define EXI_Lock(bus, device, on_unlock) (sdk.room > 0)
#define EXI_Unlock(bus) ((void)0)
// Only slot B has one.
static inline int usb_isgeckoalive(s32 slot) { return slot == 1; }
static inline int usb_sendbuffer(s32 slot, const void *text, int length) {
  uint32_t taken = take_room((size_t)length);
  EQUAL(slot, 1);
  capture(printed, (const char *)text, taken);
  return (int)taken;
}

// The device "sd:" is the current folder, once it is mounted.
static inline int open_on_card(const char *path, int flags, int mode) {
  errno = ENODEV;
  return strncmp(path, "sd:/", 4) ? open(path, flags, mode) : sdk.is_mounted ? open(path + 4, flags, mode) : -1;
}
#define open(path, flags, mode) open_on_card(path, flags, mode)

// What tickmark_ogc.c defines.
#include <tickmark_ogc.h>
#define tickmark_ogc_sampling_start(tm, hz) (sdk.is_sampling = 1, tickmark_sampling_start_timer(tm, hz))
#define tickmark_ogc_sampling_stop(tm) (sdk.is_sampling = 0)
#define tickmark_ogc_write(file, text, length) (sdk.room ? capture(printed, text, length) : 0)

#endif

#endif // SDK_H
