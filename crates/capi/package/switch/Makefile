.SUFFIXES:

ifeq ($(strip $(DEVKITPRO)),)
$(error Set DEVKITPRO to the folder of devkitPro)
endif

include $(DEVKITPRO)/libnx/switch_rules

# TICKMARK is the top of the unpacked package. Set it if you move this folder.
export TICKMARK ?= $(abspath $(CURDIR)/../../..)

TARGET   := @PROGRAM@
FORMAT   := nro
BUILD    := build
SOURCES  := source
LIBS     := -ltickmark -lnx
LIBDIRS  := $(TICKMARK) $(LIBNX)
ARCH     := -march=armv8-a+crc+crypto -mtune=cortex-a57 -mtp=soft -fPIE
CFLAGS    = -g -O2 -Wall $(ARCH) -D__SWITCH__ $(INCLUDE)
LDFLAGS   = -g -specs=$(DEVKITPRO)/libnx/switch.specs $(ARCH) -Wl,--gc-sections

@DEVKITPRO_TARGETS@
