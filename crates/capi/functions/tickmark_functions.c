// The two hooks of -finstrument-functions. MIT licence.

#include "tickmark_functions.h"

// How many threads have their functions profiled. The calls of others are left out.
#ifndef TICKMARK_FUNCTION_THREADS
#define TICKMARK_FUNCTION_THREADS 1
#endif

// This file may be compiled with the flag too.
#define QUIET __attribute__((no_instrument_function))
// The compiler refers to the hooks too late for link-time optimisation to see.
#define HOOK __attribute__((no_instrument_function, noinline, used))

#ifdef __cplusplus
extern "C" {
#endif
HOOK void __cyg_profile_func_enter(void *function, void *site);
HOOK void __cyg_profile_func_exit(void *function, void *site);
#ifdef __cplusplus
}
#endif

// The program may define it too.
__attribute__((weak)) tickmark_threads tickmark_global;

#if defined(TICKMARK_DISABLE)

void __cyg_profile_func_enter(void *function, void *site) { (void)function, (void)site; }

void __cyg_profile_func_exit(void *function, void *site) { (void)function, (void)site; }

QUIET tickmark_status tickmark_functions_begin(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}

#else

// Regions nest 32 deep. One more call is the outermost that is dropped, one stands for none, and one
// stays free, so that the calls within a dropped one reach the library and are counted.
enum { MOST_CALLS = 35 };

// The stack pointer of the hook's caller. Stacks grow downwards on every platform.
#define CALLERS_STACK() ((uintptr_t)__builtin_dwarf_cfa())

struct call {
  void *function, *site;
  uintptr_t stack;
  const tickmark_ticket *ticket;
  // The open calls within it that have no region, as when the table is full.
  uint32_t skipped;
};

static struct thread {
  // Null until the thread begins, and while a hook runs: a handler that lands in one does nothing.
  struct call *volatile innermost;
  uint32_t number;
  tickmark_handle *tm;
  struct call calls[MOST_CALLS];
} threads[TICKMARK_FUNCTION_THREADS];

#define BARRIER() __asm__ volatile("" ::: "memory")

// Whether a longjmp or an exception has left `call`, as seen from a new one. A function that is
// inlined into it shares both its stack pointer and its return address.
QUIET static inline int is_gone(const struct call *call, uintptr_t stack, void *site) {
  return call->stack <= stack && (call->stack < stack || call->site != site);
}

QUIET __attribute__((noinline, cold)) static struct call *
drop_gone(struct thread *own, struct call *call, uintptr_t stack, void *site) {
  while (is_gone(call, stack, site)) {
    call--;
  }
  tickmark_region_abandon(own->tm, call[1].ticket);
  return call;
}

void __cyg_profile_func_enter(void *function, void *site) {
  uintptr_t stack = CALLERS_STACK();
  uint32_t number = tickmark_threads_current(&tickmark_global);
  struct thread *own = &threads[number % TICKMARK_FUNCTION_THREADS];
  if (own->number != number) {
    tickmark_threads_skip(&tickmark_global);
    return;
  }
  struct call *call = own->innermost;
  if (!call) {
    return;
  }
  own->innermost = 0;
  BARRIER();
  if (is_gone(call, stack, site)) {
    call = drop_gone(own, call, stack, site);
  }
  const tickmark_ticket *ticket = 0;
  if (call < &own->calls[MOST_CALLS - 1]) {
    ticket = tickmark_function_enter(own->tm, function);
  }
  if (ticket) {
    call++;
    call->function = function, call->site = site, call->stack = stack;
    call->ticket = ticket, call->skipped = 0;
  } else {
    call->skipped++;
  }
  BARRIER();
  own->innermost = call;
}

// For any call but the innermost. Gives the innermost one that stays open.
QUIET __attribute__((noinline, cold)) static struct call *
exit_other(struct thread *own, struct call *innermost, uintptr_t stack, void *function, void *site) {
  // The compiler may give up a function's frame before it calls the hook, so equal is within.
  if (innermost->skipped > 0 && stack <= innermost->stack) {
    innermost->skipped--;
    return innermost;
  }
  for (struct call *call = innermost; call > own->calls; call--) {
    if (call->function == function && call->site == site) {
      // This marks any that a jump has left open within it.
      tickmark_region_exit(own->tm, call->ticket);
      return call - 1;
    }
  }
  // It began before the regions did.
  return innermost;
}

void __cyg_profile_func_exit(void *function, void *site) {
  uint32_t number = tickmark_threads_current(&tickmark_global);
  struct thread *own = &threads[number % TICKMARK_FUNCTION_THREADS];
  if (own->number != number) {
    return;
  }
  struct call *call = own->innermost;
  if (!call) {
    return;
  }
  own->innermost = 0;
  BARRIER();
  if (call->function == function && call->site == site && call->skipped == 0) {
    tickmark_region_exit(own->tm, call->ticket);
    call--;
  } else {
    call = exit_other(own, call, CALLERS_STACK(), function, site);
  }
  BARRIER();
  own->innermost = call;
}

// Stand-ins for two functions, which call the hooks as instrumented code does.
static char outer, inner;

QUIET static void calibrate_empty(void *site) {
  __cyg_profile_func_enter(&outer, site);
  __cyg_profile_func_exit(&outer, site);
  BARRIER();
}

QUIET static void calibrate_nested(void *site) {
  __cyg_profile_func_enter(&outer, site);
  __cyg_profile_func_enter(&inner, site);
  __cyg_profile_func_exit(&inner, site);
  __cyg_profile_func_exit(&outer, site);
  BARRIER();
}

QUIET tickmark_status tickmark_functions_begin(tickmark_handle *tm) {
  tickmark_status status = tickmark_threads_join(&tickmark_global, tm);
  if (status != TICKMARK_OK) {
    return status;
  }
  uint32_t number = tickmark_threads_current(&tickmark_global);
  struct thread *own = &threads[number % TICKMARK_FUNCTION_THREADS];
  if (own->tm && own->number != number) {
    return TICKMARK_ERROR_OUT_OF_RANGE;
  }
  own->innermost = 0;
  own->number = number;
  own->tm = tm;
  own->calls[0].stack = UINTPTR_MAX;
  own->calls[0].skipped = 0;
  BARRIER();
  own->innermost = own->calls;
  status = tickmark_regions_calibrate(tm, calibrate_empty, calibrate_nested, own);
  if (status != TICKMARK_OK) {
    own->innermost = 0;
  }
  return status;
}

#endif
