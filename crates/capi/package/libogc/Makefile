.SUFFIXES:

ifeq ($(strip $(DEVKITPPC)),)
$(error Set DEVKITPPC to the folder of devkitPPC)
endif

# For libogc2: make RULES=$DEVKITPRO/libogc2
RULES ?= $(DEVKITPPC)
include $(RULES)/@PLATFORM@_rules

# TICKMARK is the top of the unpacked package. Set it if you move this folder.
export TICKMARK ?= $(abspath $(CURDIR)/../../..)

TARGET   := @PROGRAM@
FORMAT   := dol
BUILD    := build
SOURCES  := source $(TICKMARK)/share/tickmark
LIBS     := -ltickmark -logc -lm
LIBDIRS  := $(TICKMARK)
CFLAGS    = -g -O2 -Wall $(MACHDEP) $(INCLUDE) -I$(LIBOGC_INC)
LDFLAGS   = -g $(MACHDEP) -Wl,--gc-sections -L$(LIBOGC_LIB)

@DEVKITPRO_TARGETS@
