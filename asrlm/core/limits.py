"""Sizes past which input is refused. Each is far above real use."""

LINE_CHARACTERS = 1 << 26
ALIGNED_WORDS = 200_000  # in one side of a reference and hypothesis pair
NESTING = 100  # alternations inside each other
NETWORK_CELLS = 1 << 30  # the lengths of a pair with alternations, multiplied: a byte each
ORDER = 64
VOCABULARY = 1 << 24  # a word id shares a 64-bit sort key with a position
TRAINING_TOKENS = (1 << 31) - 1  # positions and counts are 32-bit
NGRAMS = (1 << 31) - 2  # entries are 32-bit
PARSED_WORDS = 200  # in a sentence under a grammar, whose parsing takes cubic time
CHART_EDGES = 50_000_000  # in one sentence's parse forest, at 16 bytes each
EARLEY_STEPS = 30_000_000  # for one sentence under a grammar as a model: a few seconds
COUNT_DIGITS = 100_000  # in a number of parses
COUNT_WORK = 10**13  # over all edges, the squared digits of their product: about half a minute
TREE_NODES = 1_000_000  # empty rules can make a short sentence's tree huge
MIXTURE_DEPTH = 64  # mixtures inside each other
AUTOMATON_ARCS = 2_000_000
HMM_STATES = 1024  # time grows with their square
HMM_EMISSIONS = 1 << 27  # states times words, at 8 bytes each
CACHE_WORDS = 20_000  # each token looks at all of them
EXPANDED_LINKS = 30_000_000  # in one lattice expanded by an n-gram, at about 60 bytes each
LATTICE_CELLS = 50_000_000  # a lattice's nodes times the words it is aligned with, at 16 bytes each
