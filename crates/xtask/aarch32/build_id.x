/* lld has no symbol of its own for the build ID. */
SECTIONS {
    .note.gnu.build-id : { tickmark_build_id = .; *(.note.gnu.build-id) } > CODE
} INSERT AFTER .rodata;
