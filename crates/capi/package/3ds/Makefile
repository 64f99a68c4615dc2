.SUFFIXES:

ifeq ($(strip $(DEVKITARM)),)
$(error Set DEVKITARM to the folder of devkitARM)
endif

include $(DEVKITARM)/3ds_rules

# TICKMARK is the top of the unpacked package. Set it if you move this folder.
export TICKMARK ?= $(abspath $(CURDIR)/../../..)

TARGET   := @PROGRAM@
FORMAT   := 3dsx
BUILD    := build
SOURCES  := source
LIBS     := -ltickmark -lctru -lm
LIBDIRS  := $(TICKMARK) $(CTRULIB)
ARCH     := -march=armv6k -mtune=mpcore -mfloat-abi=hard -mtp=soft
CFLAGS    = -g -O2 -Wall -mword-relocations $(ARCH) -D__3DS__ $(INCLUDE)
LDFLAGS   = -g -specs=3dsx.specs $(ARCH) -Wl,--gc-sections

@DEVKITPRO_TARGETS@
