// The value for a handle that is not static.
#ifndef TICKMARK_DISABLE
#define TICKMARK_INIT {0, {0}}
#else
#define TICKMARK_INIT {0}
#endif

// How many uint64_t give tickmark_regions_begin_in room for at least `paths` call paths, with
// `events` events that fit the counters together. Each further group of events adds 8 to a path.
// A 64-bit target may have counters of 64 bits, which take more.
#define TICKMARK_REGION_WORDS(paths, events) \
  (((paths) + 2) * (17 + 5 * sizeof(void *) / 2 + (3 * (events) + 1) / 2 + \
                    sizeof(void *) / 8 * (7 + (events) / 2)) + 1)

// How many uint64_t give tickmark_names_buffer room for `names` names of `bytes` bytes in all.
#define TICKMARK_NAME_WORDS(names, bytes) \
  (((names) + (names) / 3 + 1) * (sizeof(void *) / 4) + ((bytes) + (names)) / 8 + 1)

// C would cut a 64-bit address to fit a uint32_t, and say nothing. A host's tests may describe 32-bit
// code, so this is for AArch64's firmware and the Switch alone.
#if defined(__aarch64__) && (!__STDC_HOSTED__ || (defined(__ELF__) && !defined(__linux__)))
#define tickmark_sample(tm, address) tickmark_sample_wide(tm, address)
#define tickmark_sample_overflow(tm, address) tickmark_sample_overflow_wide(tm, address)
__extension__ typedef struct tickmark_interrupted tickmark_interrupted
    __attribute__((deprecated("it cuts registers to 32 bits: use tickmark_wide_interrupted")));
#endif

// TICKMARK_LOG_PROGRAM(tm) is tickmark_log_program from the entry point to the end of the code, as
// far as the linker names them.
#if defined(__GNUC__) && defined(__ELF__) && !defined(TICKMARK_DISABLE)
#define TICKMARK_SYMBOL_(name) \
  static void tickmark_at##name(void) __attribute__((weakref(#name), unused));
#define TICKMARK_AT_(name) ((uintptr_t)&tickmark_at##name)
TICKMARK_SYMBOL_(_start)
TICKMARK_SYMBOL_(__start)
TICKMARK_SYMBOL_(__app_start)
TICKMARK_SYMBOL_(__rpx_start)
TICKMARK_SYMBOL_(__etext)
#define TICKMARK_OR_(name, other) (TICKMARK_AT_(name) ? TICKMARK_AT_(name) : (other))
#define TICKMARK_ENTRY_ \
  TICKMARK_OR_(_start, TICKMARK_OR_(__start, TICKMARK_OR_(__app_start, TICKMARK_AT_(__rpx_start))))
#define TICKMARK_LOG_PROGRAM(tm) tickmark_log_program((tm), TICKMARK_ENTRY_, TICKMARK_AT_(__etext))
#else
#define TICKMARK_LOG_PROGRAM(tm) tickmark_log_program((tm), 0, 0)
#endif

// How many uint64_t give tickmark_history_begin room for at least `frames` frames, if the regions
// have room for `paths` call paths and count `events` events.
#define TICKMARK_HISTORY_WORDS(paths, events, frames) \
  (((frames) + 2) * (8 + 2 * (events) + ((paths) + 1) * ((events) + 1)) + \
   ((paths) + 2) * (2 * (events) + 1) + 128)

// How many uint64_t give tickmark_trace_begin room for at least `calls` calls, on any core.
#define TICKMARK_TRACE_WORDS(calls) ((sizeof(void *) > 4 ? 15 : 8) * ((calls) + 1))

// With TICKMARK_TRACE defined, regions end through the call that can trace them.
#if defined(TICKMARK_TRACE)
#define tickmark_region_exit tickmark_region_exit_traced
#endif

// Under -finstrument-functions, a helper that opens a region would end it as it returns.
#ifdef __GNUC__
#define TICKMARK_UNINSTRUMENTED_ __attribute__((no_instrument_function))
#else
#define TICKMARK_UNINSTRUMENTED_
#endif

// The threads of the regions that name no handle. The program defines it, in one file.
#ifdef __cplusplus
extern "C" tickmark_threads tickmark_global;
#else
extern tickmark_threads tickmark_global;
#endif

// With TICKMARK_THREADS defined, any thread or handler may open any region: it goes to the caller's
// own handle in tickmark_global, whichever it names.
#if defined(TICKMARK_THREADS) && !defined(TICKMARK_DISABLE)
#undef tickmark_region_exit
#define tickmark_region_enter(tm, name) ((void)(tm), tickmark_threads_enter(&tickmark_global, name))
#define tickmark_region_exit(tm, ticket) ((void)(tm), tickmark_threads_exit(&tickmark_global, ticket))
#endif

// TICKMARK_REGION(tm, name); profiles the rest of the enclosing block as a region.
//
// With TICKMARK_NO_REGIONS defined it is no code at all, and its arguments are not evaluated.
#if defined(TICKMARK_NO_REGIONS) || defined(TICKMARK_DISABLE)
#define TICKMARK_REGION(tm, name) ((void)sizeof(tm), (void)sizeof(name))
#else

#define TICKMARK_PASTE_(a, b) a##b
#define TICKMARK_JOIN_(a, b) TICKMARK_PASTE_(a, b)
#if defined(__COUNTER__)
#define TICKMARK_UNIQUE_ TICKMARK_JOIN_(tickmark_scope_, __COUNTER__)
#else
#define TICKMARK_UNIQUE_ TICKMARK_JOIN_(tickmark_scope_, __LINE__)
#endif

#if defined(__cplusplus)
extern "C++" {
class tickmark_scope {
public:
  TICKMARK_UNINSTRUMENTED_
  tickmark_scope(tickmark_handle *tm, const char *name)
      : tm_(tm), ticket_(tickmark_region_enter(tm, name)) {}
  TICKMARK_UNINSTRUMENTED_
  ~tickmark_scope() { tickmark_region_exit(tm_, ticket_); }

private:
  tickmark_scope(const tickmark_scope &);
  tickmark_scope &operator=(const tickmark_scope &);

  tickmark_handle *tm_;
  const tickmark_ticket *ticket_;
};
}

#define TICKMARK_REGION(tm, name) tickmark_scope TICKMARK_UNIQUE_((tm), (name))

#elif defined(__GNUC__)
typedef struct tickmark_scope {
  tickmark_handle *tm;
  const tickmark_ticket *ticket;
} tickmark_scope;

TICKMARK_UNINSTRUMENTED_
static __inline__ tickmark_scope tickmark_scope_begin_(tickmark_handle *tm, const char *name) {
  tickmark_scope scope;
  scope.tm = tm;
  scope.ticket = tickmark_region_enter(tm, name);
  return scope;
}

TICKMARK_UNINSTRUMENTED_
static __inline__ void tickmark_scope_end_(tickmark_scope *scope) {
  tickmark_region_exit(scope->tm, scope->ticket);
}

#define TICKMARK_REGION(tm, name)                                                         \
  tickmark_scope TICKMARK_UNIQUE_ __attribute__((cleanup(tickmark_scope_end_), unused)) = \
      tickmark_scope_begin_((tm), (name))
#endif
#endif

// TICKMARK_GLOBAL_REGION(name); is the same for a library, on the caller's handle in tickmark_global.
// It is no code, and needs no archive, unless TICKMARK_GLOBAL or TICKMARK_THREADS is defined.
#if !(defined(TICKMARK_GLOBAL) || defined(TICKMARK_THREADS)) || defined(TICKMARK_NO_REGIONS) || \
    defined(TICKMARK_DISABLE)
#define TICKMARK_GLOBAL_REGION(name) ((void)sizeof(name))

#elif defined(__cplusplus)
extern "C++" {
class tickmark_global_scope {
public:
  TICKMARK_UNINSTRUMENTED_
  explicit tickmark_global_scope(const char *name)
      : ticket_(tickmark_threads_enter(&tickmark_global, name)) {}
  TICKMARK_UNINSTRUMENTED_
  ~tickmark_global_scope() { tickmark_threads_exit(&tickmark_global, ticket_); }

private:
  tickmark_global_scope(const tickmark_global_scope &);
  tickmark_global_scope &operator=(const tickmark_global_scope &);

  const tickmark_ticket *ticket_;
};
}

#define TICKMARK_GLOBAL_REGION(name) tickmark_global_scope TICKMARK_UNIQUE_((name))

#elif defined(__GNUC__)
TICKMARK_UNINSTRUMENTED_
static __inline__ void tickmark_global_end_(const tickmark_ticket **ticket) {
  tickmark_threads_exit(&tickmark_global, *ticket);
}

#define TICKMARK_GLOBAL_REGION(name)                                                               \
  const tickmark_ticket *TICKMARK_UNIQUE_ __attribute__((cleanup(tickmark_global_end_), unused)) = \
      tickmark_threads_enter(&tickmark_global, name)
#endif

#endif // TICKMARK_H
