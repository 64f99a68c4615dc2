// Joins tickmark to libogc's timer, exceptions and output. MIT licence. See tickmark_ogc.h.
//
// Nothing that an interrupt reaches here uses a float, or switches threads.

#include "tickmark_ogc.h"

#ifndef TICKMARK_DISABLE

#include <stdio.h>
#include <string.h>
#include <time.h>

#include <ogc/irq.h>
#include <ogc/lwp.h>
#include <ogc/system.h>

static tickmark_handle *volatile sampled;
static enum { NOTHING, TIMER, OVERFLOWS } source;
static syswd_t timer;
// The thread that started the sampling, which is thread 0.
static lwp_t owner;

// libogc 3 does not keep a stack's bounds, so those of its RAM stand in. The end of MEM2 is IOS's.
static tickmark_interrupted describe(uint32_t pc, uint32_t lr, uint32_t sp, uint32_t fp) {
  lwp_t thread = LWP_GetSelf();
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

#if __has_include(<tuxedo/thread.h>)

// libogc 3.

#include <tuxedo/ppc/exception.h>
#include <tuxedo/ppc/spr.h>
#include <tuxedo/thread.h>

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

// libogc 2.14 and libogc2. They name the fields of the exception frame differently, but agree on
// the offsets in asm.h.

#include <ogc/context.h>
#include <ogc/machine/asm.h>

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
    return TICKMARK_ERROR_SYSTEM;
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
  tickmark_status status = tickmark_sampling_start(tm, event, period);
  if (status == TICKMARK_OK) {
    give_back();
    sampled = tm;
    owner = LWP_GetSelf();
    source = OVERFLOWS;
    SYS_RegisterResetFunc(&reset_hook);
    route_overflows();
  }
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
