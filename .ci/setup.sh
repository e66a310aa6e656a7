# shellcheck shell=bash
# What ./quickstart, ./check and .ci/run share. They source it from the top folder.

# install_packages GROUP...: installs what is missing of those groups in .ci/packages.
install_packages() {
    local line wanted=()
    while read -ra line; do
        [[ " $* " != *" ${line[0]:-} "* ]] || wanted+=("${line[@]:1}")
    done <.ci/packages
    install_missing "${wanted[@]}"
}

# install_missing PACKAGE...
install_missing() {
    # On other systems, configure names the package of whatever it misses.
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    # One broken source should not stop us if the others have what we need.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# configure_in FOLDER [OPTION]...: does nothing if FOLDER is configured already.
configure_in() {
    local top=$PWD
    [[ -x configure ]] || autoreconf -i
    [[ -f $1/Makefile ]] || (mkdir -p "$1" && cd "$1" && "$(realpath --relative-to=. "$top")/configure" -q "${@:2}")
}

# make_in FOLDER [TARGET]...: give `all` alone. It starts a second make, which would race with this one for the objects.
make_in() {
    make -s --no-print-directory -j "$(nproc)" -C "$@"
}
