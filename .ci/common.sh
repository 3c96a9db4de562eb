# shellcheck shell=bash
# Sourced by each step, which runs in the repository's root.
set -euo pipefail

export CI=true # scripts/test then treats warnings as errors
export REFERENCE_DATA=${REFERENCE_DATA:-../shared}
export VENV=${VENV:-${XDG_CACHE_HOME:-$HOME/.cache}/softmma/venv}
export PATH=$VENV/bin:$PATH

# Installs whichever of these Debian packages are missing.
need_packages() {
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages into the steps' virtual environment.
need_python_packages() {
    need_packages python3-venv python3-dev
    [[ -x $VENV/bin/pip ]] || /usr/bin/python3 -m venv "$VENV"
    "$VENV/bin/pip" install --quiet "$@"
}
