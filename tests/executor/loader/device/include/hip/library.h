/* Its path is like that of HIP's headers. */
#define DEVICE __attribute__((device))
#define KERNEL extern "C" __attribute__((global))
#define INLINE DEVICE static inline __attribute__((always_inline))

INLINE void library_inner() {
    asm volatile("s_sleep 3");
}

INLINE void library_outer() {
    library_inner();
}
