"""ARPA back-off models: rows of a log10 probability, the words, and a log10 back-off weight."""

import math

LN_10 = math.log(10)
LOG10_ZERO = -99.0
