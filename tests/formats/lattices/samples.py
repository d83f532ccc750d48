"""One lattice in every format: `fox red` (acoustic -10, old LM -1) or `red fox` (-12, -9)."""

import math
import struct

SLF = """VERSION=1.0
UTTERANCE=u1
N=5 L=5
I=0 t=0.00
I=1 t=0.30
I=2 t=0.40
I=3 t=0.50
I=4 t=0.90
J=0 S=0 E=1 W=fox a=-4 l=-0.25
J=1 S=1 E=4 W=red a=-6 l=-0.75
J=2 S=0 E=2 W=red a=-5 l=-4
J=3 S=2 E=3 W=!NULL a=-1 l=0
J=4 S=3 E=4 W=fox a=-6 l=-5
"""
SLF_WORDS_ON_NODES = """# long names, and numbers in no order
NODES=7 LINKS=7
I=10 WORD=!ENTER
I=3 WORD=fox
I=4 WORD=red
I=5 WORD=red
I=6 WORD=!NULL
I=7 WORD=fox
I=0 WORD=</s>
J=0 START=4 END=0
J=1 START=10 END=3 acoustic=-4 language=-0.25
J=2 START=3 END=4 acoustic=-6 language=-0.75
J=3 START=10 END=5 acoustic=-5 language=-4
J=4 START=5 END=6 acoustic=-1
J=5 START=6 END=7 acoustic=-6 language=-5 div=:f,0.1:
J=6 START=7 END=0
"""
WORDS = "<eps> 0\nred 1\nfox 2\n"
KALDI_COMPACT = """u1
7 1 2 0.25,4,5_5_6
7 2 1 4,5,
1 4 1 0.5,5,7
2 3 0
3 5 2 5,7,
4 0.25,1,
5

"""
KALDI_PLAIN = """u1
0 1 8 2 0.25,4
0 2 8 1 4,5
1 4 8 1 0.5,5
2 3 9 0
3 5 0 2 5,7
4 0.25,1
5
"""
OPENFST = "0 1 fox 4\n1 4 red 6\n0 2 red 5\n2 3 <eps>\n3 4 fox 7\n4\n"


def kaldi_binary(key="u1", *, compact=True):
    def weight(graph, acoustic, frames=0):
        ids = struct.pack(f"<{frames + 1}i", frames, *[5] * frames) if compact else b""
        return struct.pack("<ff", graph, acoustic) + ids

    def state(final, *arcs):
        return weight(*final) + struct.pack("<q", len(arcs)) + b"".join(arcs)

    def arc(word, target, *costs):
        labels = struct.pack("<ii", word if compact else 9, word)
        return labels + weight(*costs) + struct.pack("<i", target)

    def string(text):
        return struct.pack("<i", len(text)) + text

    never = (math.inf, math.inf)
    return b"".join(
        [
            f"{key} ".encode() + struct.pack("<i", 2125659606) + string(b"vector"),
            string(b"compactlattice44" if compact else b"lattice4"),
            struct.pack("<iiQqqq", 2, 0, 0, 1, 4, 0),
            state((0.25, 1)),
            state(never, arc(2, 2, 0.25, 4, 3), arc(1, 3, 4, 5)),
            state(never, arc(1, 0, 0.5, 5, 1)),
            state(never, arc(2, 0, 4.75, 6)),
        ]
    )
