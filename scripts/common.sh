# What scripts/test and scripts/platforms share. Source it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/subnormal

# Says what this machine cannot test. With SUBNORMAL_FULL_COVERAGE set, that is a failure.
not_covered() {
    echo "NOT COVERED: $1" >&2
    [[ -z ${SUBNORMAL_FULL_COVERAGE:-} ]] || exit 1
}

# install_conda PREFIX [OPTION...] PACKAGE[=VERSION]...
# Installs those of conda-forge's packages that PREFIX lacks. Fails if there is no micromamba.
install_conda() {
    local prefix=$1 options=() missing=() word record action=create
    for word in "${@:2}"; do
        [[ $word == *=* ]] && record="${word/=/-}-*" || record="$word-[0-9]*"
        if [[ $word == -* ]]; then
            options+=("$word")
        elif ! compgen -G "$prefix/conda-meta/$record.json" >/dev/null; then
            missing+=("$word")
        fi
    done
    ((${#missing[@]})) || return 0
    [[ ! -d $prefix/conda-meta ]] || action=install
    command -v micromamba >/dev/null &&
        micromamba "$action" -y -q -p "$prefix" --override-channels -c conda-forge \
            "${options[@]}" "${missing[@]}"
}
