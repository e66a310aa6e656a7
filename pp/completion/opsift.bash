# shellcheck shell=bash
# Completion for all five programs. The options come from the program's own --help.

# _opsift_offer PREFIX WORD COMPGEN-OPTION...
_opsift_offer() {
    local found
    while IFS= read -r found; do
        COMPREPLY+=("$1$found")
    done < <(compgen "${@:3}" -- "$2")
}

# _opsift_value --OPTION=KIND TYPED
_opsift_value() {
    local kind=${1#*=} typed=$2 before='' choices
    if [[ $kind == @(LIST|KEYS|DIRS) && $typed == *,* ]]; then
        before=${typed%,*},
        typed=${typed##*,}
    fi
    case $1 in
    --by=*) choices='comm tid tgid cpu input app image symbol file line' ;;
    --demangle=*) choices='none normal smart compact short' ;;
    --format=*) choices='text xml csv json folded pprof callgrind firefox html markdown llvm-sample gcc-afdo symbol-order call-graph-order bolt llvm-data' ;;
    --merge=*) choices='cpu tid tgid unitmask lib all' ;;
    --separate=*) choices='cpu tid tgid comm input' ;;
    --sort=*) choices='sample image app-name symbol debug vma' ;;
    *=DIR | *=DIRS) _opsift_paths "$before" "$typed" -d ;;
    *=FILE | *=PATH) _opsift_paths "$before" "$typed" -f ;;
    *=[[:lower:]]*) choices=${kind//|/ } ;;
    esac
    [[ -z ${choices-} ]] || _opsift_offer "$before" "$typed" -W "$choices"
}

_opsift_paths() {
    compopt -o filenames
    _opsift_offer "$@"
}

_opsift() {
    local tags='archive: comm: count: cpu: event: image: image-exclude: input: lib-image: session: session-exclude:
        tgid: tid: unit-mask:'
    local line pattern='^  (-(.),|   ) (--[^ =]+)(=[^ ]+)?' names=()
    local -A valued=()
    while IFS= read -r line; do
        [[ $line =~ $pattern ]] || continue
        local letter=${BASH_REMATCH[2]} name=${BASH_REMATCH[3]} value=${BASH_REMATCH[4]}
        valued[$name]=${value:+$name$value}
        [[ -z $letter ]] || valued[-$letter]=${valued[$name]}
        # These take a value only after an equals sign.
        [[ $name == @(--tree|--color) ]] || name+=${value:+=}
        names+=("$name")
    done < <("${1/#\~\//$HOME/}" --help 2>/dev/null)

    # Bash splits words at = and : too, and replaces only what follows those.
    local words
    # shellcheck disable=SC2162 # A backslash before a blank joins words, as in the shell.
    read -a words <<<"${COMP_LINE:0:COMP_POINT}."
    local word=${words[-1]%.} previous=${words[-2]}
    word=${word#[\"\']}
    COMPREPLY=()
    if [[ $word == --*=* ]]; then
        _opsift_value "${valued[${word%%=*}]-}" "${word#*=}"
    elif [[ $previous != @(--tree|--color) && -n ${valued[$previous]-} ]]; then
        _opsift_value "${valued[$previous]}" "$word"
    elif [[ $word == -* ]]; then
        _opsift_offer '' "$word" -W "${names[*]}"
    elif [[ $word == @(archive|input|image|image-exclude|lib-image):* ]]; then
        _opsift_paths '' "${word#*:}" -f
    else
        _opsift_offer '' "$word" -f
        ((${#COMPREPLY[@]} == 0)) || compopt -o filenames
        [[ -z $word ]] || _opsift_offer '' "$word" -W "$tags"
    fi
    [[ ${COMPREPLY[0]-} != *[=:] ]] || compopt -o nospace
}

complete -F _opsift @programs@
