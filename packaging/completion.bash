# shellcheck shell=bash
# Completes softmma's commands, options and choices. It asks the command, so it cannot go stale.

# Takes the word under the cursor, then those before it. Prints what fits, or nothing for a file.
_softmma_words() {
    local current=$1 program=$2 command=${3-} option=${*: -1} help value
    if (($# == 2)) || [[ $command == help ]]; then
        "$program" --help | awk '/^  [a-z]/ { print $1 } END { print "--help --version" }'
        return
    fi
    [[ " ${*:3} " != *" -- "* ]] || return
    help=$("$program" "$command" --help | sed -nE '1,/^Options:/d; s/^  (-., )?(--[^ ]+( [^ ]+)?).*/\2/p')
    value=$(awk -v option="$option" '$1 == option { print $2 }' <<<"$help")
    case $option:$value in
    --arch:*) "$program" list --json | grep -o '"arch": *"[^"]*' | cut -d '"' -f 4 | uniq ;;
    --instruction:*) "$program" list --json | grep -o '"instruction": *"[^"]*' | cut -d '"' -f 4 ;;
    --kernel:*) "$program" --version | sed -n 's/^CPU kernels://p' ;;
    *:B) echo cpu reference hip ;;
    *:*\|*) echo "${value//|/ }" ;;
    *:) [[ $current == -* ]] && cut -d ' ' -f 1 <<<"$help" ;;
    esac
}

_softmma() {
    local current=${COMP_WORDS[COMP_CWORD]} before=() word
    # Bash splits --arch=gfx942 into three words.
    [[ $current != = ]] || current=
    for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        [[ $word == = ]] || before+=("$word")
    done
    before[0]=${before[0]/#\~/$HOME}
    mapfile -t COMPREPLY < <(
        compgen -W "$(_softmma_words "$current" "${before[@]}" 2>/dev/null)" -- "$current"
    )
}

complete -o default -F _softmma softmma
