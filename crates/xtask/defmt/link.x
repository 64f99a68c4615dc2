/* With only defmt's script, data follows code on one page, which `qemu-arm` then cannot execute. */
SECTIONS {
    .rodata 0x10000 : { *(.rodata .rodata.*) }
    .text : ALIGN(64K) { *(.text .text.*) }
    .data : ALIGN(64K) { *(.data .data.*) }
    .bss : ALIGN(64K) { *(.bss .bss.*) }
}
