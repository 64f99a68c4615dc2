# make starts again inside BUILD, where the SDK's rules expect to run.
ifneq ($(notdir $(CURDIR)),$(BUILD))

export OUTPUT   := $(CURDIR)/$(TARGET)
export DEPSDIR  := $(CURDIR)/$(BUILD)
export VPATH    := $(abspath $(SOURCES))
export OFILES   := $(patsubst %.c,%.o,$(notdir $(wildcard $(SOURCES:=/*.c))))
export INCLUDE  := $(LIBDIRS:%=-I%/include)
export LIBPATHS := $(LIBDIRS:%=-L%/lib)
export LD       := $(CC)

.PHONY: all clean

all:
	@mkdir -p $(BUILD)
	@$(MAKE) --no-print-directory -C $(BUILD) -f $(CURDIR)/Makefile

clean:
	@rm -rf $(BUILD) $(TARGET).elf $(TARGET).$(FORMAT)

else

$(OUTPUT).$(FORMAT): $(OUTPUT).elf
$(OUTPUT).elf: $(OFILES)

-include $(OFILES:.o=.d)

endif
