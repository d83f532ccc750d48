"""GRAMMAR TEXT PARSER: each sentence's number of parses under one of NLTK's chart parsers.

The trees are counted on the chart and never built, which would take NLTK longer.
"""

import json
import sys
from functools import cache
from math import prod
from pathlib import Path

import nltk

grammar = nltk.CFG.fromstring(Path(sys.argv[1]).read_text("latin-1"))
parser = getattr(nltk, sys.argv[3])(grammar, max_time=None)


def count_parses(words):
    try:
        chart = parser.chart_parse(words)
    except ValueError:  # a word that the grammar lacks
        return 0

    @cache
    def trees(edge):
        return sum(prod(map(trees, children)) for children in chart.child_pointer_lists(edge))

    roots = chart.select(start=0, end=len(words), lhs=grammar.start(), is_complete=True)
    return sum(map(trees, roots))


lines = Path(sys.argv[2]).read_text("latin-1").splitlines()
print(json.dumps([count_parses(line.split()) for line in lines]))
