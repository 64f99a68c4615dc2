/* Exception vectors for Rust and C, at EL1 or EL2. An IRQ calls board_irq with the interrupted
   code's pc, lr, sp and frame pointer, and any other exception calls board_fault. No floating-point
   register is saved. */

    .pushsection .text.vectors, "ax"

    /* HCR_EL2's RW and IMO: the levels below are 64-bit, and an IRQ comes to EL2. */
    .set .Lhcr, (1 << 31) | (1 << 4)
    /* So do the traps from EL0. */
    .set .Lhcr_tge, 1 << 27

    /* Saves or restores the registers that a call may overwrite. */
    .macro scratch move
    \move x0, x1, [sp]
    \move x2, x3, [sp, #16]
    \move x4, x5, [sp, #32]
    \move x6, x7, [sp, #48]
    \move x8, x9, [sp, #64]
    \move x10, x11, [sp, #80]
    \move x12, x13, [sp, #96]
    \move x14, x15, [sp, #112]
    \move x16, x17, [sp, #128]
    \move x18, x30, [sp, #144]
    .endm

    .macro faults count
    .rept \count
    .balign 128
    b .Lfault
    .endr
    .endm

    .macro vectors el
    .balign 2048
.Lvectors_\el:
    faults 5

    /* An IRQ at this level. Its return state goes on the stack, since the handler may switch tasks. */
    .balign 128
    sub sp, sp, #176
    scratch stp
    mrs x0, elr_\el
    mrs x1, spsr_\el
    stp x0, x1, [sp, #160]
    mov x1, x30
    add x2, sp, #176
    mov x3, x29
    bl board_irq
    ldp x0, x1, [sp, #160]
    msr elr_\el, x0
    msr spsr_\el, x1
    b .Lresume
    faults 2

    /* A trap from below. Only the SVC or HVC that ends board_call_below is expected. */
    .balign 128
    mrs x0, esr_\el
    lsr w0, w0, #26
    cmp w0, #0x15
    ccmp w0, #0x16, #4, ne
    b.eq .Lback_from_below
    b .Lfault
    faults 7
    .endm

    vectors el1
    vectors el2

.Lresume:
    scratch ldp
    add sp, sp, #176
    eret

.Lfault:
    ldr x0, =__stack_top
    mov sp, x0
    bl board_fault

    /* void board_install_vectors(void) */
    .global board_install_vectors
    .type board_install_vectors, %function
board_install_vectors:
    mrs x0, CurrentEL
    tbnz x0, #3, 1f
    adr x0, .Lvectors_el1
    msr vbar_el1, x0
    isb
    ret
1:  adr x0, .Lvectors_el2
    msr vbar_el2, x0
    ldr x0, =.Lhcr
    msr hcr_el2, x0
    isb
    ret

    /* void board_call_below(void *argument, void (*function)(void *), uint64_t level) calls it at a
       lower level. Interrupts are masked there, so it can go on down this stack. */
    .global board_call_below
    .type board_call_below, %function
board_call_below:
    mrs x3, daif
    stp x3, x30, [sp, #-16]!
    msr daifset, #0xF
    mov x3, sp
    msr sp_el0, x3
    mrs x3, daif
    orr x3, x3, x2, lsl #2
    adr x30, 3f
    mrs x4, CurrentEL
    tbnz x4, #3, 1f
    msr elr_el1, x1
    msr spsr_el1, x3
    eret
1:  ldr x4, =.Lhcr | .Lhcr_tge
    cbz x2, 2f
    ldr x4, =.Lhcr
    adr x30, 4f
2:  msr hcr_el2, x4
    msr elr_el2, x1
    msr spsr_el2, x3
    eret
3:  svc #0
4:  hvc #0
.Lback_from_below:
    ldp x3, x30, [sp], #16
    msr daif, x3
    ret

    .ltorg
    .purgem vectors
    .purgem faults
    .purgem scratch
    .popsection
