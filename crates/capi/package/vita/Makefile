# TICKMARK is the top of the unpacked package. Set it if you move this folder.
TICKMARK ?= $(abspath $(CURDIR)/../../..)
# LIBPERF holds libperf.suprx and libScePerf_stub_weak.a, from the libperf project.
LIBPERF ?= .

PROJECT  := @PROGRAM@
TITLE    := tickmark @PROGRAM@
TITLE_ID := TICKMARK1

CC      := arm-vita-eabi-gcc
CFLAGS  := -g -O2 -Wall -I$(TICKMARK)/include
# vita-elf-create needs the relocations that -q keeps.
LDFLAGS := -Wl,-q -Wl,--gc-sections,--build-id -L$(TICKMARK)/lib -L$(LIBPERF)
LIBS    := -ltickmark -lScePerf_stub_weak -lSceDisplay_stub
OBJS    := $(patsubst %.c,%.o,$(wildcard source/*.c))

.PHONY: all clean

all: $(PROJECT).vpk

$(PROJECT).vpk: param.sfo eboot.bin $(LIBPERF)/libperf.suprx
	vita-pack-vpk -s param.sfo -b eboot.bin --add $(LIBPERF)/libperf.suprx=libperf.suprx $@

param.sfo:
	vita-mksfoex -s TITLE_ID=$(TITLE_ID) "$(TITLE)" $@

eboot.bin: $(PROJECT).velf
	vita-make-fself $< $@

$(PROJECT).velf: $(PROJECT).elf
	vita-elf-create $< $@

$(PROJECT).elf: $(OBJS)
	$(CC) $(LDFLAGS) $^ $(LIBS) -o $@

clean:
	rm -f $(OBJS) $(PROJECT).elf $(PROJECT).velf $(PROJECT).vpk eboot.bin param.sfo
