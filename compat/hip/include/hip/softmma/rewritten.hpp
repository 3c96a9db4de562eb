/* What the code that softmma-hipcc writes into a program refers to. */
#ifndef SOFTMMA_HIP_REWRITTEN_HPP
#define SOFTMMA_HIP_REWRITTEN_HPP

#include <hip/softmma/launch.hpp>

namespace softmma::hip {

/* ---- kernel<<<configuration>>>(arguments) ---- */

template <class... Parameters> struct Signature {};

/* Gives the signature of a name that stands for just one function. */
struct SignatureOf {
    template <class... Parameters>
    Signature<Parameters...> operator()(void (*)(Parameters...)) const;
};

/* An argument is copied before the launch, since the kernel may change where it came from. */
template <class Argument, class Copy = std::decay_t<Argument>>
using Held = std::conditional_t<std::is_trivially_copy_constructible_v<Copy>, Copy, Argument &>;

/* `call` calls the kernel by name, which resolves overloads, templates and default arguments.
 * Only NULL, 0 and {...} cannot pass through it, and need the kernel's own parameter types. */
template <class Call, class... Parameters> struct Launcher {
    const char *name;
    Call call;
    Configuration configuration;

    template <class... Arguments, class = std::invoke_result_t<Call, Held<Arguments> &...>>
    void operator()(Arguments &&...arguments) const {
        run<Held<Arguments>...>(arguments...);
    }

    template <class = void, class = void> void operator()(Parameters... arguments) const {
        run<Parameters &...>(arguments...);
    }

    template <class... Arguments> void run(Arguments... arguments) const {
        (void)launch(name, configuration, [&] { call(arguments...); });
    }
};

template <class Call, class... Parameters>
Launcher<Call, Parameters...> launcher_for(Signature<Parameters...>, const char *name, Call call,
                                           Configuration configuration) {
    return {name, call, configuration};
}

/* `inspect` hands the kernel's name to its argument. */
template <class Inspect, class Call>
auto launcher(const char *name, Inspect, Call call, Configuration configuration) {
    if constexpr (std::is_invocable_v<Inspect, SignatureOf>)
        return launcher_for(std::invoke_result_t<Inspect, SignatureOf>(), name, call,
                            configuration);
    else
        return launcher_for(Signature<>(), name, call, configuration);
}

/* ---- Kernels ---- */

/* Takes __launch_bounds__'s arguments. */
inline bool within_bounds(unsigned threads, unsigned = 0, unsigned = 0) {
    return softmma_hip_within_bounds(threads);
}

/* Stands in each branch, loop and function in which lanes meet. */
struct Divergence {
    Divergence() { softmma_hip_enter(); }
    ~Divergence() { softmma_hip_leave(); }
    Divergence(const Divergence &) = delete;
};

/* Returns once the wave's active lanes have all got here. */
template <class T> T in_step(T value) {
    Divergence wait;
    return value;
}

__attribute__((error("a GPU's assembly cannot run on the CPU; use the instruction's builtin"))) void
gpu_assembly();

/* A kernel of a module. The arrays have a spare element, for a kernel without parameters. */
template <auto Kernel> struct Export;
template <class... Parameters, void (*Kernel)(Parameters...)> struct Export<Kernel> {
    static constexpr size_t sizes[] = {sizeof(Parameters)..., 0};
    static constexpr size_t alignments[] = {alignof(Parameters)..., 0};

    static void run(const void *arguments) {
        call_with(Kernel, static_cast<void *const *>(arguments),
                  std::index_sequence_for<Parameters...>());
    }

    static constexpr softmma_hip_export named(const char *name) {
        return {{name, __amdgcn_processor__, warpSize, run, nullptr},
                sizeof...(Parameters),
                sizes,
                alignments};
    }
};

/* ---- __shared__: T is the variable's type, and Holder a structure with it as a member ---- */

template <class T, class Holder> T &static_shared() {
    return *static_cast<T *>(softmma_hip_static_shared(sizeof(T), alignof(Holder)));
}

template <class T> auto &dynamic_shared() {
    return *static_cast<std::remove_extent_t<T>(*)[]>(softmma_hip_dynamic_shared());
}

} // namespace softmma::hip

#endif
