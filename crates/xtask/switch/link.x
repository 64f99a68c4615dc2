/* QEMU's mps2-an385 has RAM at 0, which starts out zeroed. */
ENTRY(reset)
SECTIONS {
  . = 0;
  .vectors : { LONG(0x400000) LONG(reset | 1) }
  .text 0x100 : { *(.text*) }
  .rodata : { *(.rodata*) }
  .data : { *(.data*) }
  .bss : { *(.bss*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
