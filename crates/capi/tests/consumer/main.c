// A user's program, built against an unpacked package.

#include <tickmark.h>

static tickmark_handle tm;

int main(void) {
  tickmark_count count;
  if (tickmark_open(&tm, 0, 0) || tickmark_select(&tm, "instructions") || tickmark_start(&tm)) {
    return 1;
  }
#ifdef ON_MOCK
  tickmark_mock_emit(&tm, "instructions", 7);
#endif
  return tickmark_read(&tm, &count, 1) || count.value != 7;
}
