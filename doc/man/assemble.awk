# Prints a man page with the shared parts that it uses: awk -f assemble.awk shared.man PAGE

NR == FNR {
    if ($1 == ".PART")
        name = $2
    else
        parts[name] = parts[name] $0 "\n"
    next
}

$1 == ".USE" {
    for (at = 2; at <= NF; at++) {
        if (!($at in parts)) {
            print FILENAME ":" FNR ": there is no part " $at >"/dev/stderr"
            exit 1
        }
        printf "%s", parts[$at]
    }
    next
}

{ print }
