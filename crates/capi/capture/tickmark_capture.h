// Begins a capture on a console, in one call. MIT licence. docs/c.md is the manual.
//
//     static uint64_t memory[TICKMARK_CAPTURE_WORDS(64, 2)];
//     tickmark_capture_to_file(&tm, "cycles,instructions", memory, sizeof memory / 8, "game.log");
//
// Each call takes the first four arguments of tickmark_capture_begin, and then:
//
//     tickmark_capture_to_file      path            every console
//     tickmark_capture_to_udp       address, port   every console
//     tickmark_capture_to_tcp       address, port   all but the GameCube
//     tickmark_capture_to_dolphin                   GameCube, Wii
//     tickmark_capture_to_sd        path            GameCube, Wii
//     tickmark_capture_to_gecko     slot            GameCube, Wii
//     tickmark_capture_to_3dslink                   3DS
//     tickmark_capture_to_nxlink                    Switch
//     tickmark_capture_to_udp_log                   Wii U
//
// It opens the handle unless that is open. tickmark_close ends the capture and gives everything back.
// A call that fails holds nothing, and tickmark_report_error says why. There is one capture at a time,
// and the next needs that close first.
//
// It is all inline, so there is no source to compile, and only the channels in use are linked. It
// brings in the SDK's headers: include it in the one file that begins the capture.

#ifndef TICKMARK_CAPTURE_H
#define TICKMARK_CAPTURE_H

#include "tickmark.h"

// The parameters that every call starts with.
#define TICKMARK_CAPTURE_PARAMETERS_ \
  tickmark_handle *tm, const char *events, uint64_t *memory, uint32_t words
#define TICKMARK_CAPTURE_ARGUMENTS_ tm, events, memory, words

#ifndef TICKMARK_DISABLE

#include "tickmark_console.h"

#else

#define TICKMARK_NO_CAPTURE_ ((void)tm, (void)events, (void)memory, (void)words, TICKMARK_OK)

TICKMARK_API_ tickmark_status tickmark_capture_to_file(TICKMARK_CAPTURE_PARAMETERS_, const char *path) {
  (void)path;
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_udp(TICKMARK_CAPTURE_PARAMETERS_,
                                                      const char *address, uint16_t port) {
  (void)address, (void)port;
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_tcp(TICKMARK_CAPTURE_PARAMETERS_,
                                                      const char *address, uint16_t port) {
  (void)address, (void)port;
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_dolphin(TICKMARK_CAPTURE_PARAMETERS_) {
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_sd(TICKMARK_CAPTURE_PARAMETERS_, const char *path) {
  (void)path;
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_gecko(TICKMARK_CAPTURE_PARAMETERS_, int32_t slot) {
  (void)slot;
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_3dslink(TICKMARK_CAPTURE_PARAMETERS_) {
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_nxlink(TICKMARK_CAPTURE_PARAMETERS_) {
  return TICKMARK_NO_CAPTURE_;
}

TICKMARK_API_ tickmark_status tickmark_capture_to_udp_log(TICKMARK_CAPTURE_PARAMETERS_) {
  return TICKMARK_NO_CAPTURE_;
}

#endif // TICKMARK_DISABLE

#endif // TICKMARK_CAPTURE_H
