// A program for the samples in v1.log to land in: an inlined function, and two that are not.

#define WORK(bytes) __asm__ volatile(".space " #bytes)

static inline __attribute__((always_inline)) void collide(void) { WORK(0x80); }

void frame(void) { WORK(0xfc); }

void physics(void) {
  WORK(0xfc);
  collide();
}

void draw(void) { WORK(0x200); }
