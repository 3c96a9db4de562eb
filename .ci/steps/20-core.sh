#!/usr/bin/env bash
# The catalogue against AMD's table, the exports, each header on its own, and who includes what.
source .ci/common.sh

need_packages g++

ISA_TABLE=$REFERENCE_DATA/isa/instructions.csv build/tests/core/isa_table

echo "The library exports what its headers declare, and nothing else"
diff <(grep -hzoP 'SOFTMMA_API[^#;(]*?\Ksoftmma_\w+(?=\()' include/softmma/*.h | tr '\0' '\n' | sort) \
    <(nm -D --defined-only build/src/libsoftmma.so | awk '$2 != "A" { sub(/@.*/, ""); print $3 }' | sort)

echo "Each header compiles alone as C11 and as C++17"
flags=(-Iinclude -fsyntax-only -Wall -Wextra -Wpedantic -Werror)
for header in include/softmma/*.h; do
    source="#include <${header#include/}>
#ifdef SOFTMMA_GEMM_DESC_INIT
softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
#endif"
    cc -x c -std=c11 "${flags[@]}" - <<<"$source"
    c++ -x c++ -std=c++17 "${flags[@]}" - <<<"$source"
done

echo "Dependencies run one way; the rocBLAS drop-in shares only the loader of OpenBLAS"
{
    grep -rnE '#include ["<](\.\./)*(src|emulator)/' bench cli compat examples include python |
        grep -v 'src/native/openblas.h' || true
    grep -rnE '#include ["<](\.\./)*(cli|compat|python)/' cli compat emulator include src || true
    grep -rnE '#include (["<](\.\./)*src/|<(math|pthread|stdio|stdlib)\.h>)' emulator || true
} | diff /dev/null -
