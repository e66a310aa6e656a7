#!/bin/sh
# `make installcheck`: runs each installed program on the example session.
#
#     installcheck.sh EXAMPLE_DIR BINDIR MAN1DIR TRANSFORM
set -eu
example=$(cd "$1" && pwd) bindir=$2 man1dir=$3 transform=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# The user's own defaults would change the reports.
export XDG_CONFIG_HOME="$scratch"

installed() {
    name=$(echo "$1" | sed "$transform")
    shift
    test -f "$man1dir/$name.1" || { echo "installcheck: $name has no man page in $man1dir" >&2 && exit 1; }
    "$bindir/$name" "$@" >out 2>err || { cat err >&2 && exit 1; }
}

expect() {
    grep -q "$1" "$2" || { echo "installcheck: the output of $name lacks '$1':" >&2 && cat "$2" >&2 && exit 1; }
    echo "installcheck: $name works"
}

# 610 samples on each of four CPUs, of 1000.
hottest='2440  *61.0000'

installed opreport -l --merge all --input "$example/oprofile_data"
expect "$hottest .*is_prime" out

installed opannotate -s --merge all --input "$example/oprofile_data"
expect "is_prime total: *$hottest" out

installed opgprof --input "$example/oprofile_data"
expect '^gmon' gmon.out

installed oparchive -o archive --input "$example/oprofile_data"
installed opimport --input archive --session-dir imported
installed opreport -l --merge all --input imported
name="the way through an archive and an import"
expect "$hottest .*is_prime" out
