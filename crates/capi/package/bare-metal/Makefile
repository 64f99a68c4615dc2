# Firmware for the board @BOARD@. For another, change LOAD_ADDRESS, ARCH and the files in boards/.

# TICKMARK is the top of the unpacked package. Set it if you move this folder.
TICKMARK ?= $(abspath $(CURDIR)/../../..)
CROSS_COMPILE ?= @TOOL_PREFIX@

LOAD_ADDRESS := @LOAD_ADDRESS@
ARCH         := @ABI@

CC      := $(CROSS_COMPILE)gcc
CFLAGS  := -g -O2 -Wall $(ARCH) -ffreestanding -fno-pic -fno-stack-protector -I$(TICKMARK)/include
LDFLAGS := -nostdlib -static -Wl,--defsym=__load_address=$(LOAD_ADDRESS) -T link.x -L$(TICKMARK)/lib \
           -Wl,--gc-sections,--build-id=none,-z,noexecstack
LDLIBS  := -ltickmark
SOURCES := stat.c $(wildcard boards/*.c boards/*.S)

# A raw image, such as a Pi boots under the name kernel.img.
stat.img: stat.elf
	$(CROSS_COMPILE)objcopy -O binary $< $@

stat.elf: $(SOURCES) $(wildcard boards/*.h) link.x
	$(CC) $(CFLAGS) $(LDFLAGS) $(SOURCES) $(LDLIBS) -o $@

.PHONY: clean
clean:
	rm -f stat.elf stat.img
