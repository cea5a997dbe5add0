/* Each entry point calls router(first, second, return address, is_deep_bound), and jumps to the
 * function that it returns with the arguments and the stack as they came. C cannot promise that. */

#if defined(__x86_64__)

#define PROPERTY 0xc0000002 /* GNU_PROPERTY_X86_FEATURE_1_AND */
#define FEATURES 3          /* IBT and SHSTK */

.macro route router, is_deep_bound
    endbr64
    mov (%rsp), %rdx
    mov $\is_deep_bound, %ecx
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    call \router
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp *%rax
.endm

#elif defined(__aarch64__)

#define PROPERTY 0xc0000000 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND */
#define FEATURES 3          /* BTI and PAC */

.macro route router, is_deep_bound
    hint 34 /* bti c, spelled for older assemblers */
    mov x2, x30
    hint 25 /* paciasp */
    .cfi_window_save
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    stp x0, x1, [sp, 16]
    mov w3, \is_deep_bound
    bl \router
    mov x16, x0 /* a jump through x16 may land on a function's "bti c" */
    ldp x0, x1, [sp, 16]
    ldp x29, x30, [sp], 32
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
    hint 29 /* autiasp */
    .cfi_window_save
    br x16
.endm

#endif

.macro entry name, router, is_deep_bound
    .globl \name
    .if \is_deep_bound
    .hidden \name
    .endif
    .hidden \router
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
    route \router, \is_deep_bound
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    entry dlopen, loader_route_dlopen, 0
    entry dlsym, loader_route_dlsym, 0
    entry loader_deep_dlopen, loader_route_dlopen, 1
    entry loader_deep_dlsym, loader_route_dlsym, 1

/* Without these notes the linker would give the whole library an executable stack, and drop the
 * control-flow protection that its C files were built with. */
    .section .note.GNU-stack, "", %progbits

    .section .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5 /* the sizes of name and content; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long PROPERTY, 4, FEATURES, 0
