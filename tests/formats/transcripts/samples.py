"""The same two transcripts in each format that is one file and has ids."""

TEXTS = {"ann-000": "red fox", "ann-001": "café"}
EVERY_FORMAT = {
    "text": "ann-000 red fox\nann-001 café\n",
    "trn": ";; a comment\nred { fox / owl } (ann-000)\ncafé (ann-001)\n",
    "stm": "rec A ann 0.5 2.0 <O,F> red fox\nrec A ann 2.0 3.5 café\n",
    "ctm": "ann-000 1 0.6 0.3 red 0.9\nann-000 1 0.9 0.3 fox 0.9\nann-001 1 0.1 0.3 café 0.5\n",
    "manifest": '{"audio_filepath": "ann-000.wav", "text": "red fox"}\n'
    '{"audio_filepath": "ann-001.wav", "text": "café", "duration": 1.5}\n',
    "csv": "id,text\nann-000,red fox\nann-001,café\n",
    "mlm": '{"ann-000": {"ref": "red fox", "hyp_1": {}},\n"ann-001": {"ref": "café"}}\n',
}
