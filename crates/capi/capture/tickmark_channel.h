// Part of tickmark_capture.h: the queue before every channel, a capture's begin and end, and files.
// MIT licence.

#ifndef TICKMARK_CHANNEL_H
#define TICKMARK_CHANNEL_H

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define TICKMARK_QUEUE_BYTES_ 16384

typedef struct tickmark_channel_ tickmark_channel_;

// One kind of channel.
typedef struct tickmark_carrier_ {
  // If this fails it holds nothing, and has set `error`.
  tickmark_status (*take)(tickmark_channel_ *channel);
  // Gives how many bytes it took, which may be none, or -1 while the channel is broken.
  int32_t (*send)(tickmark_channel_ *channel, const char *text, uint32_t length);
  // Gives non-zero if text was lost. It may be null.
  int (*give_back)(tickmark_channel_ *channel);
  // Lines wait until there are `batch` bytes, or for `delay_ms`. A batch holds the longest line.
  uint32_t batch, delay_ms;
  // The most bytes a second. It bounds what sending takes from a frame, even one that catches up.
  uint32_t rate;
} tickmark_carrier_;

// A file's path, a host's address and port, or a slot.
typedef struct tickmark_target_ {
  const char *name;
  uint32_t address;
  int32_t number;
} tickmark_target_;

struct tickmark_channel_ {
  tickmark_handle *tm;
  const tickmark_carrier_ *carrier;
  tickmark_target_ target;
  // Whether we opened the handle, began the capture and started the network.
  int has_opened, has_begun, has_network;
  // Whether the carrier has been tried, and with what outcome; whether it is held; and whether the
  // latest line was refused.
  int was_tried, is_held, has_refused;
  tickmark_status taking;
  int descriptor, is_connected;
  // The system's own code for the latest failure.
  int32_t error;
  // When the next batch is due, and the carrier's next chore: a file's sync, or a new connection.
  uint64_t due, chore_due;
  // What the console must put back.
  int32_t saved[2];
  void *network_memory;
  uint32_t used;
  char queue[TICKMARK_QUEUE_BYTES_];
};

// Weak, so that a program has one however many of its files include this.
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) int tickmark_is_capturing_;
#ifdef __cplusplus
}
#endif

// ---- What each console defines ----

static inline uint64_t tickmark_console_ticks_(void);
static inline uint32_t tickmark_console_hz_(void);
// Opens the handle. tickmark_console_close_ follows, even if this fails.
static inline tickmark_status tickmark_console_open_(tickmark_channel_ *channel);
// Adds to a capture that has begun.
static inline tickmark_status tickmark_console_equip_(tickmark_channel_ *channel);
static inline void tickmark_console_close_(tickmark_channel_ *channel);

// ---- The queue ----

static inline uint64_t tickmark_after_ms_(uint32_t ms) {
  return tickmark_console_ticks_() + (uint64_t)ms * (tickmark_console_hz_() / 1000);
}

static inline int tickmark_has_come_(uint64_t time) { return tickmark_console_ticks_() >= time; }

// Offers the carrier one batch, and gives its answer. What it leaves stays first in the queue.
static inline int32_t tickmark_channel_send_(tickmark_channel_ *channel) {
  const tickmark_carrier_ *carrier = channel->carrier;
  uint32_t length = channel->used < carrier->batch ? channel->used : carrier->batch;
  // It ends with a line, so that a lost datagram damages no other.
  uint32_t whole = length;
  while (whole > 0 && channel->queue[whole - 1] != '\n') whole--;
  int32_t taken = carrier->send(channel, channel->queue, whole ? whole : length);
  if (taken > 0) {
    channel->used -= (uint32_t)taken;
    memmove(channel->queue, channel->queue + taken, channel->used);
  }
  channel->due = tickmark_after_ms_(carrier->delay_ms);
  return taken;
}

// The capture's writer. It takes all of a line or none, and never waits.
static inline int32_t tickmark_channel_write_(void *context, const char *text, uint32_t length) {
  tickmark_channel_ *channel = (tickmark_channel_ *)context;
  // The first line shows that the library has accepted the call, so a refusal spoils no file.
  if (!channel->was_tried) {
    channel->was_tried = 1;
    channel->taking = channel->carrier->take(channel);
    channel->is_held = channel->taking == TICKMARK_OK;
  }
  if (!channel->is_held) {
    return 0;
  }
  uint32_t batch = channel->carrier->batch;
  int was_full = channel->used + length > batch;
  if (was_full) {
    tickmark_channel_send_(channel);
  }
  // A longer backlog would cost one frame dearly when the link recovers.
  uint32_t wanted = channel->used + length;
  channel->has_refused = wanted > 2 * batch || wanted > sizeof channel->queue;
  if (channel->has_refused) {
    return 1;
  }
  memcpy(channel->queue + channel->used, text, length);
  channel->used += length;
  if (!was_full && tickmark_has_come_(channel->due)) {
    tickmark_channel_send_(channel);
  }
  return 0;
}

// Sends what is left, unless the channel is broken or takes nothing for two seconds.
static inline void tickmark_channel_drain_(tickmark_channel_ *channel) {
  uint64_t deadline = tickmark_after_ms_(2000);
  for (int32_t taken = 0; channel->used > 0 && taken >= 0 && !tickmark_has_come_(deadline);) {
    taken = tickmark_channel_send_(channel);
    if (taken > 0) deadline = tickmark_after_ms_(2000);
  }
}

// ---- Beginning and ending ----

// Gives back the carrier if it is held, and says whether that lost text.
static inline int tickmark_channel_close_(tickmark_channel_ *channel) {
  int was_held = channel->is_held;
  channel->is_held = 0;
  return was_held && channel->carrier->give_back && channel->carrier->give_back(channel);
}

// The library calls this as the capture ends, and again once the handle has closed.
static inline int32_t tickmark_channel_end_(void *context, uint32_t is_closed) {
  tickmark_channel_ *channel = (tickmark_channel_ *)context;
  if (is_closed) {
    tickmark_console_close_(channel);
    tickmark_is_capturing_ = 0;
  }
  if (!channel->is_held) {
    return 0;
  }
  tickmark_channel_drain_(channel);
  return tickmark_channel_close_(channel) || channel->used > 0 || channel->has_refused;
}

// After a failure the handle is open, with no capture.
static inline tickmark_status tickmark_channel_begin_(TICKMARK_CAPTURE_PARAMETERS_,
                                                      tickmark_channel_ *channel) {
  tickmark_status status =
      tickmark_capture_begin(TICKMARK_CAPTURE_ARGUMENTS_, tickmark_channel_write_, channel);
  if (status != TICKMARK_OK) {
    tickmark_channel_close_(channel);
    return status;
  }
  status = channel->is_held ? tickmark_console_equip_(channel)
                            : tickmark_refuse_(tm, channel->taking, channel->error);
  if (status == TICKMARK_OK) status = tickmark_capture_limit(tm, channel->carrier->rate);
  if (status == TICKMARK_OK) status = tickmark_on_close_(tm, tickmark_channel_end_, channel);
  if (status != TICKMARK_OK) {
    tickmark_channel_close_(channel);
    tickmark_regions_end(tm);
  }
  return status;
}

static inline tickmark_status tickmark_capture_over_(TICKMARK_CAPTURE_PARAMETERS_,
                                                     const tickmark_carrier_ *carrier,
                                                     tickmark_target_ target) {
  static tickmark_channel_ channel;
  if (tickmark_is_capturing_) {
    return tickmark_refuse_(tm, TICKMARK_ERROR_OUT_OF_ORDER, 0);
  }
  memset(&channel, 0, sizeof channel);
  channel.tm = tm;
  channel.carrier = carrier;
  channel.target = target;
  channel.has_opened = !tickmark_core(tm);
  tickmark_status status = channel.has_opened ? tickmark_console_open_(&channel) : TICKMARK_OK;
  if (status == TICKMARK_OK) {
    status = tickmark_channel_begin_(TICKMARK_CAPTURE_ARGUMENTS_, &channel);
  }
  tickmark_is_capturing_ = channel.has_begun = status == TICKMARK_OK;
  if (status != TICKMARK_OK) {
    if (channel.has_opened) tickmark_close(tm);
    tickmark_console_close_(&channel);
  }
  return status;
}

static inline tickmark_target_ tickmark_target_of_(const char *name, uint32_t address, int32_t number) {
  tickmark_target_ target = {name, address, number};
  return target;
}

// ---- Files ----

static inline tickmark_status tickmark_file_open_(tickmark_channel_ *channel) {
  if (!channel->target.name) {
    return TICKMARK_ERROR_NULL;
  }
  channel->descriptor = open(channel->target.name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  channel->error = channel->descriptor < 0 ? errno : 0;
  return channel->descriptor < 0 ? TICKMARK_ERROR_NO_FILE : TICKMARK_OK;
}

static inline int32_t tickmark_file_send_(tickmark_channel_ *channel, const char *text,
                                          uint32_t length) {
  int32_t taken = (int32_t)write(channel->descriptor, text, length);
  // A card's directory learns the file's length only now, and a game often ends by the power switch.
  if (taken > 0 && tickmark_has_come_(channel->chore_due)) {
    fsync(channel->descriptor);
    channel->chore_due = tickmark_after_ms_(2000);
  }
  return taken > 0 ? taken : -1;
}

static inline int tickmark_file_close_(tickmark_channel_ *channel) {
  return close(channel->descriptor) != 0;
}

#define TICKMARK_FILE_CARRIER_(take) \
  {take, tickmark_file_send_, tickmark_file_close_, TICKMARK_QUEUE_BYTES_, 1000, 65536}

// Writes the file at `path`, in place of any that is there. Its device must be mounted.
static inline tickmark_status tickmark_capture_to_file(TICKMARK_CAPTURE_PARAMETERS_, const char *path) {
  static const tickmark_carrier_ file = TICKMARK_FILE_CARRIER_(tickmark_file_open_);
  return tickmark_capture_over_(TICKMARK_CAPTURE_ARGUMENTS_, &file, tickmark_target_of_(path, 0, 0));
}

#endif // TICKMARK_CHANNEL_H
