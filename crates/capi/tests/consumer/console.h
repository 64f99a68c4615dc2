// Stands in for a console's console.h, where there is no SDK.

#include <tickmark.h>

void console_start(void);
int32_t console_write(void *unused, const char *text, uint32_t length);
tickmark_status console_open(tickmark_handle *tm);
tickmark_status console_capture(tickmark_handle *tm, const char *events, uint64_t *memory, uint32_t words);
void console_wait_for_retrace(void);
int console_close(tickmark_handle *tm);
