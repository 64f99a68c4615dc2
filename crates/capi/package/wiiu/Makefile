.SUFFIXES:

ifeq ($(strip $(DEVKITPRO)),)
$(error Set DEVKITPRO to the folder of devkitPro)
endif

include $(DEVKITPRO)/wut/share/wut_rules

# TICKMARK is the top of the unpacked package. Set it if you move this folder.
export TICKMARK ?= $(abspath $(CURDIR)/../../..)

TARGET   := @PROGRAM@
FORMAT   := rpx
BUILD    := build
SOURCES  := source
LIBS     := -ltickmark -lwut
LIBDIRS  := $(TICKMARK) $(WUT_ROOT)
CFLAGS    = -g -O2 -Wall $(MACHDEP) -D__WIIU__ -D__WUT__ $(INCLUDE)
LDFLAGS   = -g $(MACHDEP) $(RPXSPECS) -Wl,--gc-sections

@DEVKITPRO_TARGETS@
