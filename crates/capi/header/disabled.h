// What TICKMARK_DISABLE puts in each function's place. The program must take the same path as with the
// library, so a call succeeds and its work runs. Only a lookup fails, which ends the loop around it.
#ifdef TICKMARK_DISABLE

TICKMARK_API_ void tickmark_no_count_(tickmark_count *count) {
  count->value = count->raw = 0;
  count->marks = TICKMARK_MARK_NOT_COUNTING;
  count->coverage = 0;
  count->has_value = count->is_exact = 0;
}

TICKMARK_API_ void tickmark_no_counts_(tickmark_count *counts, uint32_t capacity) {
  for (uint32_t i = 0; counts && i < capacity; i++) tickmark_no_count_(&counts[i]);
}

// These run the program's work, or store that nothing was counted.

TICKMARK_API_ tickmark_status tickmark_self_test(tickmark_handle *tm, uint32_t *verdict,
                                                 tickmark_write_fn write, void *context) {
  (void)tm, (void)write, (void)context;
  if (verdict) *verdict = TICKMARK_VERDICT_NOT_COUNTING;
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_last_error(const tickmark_handle *tm, tickmark_error *error) {
  (void)tm;
  if (error) error->status = 0, error->detail = error->start = error->end = 0;
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_read(tickmark_handle *tm, tickmark_count *counts,
                                            uint32_t capacity) {
  (void)tm;
  tickmark_no_counts_(counts, capacity);
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_measure(tickmark_handle *tm, tickmark_work_fn work,
                                               void *context, tickmark_count *counts,
                                               uint32_t capacity) {
  (void)tm;
  if (work) work(context);
  tickmark_no_counts_(counts, capacity);
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_region_read(tickmark_handle *tm, uint32_t number, uint32_t event,
                                                   tickmark_region *region) {
  (void)tm, (void)number, (void)event;
  if (region) {
    tickmark_no_count_(&region->total);
    tickmark_no_count_(&region->own);
    tickmark_no_count_(&region->worst);
    region->calls = region->dropped = 0;
    region->name = "";
    region->parent = 0;
  }
  return TICKMARK_ERROR_NO_SUCH_INDEX;
}

TICKMARK_API_ tickmark_status tickmark_history_status(tickmark_handle *tm, tickmark_history *history) {
  (void)tm;
  if (history) {
    history->number = history->ticks = history->overwritten = history->frozen = 0;
    history->waiting = 0;
    history->has_frame = history->has_ticks = history->is_over_budget = history->is_frozen = 0;
  }
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_history_read(tickmark_handle *tm, uint32_t number,
                                                    uint32_t event, tickmark_frame_region *region) {
  (void)tm, (void)number, (void)event;
  if (region) {
    tickmark_no_count_(&region->total);
    tickmark_no_count_(&region->own);
    region->name = "";
    region->calls = region->parent = 0;
  }
  return TICKMARK_ERROR_NO_SUCH_INDEX;
}

TICKMARK_API_ tickmark_status tickmark_regions_calibrate(tickmark_handle *tm, tickmark_work_fn empty,
                                                         tickmark_work_fn nested, void *context) {
  (void)tm;
  if (empty) empty(context);
  if (nested) nested(context);
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_sampling_drain(tickmark_handle *tm, tickmark_hit *samples,
                                                      uint32_t capacity, uint32_t *taken) {
  (void)tm, (void)samples, (void)capacity;
  if (taken) *taken = 0;
  return TICKMARK_OK;
}

TICKMARK_API_ tickmark_status tickmark_sampling_lost(tickmark_handle *tm, uint32_t *lost) {
  (void)tm;
  if (lost) *lost = 0;
  return TICKMARK_OK;
}

// These do nothing, and give 0 or a fixed name.

TICKMARK_API_ const char *tickmark_core(const tickmark_handle *tm) {
  (void)tm;
  return "disabled";
}
TICKMARK_API_ const char *tickmark_message(tickmark_status status) {
  (void)status;
  return "disabled";
}
TICKMARK_API_ const tickmark_ticket *tickmark_region_enter(tickmark_handle *tm, const char *name) {
  (void)tm, (void)name;
  return 0;
}
TICKMARK_API_ void tickmark_region_exit(tickmark_handle *tm, const tickmark_ticket *ticket) {
  (void)tm, (void)ticket;
}
TICKMARK_API_ const char *tickmark_name(tickmark_handle *tm, const char *text, uint32_t length) {
  (void)tm, (void)text, (void)length;
  return "disabled";
}
TICKMARK_API_ uint32_t tickmark_threads_current(tickmark_threads *threads) {
  (void)threads;
  return 0;
}
TICKMARK_API_ const tickmark_ticket *tickmark_threads_enter(tickmark_threads *threads,
                                                            const char *name) {
  (void)threads, (void)name;
  return 0;
}
TICKMARK_API_ void tickmark_threads_exit(tickmark_threads *threads, const tickmark_ticket *ticket) {
  (void)threads, (void)ticket;
}
TICKMARK_API_ void tickmark_threads_skip(tickmark_threads *threads) {
  (void)threads;
}
TICKMARK_API_ const tickmark_ticket *tickmark_function_enter(tickmark_handle *tm,
                                                             const void *function) {
  (void)tm, (void)function;
  return 0;
}
TICKMARK_API_ void tickmark_region_abandon(tickmark_handle *tm, const tickmark_ticket *ticket) {
  (void)tm, (void)ticket;
}
TICKMARK_API_ uint32_t tickmark_sample_overflow(tickmark_handle *tm, uintptr_t address) {
  (void)tm, (void)address;
  return 0;
}
TICKMARK_API_ void tickmark_sample(tickmark_handle *tm, uintptr_t address) {
  (void)tm, (void)address;
}
TICKMARK_API_ uint32_t tickmark_sample_overflow_from(tickmark_handle *tm,
                                                     const tickmark_interrupted *interrupted) {
  (void)tm, (void)interrupted;
  return 0;
}
TICKMARK_API_ void tickmark_sample_from(tickmark_handle *tm, const tickmark_interrupted *interrupted) {
  (void)tm, (void)interrupted;
}

// These only succeed.

TICKMARK_API_ tickmark_status tickmark_open(tickmark_handle *tm, const char *core, uint32_t flags) {
  (void)tm, (void)core, (void)flags;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_open_vita(tickmark_handle *tm, int32_t module_id,
                                                 int32_t start_status, uint32_t cpu_mhz) {
  (void)tm, (void)module_id, (void)start_status, (void)cpu_mhz;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_open_vita_counters_(tickmark_handle *tm, int32_t module_id,
                                                           int32_t start_status) {
  (void)tm, (void)module_id, (void)start_status;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_open_clock(tickmark_handle *tm, tickmark_clock_fn ticks,
                                                  uint64_t hz, uint64_t top, uint32_t flags) {
  (void)tm, (void)ticks, (void)hz, (void)top, (void)flags;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_close(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_on_close_(tickmark_handle *tm, tickmark_release_fn_ release,
                                                 void *context) {
  (void)tm, (void)release, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_refuse_(tickmark_handle *tm, tickmark_status status,
                                               int32_t detail) {
  (void)tm, (void)status, (void)detail;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_report_error(const tickmark_handle *tm, tickmark_write_fn write,
                                                    void *context) {
  (void)tm, (void)write, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_capture_begin(tickmark_handle *tm, const char *events,
                                                     uint64_t *memory, uint32_t words,
                                                     tickmark_write_fn write, void *context) {
  (void)tm, (void)events, (void)memory, (void)words, (void)write, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_capture_limit(tickmark_handle *tm, uint32_t bytes_per_second) {
  (void)tm, (void)bytes_per_second;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_capture_samples(tickmark_handle *tm, tickmark_slot *slots,
                                                       uint32_t count, uint32_t hz) {
  (void)tm, (void)slots, (void)count, (void)hz;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_select(tickmark_handle *tm, const char *events) {
  (void)tm, (void)events;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_start(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_stop(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_accumulate(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_reset(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_regions_begin(tickmark_handle *tm, const char *events,
                                                     tickmark_node *nodes, uint32_t count) {
  (void)tm, (void)events, (void)nodes, (void)count;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_regions_end(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_frame(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_regions_reset(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_names_buffer(tickmark_handle *tm, uint64_t *storage,
                                                    uint32_t words, uint32_t names) {
  (void)tm, (void)storage, (void)words, (void)names;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_trace_begin(tickmark_handle *tm, uint64_t *storage,
                                                   uint32_t words) {
  (void)tm, (void)storage, (void)words;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_history_begin(tickmark_handle *tm, uint64_t *storage,
                                                     uint32_t words) {
  (void)tm, (void)storage, (void)words;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_history_clock(tickmark_handle *tm, tickmark_clock_fn read,
                                                     uint64_t hz) {
  (void)tm, (void)read, (void)hz;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_history_freeze_over(tickmark_handle *tm, uint32_t event,
                                                           uint64_t budget, uint32_t after) {
  (void)tm, (void)event, (void)budget, (void)after;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_history_freeze_over_ticks(tickmark_handle *tm, uint64_t budget,
    uint32_t after) {
  (void)tm, (void)budget, (void)after;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_report_frame(tickmark_handle *tm, uint32_t event,
                                                    tickmark_write_fn write, void *context) {
  (void)tm, (void)event, (void)write, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_frames(tickmark_handle *tm, const char *label) {
  (void)tm, (void)label;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_threads_identify(tickmark_threads *threads,
                                                        tickmark_thread_fn current) {
  (void)threads, (void)current;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_threads_join(tickmark_threads *threads, tickmark_handle *tm) {
  (void)threads, (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_threads_switch(tickmark_threads *threads, uint32_t thread) {
  (void)threads, (void)thread;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_thread_leaves(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_thread_returns(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_regions_of(tickmark_handle *tm, tickmark_handle *from,
                                                      const char *label) {
  (void)tm, (void)from, (void)label;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_sampling_buffer(tickmark_handle *tm, tickmark_slot *slots,
                                                       uint32_t count) {
  (void)tm, (void)slots, (void)count;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_allow_interrupts(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_sampling_start(tickmark_handle *tm, const char *event,
                                                      uint32_t period) {
  (void)tm, (void)event, (void)period;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_sampling_start_timer(tickmark_handle *tm, uint32_t hz) {
  (void)tm, (void)hz;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_sampling_stop(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_set_clock(tickmark_handle *tm, uint64_t hz) {
  (void)tm, (void)hz;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_report_counts(tickmark_handle *tm, tickmark_write_fn write,
                                                     void *context) {
  (void)tm, (void)write, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_report_regions(tickmark_handle *tm, tickmark_write_fn write,
                                                      void *context) {
  (void)tm, (void)write, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_begin(tickmark_handle *tm, tickmark_write_fn write,
                                                 void *context) {
  (void)tm, (void)write, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_begin_from(tickmark_handle *tm, tickmark_write_fn write,
                                                      void *context, uint32_t cpu, uint32_t run) {
  (void)tm, (void)write, (void)context, (void)cpu, (void)run;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_counts(tickmark_handle *tm, const char *label) {
  (void)tm, (void)label;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_regions(tickmark_handle *tm, const char *label) {
  (void)tm, (void)label;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_samples(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_end(tickmark_handle *tm) {
  (void)tm;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_stack_buffer(tickmark_handle *tm, tickmark_slot *slots,
                                                    uint32_t count, uint32_t walk, uint32_t depth) {
  (void)tm, (void)slots, (void)count, (void)walk, (void)depth;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_thread(tickmark_handle *tm, uint32_t thread,
                                                  const char *name) {
  (void)tm, (void)thread, (void)name;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_log_program(tickmark_handle *tm, uintptr_t start,
                                                   uintptr_t end) {
  (void)tm, (void)start, (void)end;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_mock_emit(tickmark_handle *tm, const char *event,
                                                 uint64_t times) {
  (void)tm, (void)event, (void)times;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_mock_silence(tickmark_handle *tm, const char *event) {
  (void)tm, (void)event;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_mock_on_overflow(tickmark_handle *tm, tickmark_work_fn handler,
                                                        void *context) {
  (void)tm, (void)handler, (void)context;
  return TICKMARK_OK;
}
TICKMARK_API_ tickmark_status tickmark_mock_on_access(tickmark_handle *tm, tickmark_work_fn handler,
                                                      void *context) {
  (void)tm, (void)handler, (void)context;
  return TICKMARK_OK;
}

#endif // TICKMARK_DISABLE
