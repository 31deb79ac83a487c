#compdef earshot
local -a found=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
if (($#found)); then
    compadd -a found
else
    _files
fi
