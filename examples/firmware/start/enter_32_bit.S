/* Boot code for a 64-bit core that starts at EL2. It enters the 32-bit image of a `virt` board in
   supervisor mode, as a Pi 3's boot code does with kernel7.img. */

    .global _start
_start:
    /* EL1 is 32-bit, and has every event counter, with no trap. */
    msr hcr_el2, xzr
    mrs x0, pmcr_el0
    ubfx x0, x0, #11, #5
    msr mdcr_el2, x0
    /* Supervisor mode, with interrupts masked. */
    mov x0, #0x1D3
    msr spsr_el2, x0
    ldr x0, =0x40100000
    msr elr_el2, x0
    eret
