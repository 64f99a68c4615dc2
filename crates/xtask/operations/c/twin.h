/* The functions that are counted, over the operations that each family's file defines:
   READ, START, STOP, READ_ALL and MARK. The events are cycles, instructions and D-cache misses. */

#ifndef WORD
#define WORD uint32_t
#endif

__attribute__((noipa)) static void work(void) {}

void cost_empty(void) {}

void cost_mark(void) { MARK(); }

WORD cost_read(void) {
    WORD value;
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
void cost_measure(void *unused, WORD out[3]) {
    WORD first, second, third;
    (void)unused;
    START();
    work();
    STOP();
    READ_ALL(first, second, third);
    out[0] = first;
    out[1] = second;
    out[2] = third;
}
