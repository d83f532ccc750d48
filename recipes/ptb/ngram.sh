#!/bin/sh
# Penn Treebank test perplexity of the Kneser-Ney 5-gram, alone and with a cache.
# Usage: ngram.sh [DATA] [OUT]. DATA/ptb holds Mikolov's split, which has no open licence.
set -eu
ptb=${1:-${ASRLM_DATA:-data}}/ptb
out=${2:-out/ptb}

asrlm train "$ptb/ptb.train.txt.gz" --order 5 -o "$out/5-gram.asrlm"
asrlm perplexity "$ptb/ptb.test.txt.gz" --lm "$out/5-gram.asrlm"

asrlm mix "$out/5-gram.asrlm" --cache 1000 --tune-on "$ptb/ptb.valid.txt.gz" -o "$out/cache.toml"
asrlm perplexity "$ptb/ptb.test.txt.gz" --lm "$out/cache.toml"
