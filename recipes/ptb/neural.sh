#!/bin/sh
# Penn Treebank test perplexity of five networks, and of a mixture. Run ngram.sh first.
# Usage: neural.sh [DATA] [OUT]. A network takes up to an hour of one core.
# After a kill it goes on where it was.
set -eu
ptb=${1:-${ASRLM_DATA:-data}}/ptb
out=${2:-out/ptb}

network() {
    model=$out/$1.safetensors
    shift
    [ -e "$model" ] ||
        asrlm train-neural "$ptb/ptb.train.txt.gz" --held-out "$ptb/ptb.valid.txt.gz" -o "$model" "$@"
    asrlm perplexity "$ptb/ptb.test.txt.gz" --lm "$model"
}

network lstm --architecture lstm --carry-state --epochs 8
network regularised --architecture lstm --carry-state --size 384 --epochs 24 --dropout 0.3 \
    --word-dropout 0.1 --weight-dropout 0.3 --average 5
network rnn --architecture rnn --carry-state --epochs 5
network feedforward --architecture feedforward --size 192 --epochs 4 --dropout 0.1
network char --architecture lstm --unit char --carry-state --epochs 4

asrlm mix "$out/lstm.safetensors" "$out/rnn.safetensors" "$out/5-gram.asrlm" --cache 1000 \
    --tune-on "$ptb/ptb.valid.txt.gz" -o "$out/mixture.toml"
asrlm perplexity "$ptb/ptb.test.txt.gz" --lm "$out/mixture.toml"
