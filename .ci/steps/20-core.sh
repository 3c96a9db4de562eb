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

echo "Dependencies run one way"
# The rocBLAS drop-in shares the loader of OpenBLAS, and the probes the type of an embedded module.
# keeps_out 'ROOM|...' FOLDER...: lists what the folders include from those rooms.
keeps_out() { grep -rnE "#include [\"<](\.\./)*($1)/" "${@:2}" || true; }
{
    keeps_out 'src|emulator' analysis bench cli compat examples executor include python |
        grep -v -e src/native/openblas.h -e src/hip/modules.h || true
    keeps_out 'cli|support' analysis compat emulator executor include python src
    keeps_out 'compat|python' analysis cli emulator executor include src
    keeps_out 'analysis' emulator executor include src
    keeps_out 'executor' analysis emulator include src
    keeps_out 'src|host' emulator
    keeps_out '[a-z]+' host
    keeps_out '(src/)?(gemm|graph|hip|native)' src/arithmetic src/cpu
    keeps_out '(src/)?(cpu|gemm|graph|native)' src/hip
    grep -rnE '#include <(math|pthread|stdio|stdlib)\.h>' emulator || true
} | diff /dev/null -

echo "The library links nothing that the executor or the command needs"
if readelf -d build/src/libsoftmma.so | grep -E 'NEEDED.*lib(elf|dw|zstd|z|msgpack.*|zip|json-c)\.so'; then exit 1; fi
if nm build/src/libsoftmma.a 2>/dev/null | grep -E ' (smx|elf|dwarf|msgpack|ZSTD)_'; then exit 1; fi

echo "The library, the analyses and the executor neither print to a terminal nor end the process"
if find build/analysis build/executor build/src/libsoftmma.a -name '*.a' -print0 | xargs -0 nm -u 2>/dev/null |
    grep -wE 'stdout|stderr|printf|puts|putchar|perror|exit|abort'; then exit 1; fi

echo "Python's extension links none of the command line"
if ninja -C build -t commands python/_core.abi3.so | grep -E '[ /]cli/'; then exit 1; fi
