/* QEMU's virt machine. */
MEMORY {
    RAM : ORIGIN = 0x40100000, LENGTH = 4M
    NOTES : ORIGIN = 0x40500000, LENGTH = 4K
}

/* This comes before aarch32-rt's own script, which discards every note. */
SECTIONS { .note.gnu.build-id : { tickmark_build_id = .; *(.note.gnu.build-id) } > NOTES }

REGION_ALIAS("VECTORS", RAM);
REGION_ALIAS("CODE", RAM);
REGION_ALIAS("DATA", RAM);
REGION_ALIAS("STACKS", RAM);
