/* QEMU's virt machine. */
MEMORY { image : ORIGIN = 0x40100000, LENGTH = 8M }
