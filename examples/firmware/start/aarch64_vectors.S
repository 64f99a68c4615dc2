/* Exception vectors for Rust and C, at EL1 or EL2. An IRQ calls board_irq with the interrupted
   code's pc, lr, sp and frame pointer, and any other exception calls board_fault. No floating-point
   register is saved. */

    .pushsection .text.vectors, "ax"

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

    /* A trap from EL0. Only the SVC that ends board_call_user is expected. */
    .balign 128
    mrs x0, esr_\el
    lsr w0, w0, #26
    cmp w0, #0x15
    b.eq .Lback_from_user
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
    /* RW and TGE: EL0 is 64-bit, and its traps and every interrupt come to EL2. */
    mov x0, #(1 << 31 | 1 << 27)
    msr hcr_el2, x0
    isb
    ret

    /* void board_call_user(void *argument, void (*function)(void *)) calls it at EL0. Interrupts
       are masked there, so it can go on down this stack. */
    .global board_call_user
    .type board_call_user, %function
board_call_user:
    mrs x2, daif
    stp x2, x30, [sp, #-16]!
    msr daifset, #0xF
    mov x2, sp
    msr sp_el0, x2
    adr x30, 2f
    mrs x2, daif
    mrs x3, CurrentEL
    tbnz x3, #3, 1f
    msr elr_el1, x1
    msr spsr_el1, x2
    eret
1:  msr elr_el2, x1
    msr spsr_el2, x2
    eret
2:  svc #0
.Lback_from_user:
    ldp x2, x30, [sp], #16
    msr daif, x2
    ret

    .ltorg
    .purgem vectors
    .purgem faults
    .purgem scratch
    .popsection
