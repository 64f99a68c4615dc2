# TICKMARK is the top of the unpacked package. Set it if you move this folder.
TICKMARK ?= $(abspath $(CURDIR)/../../..)

PKG_CONFIG := PKG_CONFIG_PATH=$(TICKMARK)/lib/pkgconfig pkg-config
CFLAGS     += -g -O2 -Wall $(shell $(PKG_CONFIG) --cflags tickmark)
LDLIBS     += $(shell $(PKG_CONFIG) --libs tickmark)

example: source/main.c
	$(CC) $(CFLAGS) $(LDFLAGS) $< $(LDLIBS) -o $@

.PHONY: clean
clean:
	rm -f example
