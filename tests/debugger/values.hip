/* Variables of every kind. With an argument, one thread prints what the debugger should say of
 * each, as "PLACE|EXPRESSION = VALUE". The place is the comment on the line to stop at. */
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

__device__ bool says;

template <class... T> __device__ __noinline__ void say(const char *format, T... values) {
    if (says && blockIdx.y == 1 && threadIdx.x == 21 && threadIdx.y == 2)
        printf(format, values..., 0);
}

#define SAY(place, expression, ...) say(place "|" expression " = "), say(__VA_ARGS__), say("\n")
#define SAME(place, format, expression) SAY(place, #expression, format, expression)

__device__ int table[4] = {10, 20, 30, 40};
__constant__ double scale = 0.1;
__shared__ short everyones[8];

namespace shapes {
constexpr int SIDES = 6;
enum class Colour : short { RED = -1, GREEN = 5 };
} // namespace shapes
using namespace shapes;

typedef float Floats __attribute__((ext_vector_type(4)));

struct Point {
    float x;
    int y;
};

struct Flags {
    unsigned low : 3;
    int middle : 9;
    unsigned long long high : 40;
};

struct Shape : Point {
    Flags flags;
    short sides[2][3];
    Shape *next;

    __device__ int area(int by) const {
        SAME("method", "%d", y * by);
        SAME("method", "%d", this->sides[1][2]);
        return y * by; /* method */
    }
};

struct Large {
    int items[40];
};

struct Counted {
    int copies = 0;
    __device__ Counted() {}
    __device__ Counted(const Counted &other) : copies(other.copies + 1) {}
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): the debugger must find such a copy
__device__ Large spread(Counted counted, Point &point, const int *tile) {
    Large large;
    for (int i = 0; i < 40; i++)
        large.items[i] = point.y + i;
    SAME("called", "%d", large.items[39]);
    SAME("called", "%d", counted.copies);
    SAME("called", "%d", tile[3]);
    SAY("called", "point", "{x = %.9g, y = %d}", point.x, point.y);
    point.y++; /* called */
    return large;
}

template <int N> __device__ __forceinline__ double inlined(double w, long n) {
    __shared__ float own[N];
    if (threadIdx.x + threadIdx.y == 0) own[1] = 2.5f;
    __syncthreads();
    double product = w * n;
    SAME("inlined", "%.17g", product);
    SAME("inlined", "%ld", n + N);
    SAME("inlined", "%.9g", own[1]);
    return product + own[1]; /* inlined */
}

__global__ void values(const float *in, double *out, Point given, unsigned char small) {
    __shared__ int first[96], second[96];
    extern __shared__ float dynamic[];
    int t = threadIdx.x + blockDim.x * threadIdx.y, i = t + 96 * blockIdx.y, shadowed = 1;
    first[t] = 3 * i, second[t] = -i, dynamic[t] = in[i];
    if (t < 8) everyones[t] = t * t;
    __syncthreads();

    bool odd = i & 1;
    char letter = 'A' + i % 26;
    const char *word = "word";
    unsigned long long wide = ~0ULL - i;
    _Float16 narrow = in[i];
    __half half = in[i];
    __bf16 brain = in[i];
    __hip_bfloat16 wrapped = in[i];
    float4 four = make_float4(1, in[i], 3, i);
    Floats vector = {in[0], in[1], in[2], in[i]};
    Colour colour = odd ? Colour::RED : Colour::GREEN;
    Shape shape = {{in[i], i}, {5, -i, 1ULL << 39}, {{1, 2, 3}, {4, 5, short(t)}}, nullptr};
    shape.next = &shape;
    int local[4] = {t, i, first[95 - t], second[0]}, *to_stack = local + 1, *to_shared = second + t;
    int &reference = local[2];
    auto [px, py] = given;
    alignas(128) int aligned = 7 * t;
    out += i;
    [[maybe_unused]] int partial[2];
    partial[1] = t;

    SAME("kernel", "%d", i);
    SAME("kernel", "%d", small);
    SAME("kernel", "%d", aligned + py);
    SAME("kernel", "%llu", wide);
    SAME("kernel", "%.9g", in[i + 1]);
    SAME("kernel", "%.9g", *in - px);
    SAME("kernel", "%.17g", scale * table[i & 3]);
    SAME("kernel", "%d", first[t ^ 1] + second[95]);
    SAME("kernel", "%d", everyones[7] * SIDES);
    SAME("kernel", "%.9g", dynamic[95]);
    SAME("kernel", "%d", *to_stack - to_shared[-t]);
    SAME("kernel", "%ld", to_shared - second);
    SAME("kernel", "%d", reference);
    SAME("kernel", "%d", shape.next->next->sides[1][2]);
    SAME("kernel", "%.9g", four.y * vector.w);
    SAME("kernel", "%u", threadIdx.x - 22);
    SAME("kernel", "%d", -i / 4 + (i >> 2 ^ ~t) * (odd ? 2 : *shape.next->sides[0]));
    SAME("kernel", "%d", (int)(in[i] * 100) + (char)wide + (int)sizeof(shape));
    SAME("kernel", "%d", warpSize);
    SAY("kernel", "odd && colour == Colour::RED", odd ? "true" : "false");
    SAY("kernel", "colour", colour == Colour::RED ? "RED" : "GREEN");
    SAY("kernel", "letter", "%d '%c'", letter, letter);
    SAY("kernel", "word[3]", "%d '%c'", word[3], word[3]);
    SAY("kernel", "narrow", "%.5g", double(narrow));
    SAY("kernel", "half", "%.5g", double(float(half)));
    SAY("kernel", "brain", "%.5g", double(brain));
    SAY("kernel", "wrapped", "%.5g", double(float(wrapped)));
    SAY("kernel", "four", "{x = 1, y = %.9g, z = 3, w = %d}", four.y, i);
    SAY("kernel", "vector", "{%.9g, %.9g, %.9g, %.9g}", vector.x, vector.y, vector.z, vector.w);
    SAY("kernel", "given", "{x = %.9g, y = %d}", given.x, given.y);
    SAY("kernel", "shape.flags", "{low = 5, middle = %d, high = %llu}", -i, 1ULL << 39);
    SAY("kernel", "shape.sides", "{{1, 2, 3}, {4, 5, %d}}", t);
    SAY("kernel", "local", "{%d, %d, %d, %d}", local[0], local[1], local[2], local[3]);
    SAY("kernel", "partial", "{<unwritten>, %d}", partial[1]);
    SAY("kernel", "first[9]@3", "{%d, %d, %d}", first[9], first[10], first[11]);
    SAY("kernel", "*in@2", "{%.9g, %.9g}", in[0], in[1]);
    SAY("kernel", "out - out@entry", "%d", i);
    SAY("kernel", "threadIdx", "{x = %u, y = %u, z = 0}", threadIdx.x, threadIdx.y);
    SAY("kernel", "gridDim", "{x = %u, y = %u, z = 1}", gridDim.x, gridDim.y);
    SAY("kernel", "((float *)$dynamic_shared)[t]", "%.9g", in[i]);
    *out = shape.area(3); /* kernel */

    if (odd) {
        int shadowed = 2 * i;
        auto lambda = [=, &local](int more) {
            SAME("lambda", "%d", shadowed + local[1] + more);
            return shadowed + local[1] + more; /* lambda */
        };
        SAME("branch", "%d", shadowed);
        *out += lambda(t); /* branch */
        Counted counted;
        *out += spread(counted, shape, first).items[t % 40];
    }
    *out += inlined<4>(in[i], -i) + shadowed;
}

int main(int argc, char **) {
    float *in;
    double *out;
    bool yes = argc > 1;
    if (hipMallocManaged(&in, 200 * sizeof *in) || hipMallocManaged(&out, 192 * sizeof *out) ||
        hipMemcpyToSymbol(HIP_SYMBOL(says), &yes, sizeof yes))
        return 1;
    for (int i = 0; i < 200; i++)
        in[i] = (i + 1) / 7.0f;
    values<<<dim3(1, 2), dim3(32, 3), 96 * sizeof(float)>>>(in, out, {1.25f, -4}, 200);
    return hipDeviceSynchronize();
}
