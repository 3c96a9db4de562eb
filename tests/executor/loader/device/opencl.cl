/* OpenCL has the kinds of argument that HIP lacks, and puts printf's formats in the metadata. */
int printf(constant const char *format, ...);

kernel void with_image(read_only image2d_t image) {}
kernel void with_sampler(sampler_t sampler) {}
kernel void with_pipe(read_only pipe int numbers) {}
kernel void with_local(local int *tile) {}

kernel void prints(int x) {
    printf("x is %d", x);
}

global void *__printf_alloc(unsigned bytes) {
    return 0;
}
