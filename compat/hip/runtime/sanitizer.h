/* AddressSanitizer's interface. These are null unless the program was built with it. */
#ifndef SMM_HIP_SANITIZER_H
#define SMM_HIP_SANITIZER_H

#include <stddef.h>

#define SMM_WEAK __attribute__((weak, visibility("default")))

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer chose these names.
SMM_WEAK void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack, size_t bytes);
SMM_WEAK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_stack,
                                              size_t *old_bytes);
SMM_WEAK void __asan_poison_memory_region(const volatile void *start, size_t bytes);
SMM_WEAK void __asan_unpoison_memory_region(const volatile void *start, size_t bytes);
SMM_WEAK void __asan_set_error_report_callback(void (*callback)(const char *report));
// NOLINTEND(bugprone-reserved-identifier)

#endif
