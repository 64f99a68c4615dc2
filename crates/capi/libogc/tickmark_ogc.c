// Joins tickmark to libogc's scheduler, timer, exceptions and output. MIT licence.
// See tickmark_ogc.h.
//
// Nothing that an interrupt or a thread switch reaches here uses a float, or switches threads.

#include "tickmark_ogc.h"

#ifndef TICKMARK_DISABLE

#include <stdio.h>
#include <string.h>
#include <time.h>

#include <ogc/irq.h>
#include <ogc/lwp.h>
#include <ogc/system.h>

#if __has_include(<tuxedo/thread.h>)
#define IS_LIBOGC_3 1
#define MAY_DOZE 0
#include <tuxedo/ppc/exception.h>
#include <tuxedo/ppc/spr.h>
#include <tuxedo/thread.h>
#else
#define IS_LIBOGC_3 0 // libogc 2.14 or libogc2
#define MAY_DOZE 1
#include <ogc/context.h>
#include <ogc/lwp_threads.h>
#include <ogc/machine/asm.h>
#endif

// ---- Thread switches ----
//
// No libogc has a switch hook, and a thread that blocks raises no exception. But in each, all
// switches pass one place in assembly. While we need to know of them, a branch to us replaces one
// instruction there. We work on libogc's interrupt stack, which is free then, so no thread needs
// more room.

// A region opened within the hook would land on either thread.
#define IN_HOOK __attribute__((no_instrument_function))

// The opcode of `b`, and the bits that hold its distance.
#define BRANCH 0x48000000u
#define DISTANCE 0x03FFFFFCu

static uint32_t *target_of(uint32_t *at, uint32_t branch) {
  return (uint32_t *)((uint32_t)at + ((int32_t)((branch & DISTANCE) << 6) >> 6));
}

// The assembly names this and tickmark_ogc_on_switch_, so they must survive link-time optimisation.
__attribute__((used)) uint32_t *tickmark_ogc_switch_site_;
void tickmark_ogc_switch_entry_(void);

#if IS_LIBOGC_3

typedef KThread os_thread;

static os_thread *this_thread(void) { return KThreadGetSelf(); }
IN_HOOK static int is_idle(const os_thread *it) { return it->baseprio > KTHR_MIN_PRIO; }
IN_HOOK static int has_ended(const os_thread *it) { return it->state == KTHR_STATE_FINISHED; }

// Weak, so that a libogc without it is refused and still links.
extern uint32_t __PPCContextJump[] __attribute__((weak));

#define DISPLACED 0x38000000u // li r0, 0

// A thread that blocks jumps into the end of the interrupt handler, where the next thread is
// loaded. The checks show that this is in r11, and that no other scratch register is live.
static uint32_t *find_switch(void) {
  uint32_t *jump = __PPCContextJump;
  if (!jump || jump[0] != 0x7C6B1B78 /* mr r11, r3 */ || (jump[1] & ~DISTANCE) != BRANCH) {
    return NULL;
  }
  uint32_t *site = target_of(&jump[1], jump[1]);
  int is_known = site[1] >> 16 == 0x900D /* stw r0, n(r13) */ &&
                 site[2] == 0x7D7243A6 /* mtsprg2 r11 */ && site[3] == 0x7D6C5B78 /* mr r12, r11 */;
  return is_known ? site : NULL;
}

// Interrupts are off, and the last thread's registers are saved.
__asm__(".pushsection .text.tickmark_ogc_switch_entry_, \"ax\"\n"
        ".balign 4\n"
        ".globl tickmark_ogc_switch_entry_\n"
        "tickmark_ogc_switch_entry_:\n"
        "  lis 5, __ppc_excpt_sp@ha\n"
        "  lwz 5, __ppc_excpt_sp@l(5)\n"
        "  stwu 1, -16(5)\n"
        "  mr 1, 5\n"
        "  stw 11, 8(1)\n"
        "  mr 3, 11\n"
        "  bl tickmark_ogc_on_switch_\n"
        "  lwz 11, 8(1)\n"
        "  lwz 1, 0(1)\n"
        "  lis 5, tickmark_ogc_switch_site_@ha\n"
        "  lwz 5, tickmark_ogc_switch_site_@l(5)\n"
        "  addi 5, 5, 4\n"
        "  mtctr 5\n"
        "  li 0, 0\n"
        "  bctr\n"
        ".popsection\n");

#else

typedef lwp_cntrl os_thread;

static os_thread *this_thread(void) { return _thr_executing; }
IN_HOOK static int is_idle(const os_thread *it) { return it == _thr_idle; }

IN_HOOK static int has_ended(const os_thread *it) {
#ifdef LWP_STATES_WAITING_FOR_JOIN
  // libogc2 keeps a thread until it is joined. In libogc 2.14 this state is the joiner's.
  if (it->cur_state & LWP_STATES_WAITING_FOR_JOINATEXIT) {
    return 1;
  }
#endif
  return !it->object.information;
}

// Only a debug build of libogc has the second, and it switches with that.
extern uint32_t _cpu_context_switch[] __attribute__((weak));
extern uint32_t _cpu_context_switch_ex[] __attribute__((weak));

#define DISPLACED 0x7C0004ACu // sync

static uint32_t *find_switch(void) {
  return _cpu_context_switch_ex ? _cpu_context_switch_ex : _cpu_context_switch;
}

// This starts a function of two arguments. Interrupts may be on, but cannot switch threads, and
// _thr_executing is already the next thread. SPRG1 holds the top of the interrupt stack.
__asm__(".pushsection .text.tickmark_ogc_switch_entry_, \"ax\"\n"
        ".balign 4\n"
        ".globl tickmark_ogc_switch_entry_\n"
        "tickmark_ogc_switch_entry_:\n"
        "  mfmsr 6\n"
        "  rlwinm 0, 6, 0, 17, 15\n"
        "  mtmsr 0\n"
        "  mfsprg 5, 1\n"
        "  stwu 1, -32(5)\n"
        "  mr 1, 5\n"
        "  mflr 5\n"
        "  stw 3, 8(1)\n"
        "  stw 4, 12(1)\n"
        "  stw 5, 16(1)\n"
        "  stw 6, 20(1)\n"
        "  lis 3, _thr_executing@ha\n"
        "  lwz 3, _thr_executing@l(3)\n"
        "  bl tickmark_ogc_on_switch_\n"
        "  lwz 3, 8(1)\n"
        "  lwz 4, 12(1)\n"
        "  lwz 5, 16(1)\n"
        "  lwz 6, 20(1)\n"
        "  lwz 1, 0(1)\n"
        "  mtlr 5\n"
        "  lis 5, tickmark_ogc_switch_site_@ha\n"
        "  lwz 5, tickmark_ogc_switch_site_@l(5)\n"
        "  addi 5, 5, 4\n"
        "  mtctr 5\n"
        "  mtmsr 6\n"
        "  sync\n"
        "  bctr\n"
        ".popsection\n");

#endif

IN_HOOK static uint32_t branch_to_us(const uint32_t *site) {
  return BRANCH | (((uint32_t)tickmark_ogc_switch_entry_ - (uint32_t)site) & DISTANCE);
}

IN_HOOK static void replace(uint32_t *site, uint32_t instruction) {
  *site = instruction;
  __asm__ volatile("dcbst 0, %0; sync; icbi 0, %0; sync; isync" : : "r"(site) : "memory");
}

// Fails on code that we do not know, or that is too far away for a branch.
static int hook(void) {
  uint32_t *site = find_switch();
  if (!site) {
    return 0;
  }
  uint32_t branch = branch_to_us(site);
  if ((*site != DISPLACED && *site != branch) ||
      (uint32_t)target_of(site, branch) != (uint32_t)tickmark_ogc_switch_entry_) {
    return 0;
  }
  tickmark_ogc_switch_site_ = site;
  replace(site, branch);
  return 1;
}

// The library calls this as it fingerprints the code. It gives where the hook has been, or null.
__attribute__((used)) uint32_t *tickmark_ogc_original_(uint32_t *instruction) {
  *instruction = DISPLACED;
  return tickmark_ogc_switch_site_;
}

// The handles that have regions, oldest first, and their threads. They are apart and volatile, or
// gcc may move them with memmove or through a float register.
static tickmark_handle *volatile handles[TICKMARK_OGC_MAX_THREADS];
static os_thread *volatile threads[TICKMARK_OGC_MAX_THREADS];
static uint32_t followed;
// The handle that has the counters, or null.
static tickmark_handle *counting;

// Whether the counters are kept out of the idle thread.
static int guards_doze;

// If other code has since got in front of us, it still calls us, so we stay.
IN_HOOK static void unhook_if_unused(void) {
  uint32_t *site = tickmark_ogc_switch_site_;
  if (!followed && !guards_doze && site && *site == branch_to_us(site)) {
    replace(site, DISPLACED);
  }
}

// libogc2's idle thread dozes, and an overflow just then has crashed a Wii. MMCR0[DMR] holds the
// counters in all code without MSR[PM], which that thread never has. The bit is set only while it
// runs, so that no other thread needs the mark.
IN_HOOK static void hold_unmarked(int holds) {
  const uint32_t dmr = 0x08000000;
  uint32_t mmcr0;
  __asm__ volatile("mfspr %0, 952" : "=r"(mmcr0));
  if (holds != !!(mmcr0 & dmr)) {
    __asm__ volatile("isync; mtspr 952, %0; isync" : : "r"(mmcr0 ^ dmr));
  }
}

IN_HOOK static void forget(uint32_t index) {
  followed--;
  for (; index < followed; index++) {
    handles[index] = handles[index + 1];
    threads[index] = threads[index + 1];
  }
}

IN_HOOK __attribute__((used)) void tickmark_ogc_on_switch_(os_thread *next) {
  if (guards_doze) {
    hold_unmarked(0);
  }
  tickmark_handle *tm = NULL;
  for (uint32_t i = followed; i-- > 0;) {
    if (has_ended(threads[i])) {
      // A new thread may take its place in memory, and its handle may have been on its stack.
      forget(i);
    } else if (threads[i] == next) {
      tm = handles[i];
    }
  }
  // Waiting is part of a region. Only one handle can count it.
  if (followed && is_idle(next)) {
    tm = handles[0];
  }
  if (tm != counting) {
    if (counting) {
      tickmark_thread_leaves(counting);
    }
    counting = tm;
    if (tm) {
      tickmark_thread_returns(tm);
    }
  }
  if (guards_doze && is_idle(next)) {
    hold_unmarked(1);
  }
  unhook_if_unused();
}

static void stop_following(const tickmark_handle *tm) {
  for (uint32_t i = followed; i-- > 0;) {
    if (handles[i] == tm) {
      forget(i);
    }
  }
  if (counting == tm) {
    counting = NULL;
  }
}

static tickmark_status start_following(tickmark_handle *tm) {
  // If a handle is counting, it is this thread's, and a second would take its counters.
  if (counting || followed == TICKMARK_OGC_MAX_THREADS) {
    return TICKMARK_ERROR_COUNTERS_IN_USE;
  }
  if (!hook()) {
    return TICKMARK_ERROR_LACKS;
  }
  tickmark_status status = tickmark_thread_returns(tm);
  if (status == TICKMARK_OK) {
    handles[followed] = counting = tm;
    threads[followed++] = this_thread();
  }
  return status;
}

// The library calls this as regions begin, on their thread, and as they end.
__attribute__((used)) tickmark_status tickmark_ogc_follow_(tickmark_handle *tm, uint32_t is_on) {
  u32 level = IRQ_Disable();
  stop_following(tm);
  tickmark_status status = is_on ? start_following(tm) : TICKMARK_OK;
  unhook_if_unused();
  IRQ_Restore(level);
  return status;
}

// ---- Sampling ----

static tickmark_handle *volatile sampled;
static enum { NOTHING, TIMER, OVERFLOWS } source;
static syswd_t timer;
// The thread that started the sampling, which is thread 0.
static lwp_t owner;

// libogc 3 does not keep a stack's bounds, so those of its RAM stand in. The end of MEM2 is IOS's.
static tickmark_interrupted describe(uint32_t pc, uint32_t lr, uint32_t sp, uint32_t fp) {
  lwp_t thread = is_idle(this_thread()) ? TICKMARK_OGC_IDLE_THREAD : LWP_GetSelf();
  tickmark_interrupted it = {pc, lr, sp, fp, thread == owner ? 0 : thread, NULL, NULL};
  uint32_t start = sp & 0xF0000000, end = start == 0x80000000 ? 0x81800000 : 0;
#ifdef HW_RVL
  end = start == 0x90000000 ? 0x93400000 : end;
#endif
  if (sp < end) {
    it.stack_start = (const void *)sp;
    it.stack_end = (const void *)end;
  }
  return it;
}

#if IS_LIBOGC_3

// The function that we stand in front of, or null.
static PPCExcptPanicFn crash;

static tickmark_interrupted describe_context(const PPCContext *context) {
  return describe(context->pc, context->lr, context->gpr[1], context->gpr[31]);
}

static void on_exception(unsigned id, PPCContext *context) {
  if (id != PPC_EXCPT_PM) {
    crash(id, context);
    return;
  }
  tickmark_interrupted it = describe_context(context);
  tickmark_sample_overflow_from(sampled, &it);
  // The default entry took the FPU from the thread. Unless the thread has to ask for it again, the
  // next switch rolls its floats back.
  context->msr &= ~MSR_FP;
}

static void route_overflows(void) {
  if (!crash) {
    crash = PPCExcptCurPanicFn;
    PPCExcptCurPanicFn = on_exception;
  }
}

// An interrupt saves the thread's registers before it runs the alarms.
static void route_timer(void) {}
static tickmark_interrupted interrupted(void) { return describe_context(&KThreadGetSelf()->ctx); }

// If other code has since got in front of us, it still calls us, so we stay.
static void unroute(void) {
  if (PPCExcptCurPanicFn == on_exception) {
    PPCExcptCurPanicFn = crash;
    crash = NULL;
  }
}

#else

// libogc 2.14 and libogc2 name the fields of the exception frame differently, but agree on the
// offsets in asm.h.

typedef void (*entry)(frame_context *);
extern entry _exceptionhandlertable[];

// The assembly names these, so they must survive link-time optimisation.
__attribute__((used)) entry tickmark_ogc_next_timer_entry_;
__attribute__((used)) volatile uint32_t tickmark_ogc_interrupted_[4];
__attribute__((used)) void tickmark_ogc_on_overflow_(uint32_t pc, uint32_t lr, uint32_t sp,
                                                     uint32_t fp) {
  tickmark_interrupted it = describe(pc, lr, sp, fp);
  tickmark_sample_overflow_from(sampled, &it);
}

void tickmark_ogc_timer_entry_(frame_context *);
void tickmark_ogc_overflow_entry_(frame_context *);

#define TEXT_OF(number) #number
#define AT(offset) TEXT_OF(offset) "(1)\n"

// The vector reaches an entry by rfi, so it cannot be a C function. It has saved r0 to r5, CR, LR,
// CTR, XER, SRR0 and SRR1 in a frame just below the stack pointer. Interrupts and the FPU are off.
__asm__(".pushsection .text.tickmark_ogc_entries_, \"ax\"\n"
        ".balign 4\n"

        // An alarm's callback is not told where the program was, and SRR0 may have changed by then.
        ".globl tickmark_ogc_timer_entry_\n"
        "tickmark_ogc_timer_entry_:\n"
        "  lwz 0, " AT(SRR0_OFFSET - EXCEPTION_FRAME_END)
        "  lis 5, tickmark_ogc_interrupted_@ha\n"
        "  stwu 0, tickmark_ogc_interrupted_@l(5)\n"
        "  lwz 0, " AT(LR_OFFSET - EXCEPTION_FRAME_END)
        "  stw 0, 4(5)\n"
        "  stw 1, 8(5)\n"
        "  stw 31, 12(5)\n"
        "  lis 5, tickmark_ogc_next_timer_entry_@ha\n"
        "  lwz 5, tickmark_ogc_next_timer_entry_@l(5)\n"
        "  mtctr 5\n"
        "  bctr\n"

        ".globl tickmark_ogc_overflow_entry_\n"
        "tickmark_ogc_overflow_entry_:\n"
        "  stwu 1, " AT(-EXCEPTION_FRAME_END)
        "  stmw 6, " AT(GPR6_OFFSET)
        "  lwz 3, " AT(SRR0_OFFSET)
        "  lwz 4, " AT(LR_OFFSET)
        "  lwz 5, " AT(GPR1_OFFSET)
        "  mr 6, 31\n"
        "  bl tickmark_ogc_on_overflow_\n"
        "  lwz 0, " AT(CR_OFFSET) "  mtcr 0\n"
        "  lwz 0, " AT(LR_OFFSET) "  mtlr 0\n"
        "  lwz 0, " AT(CTR_OFFSET) "  mtctr 0\n"
        "  lwz 0, " AT(XER_OFFSET) "  mtxer 0\n"
        "  lwz 0, " AT(SRR0_OFFSET) "  mtsrr0 0\n"
        "  lwz 0, " AT(SRR1_OFFSET) "  mtsrr1 0\n"
        "  lwz 0, " AT(GPR0_OFFSET)
        "  lmw 2, " AT(GPR2_OFFSET)
        "  lwz 1, " AT(GPR1_OFFSET)
        "  rfi\n"
        ".popsection\n");

static entry next_overflow_entry;

static void route(int exception, entry ours, entry *displaced) {
  if (!*displaced) {
    *displaced = _exceptionhandlertable[exception];
    _exceptionhandlertable[exception] = ours;
  }
}

// If other code has since got in front of us, it still calls us, so we stay.
static void restore(int exception, entry ours, entry *displaced) {
  if (_exceptionhandlertable[exception] == ours) {
    _exceptionhandlertable[exception] = *displaced;
    *displaced = NULL;
  }
}

static void route_overflows(void) {
  route(EX_PERF, tickmark_ogc_overflow_entry_, &next_overflow_entry);
}

static void route_timer(void) {
  route(EX_DEC, tickmark_ogc_timer_entry_, &tickmark_ogc_next_timer_entry_);
}

static tickmark_interrupted interrupted(void) {
  volatile uint32_t *saved = tickmark_ogc_interrupted_;
  return describe(saved[0], saved[1], saved[2], saved[3]);
}

static void unroute(void) {
  restore(EX_PERF, tickmark_ogc_overflow_entry_, &next_overflow_entry);
  restore(EX_DEC, tickmark_ogc_timer_entry_, &tickmark_ogc_next_timer_entry_);
}

#endif

static void on_alarm(syswd_t alarm, void *unused) {
  (void)alarm, (void)unused;
  tickmark_interrupted it = interrupted();
  tickmark_sample_from(sampled, &it);
}

// If the program exits while it samples, the loader must not inherit the interrupt.
static s32 on_reset(s32 is_final) {
  (void)is_final;
  SYS_StopPMC();
  return 1;
}

static sys_resetinfo reset_hook = {{NULL, NULL}, on_reset, 0};

// Interrupts must be off.
static void give_back(void) {
  if (source == TIMER) {
    SYS_RemoveAlarm(timer);
  } else if (source == OVERFLOWS) {
    SYS_UnregisterResetFunc(&reset_hook);
  }
  unroute();
  guards_doze = 0;
  unhook_if_unused();
  source = NOTHING;
  sampled = NULL;
}

// Whether this handle samples already is left to the library, since it may have been closed since.
static int samples_another(const tickmark_handle *tm) { return tm && sampled && sampled != tm; }

tickmark_status tickmark_ogc_sampling_start(tickmark_handle *tm, uint32_t hz) {
  const uint32_t second = 1000000000;
  syswd_t alarm;
  if (samples_another(tm)) {
    return TICKMARK_ERROR_OUT_OF_ORDER;
  }
  if (SYS_CreateAlarm(&alarm) < 0) {
    return tickmark_refuse_(tm, TICKMARK_ERROR_SYSTEM, -1);
  }
  // The library refuses 0 as out of range, and keeps that for tickmark_report_error.
  tickmark_status status = tickmark_sampling_start_timer(tm, hz > TICKMARK_OGC_MAX_HZ ? 0 : hz);
  if (status != TICKMARK_OK) {
    SYS_RemoveAlarm(alarm);
    return status;
  }
  struct timespec period = {second / hz / second, second / hz % second};
  u32 level = IRQ_Disable();
  give_back();
  sampled = tm;
  owner = LWP_GetSelf();
  source = TIMER;
  timer = alarm;
  route_timer();
  IRQ_Restore(level);
  SYS_SetPeriodicAlarm(alarm, &period, &period, on_alarm, NULL);
  return TICKMARK_OK;
}

tickmark_status tickmark_ogc_sampling_start_overflow(tickmark_handle *tm, const char *event,
                                                     uint32_t period) {
  if (samples_another(tm)) {
    return TICKMARK_ERROR_OUT_OF_ORDER;
  }
  // The first interrupt must wait for its handler.
  u32 level = IRQ_Disable();
  tickmark_status status = MAY_DOZE && !hook() ? TICKMARK_ERROR_LACKS : TICKMARK_OK;
  if (status == TICKMARK_OK) {
    status = tickmark_sampling_start(tm, event, period);
  }
  if (status == TICKMARK_OK) {
    give_back();
    guards_doze = MAY_DOZE && hook();
    sampled = tm;
    owner = LWP_GetSelf();
    source = OVERFLOWS;
    SYS_RegisterResetFunc(&reset_hook);
    route_overflows();
  }
  unhook_if_unused();
  IRQ_Restore(level);
  return status;
}

tickmark_status tickmark_ogc_sampling_stop(tickmark_handle *tm) {
  tickmark_status status = tickmark_sampling_stop(tm);
  // From within a callback nothing has stopped.
  if (tm == sampled && status != TICKMARK_ERROR_BUSY) {
    // Unmasking lets in an interrupt that is already due, while it still has a handler.
    IRQ_Restore(IRQ_Disable());
    u32 level = IRQ_Disable();
    give_back();
    IRQ_Restore(level);
  }
  return status;
}

// ---- Output ----

int32_t tickmark_ogc_write(void *file, const char *text, uint32_t length) {
  // After SYS_STDIO_Report, libogc turns newlines into returns in the caller's own text, and in the
  // byte after it. So it gets a copy.
  char piece[128];
  while (length > 0) {
    uint32_t taken = length < sizeof piece ? length : sizeof piece - 1;
    memcpy(piece, text, taken);
    piece[taken] = '\0';
    if (!file) {
      SYS_Report("%s", piece);
    } else if (fwrite(piece, 1, taken, (FILE *)file) != taken) {
      return 1;
    }
    text += taken;
    length -= taken;
  }
  return 0;
}

#endif // TICKMARK_DISABLE
