// Samples its own stacks from a timer's signal, and prints the log. Its functions are nearly all
// prologue and epilogue, which is where a caller is easily lost or doubled.

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <ucontext.h>

#define SAMPLES 1500
#define KEPT __attribute__((noipa))

void install(void);
void sample(uintptr_t pc, uintptr_t lr, uintptr_t sp, uintptr_t fp, uintptr_t top, bool copies);
bool print_log(void);
uint64_t work_in_rust(uint64_t seed);

static volatile int taken;
static volatile uint64_t sink;
static uintptr_t top;

KEPT static uint64_t leaf(uint64_t seed) { return seed * 3 + 1; }

// It leaves early, before it has a frame, or else by a tail call.
KEPT static uint64_t relay(uint64_t seed) { return seed & 1 ? leaf(leaf(seed) ^ seed) : seed; }

// Its frame is too large for one instruction to make.
KEPT static uint64_t heavy(uint64_t seed) {
  volatile char room[600];
  room[0] = 1;
  return leaf(seed) ^ leaf(seed + 1) ^ room[0];
}

// Its frame's size is not fixed.
KEPT static uint64_t light(uint64_t seed) {
  uint64_t (*volatile callees[1 + seed % 4])(uint64_t);
  callees[0] = relay;
  return callees[0](seed) + seed;
}

KEPT static uint64_t frame(uint64_t seed) { return heavy(seed) + light(seed); }

// Each signal asks for the next, so that the work moves on however slow the machine is.
static void ask_for_signal(void) {
  struct itimerval once = {{0, 0}, {0, 200}};
  setitimer(ITIMER_REAL, &once, 0);
}

static void on_signal(int number, siginfo_t *details, void *context) {
  const mcontext_t *at = &((ucontext_t *)context)->uc_mcontext;
  sample(at->pc, at->regs[30], at->sp, at->regs[29], top, COPIES);
  if (++taken < SAMPLES) {
    ask_for_signal();
  }
}

int main(void) {
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
  top = (uintptr_t)__builtin_dwarf_cfa();
  install();
  sigaction(SIGALRM, &action, 0);
  ask_for_signal();
  for (uint64_t seed = 0; taken < SAMPLES; seed++) {
    sink = IN_RUST ? work_in_rust(seed) : frame(seed);
  }
  return !print_log();
}
