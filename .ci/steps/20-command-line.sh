#!/usr/bin/env bash
# The command line against reference data that a checkout does not hold, and against NumPy.
source .ci/common.sh

readonly CASES=75146 LAYOUTS=483
softmma=build/cli/softmma
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

expect() {
    echo "$1: $2"
    [[ $2 == "$3" ]] || { echo "expected: $3" && exit 1; }
}

# From another directory, with relative paths, as a user would.
cp "$REFERENCE_DATA"/vectors/gemm/sm_90_f16/{a,b}.npy "$scratch"
run=$PWD/scripts/run
report=$(cd "$scratch" && "$run" gemm --arch sm_90 a.npy b.npy -o d.npy 2>&1)
echo "$report"
cmp "$scratch/d.npy" "$REFERENCE_DATA/vectors/gemm/sm_90_f16/d.npy"
best_kernel=$($softmma --version | awk '/^CPU kernels:/ { print $3 }')
[[ $report == *"kernel $best_kernel,"* ]]

vectors=("$REFERENCE_DATA/vectors" "$REFERENCE_DATA"/new-vectors/*/)
for backend in reference cpu; do
    expect "replay on $backend" "$($softmma replay --backend $backend "${vectors[@]}")" \
        "$CASES passed, 0 failed"
done

# An architecture's printed arithmetics stand for it.
for folder in "$REFERENCE_DATA"/vectors/silicon/*/ "$REFERENCE_DATA"/new-vectors/*/; do
    $softmma arithmetic --arch "$(basename "$folder")" -o "$scratch/arithmetic"
    $softmma replay --arithmetic "$scratch/arithmetic" "$folder"
done

tables=0
for file in "$REFERENCE_DATA"/isa/layouts/*.txt; do
    while read -r _ instruction wave operand; do
        echo "== $instruction $wave $operand"
        $softmma layout --arch "$(basename "$file" .txt)" "$instruction" --wave "${wave#wave}" \
            --operand "$operand" --csv
        tables=$((tables + 1))
    done < <(grep '^==' "$file") >"$scratch/layouts"
    diff "$file" "$scratch/layouts"
done
expect "equal layouts" $tables $LAYOUTS

need_python_packages numpy ml_dtypes
python tests/cli/numpy_files.py $softmma

scripts/run list --json | scripts/instructions_page.py | diff docs/instructions.md - ||
    { echo "docs/instructions.md is out of date; its third line says how to write it" && exit 1; }
