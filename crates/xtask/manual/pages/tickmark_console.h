// Stands in for the header that a console's package puts beside tickmark_capture.h.

tickmark_status tickmark_capture_to_tcp(TICKMARK_CAPTURE_PARAMETERS_, const char *address, uint16_t port);
