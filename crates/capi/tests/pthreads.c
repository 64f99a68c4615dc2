// Regions from real threads that run at once, with nothing that tells the library of them.

#define _POSIX_C_SOURCE 200809L
#define TICKMARK_GLOBAL
#include <pthread.h>

#include "check.h"

enum { WORKERS = 3, CALLS = 2000 };

tickmark_threads tickmark_global;
static tickmark_node nodes[8];
static pthread_barrier_t all_ready, in_step;

static struct worker {
  pthread_t thread;
  tickmark_handle tm;
  tickmark_node nodes[8];
  uint64_t cycles;
} workers[WORKERS];

static tickmark_region region_of(tickmark_handle *of, uint32_t number) {
  tickmark_region region;
  OK(tickmark_region_read(of, number, 0, &region));
  return region;
}

// Its inner region names the main thread's handle, as shared code would.
static void work(tickmark_handle *own, uint64_t cycles) {
  pthread_barrier_wait(&all_ready);
  for (int call = 0; call < CALLS; call++) {
    TICKMARK_GLOBAL_REGION("outer");
    TICKMARK_REGION(&tm, "inner");
    if (own) OK(tickmark_mock_emit(own, "cycles", cycles));
  }
}

static void run_beside(void *(*worker)(void *)) {
  for (int at = 0; at < WORKERS; at++) OK(pthread_create(&workers[at].thread, NULL, worker, &workers[at]));
  work(&tm, 70);
  for (int at = 0; at < WORKERS; at++) OK(pthread_join(workers[at].thread, NULL));
}

static void *stranger(void *unused) {
  work(NULL, 0);
  return unused;
}

static void a_second_thread_is_counted_and_left_out(void) {
  reopen("gekko");
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  run_beside(stranger);
  tickmark_region inner = region_of(&tm, 1);
  CHECK(inner.calls == CALLS && inner.total.value == 70 * CALLS);
  REFUSED(tickmark_region_read(&tm, 2, 0, &inner), NO_SUCH_INDEX);
  OK(tickmark_report_regions(&tm, capture, printed));
  CHECK(was_printed("6,000 left out"));
}

static void *member(void *context) {
  struct worker *own = context;
  own->cycles = 500 + (uint64_t)(own - workers);
  OK(tickmark_open(&own->tm, "cortex_a7", 0));
  OK(tickmark_regions_begin(&own->tm, "cycles", own->nodes, LENGTH(own->nodes)));
  OK(tickmark_threads_join(&tickmark_global, &own->tm));
  work(&own->tm, own->cycles);
  tickmark_region inner = region_of(&own->tm, 2);
  CHECK(inner.parent == 1 && inner.calls == CALLS && inner.total.is_exact);
  EQUAL(inner.total.value, own->cycles * CALLS);
  return NULL;
}

static void each_thread_that_joins_has_its_own_regions(void) {
  reopen("gekko");
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  OK(tickmark_threads_join(&tickmark_global, &tm));
  // It stays joined.
  OK(tickmark_regions_end(&tm));
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  run_beside(member);
  tickmark_region inner = region_of(&tm, 2);
  CHECK(inner.calls == CALLS && inner.total.value == 70 * CALLS && inner.total.is_exact);
  for (int at = 0; at < WORKERS; at++) {
    REFUSED(tickmark_frame(&workers[at].tm), OTHER_THREAD);
    OK(tickmark_close(&workers[at].tm));
  }
}

static void *stay_in_a_region(void *context) {
  struct worker *own = context;
  OK(tickmark_open(&own->tm, "gekko", 0));
  OK(tickmark_regions_begin(&own->tm, "cycles", own->nodes, LENGTH(own->nodes)));
  OK(tickmark_threads_join(&tickmark_global, &own->tm));
  for (int call = 0; call < 2; call++) {
    TICKMARK_REGION(&tm, "job");
    OK(tickmark_mock_emit(&own->tm, "cycles", 5));
    pthread_barrier_wait(&in_step);
    pthread_barrier_wait(&in_step);
  }
  tickmark_region job = region_of(&own->tm, 1);
  CHECK(job.calls == 2 && job.total.value == 10 && job.total.is_exact);
  OK(tickmark_close(&own->tm));
  return NULL;
}

static void a_handle_whose_regions_have_ended_still_leads_to_the_others(void) {
  OK(pthread_barrier_init(&in_step, NULL, 2));
  OK(pthread_create(&workers[0].thread, NULL, stay_in_a_region, &workers[0]));
  pthread_barrier_wait(&in_step);
  OK(tickmark_regions_end(&tm));
  pthread_barrier_wait(&in_step);
  pthread_barrier_wait(&in_step);
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  pthread_barrier_wait(&in_step);
  OK(pthread_join(workers[0].thread, NULL));
  EQUAL(tickmark_threads_current(&tickmark_global), 0);

  OK(tickmark_regions_end(&tm));
  OK(tickmark_threads_join(&tickmark_global, NULL));
  OK(tickmark_regions_begin(&tm, "cycles", nodes, LENGTH(nodes)));
  EQUAL(tickmark_threads_current(&tickmark_global), TICKMARK_MAX_THREADS);
}

int main(void) {
  OK(pthread_barrier_init(&all_ready, NULL, WORKERS + 1));
  a_second_thread_is_counted_and_left_out();
  each_thread_that_joins_has_its_own_regions();
  a_handle_whose_regions_have_ended_still_leads_to_the_others();
  return 0;
}
