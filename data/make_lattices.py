"""Make PocketSphinx's lattices of recordings: python data/make_lattices.py FOLDER...

Each FOLDER has 16 kHz FLAC files in audio/, and gets slf/ and first-pass.txt.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile
from pocketsphinx import Decoder

from asrlm.core.errors import AsrlmError
from asrlm.formats.files import write_lines, write_text

SAMPLE_RATE = 16_000


def new_decoder() -> Decoder:
    """With PocketSphinx's own US English acoustic model, dictionary and trigram."""
    return Decoder(samprate=SAMPLE_RATE, loglevel="ERROR")


def hear(decoder: Decoder, samples: bytes) -> None:
    """The samples have 16 bits. A decoder carries its estimate of the noise on to the next
    utterance, so what it heard before changes a lattice a little."""
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()


def lattice_of(decoder: Decoder) -> str:
    """In SLF, for the last utterance."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "lattice.slf")
        decoder.get_lattice().write_htk(str(file))
        return file.read_text(encoding="utf-8")


def recordings_in(folder: Path) -> list[Path]:
    if not (files := sorted(folder.glob("audio/[!.]*.flac"))):
        remedy = "`asrlm fetch librispeech --only audio` brings them."
        raise AsrlmError("no FLAC files", path=folder / "audio", remedy=remedy)
    if (folder / "slf").exists():
        raise AsrlmError("this exists", path=folder / "slf", remedy="To remake it, move it away.")
    for file in files:
        sound = soundfile.info(file)
        if (sound.samplerate, sound.channels) != (SAMPLE_RATE, 1):
            raise AsrlmError("not one channel at 16 kHz", path=file, remedy="Convert it first.")
    return files


def make_lattices(folder: Path, recordings: list[Path]) -> None:
    """They appear all at once, so that no recipe reads a part of them."""
    decoder, first_pass = new_decoder(), []
    with TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        for file in recordings:
            hear(decoder, soundfile.read(file, dtype="int16")[0].tobytes())
            if (best := decoder.hyp()) is None:
                raise AsrlmError("PocketSphinx finds no path", path=file, remedy="Take it out.")
            first_pass.append(f"{file.stem} {best.hypstr}")
            write_text(Path(scratch, "slf", f"{file.stem}.slf.gz"), lattice_of(decoder))
            print(f"{len(first_pass)}/{len(recordings)}", first_pass[-1], flush=True)
        write_lines(folder / "first-pass.txt", first_pass)
        Path(scratch, "slf").replace(folder / "slf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    try:
        work = {folder: recordings_in(folder) for folder in parser.parse_args().folders}
        for folder, recordings in work.items():
            make_lattices(folder, recordings)
    except (AsrlmError, soundfile.LibsndfileError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
