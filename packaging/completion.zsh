#compdef softmma
# Completes softmma's commands and options. It asks the command, so it cannot go stale.

local program=${~words[1]} line
local -a described match mbegin mend

if ((CURRENT == 2)); then
    for line in ${(f)"$($program --help)"}; do
        [[ $line == (#b)'  '([a-z]##)' '##(*) ]] && described+=("$match[1]:$match[2]")
    done
    _describe command described
    return
fi

shift words
((CURRENT--))
local help=$($program $words[1] --help 2>/dev/null) value
local archs=$($program list --json | grep -o '"arch": *"[^"]*' | cut -d '"' -f 4 | uniq)
help=${${help#*Options:}//$'\n   '/  }
for line in ${(f)help}; do
    [[ $line == (#b)'  '(-?', '|)(--[^\ ]##)(' '[^\ ]##|)'  '' '#(*) ]] || continue
    case $match[2]$match[3] in
    '--arch '*) value="=:architecture:($archs)" ;;
    *' B') value='=:backend:(cpu reference hip)' ;;
    *\|*) value="=:choice:(${match[3]//|/ })" ;;
    *' '*) value="=:$match[3]:_files" ;;
    *) value= ;;
    esac
    described+=("$match[2]${value[1]}[${match[4]//]/\\]}]${value#=}")
done
_arguments -S $described '*:file:_files'
