// Captures over each channel of one console's glue. It prints one capture's log.

#include <sdk.h>

#include <tickmark_capture.h>

#define CAPTURE &tm, "cycles,instructions", memory, LENGTH(memory)

static uint64_t memory[TICKMARK_CAPTURE_WORDS(8, 2)];
// The lowest that is free while nothing is held.
static int free_descriptor;

static int lowest_free_descriptor(void) {
  int descriptor = dup(0);
  close(descriptor);
  return descriptor;
}

static void start_afresh(void) {
  printed[printed_length = 0] = 0;
  sdk.room = 0xFFFFFFFF;
  sdk.trickles_from = 0;
  free_descriptor = lowest_free_descriptor();
}

static void expect_nothing_held(void) {
  CHECK(!tickmark_core(&tm));
  CHECK(!sdk.is_network_up && !sdk.is_pinned && !sdk.has_module && !sdk.is_sampling);
  EQUAL(lowest_free_descriptor(), free_descriptor);
}

static void expect_refusal(tickmark_status found, tickmark_status wanted, uint32_t detail) {
  tickmark_error error;
  EQUAL(found, wanted);
  OK(tickmark_last_error(&tm, &error));
  EQUAL(error.status, wanted);
  EQUAL(error.detail, detail);
  expect_nothing_held();
}

static void update(void) {
  TICKMARK_REGION(&tm, "update");
  emit("cycles", 1000);
}

static void present(void) {
  TICKMARK_WAIT(&tm, "vsync");
  emit("cycles", 5000);
  sdk.microseconds += 16000;
}

// Gives how many of the frames reported an error.
static int play(int frames) {
  int errors = 0;
  while (frames-- > 0) {
    update();
    present();
    errors += tickmark_frame(&tm) != TICKMARK_OK;
  }
  return errors;
}

// Each line is there once, whole and in order, from the log's first to its last.
static void expect_whole_log(void) {
  char start[32];
  const char *line = printed, *last = printed;
  for (int number = 0; *line; number++) {
    const char *end = strchr(line, '\n');
    CHECK(!strncmp(line, start, (size_t)sprintf(start, "@tm1 %d ", number)));
    CHECK(end && end[-9] == '*');
    last = line;
    line = end + 1;
  }
  CHECK(strstr(last, " end ") && was_printed("name=update"));
}

static void read_all(int descriptor) {
  static char text[4096];
  for (ssize_t length; (length = read(descriptor, text, sizeof text)) > 0;) {
    capture(printed, text, (uint32_t)length);
  }
}

static void read_file(const char *path) {
  int descriptor = open(path, O_RDONLY, 0);
  printed[printed_length = 0] = 0;
  read_all(descriptor);
  close(descriptor);
}

// A socket on a free port of loopback. It also starts a test afresh.
static int bind_host(int type, uint16_t *port) {
  struct sockaddr_in host;
  socklen_t size = sizeof host;
  int descriptor = socket(AF_INET, type, 0);
  memset(&host, 0, sizeof host);
  host.sin_family = AF_INET;
  host.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  EQUAL(bind(descriptor, (struct sockaddr *)&host, size), 0);
  EQUAL(getsockname(descriptor, (struct sockaddr *)&host, &size), 0);
  *port = ntohs(host.sin_port);
  start_afresh();
  return descriptor;
}

static void a_file_is_written_as_the_game_runs(void) {
  start_afresh();
  OK(tickmark_capture_to_file(CAPTURE, "game.log"));
#if defined(ON_SWITCH) || defined(ON_WIIU)
  CHECK(sdk.is_pinned);
#endif
  // A second capture must not empty the first one's file.
  EQUAL(play(200), 0);
  REFUSED(tickmark_capture_to_file(CAPTURE, "game.log"), OUT_OF_ORDER);
  read_file("game.log");
  CHECK(was_printed("name=update") && sdk.syncs >= 1 && sdk.syncs <= 3);
  OK(tickmark_close(&tm));
  expect_nothing_held();
  read_file("game.log");
  expect_whole_log();
  fputs(printed, stdout);
}

static void ending_the_log_completes_the_file(void) {
  start_afresh();
  OK(tickmark_capture_to_file(CAPTURE, "ended.log"));
  play(5);
  OK(tickmark_log_end(&tm));
  read_file("ended.log");
  expect_whole_log();
  OK(tickmark_close(&tm));
  expect_nothing_held();
}

static void a_bad_file_is_an_error(void) {
  start_afresh();
  expect_refusal(tickmark_capture_to_file(CAPTURE, "none/game.log"), TICKMARK_ERROR_NO_FILE, ENOENT);
  expect_refusal(tickmark_capture_to_file(CAPTURE, NULL), TICKMARK_ERROR_NULL, 0);
  expect_refusal(tickmark_capture_to_file(&tm, "cycels", memory, LENGTH(memory), "new.log"),
                 TICKMARK_ERROR_UNKNOWN_EVENT, 0);
  CHECK(access("new.log", F_OK) != 0);

  expect_refusal(tickmark_capture_to_file(&tm, "cycels", memory, LENGTH(memory), "game.log"),
                 TICKMARK_ERROR_UNKNOWN_EVENT, 0);
  read_file("game.log");
  expect_whole_log();

  // The program's own handle stays open.
  OK(tickmark_open(&tm, NULL, 0));
  REFUSED(tickmark_capture_to_file(CAPTURE, "none/game.log"), NO_FILE);
  OK(tickmark_close(&tm));

  // A card that is full.
  OK(tickmark_capture_to_file(CAPTURE, "/dev/full"));
  play(10);
  REFUSED(tickmark_close(&tm), WRITE);
  expect_nothing_held();
}

static void a_bad_address_is_an_error(void) {
  static const char *const addresses[] = {NULL, "", "localhost", "127.0.1", "127.0.0.1.1", "127.0.0.257",
                                          "127.0.0.1:80", "127.0.0.0001"};
  start_afresh();
  for (uint32_t i = 0; i < LENGTH(addresses); i++) {
    expect_refusal(tickmark_capture_to_udp(CAPTURE, addresses[i], 1), TICKMARK_ERROR_BAD_ADDRESS, 0);
  }
  expect_refusal(tickmark_capture_to_udp(CAPTURE, "127.0.0.1", 0), TICKMARK_ERROR_BAD_ADDRESS, 0);
}

static void datagrams_hold_whole_lines(void) {
  uint16_t port;
  char text[2048];
  int host = bind_host(SOCK_DGRAM, &port), datagrams = 0;
  OK(tickmark_capture_to_udp(CAPTURE, "127.0.0.1", port));
  EQUAL(play(60), 0);
  OK(tickmark_close(&tm));
  expect_nothing_held();
  for (; !was_printed(" end "); datagrams++) {
    ssize_t length = recv(host, text, sizeof text, 0);
    CHECK(length > 0 && length <= 1400 && text[length - 1] == '\n');
    capture(printed, text, (uint32_t)length);
  }
  CHECK(datagrams > 5 && datagrams < 40);
  expect_whole_log();

#if !defined(ON_WIIU) && !defined(ON_VITA)
  sdk.is_network_missing = 1;
  REFUSED(tickmark_capture_to_udp(CAPTURE, "127.0.0.1", port), NO_NETWORK);
  sdk.is_network_missing = 0;
  expect_nothing_held();
#endif

  // The program's own network stays up.
  sdk.is_network_up = 1;
  OK(tickmark_capture_to_udp(CAPTURE, "127.0.0.1", port));
  OK(tickmark_close(&tm));
  stop_network();
  close(host);
}

// The link takes a few bytes a frame, then nothing until it counts as dead, and then everything.
static inline void play_through_congestion(void) {
  for (int frame = 0; frame < 50; frame++) {
    sdk.room = 37;
    EQUAL(play(1), 0);
  }
  sdk.room = 0;
  EQUAL(play(600), 1);
  sdk.room = 0xFFFFFFFF;
  EQUAL(play(20), 0);
  OK(tickmark_close(&tm));
  expect_nothing_held();
}

#ifndef ON_GAMECUBE

static void read_connection(int host) {
  int connection = accept(host, NULL, NULL);
  read_all(connection);
  close(connection);
}

static void a_slow_connection_loses_no_line(void) {
  uint16_t port;
  int host = bind_host(SOCK_STREAM, &port);
  expect_refusal(tickmark_capture_to_tcp(CAPTURE, "127.0.0.1", port), TICKMARK_ERROR_NO_LISTENER,
                 ECONNREFUSED);
  listen(host, 1);
  OK(tickmark_capture_to_tcp(CAPTURE, "127.0.0.1", port));
  play_through_congestion();
  read_connection(host);
  expect_whole_log();
  CHECK(was_printed(" frame-sum "));

  // The end waits for a link that was dead, and comes back slowly.
  printed[printed_length = 0] = 0;
  OK(tickmark_capture_to_tcp(CAPTURE, "127.0.0.1", port));
  sdk.room = 0;
  EQUAL(play(200), 1);
  sdk.trickles_from = sdk.microseconds + 100000;
  OK(tickmark_close(&tm));
  sdk.trickles_from = 0;
  read_connection(host);
  expect_whole_log();

  // A host that never reads cannot keep the game from ending.
  OK(tickmark_capture_to_tcp(CAPTURE, "127.0.0.1", port));
  sdk.room = 0;
  play(5);
  REFUSED(tickmark_close(&tm), WRITE);
  expect_nothing_held();
  close(host);
}

static void a_broken_connection_is_made_again(void) {
  uint16_t port;
  int host = bind_host(SOCK_STREAM, &port);
  listen(host, 1);
  OK(tickmark_capture_to_tcp(CAPTURE, "127.0.0.1", port));
  play(10);
  close(accept(host, NULL, NULL));
  play(400);
  OK(tickmark_close(&tm));
  expect_nothing_held();
  fcntl(host, F_SETFL, O_NONBLOCK);
  read_connection(host);
  CHECK(!was_printed(" begin ") && was_printed("name=update") && was_printed(" end "));
  close(host);
}

#endif

static void the_consoles_own_channels_work(void) {
#if defined(LOADER)
  int host = bind_host(SOCK_STREAM, &sdk.loader_port);
  listen(host, 1);
  expect_refusal(capture_to_loader(CAPTURE), TICKMARK_ERROR_NO_LOADER, 0);
  LOADER.s_addr = htonl(INADDR_LOOPBACK);
  OK(capture_to_loader(CAPTURE));
  play(5);
  OK(tickmark_close(&tm));
  expect_nothing_held();
  read_connection(host);
  expect_whole_log();
  close(host);
#elif defined(ON_WIIU)
  start_afresh();
  OK(tickmark_capture_to_udp_log(CAPTURE));
  play(5);
  OK(tickmark_close(&tm));
  expect_nothing_held();
  EQUAL(sdk.broadcast_port, 4405);
  expect_whole_log();
#elif defined(ON_LIBOGC)
  start_afresh();
  OK(tickmark_capture_to_dolphin(CAPTURE));
  tickmark_sample(&tm, 0x8000);
  play(1);
  CHECK(sdk.is_sampling && was_printed("name=update") && was_printed("hz=499") && was_printed("name=idle"));
  sdk.room = 0;
  play(10);
  sdk.room = 1;
  OK(tickmark_close(&tm));
  expect_whole_log();

  // The program's own sampling takes the place of the glue's.
  static tickmark_slot slots[8];
  start_afresh();
  OK(tickmark_open(&tm, NULL, 0));
  OK(tickmark_sampling_buffer(&tm, slots, LENGTH(slots)));
  OK(tickmark_sampling_start_timer(&tm, 97));
  OK(tickmark_capture_to_dolphin(CAPTURE));
  tickmark_sample(&tm, 0x8000);
  play(1);
  OK(tickmark_close(&tm));
  CHECK(was_printed("hz=97 ") && !was_printed("hz=499"));

  start_afresh();
  expect_refusal(tickmark_capture_to_gecko(CAPTURE, 0), TICKMARK_ERROR_NO_GECKO, 0);
  OK(tickmark_capture_to_gecko(CAPTURE, 1));
  play_through_congestion();
  expect_whole_log();

  expect_refusal(tickmark_capture_to_file(CAPTURE, "sd:/card.log"), TICKMARK_ERROR_NO_FILE, ENODEV);
  for (int run = 0; run < 2; run++) {
    OK(tickmark_capture_to_sd(CAPTURE, "sd:/card.log"));
    play(5);
    OK(tickmark_close(&tm));
  }
  expect_nothing_held();
  EQUAL(sdk.is_mounted, 1);
  read_file("card.log");
  expect_whole_log();
#endif
}

int main(void) {
  a_file_is_written_as_the_game_runs();
  ending_the_log_completes_the_file();
  a_bad_file_is_an_error();
  a_bad_address_is_an_error();
  datagrams_hold_whole_lines();
#ifndef ON_GAMECUBE
  a_slow_connection_loses_no_line();
  a_broken_connection_is_made_again();
#endif
  the_consoles_own_channels_work();
  return 0;
}
