#!/bin/sh
# Usage: embed.sh FILE... > assets.cpp
# Defines html_assets(). A page joins its scripts into one module, so their import lines are dropped.
set -eu

echo '#include "libpp/format/html/assets.h"'
echo 'std::span<const opsift::html_asset> opsift::html_assets() {'
echo 'static constexpr html_asset all[] = {'
for file; do
    printf '{"%s", R"embedded(' "${file##*/}"
    sed '/^import .*;$/d' "$file"
    echo ')embedded"},'
done
echo '};'
echo 'return all;'
echo '}'
