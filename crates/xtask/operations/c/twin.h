/* The functions that are counted, over the operations that each family's file defines:
   READ, START, STOP, READ_ALL and MARK. The events are cycles, instructions and D-cache misses. */

__attribute__((noipa)) static void work(void) {}

void cost_empty(void) {}

void cost_mark(void) { MARK(); }

uint32_t cost_read(void) {
    uint32_t value;
    READ(value);
    return value;
}

void cost_span(void) {
    START();
    MARK();
    STOP();
}

void cost_window(void) {
    START();
    STOP();
}

/* It neither looks for a wrap nor says what does not count. */
void cost_measure(void *unused, uint32_t out[3]) {
    uint32_t first, second, third;
    (void)unused;
    START();
    work();
    STOP();
    READ_ALL(first, second, third);
    out[0] = first;
    out[1] = second;
    out[2] = third;
}
