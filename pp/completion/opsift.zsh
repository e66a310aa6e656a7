#compdef @programs@
# Completion for all five programs. The options come from the program's own --help.

_opsift_words() {
  local expl ret=1
  local -a tags=(archive comm count cpu event image image-exclude input lib-image session session-exclude tgid tid
    unit-mask)
  if compset -P '(archive|input|image|image-exclude|lib-image):'; then
    _files
    return
  fi
  _files && ret=0
  [[ -n $PREFIX ]] && _wanted specification expl tag compadd -S : -a tags && ret=0
  return ret
}

local line letter name kind action about MATCH MBEGIN MEND
local -a entries specs match mbegin mend

# A description may run over several lines.
for line in ${(f)"$(_call_program options $words[1] --help 2>/dev/null)"}; do
  if [[ $line == ('  -'?', --'|'      --')* ]]; then
    entries+=($line)
  elif [[ $line == ' '* ]]; then
    entries[-1]+=" ${line## #}"
  fi
done

for line in $entries; do
  [[ $line =~ '^  (-(.),|   ) (--[^ =]+)=?([^ ]*) +(.*)' ]] || continue
  letter=$match[2] name=$match[3] kind=$match[4]
  about="[${match[5]//(#m)[\[\]:]/\\$MATCH}]"
  case $name=$kind in
    (--by=*) action='_sequence compadd - comm tid tgid cpu input app image symbol file line' ;;
    (--demangle=*) action='(none normal smart compact short)' ;;
    (--format=*) action='(text xml csv json folded pprof callgrind firefox html markdown llvm-sample gcc-afdo symbol-order call-graph-order bolt llvm-data)' ;;
    (--merge=*) action='_sequence compadd - cpu tid tgid unitmask lib all' ;;
    (--separate=*) action='_sequence compadd - cpu tid tgid comm input' ;;
    (--sort=*) action='_sequence compadd - sample image app-name symbol debug vma' ;;
    (*=DIR) action='_files -/' ;;
    (*=DIRS) action='_sequence _files -/' ;;
    (*=(FILE|PATH)) action=_files ;;
    (*=[[:lower:]]*) action="(${kind//\|/ })" ;;
    (*) action=' ' ;;
  esac
  if [[ $name == (--tree|--color) ]]; then
    specs+=("$name=-${about}::${kind}:$action")
  else
    specs+=("*$name${kind:+=}$about${kind:+:${kind}:$action}")
    [[ -z $letter ]] || specs+=("*-$letter${kind:++}$about${kind:+:${kind}:$action}")
  fi
done

_arguments -s -S : $specs '*: :_opsift_words'
